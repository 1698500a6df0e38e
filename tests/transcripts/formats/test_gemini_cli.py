import pytest

from tests.transcripts.builders import document, gemini_header, gemini_message, lines, read, texts


@pytest.mark.parametrize("indent", [None, 2])
def test_a_single_object_is_read(indent):
    messages = [
        gemini_message("user", "hi"),
        gemini_message("gemini", "Hello."),
        gemini_message("user", "bye"),
    ]
    transcript = read(document(gemini_header(messages=messages), indent) + b"\n")
    assert [(turn.text, turn.assistant_before) for turn in transcript.turns] == [
        ("hi", ""),
        ("bye", "Hello."),
    ]
    assert (transcript.format, transcript.bookmark) == ("gemini_cli", None)


def test_only_typed_text_counts():
    content = lines(
        gemini_header(),
        gemini_message("user", "<session_context>Linux</session_context>"),
        gemini_message("user", "/stats"),
        gemini_message("user", "?"),
        gemini_message("info", "Update ready"),
        gemini_message("user", [{"functionResponse": {"output": "x"}}]),
        gemini_message("user", "Fix @a.py\n--- Content from referenced files ---\nprint()"),
        gemini_message("user", "expanded", displayContent=[{"text": "typed"}]),
    )
    assert texts(content) == ["Fix @a.py", "typed"]


def test_a_repeated_id_replaces_the_message_also_across_a_bookmark():
    start = lines(gemini_header(), gemini_message("user", "old", id="m1"), gemini_message("user", "next"))
    grown = start + lines(gemini_message("user", "new", id="m1"))
    assert texts(grown) == texts(grown, bookmark=read(start).bookmark) == ["new", "next"]


def test_turns_outlive_a_rewind_and_a_replaced_list():
    first, second, third = (gemini_message("user", text) for text in ("one", "two", "three"))
    updates = [{"$rewindTo": second["id"]}, {"$set": {"messages": [first, third]}}]
    assert texts(lines(gemini_header(), first, second, *updates)) == ["one", "two", "three"]


def test_blanked_out_ids_replace_nothing():
    messages = [gemini_message("user", text, id="REDACTED") for text in ("one", "two")]
    assert texts(lines(gemini_header(), *messages)) == ["one", "two"]


def test_a_subagents_file_has_no_turns_and_no_warning():
    messages = [gemini_message("user", "Search"), gemini_message("gemini", "Found.")]
    transcript = read(lines(gemini_header(kind="subagent"), *messages))
    assert (transcript.turns, transcript.warnings) == ([], [])
