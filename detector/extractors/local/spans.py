"""From the tagger's scores for each word to the spans that state a fact."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np

from detector.extractors.base import DetectionType
from detector.extractors.local.words import Word, meaning

TYPES: tuple[DetectionType, ...] = get_args(DetectionType)
DOMAINS = ("finance", "data", "product", "engineering", "operations", "infrastructure")

# The columns of the scores. INSIDE, FIRST and LAST say where a fact would be, if the turn held one.
FACT, INSIDE, FIRST, LAST, LEANS, TAKEN_BACK = range(6)
TYPE = slice(6, 6 + len(TYPES))
DOMAIN = slice(TYPE.stop, TYPE.stop + len(DOMAINS))
COLUMNS = DOMAIN.stop

LAYERS = 5
HEAD_LAYERS = (2, 4)
"""The scores are a linear function of the states after these layers, counted from 0."""

MIN_WORDS, MAX_WORDS = 3, 70
MIN_STATEMENT_WORDS = 4
CLEAR_BEGINNING = 0.5
MAX_JOINED_LENGTH = 300
PAUSE_BONUS = 1.5
FRAGMENT_PENALTY = 8

_ENDS_CLAUSE = re.compile(r"(?:[.,;:!?、。，；：！？]['\"”)]*|^[-–—])$")
_REFERS_BACK = re.compile(
    r"\b(?:it|its|they|them|those|that|there|one|same|instead)\b|^(?:so|for|but|which)\b", re.I
)
_CHANGES_SUBJECT = re.compile(r"(?:also|and|oh|plus|second|separately|another|btw)\b", re.I)


@dataclass(frozen=True, slots=True, kw_only=True)
class Span:
    start: int
    end: int
    logit: float
    """That it states a fact."""
    leans: bool
    """It needs words from the rest of the exchange to be understood."""
    detection_type: DetectionType
    domain_logits: dict[str, float]


def described(start: int, end: int, scores: np.ndarray) -> Span:
    """`scores` has a row for each word between those two characters."""
    mean = scores.mean(axis=0)
    return Span(
        start=start,
        end=end,
        logit=float(mean[FACT]),
        leans=bool(mean[LEANS] > 0),
        detection_type=TYPES[int(mean[TYPE].argmax())],
        domain_logits=dict(zip(DOMAINS, mean[DOMAIN].tolist(), strict=True)),
    )


def likeliest_spans(words: Sequence[Word], scores: np.ndarray) -> list[Span]:
    """The best way to mark one or more spans that do not overlap."""
    pauses = [
        PAUSE_BONUS * (index in (0, len(words)) or words[index].opens_line or _ends_clause(words[index - 1]))
        for index in range(len(words) + 1)
    ]
    inside = np.concatenate([[0], scores[:, INSIDE].cumsum()])
    opening = scores[:, FIRST] + pauses[:-1] - inside[:-1] - PAUSE_BONUS
    closing = scores[:, LAST] + pauses[1:] + inside[1:] - PAUSE_BONUS

    # For each number of words: the best score with at least one span among them, and those spans.
    totals = np.full(len(words) + 1, -np.inf)
    chosen: list[list[tuple[int, int]]] = [[]]
    for stop in range(1, len(words) + 1):
        earliest = max(0, stop - MAX_WORDS)
        gains = np.maximum(totals[earliest:stop], 0) + opening[earliest:stop] + closing[stop - 1]
        # A word or two are a span only as a clause of their own, like "yes,".
        for short in range(max(0, stop - MIN_WORDS + 1), stop):
            gains[short - earliest] -= 0 if pauses[short] and pauses[stop] else FRAGMENT_PENALTY
        first = earliest + int(gains.argmax())
        totals[stop] = max(gains.max(), totals[stop - 1])
        earlier = chosen[first] if totals[first] > 0 else []
        chosen.append([*earlier, (first, stop)] if totals[stop] > totals[stop - 1] else chosen[-1])
    parts = [part for first, stop in chosen[-1] for part in _statements(words, scores, first, stop)]
    return [described(words[first].start, words[stop - 1].end, scores[first:stop]) for first, stop in parts]


def _statements(words: Sequence[Word], scores: np.ndarray, first: int, stop: int) -> list[tuple[int, int]]:
    """The tagger seldom ends a span between two facts in a row, but it does see the second begin."""
    for at in range(first + MIN_STATEMENT_WORDS, stop - MIN_STATEMENT_WORDS):
        linked = words[at].text == "and"
        begins = scores[at + linked, FIRST] > CLEAR_BEGINNING and (
            linked or words[at - 1].text.endswith((".", ";"))
        )
        if begins and not _REFERS_BACK.search(" ".join(word.text for word in words[at + linked : stop])):
            return [(first, at), *_statements(words, scores, at + linked, stop)]
    return [(first, stop)]


def joined(spans: Sequence[Span], text: str) -> list[Span]:
    """People often take two sentences for one fact, and the second makes no item alone."""
    result: list[Span] = []
    for span in spans:
        if result and _continues(result[-1], span, text):
            result[-1] = replace(result[-1], end=span.end, logit=max(result[-1].logit, span.logit))
        else:
            result.append(span)
    return result


def _continues(first: Span, second: Span, text: str) -> bool:
    words = text[second.start : second.end]
    return (
        min(first.logit, second.logit) > 0
        and second.end - first.start < MAX_JOINED_LENGTH
        and text[first.end : second.start].strip(" -–—") in ("", "so", "because")
        and not _CHANGES_SUBJECT.match(words)
        and bool(
            second.leans
            or _REFERS_BACK.search(words)
            or meaning(words) & meaning(text[first.start : first.end])
            # Why the assistant is wrong, and then what is right.
            or first.detection_type == second.detection_type == "correction"
        )
    )


def _ends_clause(word: Word) -> bool:
    return _ENDS_CLAUSE.search(word.text) is not None
