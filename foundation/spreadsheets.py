"""CSV that a spreadsheet shows as text."""

import csv
import io
from collections.abc import Iterable, Iterator

_FORMULA_SIGNS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def would_be_formula(cell: str) -> bool:
    return cell.startswith(("\t", "\r")) or cell.lstrip().startswith(_FORMULA_SIGNS)


def csv_lines(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    yield "\ufeff"  # without it, Excel reads UTF-8 as the system's legacy encoding
    for row in rows:
        line = io.StringIO()
        csv.writer(line).writerow(map(_inert, row))
        yield line.getvalue()


def as_typed(cell: str) -> str:
    """Takes off the apostrophe that `csv_lines` put on."""
    return cell.removeprefix("'") if _needs_apostrophe(cell) else cell


def _needs_apostrophe(text: str) -> bool:
    # Also where it has apostrophes of its own in front, or `as_typed` could not tell those from ours.
    return would_be_formula(text.lstrip("'"))


def _inert(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _needs_apostrophe(value) else value
