import json

import pytest

from tests.transcripts.builders import (
    codex_event,
    codex_header,
    codex_item,
    envelope,
    lines,
    new_id,
    read,
    texts,
)

MACHINE_BLOCKS = [
    "<environment_context>\n<cwd>/x</cwd>\n</environment_context>",
    "<user_instructions>Be brief</user_instructions>",
    "# AGENTS.md instructions for /x\n\nBe brief",
    "<skill>\n<name>lint</name></skill>",
    "<turn_aborted>stopped</turn_aborted>",
    "<subagent_notification>done</subagent_notification>",
    "<user_shell_command>ls</user_shell_command>",
    "<image name=[Image #1]>",
    "</image>",
]


def prompt(text):
    return codex_event("user_message", text)


def paginated(kind, text):
    item = {"type": kind, "id": new_id(), "content": [{"type": "text", "text": text}]}
    return envelope("event_msg", type="item_completed", item=item)


def test_events_win_over_response_items():
    content = lines(codex_header(), codex_item("user", "Injected"), codex_item("user", "hi"), prompt("hi"))
    assert texts(content) == ["hi"]


def test_without_events_the_response_items_count_less_machine_text():
    items = [codex_item("developer", "Rules"), codex_item("user", *MACHINE_BLOCKS, "hi")]
    turns = read(
        lines(codex_header(), *items, codex_item("assistant", "Hello."), codex_item("user", "bye"))
    ).turns
    assert [(turn.text, turn.assistant_before) for turn in turns] == [("hi", ""), ("bye", "Hello.")]


def test_blocks_that_are_not_marked_as_typed_are_dropped():
    marks = {"content_item_kinds": ["plugins.news", "user.text"]}
    item = codex_item("user", "News", "hi", internal_chat_message_metadata_passthrough=marks)
    assert texts(lines(codex_header(), item)) == ["hi"]


def test_the_flat_form_is_not_taken_for_plain_chat():
    header = {"id": "t-1", "timestamp": "2025-09-01T00:00:00Z", "instructions": None}
    messages = [codex_item("user", text)["payload"] for text in (MACHINE_BLOCKS[0], "hi")]
    [turn] = read(lines(header, {"record_type": "state"}, *messages)).turns
    assert (turn.format, turn.text, turn.conversation, turn.said_at) == ("codex", "hi", "t-1", None)


def test_paginated_events_are_read_once():
    events = [prompt("hi"), paginated("UserMessage", "hi"), paginated("AgentMessage", "Hello.")]
    turns = read(lines(codex_header(), *events, paginated("UserMessage", "hi"))).turns
    assert [(turn.text, turn.assistant_before) for turn in turns] == [("hi", ""), ("hi", "Hello.")]


def test_preambles_of_the_desktop_app_are_dropped():
    files = prompt(
        "\n# Files mentioned by the user:\n\n## a.png: /x/a.png\n\n## My request for Codex:\nCrop it\n"
    )
    assert texts(lines(codex_header(), files, prompt("# Review findings:\n\nP1: a leak"))) == ["Crop it"]


def test_review_prompts_are_no_turns():
    review = [codex_event("entered_review_mode"), prompt("Review it"), codex_event("exited_review_mode")]
    assert texts(lines(codex_header(), *review, prompt("Fix it"))) == ["Fix it"]


def test_a_subagents_file_has_no_turns_and_no_warning():
    header = codex_header(source={"subagent": "review"})
    transcript = read(lines(header, codex_header(), prompt("Search"), codex_event("agent_message", "Found.")))
    assert (transcript.turns, transcript.warnings) == ([], [])


def test_a_fork_is_named_by_its_own_header_and_repeats_its_parents_keys():
    parent = codex_header(id="parent")
    [original] = read(lines(parent, prompt("hi"))).turns
    [copy] = read(lines(codex_header(id="fork", forked_from_id="parent"), parent, prompt("hi"))).turns
    assert (copy.conversation, copy.key) == ("fork", original.key)


def test_notes_typed_beside_options_are_a_turn():
    output = json.dumps({"answers": {"q": {"answers": ["Rail", "user_note: never on Sundays"]}}})
    call = envelope("response_item", type="function_call", name="request_user_input", call_id="c1")
    outputs = [
        envelope("response_item", type="function_call_output", call_id=id, output=output)
        for id in ("c0", "c1")
    ]
    assert texts(lines(codex_header(), prompt("hi"), call, *outputs)) == ["hi", "never on Sundays"]


@pytest.mark.parametrize("url", ["https://git.example/acme/lanes.git", "git@git.example:lanes.git"])
def test_project_is_the_repository(url):
    assert read(lines(codex_header(git={"repository_url": url}), prompt("hi"))).turns[0].project == "lanes"


def test_replies_with_only_ambient_context_before_them_are_reported():
    content = lines(
        codex_header(), codex_item("user", MACHINE_BLOCKS[0]), codex_event("agent_message", "Hello.")
    )
    assert "no human ones" in read(content).warnings[0]
