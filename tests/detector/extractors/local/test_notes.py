import pytest

from detector.extractors.local.notes import requested_notes


def notes(text):
    return [text[start:end] for start, end in requested_notes(text)]


@pytest.mark.parametrize(
    "text",
    [
        "Remember: the blue van is for glass.",
        "remember that the blue van is for glass.",
        "Please remember this - the blue van is for glass.",
        "Thanks. Also, remember, the blue van is for glass. Now plan the route.",
        "Plan the route.\n\n**Remember:**\nthe blue van is for glass.\nThanks",
        "# the blue van is for glass.",
    ],
)
def test_a_request_to_remember_marks_its_statement(text):
    assert notes(text) == ["the blue van is for glass."]


def test_each_request_is_a_note_of_its_own():
    assert notes("Remember: vans leave at six. Remember: glass goes last.") == [
        "vans leave at six.",
        "glass goes last.",
    ]


def test_a_list_after_the_request_gives_a_note_for_each_entry():
    assert notes("Remember:\n- vans leave at six\n- glass goes last\nNow plan it") == [
        "vans leave at six",
        "glass goes last",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Do you remember that van we sold?",
        "remember that bug from last week?",
        "I can't remember: was it six or seven",
        "remember to lock up",
        "# Plan for the move\n\nFirst we pack.",
        "# Plan For The Move",
        "#412 is still open, have a look",
        "#!/bin/sh -e -u",
        "```\nRemember: this is a comment in a file\n```",
        "Remember: ...",
    ],
)
def test_other_uses_of_the_word_and_the_sign_are_no_notes(text):
    assert notes(text) == []
