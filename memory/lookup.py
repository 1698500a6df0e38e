"""Finding one row, so that a hidden one, a missing one and a malformed ID all answer alike."""

from collections.abc import Sequence
from typing import TypeVar
from uuid import UUID

from django.db.models import Model, QuerySet

from foundation.errors import NotFound

Row = TypeVar("Row", bound=Model)


def by_id(rows: QuerySet[Row], row_id: str | UUID) -> Row:
    return by_ids(rows, [row_id])[0]


def by_ids(rows: QuerySet[Row], row_ids: Sequence[str | UUID]) -> list[Row]:
    """All of them, once each and in the order asked for."""
    try:
        wanted = list(dict.fromkeys(UUID(str(row_id)) for row_id in row_ids))
    except ValueError:
        raise NotFound from None
    found = {row.pk: row for row in rows.filter(pk__in=wanted)}
    if len(found) < len(wanted):
        raise NotFound
    return [found[row_id] for row_id in wanted]
