import gzip
import json
import os

import pytest

from tests.transcripts.builders import (
    EXCHANGES,
    LINE_FORMATS,
    SAID,
    assistant,
    lines,
    read,
    session,
    texts,
    user,
)
from transcripts import Bookmark, read_transcript

line_formats = pytest.mark.parametrize("format", LINE_FORMATS)


def stored(bookmark):
    return Bookmark.from_dict(json.loads(json.dumps(bookmark.to_dict())))


@line_formats
@pytest.mark.parametrize("save", [bytes, gzip.compress, lambda content: content.decode().encode("utf-16")])
def test_a_grown_file_gives_only_its_new_turns(format, save):
    records = LINE_FORMATS[format](EXCHANGES)
    start = lines(*records[: len(LINE_FORMATS[format](EXCHANGES[:2]))])
    whole = read(lines(*records))
    resumed = read(save(lines(*records)), bookmark=stored(read(save(start)).bookmark))
    assert (resumed.turns, resumed.turn_count, resumed.conversation_count) == (whole.turns[2:], 4, 1)
    assert resumed.bookmark == whole.bookmark
    assert texts(save(lines(*records)), bookmark=resumed.bookmark) == []


def test_growth_is_noticed_though_the_modification_time_stays(tmp_path):
    path = tmp_path / "s.jsonl"
    path.write_bytes(session("claude_code"))
    bookmark, before = read_transcript(path).bookmark, path.stat()
    path.write_bytes(path.read_bytes() + lines(user("No, eleven")))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert [turn.text for turn in read_transcript(path, bookmark=bookmark).turns] == ["No, eleven"]


def test_a_line_cut_inside_a_character_is_taken_once_it_is_whole():
    content = lines(user("one"), assistant("Ok."), user("倉庫"), user("three"))
    first = read(content[: content.index("庫".encode()) + 1])
    assert ([turn.text for turn in first.turns], first.warnings) == (["one"], [])
    assert texts(content, bookmark=first.bookmark) == ["倉庫", "three"]


@line_formats
def test_a_rewritten_file_of_the_same_size_is_read_from_the_top(format):
    content = session(format)
    assert texts(content.replace(b"Twelve", b"Eleven"), bookmark=read(content).bookmark) == SAID


def test_a_shortened_or_different_file_is_read_from_the_top():
    bookmark = read(session("claude_code")).bookmark
    assert texts(lines(user("one")), bookmark=bookmark) == ["one"]
    assert texts(session("chatgpt"), bookmark=bookmark) == SAID


def test_lines_before_the_bookmark_are_not_parsed_again():
    content = lines(user("one")) + b"{damaged\n" + lines(user("two"))
    first = read(content)
    assert (len(first.warnings), read(content, bookmark=first.bookmark).warnings) == (1, [])


@line_formats
def test_a_bookmark_holds_no_text(format):
    saved = read(session(format)).bookmark.to_dict()
    strings = [saved["content"], saved["opening"], saved["history"], *saved["marks"]]
    assert set("".join(strings)) <= set("0123456789abcdef")
    assert "depot" not in json.dumps(saved)


@pytest.mark.parametrize(
    "change", [{"version": 0}, {"line": "3"}, {"marks": [[]]}, {"history": None}, {"format": "x"}]
)
def test_a_damaged_bookmark_reads_from_the_top(change):
    content = session("codex")
    assert texts(content, bookmark=Bookmark.from_dict(read(content).bookmark.to_dict() | change)) == SAID
