"""Puts many questions to a model in few requests, so that one bad question fails alone.

A question is first asked together with its neighbours. After an unusable reply it is asked alone, and after a
second one without the neighbouring text too, since that may be what the model stumbles over.
"""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Generic, Protocol, TypeVar

from foundation.providers.faults import Rejected, Unanswerable, Unavailable, patiently
from foundation.providers.prompts import LONG_REPLY_TOKENS, Prompt, Reply, Setback

MAX_TRIES = 3
QUESTIONS_PER_REQUEST = 20
CHARACTERS_PER_REQUEST = 16_000
# So many questions that each meet a fault when asked alone mean that the provider is down.
MAX_FAULTS = 3

_CAUSES = {
    Setback.REFUSED: "the model refused",
    Setback.CUT_OFF: "the reply was cut off at the token limit",
    Setback.OFF_SCHEMA: "the reply did not follow the schema",
    Setback.REJECTED: "the provider rejected the request (too long for the model, or no credit left)",
    Setback.ERRORED: "the provider reported an error",
    Setback.LAPSED: "each batch expired, was cancelled or did not arrive",
}


class Question(Protocol):
    @property
    def key(self) -> str:
        """Changes with the text that is asked about, so that an answer to older text fits nothing."""

    @property
    def characters(self) -> int: ...


Q = TypeVar("Q", bound=Question)
Q_contra = TypeVar("Q_contra", bound=Question, contravariant=True)
A = TypeVar("A")
A_co = TypeVar("A_co", covariant=True)


class Form(Protocol[Q_contra, A_co]):
    """One kind of question: how it is put, and how the reply is read."""

    @property
    def noun(self) -> str: ...

    def prompt(self, questions: Sequence[Q_contra], *, bare: bool) -> Prompt: ...

    def read(self, text: str, count: int) -> Sequence[A_co]:
        """One answer for each question. Raises ValueError if the reply is not of that form."""


@dataclass(frozen=True)
class Request:
    keys: list[str]
    prompt: Prompt


@dataclass
class Inquiry(Generic[Q, A]):
    """How a set of questions stands."""

    form: Form[Q, A]
    answers: dict[str, A] = field(default_factory=dict)
    setbacks: dict[str, list[Setback]] = field(default_factory=lambda: defaultdict(list))
    interruption: Exception | None = None
    """Why the rest has not been asked. It is raised only once the answers, which were paid for, are stored."""

    def requests(self, questions: Iterable[Q]) -> Iterator[Request]:
        """What to send next, for the questions that are still open."""
        together = []
        for key, question in {question.key: question for question in questions}.items():
            if key in self.answers or self.has_given_up(key):
                continue
            if unusable := self._unusable(key):
                prompt = self.form.prompt([question], bare=len(unusable) > 1)
                if unusable[-1] == Setback.CUT_OFF:
                    prompt = replace(prompt, max_tokens=LONG_REPLY_TOKENS)
                yield Request([key], prompt)
            else:
                together.append(question)
        for group in _groups(together):
            yield Request([question.key for question in group], self.form.prompt(group, bare=False))

    def take(self, keys: Sequence[str], reply: Reply) -> Setback | None:
        setback = reply.setback
        if setback is None:
            try:
                self.answers.update(zip(keys, self.form.read(reply.text, len(keys)), strict=True))
            except (ValueError, RecursionError):
                setback = Setback.OFF_SCHEMA
        if setback:
            for key in keys:
                self.setbacks[key].append(setback)
        return setback

    def has_given_up(self, key: str) -> bool:
        lapses = self.setbacks.get(key, []).count(Setback.LAPSED)
        return key not in self.answers and max(len(self._unusable(key)), lapses) >= MAX_TRIES

    def raise_for_rest(self) -> None:
        if self.interruption:
            raise self.interruption
        if causes := Counter(past[-1] for key, past in self.setbacks.items() if self.has_given_up(key)):
            count = causes.total()
            raise Unanswerable(
                f"No usable answer for {count} {self.form.noun}{'s' * (count > 1)} in {MAX_TRIES} tries: "
                f"{'; '.join(_CAUSES[cause] for cause in causes)}. Try again, or choose another model."
            )

    def _unusable(self, key: str) -> list[Setback]:
        return [setback for setback in self.setbacks.get(key, []) if setback != Setback.LAPSED]


def ask_now(
    send: Callable[[Prompt], Reply],
    form: Form[Q, A],
    questions: Callable[[], Sequence[Q]],
    *,
    one_by_one: bool = False,
) -> Inquiry[Q, A]:
    """`questions` is called before each request, so that what was withdrawn meanwhile is not sent.

    `one_by_one` gives each question a single try of its own: for when one of them may be what makes the server
    fail or time out.
    """
    inquiry, faults = Inquiry(form), 0
    if one_by_one:
        inquiry.setbacks |= {question.key: [Setback.ERRORED] * (MAX_TRIES - 1) for question in questions()}
    while request := next(inquiry.requests(questions()), None):
        try:
            reply = patiently(partial(send, request.prompt))
        except Rejected:
            reply = Reply(setback=Setback.REJECTED)
        except Exception as error:
            inquiry.interruption, faults = error, faults + 1
            if not (one_by_one and isinstance(error, Unavailable) and faults < MAX_FAULTS):
                break
            reply = Reply(setback=Setback.ERRORED)
        inquiry.take(request.keys, reply)
    return inquiry


def key_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def _groups(questions: Sequence[Q]) -> Iterator[list[Q]]:
    group: list[Q] = []
    for question in questions:
        characters = question.characters + sum(other.characters for other in group)
        if group and (len(group) == QUESTIONS_PER_REQUEST or characters > CHARACTERS_PER_REQUEST):
            yield group
            group = []
        group.append(question)
    if group:
        yield group
