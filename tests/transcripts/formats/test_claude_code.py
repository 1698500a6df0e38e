from datetime import UTC, datetime

import pytest

from tests.transcripts.builders import (
    assistant,
    lines,
    queue,
    queued_attachment,
    read,
    record,
    texts,
    tool_result,
    user,
)

CLAIM = "Wrong: the depot code is D7"
REFUSAL = "The user doesn't want to proceed with this tool use."
QUESTIONS = [
    {"question": "Which carriers?", "options": [{"label": "Rail"}, {"label": "Road, by night"}]},
    {"question": "Which currency?", "options": [{"label": "Euro"}, {"label": "Yen"}]},
]


@pytest.mark.parametrize(
    "machine",
    [
        user(CLAIM, isMeta=True),
        user(CLAIM, isCompactSummary=True),
        user(CLAIM, isSidechain=True),
        user(CLAIM, origin={"kind": "task-notification"}),
        user(CLAIM, promptSource="system"),
        user(f"Implement the following plan:\n\n{CLAIM}"),
        user(f"This session is being continued from a previous conversation. {CLAIM}"),
        user([{"type": "text", "text": "[Request interrupted by user for tool use]"}]),
        user(f"<task-notification>{CLAIM}</task-notification>\nFull transcript available at: /out/1"),
        user(
            "<command-name>/clear</command-name>\n <command-message>x</command-message><command-args></command-args>"
        ),
        user(f"<local-command-stdout>{CLAIM}</local-command-stdout>"),
        user(f"<bash-stdout>a</bash-stdout> {CLAIM}</bash-stdout><bash-stderr></bash-stderr>"),
        user("<bash-input>ls depots</bash-input>"),
        user(f"<system-reminder>{CLAIM}, and here it is cut off"),
        user("(no content)"),
        tool_result(CLAIM),
        tool_result(f"{REFUSAL} the user said:\n{CLAIM}"),
        tool_result(f"grep found: the user said: {CLAIM}", is_error=True),
        tool_result(f"{REFUSAL} Wait for them.", is_error=True),
        tool_result(f"{REFUSAL} the user said:\nThe user wants to clarify these questions.", is_error=True),
        tool_result("ok", toolUseResult={"answers": {"Code?": CLAIM}}),
        queued_attachment(CLAIM, mode="task-notification"),
        queue("enqueue", f'{{"task_id":"b1","description":"{CLAIM}"}}'),
        queue("enqueue", f"<task-notification>{CLAIM}</task-notification>"),
        queue("enqueue", "/compact"),
        record("progress", data={"message": user(CLAIM)}),
    ],
)
def test_machine_text_is_no_turn(machine):
    assert texts(lines(user("go on"), assistant("Fine."), machine)) == ["go on"]


@pytest.mark.parametrize(
    "typed",
    [
        user([{"type": "image", "source": {"data": "AAAA"}}, {"type": "text", "text": "Lanes are one-way"}]),
        user(f"<system-reminder>{CLAIM}</system-reminder>Lanes are one-way<ide_selection>x</ide_selection>"),
        user([{"type": "text", "text": "<ide_opened_file>a</ide_opened_file>"}, "Lanes are one-way"]),
        user("<command-name>/plan</command-name>\n<command-args>Lanes are one-way</command-args>"),
        user("<user-memory-input>Lanes are one-way</user-memory-input>"),
        user("Lanes are one-way", origin={"kind": "human"}, promptSource="typed"),
        tool_result(f"{REFUSAL} To go on, the user said:\nLanes are one-way", is_error=True),
        tool_result([{"type": "text", "text": f"{REFUSAL} the user said: Lanes are one-way"}], is_error=True),
        queued_attachment("Lanes are one-way"),
    ],
)
def test_only_the_typed_part_of_a_record_is_a_turn(typed):
    assert [(turn.text, turn.quotable) for turn in read(lines(typed)).turns] == [("Lanes are one-way", True)]


@pytest.mark.parametrize(
    "text", ["Strip the <system-reminder> tag", "Use <b>bold</b>", "/etc/hosts is managed"]
)
def test_typed_text_that_resembles_machine_text_is_kept(text):
    assert texts(lines(user(text))) == [text]
    assert texts(lines(assistant("Working."), queue("enqueue", text))) == [text]


def test_context_is_prose_without_thinking_tools_or_subagents():
    content = lines(
        user("Count them"),
        assistant(
            {"type": "thinking", "thinking": "hm"}, "Looking.", {"type": "tool_use", "input": {"text": "ls"}}
        ),
        tool_result("d1 d2"),
        assistant("I am a subagent.", isSidechain=True),
        assistant("There are two."),
        user("No, three"),
    )
    turn = read(content).turns[1]
    assert (turn.user_before, turn.assistant_before) == ("Count them", "Looking.\n\nThere are two.")


@pytest.mark.parametrize(
    ("answers", "text", "quotable", "asked"),
    [
        (["Rail", "Yen"], "Rail\nYen", False, "Which carriers?\n\nWhich currency?"),
        (
            ["Road, by night, Rail", "Euro"],
            "Road, by night, Rail\nEuro",
            False,
            "Which carriers?\n\nWhich currency?",
        ),
        (["Rail", "We bill in francs"], "We bill in francs", True, "Which currency?"),
        (["Rail, barges, in summer", "Euro"], "barges, in summer", True, "Which carriers?"),
    ],
)
def test_only_typed_answers_are_quotable(answers, text, quotable, asked):
    call = {"type": "tool_use", "id": "q1", "name": "AskUserQuestion", "input": {"questions": QUESTIONS}}
    outcome = {
        "answers": {entry["question"]: answer for entry, answer in zip(QUESTIONS, answers, strict=True)}
    }
    [turn] = read(lines(assistant(call), tool_result("Answered.", call="q1", toolUseResult=outcome))).turns
    assert (turn.text, turn.quotable, turn.assistant_before) == (text, quotable, asked)


@pytest.mark.parametrize(
    ("middle", "expected"),
    [
        ([queue("enqueue", "A"), queue("dequeue"), user("A")], ["A"]),
        ([queue("enqueue", "A"), queue("remove"), queued_attachment("A")], ["A"]),
        ([queue("enqueue", "A"), queue("remove")], ["A"]),
        ([queue("enqueue", "A")], ["A"]),
        ([queue("enqueue", "A"), tool_result(f"{REFUSAL} the user said: A", is_error=True)], ["A", "A"]),
        ([queue("enqueue", "A"), queue("popAll", "A")], []),
        ([queue("enqueue", "A"), queue("enqueue", "B"), queue("popAll")], []),
        ([queue("enqueue", "A"), queue("popAll", "A"), user("A")], ["A"]),
        ([queue("enqueue", "A"), queue("remove"), assistant("Noted."), user("A")], ["A", "A"]),
        ([queue("enqueue", "A"), queue("enqueue", "A"), user("A"), user("A")], ["A", "A"]),
        ([queue("enqueue", "A"), queue("enqueue", "B"), user("A\nB")], ["A", "B"]),
        ([queue("enqueue", "/plan A"), user("<command-args>A</command-args>")], ["A"]),
    ],
)
def test_a_queued_prompt_counts_once_unless_withdrawn(middle, expected):
    transcript = read(lines(user("start"), assistant("Working."), *middle, assistant("Done.")))
    assert [turn.text for turn in transcript.turns] == ["start", *expected]
    assert len({turn.fingerprint for turn in transcript.turns}) == transcript.turn_count == len(expected) + 1


def test_a_queued_prompt_is_known_again_after_delivery_and_in_a_fork_without_the_queue():
    start, delivery = [user("start"), assistant("Working.")], [assistant("Still working."), user("A")]
    waiting = read(lines(*start, queued := queue("enqueue", "A"))).turns[1]
    delivered = read(lines(*start, queued, *delivery)).turns[1]
    forked = read(lines(*start, *delivery)).turns[1]
    assert (delivered.fingerprint, delivered.key) == (waiting.fingerprint, forked.key)


def test_a_prompt_queued_before_the_first_message_has_the_project():
    [turn] = read(lines(queue("enqueue", "A"), queue("dequeue"), user("A"))).turns
    assert (turn.project, turn.conversation) == ("depots", "s-1")


def test_a_prompt_logged_twice_counts_once():
    first = user("Look at this")
    assert texts(lines(first, user("Look at this", timestamp=first["timestamp"]))) == ["Look at this"]
    assert texts(lines(first, assistant("Seen."), first)) == ["Look at this"]


def test_a_fork_of_the_later_part_keeps_the_keys():
    records = [user("one"), assistant("1"), user("two")]
    fork = {**records[2], "sessionId": "s-2"}
    assert read(lines(fork)).turns[0].key == read(lines(*records)).turns[1].key


@pytest.mark.parametrize("uuid", ["REDACTED", "u1", "00000000-0000-0000-0000-000000000000", None])
def test_ids_that_are_not_unique_make_no_turns_collide(uuid):
    def file(question):
        return lines(
            user("hi", uuid=uuid), assistant(question), user("yes", uuid=uuid), user("yes", uuid=uuid)
        )

    turns = read(file("Net?")).turns + read(file("Gross?")).turns[1:]
    assert len({turn.key for turn in turns}) == len({turn.fingerprint for turn in turns}) == 5


@pytest.mark.parametrize(
    ("cwd", "project"),
    [
        ("/srv/lanes/", "lanes"),
        ("C:\\Users\\Ana\\lanes", "lanes"),
        ("/srv/lanes/.claude/worktrees/quiet-fox", "lanes"),
        ("C:\\", ""),
        (None, ""),
    ],
)
def test_project_is_the_working_folder(cwd, project):
    assert read(lines(user("hi", cwd=cwd))).turns[0].project == project


def test_project_and_conversation_stay_as_the_session_began():
    turns = read(lines(user("a"), user("b", cwd="/home/ana/depots/web", sessionId="s-2"))).turns
    assert {(turn.project, turn.conversation) for turn in turns} == {("depots", "s-1")}


def test_a_long_session_id_is_shortened():
    assert len(read(lines(user("a", sessionId="s" * 900))).turns[0].conversation) == 200


@pytest.mark.parametrize(
    "time", ["2024-03-03T10:00:00Z", "2024-03-03T11:00:00+01:00", "2024-03-03 10:00", 1709460000000]
)
def test_a_turn_is_dated_when_it_was_said(time):
    assert read(lines(user("a", timestamp=time))).turns[0].said_at == datetime(2024, 3, 3, 10, tzinfo=UTC)


@pytest.mark.parametrize("time", ["soon", "0001-01-01T00:00:00+09:00", 0, 1e300, 10**400, None, []])
def test_an_impossible_time_is_none(time):
    assert read(lines(user("a", timestamp=time))).turns[0].said_at is None


def test_assistant_turns_without_human_ones_are_reported():
    [warning] = read(lines(record("prompt", text="hi"), assistant("Hello."), tool_result("ok"))).warnings
    assert "no human ones" in warning


@pytest.mark.parametrize(
    "prompt", [user("<command-name>/init</command-name>"), user("Search", isSidechain=True)]
)
def test_a_session_that_a_machine_prompted_is_not_reported(prompt):
    assert read(lines(prompt, assistant("Done."))).warnings == []


def test_a_session_that_has_only_bookkeeping_so_far_is_no_error():
    transcript = read(lines({"type": "last-prompt", "sessionId": "s-1"}))
    assert (transcript.format, transcript.turns, transcript.warnings) == ("claude_code", [], [])


def test_a_message_of_an_unknown_shape_is_reported():
    [warning] = read(lines(user("a"), user({"words": "b"}))).warnings
    assert "unknown shape" in warning
