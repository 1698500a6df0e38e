"""Fills the instance with a set's items."""

from collections.abc import Sequence
from contextlib import suppress
from uuid import UUID

from evaluation.sets.rows import Subject, Wording
from evaluation.trials import jobs
from foundation.accounts import people
from foundation.accounts.models import User
from foundation.errors import CorpmemError, InvalidInput
from foundation.jobs import queue
from memory import vectors, wording
from memory.actions import stating


def add_items(rows: Sequence[Subject], show: jobs.ShowProgress) -> list[tuple[UUID, UUID]]:
    """Every `a`, then every `b`. Returns the two items of each row; a row without `b` has its `a` twice."""
    vectors.embedder_of(vectors.current_space()).prepare()
    author = people.add_user(email="author@example.com")
    show("Adding items")
    firsts = [_add(row, row.a, author) for row in rows]
    return [(a, _add(row, row.b, author) if row.b else a) for row, a in zip(rows, firsts, strict=True)]


def embed_without_judging(show: jobs.ShowProgress) -> None:
    queue.enqueue("reembed")
    jobs.finish("Embedding", show, judging=False)


def _add(row: Subject, side: Wording, author: User) -> UUID:
    domain = ""
    # A set may come from an instance with other domains, and neither candidates nor search go by them.
    with suppress(InvalidInput):
        domain = stating.checked_domain(side.domain)
    title = side.title.strip() or wording.storable(side.content)[: wording.MAX_TITLE]
    try:
        return stating.create_item(actor=author, title=title, content=side.content, domain=domain).item.pk
    except InvalidInput as error:
        raise CorpmemError(f"An item of row {row.id!r} was refused. {error}") from None
