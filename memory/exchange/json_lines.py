"""JSON Lines: one item a line."""

import json

from memory.exchange import records
from memory.exchange.rows import Contents, Problem, UnreadableFile

_PADDING = " \t\ufeff"


def read_json_lines(text: str) -> Contents:
    lines = [line.strip(_PADDING) for line in text.split("\n")]
    first = next(filter(None, lines), "")
    if first in ("{", "[") or first.startswith("[{"):
        raise UnreadableFile("The file is a JSON document. JSON Lines has one whole object on each line.")
    contents, found = Contents(), {}
    for number, line in enumerate(lines, start=1):
        if line:
            try:
                found[number] = _record(line)
            except ValueError as error:
                contents.problems.append(Problem(number, str(error)))
    records.add_records(found, contents)
    return contents


def _record(line: str) -> records.Record:
    try:
        # Objects come as tuples of pairs, so that a key given twice is noticed.
        pairs = json.loads(line, strict=False, object_pairs_hook=tuple)
    except json.JSONDecodeError as error:
        raise ValueError(f"The line is not valid JSON, from character {error.colno} on.") from None
    except (ValueError, RecursionError):
        raise ValueError("The line is nested too deeply, or holds too long a number.") from None
    if not isinstance(pairs, tuple):
        raise ValueError('The line must be an object, such as {"title": "…", "content": "…"}.')
    named = [(records.column_named(key), value) for key, value in pairs]
    if twice := records.repeated(name for name, _ in named):
        raise ValueError(f"The line gives {twice} twice. Keep one of them.")
    return dict(named)
