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


def _inert(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and would_be_formula(value) else value
