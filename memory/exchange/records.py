"""The columns of an item, as CSV and JSON Lines both name them."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from foundation.errors import InvalidInput
from memory import wording
from memory.exchange import moments
from memory.exchange.rows import Contents, Problem, Row, title_from
from transcripts import clean

Record = Mapping[str, object]

EXPORTED = (
    *("id", "title", "content", "domain", "project", "status", "audience", "sensitivity"),
    *("valid_from", "valid_until", "entities", "confidence", "effective_confidence", "freshness"),
    *("source_type", "source_user", "source_ref", "detection_type", "evidence_count", "votes"),
    *("revision", "supersedes", "is_personal", "created_at", "updated_at"),
)
KNOWN = {*EXPORTED, "term", "definition", "my_vote", "is_contested"}
LIMITING = {"audience", "sensitivity", "is_personal"}
MAX_PROJECT = 200
MAX_GROUP = 100

_BY_LETTERS = {name.replace("_", ""): name for name in KNOWN} | {
    "meaning": "definition",
    "audiences": "audience",
    "group": "audience",
    "groups": "audience",
    "personal": "is_personal",
    "validto": "valid_until",
}
_RETIRED = {"rejected", "revoked", "superseded"}
_BETWEEN_NAMES = re.compile(r"[,;|\n]")
_WINDOW = ("valid_from", "valid_until")


def column_named(header: str) -> str:
    """`Valid From` and `validFrom` are `valid_from`. A header that we do not know stays as it is."""
    return _BY_LETTERS.get(re.sub(r"[\W_]", "", header.casefold()), header.strip())


def names_as_cell(names: Sequence[str]) -> str:
    is_plain = not any(_BETWEEN_NAMES.search(name) or name.startswith("[") for name in names)
    return ", ".join(names) if is_plain else json.dumps(names, ensure_ascii=False)


def repeated(columns: Iterable[str]) -> str | None:
    known = [name for name in columns if name in KNOWN]
    return next((name for name in known if known.count(name) > 1), None)


def add_records(records: Mapping[int, Record], contents: Contents) -> None:
    """Each record, under its line, ends as a row, as skipped or as a problem."""
    dates = (record.get(name) for record in records.values() for name in _WINDOW)
    day_first = moments.is_day_first(text for text in dates if isinstance(text, str))
    for line, record in records.items():
        try:
            if _text(record, "status").casefold() in _RETIRED or _is_personal(record):
                contents.skipped += 1
            else:
                contents.rows.append(_row(line, record, day_first))
        except InvalidInput as error:
            contents.problems.append(Problem(line, str(error)))
    if unknown := sorted({name for record in records.values() for name in record} - KNOWN):
        names = ", ".join(repr(wording.storable(name)[:40]) for name in unknown[:10])
        contents.warnings.append(f"These columns are not an item's, and were left out: {names}.")


def _row(line: int, record: Record, day_first: bool | None) -> Row:
    title = _text(record, "title") or _text(record, "term")
    content, definition = _text(record, "content"), _text(record, "definition")
    if definition and not content:
        content = f"{title}: {definition}" if title else definition
    content = wording.checked_content(content)
    project = wording.storable(_text(record, "project"))
    if len(project) > MAX_PROJECT:
        raise InvalidInput("project", f"The project has more than {MAX_PROJECT} characters.")
    sensitivity = _text(record, "sensitivity").casefold()
    if sensitivity not in ("", "internal", "restricted"):
        raise InvalidInput("sensitivity", "The sensitivity must be internal or restricted.")
    return Row(
        line=line,
        title=wording.checked_title(title or title_from(content)),
        content=content,
        id=str(record.get("id") or "").strip(),
        domain=_text(record, "domain"),
        project=project,
        audience=_audience(record.get("audience")),
        is_restricted=sensitivity == "restricted",
        valid_from=_moment(record, "valid_from", day_first),
        valid_until=_moment(record, "valid_until", day_first),
    )


def _text(record: Record, name: str) -> str:
    value = record.get(name)
    if not isinstance(value, str | None):
        raise InvalidInput(name, f"The {name} must be text, in double quotes.")
    return clean(value or "").strip()


def _is_personal(record: Record) -> bool:
    """Spreadsheets translate FALSE, so an unknown word is not taken for either answer."""
    answer = str(record.get("is_personal") or "").strip().casefold()
    if answer not in ("", "false", "no", "n", "0", "true", "yes", "y", "1"):
        raise InvalidInput("is_personal", "is_personal must be true, false or empty.")
    return answer in ("true", "yes", "y", "1")


def _audience(value: object) -> tuple[str, ...]:
    if isinstance(value, str):
        try:
            value = json.loads(value) if value.lstrip().startswith("[") else _BETWEEN_NAMES.split(value)
        except (ValueError, RecursionError):
            value = False
    if value is None:
        return ()
    if not isinstance(value, list) or not all(isinstance(name, str) for name in value):
        raise InvalidInput("audience", "The audience must be a list of groups, such as: finance, legal.")
    names = {clean(name).strip() for name in value} - {""}
    if any(len(name) > MAX_GROUP for name in names):
        raise InvalidInput("audience", f"A group's name has at most {MAX_GROUP} characters.")
    return tuple(sorted(names))


def _moment(record: Record, name: str, day_first: bool | None) -> datetime | None:
    text = _text(record, name)
    try:
        return moments.read_moment(text, day_first=day_first) if text else None
    except moments.UnclearDate as error:
        raise InvalidInput(name, f"{name} {error}") from None
