"""CSV and JSON Lines as they are really saved. No database."""

import csv
import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foundation import spreadsheets
from memory.exchange import files, moments
from memory.exchange.rows import Row, UnreadableFile

CLEAN = 'title,content,audience,valid_from\nCafé,"Lunch is 9 €; tea, ""free"".\nAlways.",staff,2024-03-25\n'
ROW = Row(
    line=0,
    title="Café",
    content='Lunch is 9 €; tea, "free".\nAlways.',
    audience=("staff",),
    valid_from=datetime(2024, 3, 25, tzinfo=UTC),
)
CELLS = ["Café", '"Lunch is 9 €; tea, ""free"".\nAlways."', "staff", "2024-03-25"]


def table(separator, header=("title", "content", "audience", "valid_from")):
    return f"{separator.join(header)}\n{separator.join(CELLS)}\n"


@pytest.fixture
def read(tmp_path):
    def read(data, name="items.csv"):
        (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return files.read_file(tmp_path / name)

    return read


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        table(";"),
        table(", "),
        table("\t").encode("utf-16"),
        table("\t").encode("utf-16-be"),
        "sep=;\n" + table(";"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        table(",", (" TITLE", "Content ", "Audience", "Valid From")),
        'Content\n"Our rules, 2024",,,\n,,,\n' + CLEAN + ",,,\n\n",
        f",title,content,,audience,valid_from,\n,{CELLS[0]},{CELLS[1]},,staff,25.03.2024,\n",
        CLEAN + "Title,Content,Audience,Valid from\n",
    ],
)
def test_csv_as_spreadsheets_save_it_reads_like_a_clean_one(read, saved):
    contents = read(saved)
    assert ([replace(row, line=0) for row in contents.rows], contents.problems) == ([ROW], [])


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("T,,,", "content is empty"),
        (f"T,{'long ' * 40_000},,", "4,000 is the most"),
        ("T,One, two,,internal,", "more cells than the header"),
        ('T,"Said "so" once",,', "double quote"),
        ("T,Words.,secret,", "internal or restricted"),
        ("T,Words.,,01/02/2024", "01/02/2024, where the day or the month may be first"),
        ("T,Words.,,45123", "YYYY-MM-DD"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_row_is_named_by_its_line_and_the_rest_go_on(read, bad, cause):
    contents = read(f'title,content,sensitivity,valid_from\nA,"Two\nlines",,\n{bad}\nB,Fine.,,\n')
    assert [row.title for row in contents.rows] == ["A", "B"]
    assert [(problem.line, cause in problem.error) for problem in contents.problems] == [(4, True)]


def test_row_that_was_cut_off_does_not_lose_its_audience(read):
    contents = read("title,content,audience\nA,Short by choice.\nB,Pay rises in Ma")
    assert [row.title for row in contents.rows] == ["A"]
    assert "cut off" in contents.problems[0].error


@pytest.mark.parametrize(
    ("data", "name", "cause"),
    [
        ("a,b\n1,2\n", "items.csv", "column named content"),
        ("content,audience,Audience\nx,a,\n", "items.csv", "audience twice"),
        (b"PK\x03\x04rest", "items.csv", "workbook"),
        (" \n", "items.csv", "empty"),
        ("x", "items.xlsx", "save as CSV"),
        ('[\n{"content": "x"}\n]', "items.jsonl", "one whole object on each line"),
    ],
)
def test_unreadable_file_names_the_cause(read, data, name, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read(data, name)


def test_json_lines_skips_the_retired_and_reports_the_broken(read):
    good = {"content": "Tea is free.", "status": "mandatory", "audience": ["a, b"], "owner": "x"}
    lines = [
        json.dumps(good),
        *(json.dumps(good | {"status": status}) for status in ("rejected", "Revoked", "superseded")),
        json.dumps(good | {"is_personal": True}),
        json.dumps(good | {"audience": {"finance": True}}),
        json.dumps(good | {"audience": {}}),
        '{"content": "x", "audience": ["a"], "audience": []}',
        '{"content": 7}',
        "{broken",
        "[" * 100_000,
    ]
    contents = read("\n".join(lines), "items.jsonl")
    assert [(row.title, row.audience) for row in contents.rows] == [("Tea is free.", ("a, b",))]
    assert contents.skipped == 4
    assert sorted(problem.line for problem in contents.problems) == [6, 7, 8, 9, 10, 11]
    assert "'owner'" in contents.warnings[0]


def test_glossary_columns_make_a_statement(read):
    assert read("Term;Definition\nLot;One day's output.\n").rows[0].content == "Lot: One day's output."


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-25T14:00:00Z",
        "2024-03-25 15:00+01:00",
        "3/25/2024 2:00 PM",
        "25 Mar 2024 14:00",
        "2024/3/25 14:00",
    ],
)
def test_clear_dates_are_read(text):
    assert moments.read_moment(text) == datetime(2024, 3, 25, 14, tzinfo=UTC)


def test_other_dates_of_the_file_settle_the_order_only_if_they_agree(read):
    start = "content,valid_from\nA.,01/02/2024\nB.,25/02/2024\n"
    assert read(start).rows[0].valid_from == datetime(2024, 2, 1, tzinfo=UTC)
    assert [problem.line for problem in read(start + "C.,02/25/2024\n").problems] == [2]


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("'=+-@ \t\na,\"", min_size=1, max_size=6))
def test_any_text_is_written_as_no_formula_and_comes_back(text):
    _, line = spreadsheets.csv_lines([[text]])
    [[cell]] = csv.reader([line])
    assert not spreadsheets.would_be_formula(cell)
    assert spreadsheets.as_typed(cell) == text
