"""The two ways in which a job asks a hosted model: at once, or by a Message Batch at half the price.

A job that waits for a batch simply runs again. It builds its questions anew, from the database as it then is,
and finds their answers by key. So nothing withdrawn is sent, and no answer about older text is used.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from django.db.models import F, Func, QuerySet, Value
from django.utils import timezone

from foundation import config
from foundation.jobs import batches, holds, runner, spending
from foundation.jobs.models import BatchRequest, Job, JobStatus, Lane
from foundation.providers.anthropic_api import AnthropicModel
from foundation.providers.asking import A, Form, Inquiry, Q, Request, ask_now
from foundation.providers.prompts import LanguageModel, Prompt, Reply, Setback

JOBS_PER_BATCH = 200
GATHERING_SECONDS = 10

Questions = Callable[[], Sequence[Q]]


def ask(
    model: LanguageModel,
    form: Form[Q, A],
    questions: Questions[Q],
    *,
    batch_with: Callable[..., Questions[Q]] | None,
) -> Inquiry[Q, A]:
    """Store the answers, then call `raise_for_rest`.

    `batch_with` takes the arguments of another job of this name and gives its questions, which then share the
    batch. Without it, the model is asked at once in any lane.
    """
    job = runner.current_job()
    in_batch = job is not None and job.lane == Lane.BACKFILL and config.current().hosted.batches
    if job and in_batch and batch_with and isinstance(model, AnthropicModel):
        return _ask_by_batch(job, model, form, questions, batch_with)
    is_last_attempt = job is not None and job.attempts == runner.MAX_ATTEMPTS
    return ask_now(partial(_send, model), form, questions, one_by_one=is_last_attempt)


def _send(model: LanguageModel, prompt: Prompt) -> Reply:
    model.prepare()
    with spending.metered(model, prompt.most_usage) as bill:
        reply = model.complete(prompt)
        bill(reply.usage)
    return reply


def _ask_by_batch(
    job: Job,
    model: AnthropicModel,
    form: Form[Q, A],
    questions: Questions[Q],
    batch_with: Callable[..., Questions[Q]],
) -> Inquiry[Q, A]:
    keys = {question.key for question in questions()}
    inquiry = _collect(model, form, keys)
    if unanswered := [key for key in keys if key not in inquiry.answers and not inquiry.has_given_up(key)]:
        try:
            inquiry.interruption = _send_or_wait(job, model, form, questions, batch_with, unanswered)
        except Exception as error:
            inquiry.interruption = error
    else:
        # The job fails now. When someone retries it, its questions start afresh.
        for key in filter(inquiry.has_given_up, keys):
            forgotten = Func(F("keys"), Value(key), Value(""), function="array_replace")
            _asking_about(model, [key]).update(keys=forgotten)
    return inquiry


def _collect(model: AnthropicModel, form: Form[Q, A], keys: set[str]) -> Inquiry[Q, A]:
    """Any job's request will do: two items that are each other's candidates ask about one pair."""
    inquiry = Inquiry(form)
    for request in _asking_about(model, list(keys)).exclude(batch__ended_at=None):
        own_keys = [key if key in keys else "" for key in request.keys]
        setback = inquiry.take(own_keys, batches.reply_to(request))
        if setback and not request.setback:
            request.setback = setback
            request.save(update_fields=["setback"])
    inquiry.answers.pop("", None)
    inquiry.setbacks.pop("", None)
    return inquiry


def _send_or_wait(
    job: Job,
    model: AnthropicModel,
    form: Form[Q, A],
    questions: Questions[Q],
    batch_with: Callable[..., Questions[Q]],
    unanswered: list[str],
) -> runner.Later:
    with batches.sending():
        if own := _unsent(model, form, questions(), set()):
            if not spending.has_room(model, own[0].prompt.most_usage, in_batch=True):
                return spending.paused()
            # Gathering is slow, so each job's text is read only after it, just before it is sent.
            members, taken = [(job, questions), *_companions(job, batch_with)], set[str]()
            requests = [(one, r) for one, asked in members for r in _unsent(model, form, asked(), taken)]
            if requests:
                batches.send(model, requests)
    awaited = _asking_about(model, unanswered).filter(batch__ended_at=None).last()
    if awaited is None:
        return runner.Later("Its questions have just changed or been answered.", seconds=1)
    return runner.Later(
        f"Batch {awaited.batch_id} is with Anthropic.",
        seconds=holds.SECONDS,
        held_by=holds.of_batch(awaited.batch_id),
    )


def _unsent(
    model: AnthropicModel, form: Form[Q, A], questions: Sequence[Q], taken: set[str]
) -> list[Request]:
    """Requests for the questions that are neither under way nor answered. Adds their keys to `taken`."""
    inquiry = Inquiry(form)
    for keys, setback in _asking_about(model, [q.key for q in questions]).values_list("keys", "setback"):
        if setback:
            inquiry.take(keys, Reply(setback=Setback(setback)))
        else:
            taken.update(keys)
    requests = list(inquiry.requests(question for question in questions if question.key not in taken))
    taken.update(key for request in requests for key in request.keys)
    return requests


def _companions(job: Job, batch_with: Callable[..., Questions[Q]]) -> Iterator[tuple[Job, Questions[Q]]]:
    due = Job.objects.filter(
        name=job.name, lane=job.lane, status=JobStatus.QUEUED, run_after__lte=timezone.now()
    )
    deadline = time.monotonic() + GATHERING_SECONDS
    # Whatever stops another job is reported when that job runs.
    with suppress(Exception):
        for other in due.order_by("run_after", "id")[: JOBS_PER_BATCH - 1]:
            if time.monotonic() < deadline:
                yield other, batch_with(**other.arguments)


def _asking_about(model: AnthropicModel, keys: list[str]) -> QuerySet[BatchRequest]:
    requests = BatchRequest.objects.filter(keys__overlap=keys, batch__model=model.model)
    return requests.select_related("batch").order_by("batch_id")
