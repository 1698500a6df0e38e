"""The life of a Message Batch: recorded, sent, polled and billed. Its rows hold no prompt and no reply."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from datetime import timedelta
from functools import lru_cache

from django.db import transaction
from django.utils import timezone

from foundation import locks
from foundation.errors import ProviderError
from foundation.jobs import holds, queue, runner, spending
from foundation.jobs.models import Batch, BatchRequest, Charge, Job, Lane
from foundation.providers.anthropic_api import AnthropicModel
from foundation.providers.asking import Request
from foundation.providers.faults import Missing, Unavailable, patiently
from foundation.providers.prompts import Prompt, Reply, Setback

FIRST_POLL_SECONDS = 1
LONGEST_POLL_SECONDS = 120
# How long a batch whose sending went unanswered is given to show up in the provider's list.
ARRIVAL = timedelta(seconds=30)
CLOCK_SKEW = timedelta(minutes=15)
# A batch ends within a day, and its results are kept for 29.
GIVE_UP_POLLING = timedelta(days=2)
RESULTS_KEPT = timedelta(days=29)
LAPSED = Reply(setback=Setback.LAPSED)


def sending() -> AbstractContextManager[None]:
    """Held from choosing a batch's requests until it is sent, so that no two workers send the same."""
    return locks.held("sending a batch")


def send(model: AnthropicModel, requests: Sequence[tuple[Job, Request]]) -> Batch:
    """Sends as many of the requests, from the first on, as the spend cap has room for."""
    model.prepare()
    batch, prompts = _record(model, requests)
    try:
        if remote_id := patiently(lambda: _create(model, prompts)):
            Batch.objects.filter(pk=batch.pk).update(remote_id=remote_id)
    except ProviderError:
        Charge.objects.filter(request__batch=batch).delete()
        batch.delete()
        raise
    return batch


@runner.handles("poll_batch")
def poll(batch_id: int) -> dict[str, int]:
    if Batch.objects.filter(pk=batch_id, remote_id="").exists():
        with sending():  # its sender may still be at it
            pass
    batch = Batch.objects.filter(pk=batch_id, ended_at=None).first()
    if batch is None:
        return {}
    age, waiting_for = timezone.now() - batch.created_at, f"Batch {batch.pk} is with Anthropic."
    try:
        replies = _replies_if_ended(batch) if batch.remote_id else _replies_if_found(batch)
    except Unavailable as fault:
        if age > GIVE_UP_POLLING:
            raise
        replies, waiting_for = None, str(fault)
    if replies is None:
        seconds = min(max(age.total_seconds() / 2, FIRST_POLL_SECONDS), LONGEST_POLL_SECONDS)
        raise runner.Later(waiting_for, seconds=seconds)
    _end(batch, replies)
    holds.release()
    return {"requests": len(replies)}


def reply_to(request: BatchRequest) -> Reply:
    """Replies quote people, so they are read from the provider when needed, and never stored."""
    if request.setback:
        return Reply(setback=Setback(request.setback))
    try:
        return _replies(_model_of(request.batch), request.batch.remote_id).get(request.pk.hex, LAPSED)
    except Missing:
        return LAPSED


def purge() -> None:
    Batch.objects.filter(ended_at__lt=timezone.now() - RESULTS_KEPT).delete()


@transaction.atomic
def _record(
    model: AnthropicModel, requests: Sequence[tuple[Job, Request]]
) -> tuple[Batch, dict[str, Prompt]]:
    batch, prompts = Batch.objects.create(model=model.model, base_url=model.base_url), {}
    for job, request in requests:
        charge = spending.reserve(model, request.prompt.most_usage, job=job, in_batch=True)
        if charge is None:
            break
        prompts[batch.requests.create(keys=request.keys, charge=charge).pk.hex] = request.prompt
    if not prompts:
        raise spending.paused()
    # In the fresh lane, so that a poll does not stand behind the backfill that waits for it.
    queue.enqueue("poll_batch", lane=Lane.FRESH, batch_id=batch.pk)
    return batch, prompts


def _create(model: AnthropicModel, prompts: dict[str, Prompt]) -> str:
    """Returns nothing if it is unknown whether the batch arrived. The poll then finds out."""
    try:
        return model.create_batch(prompts)
    except Unavailable as fault:
        if fault.may_have_arrived:
            return ""
        raise


def _replies_if_ended(batch: Batch) -> dict[str, Reply] | None:
    model = _model_of(batch)
    try:
        return _replies(model, batch.remote_id) if model.has_ended(batch.remote_id) else None
    except Missing:
        return {}


def _replies_if_found(batch: Batch) -> dict[str, Reply] | None:
    """For a batch whose ID never reached us. It is known by the IDs of its requests, which its results show."""
    if batch.missed_at is None:
        batch.missed_at = timezone.now()
        batch.save(update_fields=["missed_at"])
    had_time_to_arrive = timezone.now() - batch.missed_at >= ARRIVAL
    model, ours = _model_of(batch), {pk.hex for pk in batch.requests.values_list("pk", flat=True)}
    alike = set(model.batches_like(size=len(ours), since=batch.created_at - CLOCK_SKEW))
    alike -= set(Batch.objects.filter(remote_id__in=alike).values_list("remote_id", flat=True))
    is_undecided = not had_time_to_arrive
    for remote_id in sorted(alike):
        with suppress(Missing):
            if not model.has_ended(remote_id):
                is_undecided = True
            elif ours & (replies := _replies(model, remote_id)).keys():
                batch.remote_id = remote_id
                return replies
    return None if is_undecided else {}


@transaction.atomic
def _end(batch: Batch, replies: dict[str, Reply]) -> None:
    """Every reply is billed, whether or not anyone still wants it."""
    for request in batch.requests.select_related("charge").order_by("charge__job"):
        reply = replies.get(request.pk.hex, LAPSED)
        spending.settle(request.charge, reply.usage)
        request.setback = reply.setback or ""
        request.save(update_fields=["setback"])
    batch.ended_at = timezone.now()
    batch.save(update_fields=["remote_id", "ended_at"])


@lru_cache(maxsize=4)
def _replies(model: AnthropicModel, remote_id: str) -> dict[str, Reply]:
    """The jobs of a batch wake together, and share one download."""
    return patiently(lambda: model.batch_replies(remote_id))


def _model_of(batch: Batch) -> AnthropicModel:
    return AnthropicModel(batch.model, batch.base_url)
