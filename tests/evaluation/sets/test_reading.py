import json

import pytest

from evaluation.sets.reading import read_queries, read_set
from evaluation.sets.rows import Conversation, Pair, Query, Subject
from foundation.errors import CorpmemError

TURNS = [{"role": "assistant", "content": "Which kiln?"}, {"role": "user", "content": "Zoë runs kiln two."}]
GOOD = {"turns": TURNS, "facts": [{"turn": 1}]}
PAIR = {"a": {"content": "One."}, "b": {"content": "Two."}, "label": "related"}


def write(tmp_path, *rows):
    path = tmp_path / "set.jsonl"
    path.write_text("\n".join(row if isinstance(row, str) else json.dumps(row) for row in rows))
    return path


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "\r\n \r\n"])
def test_how_a_file_was_saved_changes_nothing(tmp_path, encoding, ending):
    rows = [GOOD | {"id": "one"}, GOOD | {"id": "two"}]
    path = tmp_path / "saved.jsonl"
    path.write_bytes("".join(json.dumps(row, ensure_ascii=False) + ending for row in rows).encode(encoding))

    assert read_set(path, Conversation) == read_set(write(tmp_path, *rows), Conversation)


def test_optional_fields_may_be_missing_null_or_short(tmp_path):
    terse = {"id": 7, "tags": "ovens", "turns": TURNS, "facts": [{"turn": 1, "must_contain": ["kiln", [2]]}]}
    first, second = read_set(write(tmp_path, terse, {"turns": TURNS, "tags": None, "own": 1}), Conversation)

    assert (first.id, first.tags, first.facts[0].must_contain) == ("7", ["ovens"], [["kiln"], ["2"]])
    assert (second.id, second.tags, second.facts) == ("line 2", [], [])


def test_line_separator_inside_a_text_does_not_end_the_row(tmp_path):
    [query] = read_set(write(tmp_path, '{"query": "one\u2028two", "expect": []}'), Query)
    assert query.query == "one\u2028two"


@pytest.mark.parametrize(
    ("shape", "row", "complaint"),
    [
        (Conversation, '{"turns": [', "the JSON breaks at column 12"),
        (Conversation, "[1]", "the row must be a JSON object"),
        (Conversation, {"facts": []}, "turns is missing"),
        (Conversation, {"turns": TURNS, "fact": []}, "facts is missing"),
        (Conversation, {"turns": [{"role": "boss", "content": ""}]}, "turns[0].role must be 'user', "),
        (Conversation, GOOD | {"facts": [{"turn": 0}]}, "facts[0].turn must be the position of a user's"),
        (Conversation, GOOD | {"facts": [{"turn": -1}]}, "facts[0].turn must be the position of a user's"),
        (Conversation, GOOD | {"facts": [{"turn": True}]}, "facts[0].turn must be a whole number"),
        (Conversation, GOOD | {"facts": [{"turn": 1, "quote": "oven"}]}, "facts[0].quote is not in turns[1]"),
        (
            Conversation,
            GOOD | {"facts": [{"turn": 1, "must_contain": [[]]}]},
            "facts[0].must_contain[0] must not",
        ),
        (Conversation, GOOD | {"unclear": [9]}, "unclear[0] must be the position"),
        (Pair, PAIR | {"label": "same"}, "label must be 'duplicate', "),
        (Pair, PAIR | {"b": "Two."}, "b must be an object"),
        (Pair, PAIR | {"a": {"content": " "}}, "a.content must not be empty"),
        (Pair, PAIR | {"a": {"content": "x" * 4001}}, "a.content must have at most 4000 characters"),
    ],
)
def test_bad_row_is_named_by_line_and_field(tmp_path, shape, row, complaint):
    path = write(tmp_path, "", "", row)
    with pytest.raises(CorpmemError) as error:
        read_set(path, shape)
    assert str(error.value).startswith(f"{path}, line 3: {complaint}")


def test_repeated_id_is_refused(tmp_path):
    with pytest.raises(CorpmemError, match="line 2: id is the same as in line 1"):
        read_set(write(tmp_path, PAIR | {"id": "p"}, PAIR | {"id": "p"}), Pair)


def test_empty_file_is_refused(tmp_path):
    with pytest.raises(CorpmemError, match="holds no rows"):
        read_set(write(tmp_path), Pair)


def test_query_cannot_expect_an_unknown_row(tmp_path):
    path = write(tmp_path, {"query": "kiln", "expect": ["p1", "p2"]})
    with pytest.raises(CorpmemError, match=r"line 1: expect\[1\] is not the id"):
        read_queries(path, [Subject(id="p1", a={"content": "One."})])
