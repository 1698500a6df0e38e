"""Every item but the personal ones, as one file."""

import json
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from itertools import chain
from pathlib import Path
from uuid import UUID

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import F, OuterRef, Subquery

from foundation import spreadsheets
from foundation.errors import InvalidInput
from memory.exchange.records import EXPORTED, Record, names_as_cell
from memory.models import Entity, Item

_ATTRIBUTES = {"entities": "entity_ids", "source_user": "source_email"}
# JSON allows these as they are, but many readers of lines break at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def export_items(path: Path) -> int:
    """Returns how many. The file appears whole or not at all, and only its owner may read it."""
    lines = _WRITERS.get(path.suffix.lower())
    if lines is None:
        raise InvalidInput("file", "The file's name must end in .jsonl or .csv.")
    count = 0

    def counted() -> Iterator[Record]:
        nonlocal count
        for record in _records():
            count += 1
            yield record

    try:
        _write_privately(path, lines(counted()))
    except OSError as error:
        raise InvalidInput("file", f"{path} cannot be written: {error.strerror}.") from None
    return count


def _records() -> Iterator[Record]:
    """One query, so the file shows one moment."""
    replaced = Item.objects.shared().filter(superseded_by=OuterRef("pk")).order_by("-updated_at")
    items = Item.objects.shared().annotate(
        entity_ids=ArraySubquery(Entity.objects.filter(items=OuterRef("pk")).order_by("pk").values("pk")),
        source_email=F("source_user__email"),
        supersedes=Subquery(replaced.values("pk")[:1]),
    )
    for item in items.defer("words").order_by("created_at", "pk").iterator():
        yield {name: _plain(getattr(item, _ATTRIBUTES.get(name, name))) for name in EXPORTED}


def _plain(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat().replace("+00:00", "Z")
    if isinstance(value, float):
        return round(value, 4)
    if isinstance(value, UUID):
        return str(value)
    return None if value == "" else value


def _json_lines(records: Iterable[Record]) -> Iterator[str]:
    return (json.dumps(record, ensure_ascii=False).translate(_LINE_BREAKS) + "\n" for record in records)


def _csv_lines(records: Iterable[Record]) -> Iterator[str]:
    return spreadsheets.csv_lines(chain([EXPORTED], (map(_cell, record.values()) for record in records)))


def _cell(value: object) -> object:
    if isinstance(value, list):
        return names_as_cell(value)
    # Nothing exported is personal, and a spreadsheet would translate "False" into its own language.
    return None if value is False else value


_WRITERS: dict[str, Callable[[Iterable[Record]], Iterator[str]]] = {
    ".csv": _csv_lines,
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
}


def _write_privately(path: Path, lines: Iterable[str]) -> None:
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".corpmem-export-")
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8", newline="") as file:
            file.writelines(lines)
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
