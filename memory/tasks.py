"""Jobs that pass over all items. Each takes one slice and queues the next, so none holds a worker for long."""

from collections.abc import Callable, Sequence

from foundation import locks
from foundation.jobs import queue
from foundation.jobs.models import Job, JobStatus, Lane
from foundation.jobs.runner import handles
from memory import changes, tally, vectors
from memory.entities import registry
from memory.models import Item, VectorSpace

SLICE = 200


@handles("recount_items")
def recount_items(after: str | None = None) -> dict[str, int]:
    return _next_slice("recount_items", tally.recount, after)


@handles("resolve_entities")
def resolve_entities(after: str | None = None) -> dict[str, int]:
    return _next_slice("resolve_entities", registry.resolve_entities, after)


@handles("reembed")
def reembed() -> dict[str, int]:
    """Earlier spaces stay, and are searched, until the configured one holds every item."""
    # A change can queue this job twice, and two workers would pay for the same slice.
    with locks.held("reembed"):
        space = vectors.current_space()
        items = list(vectors.lacking_vectors(space)[:SLICE])
        vectors.embed_items(items, space)
        if not items and space == vectors.current_space():
            VectorSpace.objects.filter(pk=space.pk).update(is_complete=True)
            for earlier in VectorSpace.objects.exclude(pk=space.pk):
                vectors.drop_space(earlier)
        elif not Job.objects.filter(name="reembed", status=JobStatus.QUEUED).exists():
            queue.enqueue("reembed", lane=Lane.BACKFILL)
    return {"items": len(items)}


def _next_slice(job: str, update: Callable[[Sequence[Item]], None], after: str | None) -> dict[str, int]:
    remaining = Item.objects.filter(pk__gt=after) if after else Item.objects.all()
    with changes.between_decisions():
        items = list(remaining.order_by("pk").select_for_update(no_key=True)[:SLICE])
        update(items)
        if len(items) == SLICE:
            queue.enqueue(job, lane=Lane.BACKFILL, after=str(items[-1].pk))
    return {"items": len(items)}
