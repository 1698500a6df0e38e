"""CSV, as spreadsheets save it."""

import csv
import io
from collections.abc import Iterator

from foundation import spreadsheets
from memory.exchange import records
from memory.exchange.rows import Contents, Problem, UnreadableFile

_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 50
_LONGEST_HEADER = 10_000


def read_table(text: str) -> Contents:
    lines = io.StringIO(text).readlines()
    header_line, separator, columns = _header(lines)
    if twice := records.repeated(columns):
        raise UnreadableFile(f"Line {header_line} names the column {twice} twice. Keep one of them.")

    contents, found = Contents(), {}
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    for line, cells, may_be_a_part in _rows(lines, header_line, separator, contents.problems):
        if not any(map(str.strip, cells)) or _columns(cells) == columns:
            continue
        if any(map(str.strip, cells[len(columns) :])):
            cause = f"The row has more cells than the header. Put text with a {separator!r} in double quotes."
            contents.problems.append(Problem(line, cause))
        elif may_be_a_part and records.LIMITING.intersection(columns[len(cells) :]):
            cause = "The row may be cut off: it ends before the columns that say who may see it."
            contents.problems.append(Problem(line, cause))
        else:
            filled = ((name, cell) for name, cell in zip(columns, cells, strict=False) if cell.strip())
            found[line] = {name or "(no header)": spreadsheets.as_typed(cell) for name, cell in filled}
    records.add_records(found, contents)
    return contents


def _header(lines: list[str]) -> tuple[int, str, list[str]]:
    """The line and separator that give the most of our columns. This passes over titles and a `sep=` line."""
    declared = lines[0].strip('"\n')
    separators = declared[4] if len(declared) == 5 and declared.lower().startswith("sep=") else _SEPARATORS
    candidates = [
        (number, separator, _columns(next(csv.reader([line], delimiter=separator, skipinitialspace=True))))
        for number, line in enumerate(lines[:_LINES_ABOVE_HEADER], start=1)
        for separator in separators.replace(" ", ",")
        if len(line) < _LONGEST_HEADER
    ]
    headers = [found for found in candidates if {"content", "definition"}.intersection(found[2])]
    if not headers:
        raise UnreadableFile(
            f"None of the first {_LINES_ABOVE_HEADER} lines is a header with a column named content. "
            "Put one above the rows, such as: title,content,domain"
        )
    return max(headers, key=lambda found: len(records.KNOWN.intersection(found[2])))


def _columns(cells: list[str]) -> list[str]:
    return [records.column_named(cell) for cell in cells]


def _rows(
    lines: list[str], header_line: int, separator: str, problems: list[Problem]
) -> Iterator[tuple[int, list[str], bool]]:
    """Each row's first line, its cells, and whether it may be only a part of a row."""
    reader = csv.reader(lines[header_line:], delimiter=separator, skipinitialspace=True, strict=True)
    after_damage = False
    while (line := header_line + reader.line_num + 1) <= len(lines):
        try:
            cells = next(reader)
        except csv.Error:
            after_damage, end = True, header_line + reader.line_num
            reach = f" Nothing was read from here to line {end}." if end > line else ""
            cause = 'A double quote is not closed, or text follows it. Inside quotes, write one as "".'
            problems.append(Problem(line, cause + reach))
        else:
            yield line, cells, after_damage or not lines[header_line + reader.line_num - 1].endswith("\n")
