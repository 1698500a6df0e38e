"""Scores the detector's flags against labelled pairs, end to end."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from evaluation.rates import Rate
from evaluation.scoring.scores import Figures, Mistake, Scores, by_tag
from evaluation.sets.rows import Pair

FLAGGED_KINDS = ("contradiction", "duplicate")
Link = frozenset[Hashable]
"""Two items, in no order; or one, where both sides of a row had the same words and were pooled."""


@dataclass(frozen=True)
class Loaded:
    """A row, and the items that its two sides became."""

    row: Pair
    a: Hashable
    b: Hashable

    @property
    def link(self) -> Link:
        return frozenset((self.a, self.b))

    @property
    def needs_flag(self) -> bool:
        return self.row.label in FLAGGED_KINDS


@dataclass(frozen=True, kw_only=True)
class Detection:
    flags: Mapping[Link, str]
    verdicts: Mapping[Link, str]
    candidate_counts: Sequence[int]
    """One for each item."""
    seconds: float


def score(pairs: Sequence[Loaded], detection: Detection) -> Scores:
    # Pooling is the product's answer to a word-for-word duplicate, so it is scored as that flag.
    pooled = {pair.link: "duplicate" for pair in pairs if pair.a == pair.b}
    flags, labelled = {**detection.flags, **pooled}, {(pair.link, pair.row.label) for pair in pairs}
    figures = {}
    for kind in FLAGGED_KINDS:
        figures[f"{kind}_precision"] = Rate.of(flag in labelled for flag in flags.items() if flag[1] == kind)
        figures[f"{kind}_recall"] = Rate.of(flags.get(p.link) == kind for p in pairs if p.row.label == kind)
    figures["contradictions_offered_as_duplicates"] = Rate.of(
        flags.get(pair.link) == "duplicate" for pair in pairs if pair.row.label == "contradiction"
    )
    figures["candidate_recall"] = candidate_recall(pairs, detection.verdicts)
    items = {item for pair in pairs for item in pair.link}
    return Scores(
        figures=figures,
        counts={
            "pairs": len(pairs),
            "items": len(items),
            "pooled_restatements": 2 * len(pairs) - len(items),
            "flags_across_rows": len(flags.keys() - {pair.link for pair in pairs}),
            **candidate_load(detection.candidate_counts),
            "seconds": detection.seconds,
        },
        by_tag=by_tag(pairs, lambda pair: pair.row.tags, partial(_tag_figures, flags, detection.verdicts)),
        misses=[
            miss(pair, _fate(pair.link, flags, detection.verdicts))
            for pair in pairs
            if pair.needs_flag and flags.get(pair.link) != pair.row.label
        ],
        false_alarms=sorted(
            (_false_alarm(link, kind, pairs) for link, kind in flags.items() if (link, kind) not in labelled),
            key=lambda mistake: mistake.rows,
        ),
    )


def candidate_recall(pairs: Sequence[Loaded], compared: Collection[Link]) -> Rate:
    return Rate.of(is_reached(pair, compared) for pair in pairs if pair.needs_flag)


def is_reached(pair: Loaded, compared: Collection[Link]) -> bool:
    return pair.a == pair.b or pair.link in compared


def candidate_load(counts: Sequence[int]) -> dict[str, float]:
    return {"mean_candidates": sum(counts) / max(len(counts), 1), "max_candidates": max(counts, default=0)}


def miss(pair: Loaded, fate: str) -> Mistake:
    return Mistake([pair.row.id], f"{pair.row.label}, {fate}", _texts(pair.row))


def _tag_figures(flags: Mapping[Link, str], compared: Collection[Link], pairs: Sequence[Loaded]) -> Figures:
    return {
        "flagged_rightly": Rate.of(flags.get(p.link) == p.row.label for p in pairs if p.needs_flag),
        "left_alone_rightly": Rate.of(p.link not in flags for p in pairs if not p.needs_flag),
        "candidate_recall": candidate_recall(pairs, compared),
    }


def _fate(link: Link, flags: Mapping[Link, str], verdicts: Mapping[Link, str]) -> str:
    if link in flags:
        return f"flagged as a {flags[link]}"
    return f"judged {verdicts[link]}" if link in verdicts else "never reached the judge"


def _false_alarm(link: Link, kind: str, pairs: Sequence[Loaded]) -> Mistake:
    if own := next((pair for pair in pairs if pair.link == link), None):
        return Mistake([own.row.id], f"{own.row.label}, flagged as a {kind}", _texts(own.row))
    sides = {
        item: (pair.row.id, wording.content)
        for pair in reversed(pairs)
        for item, wording in ((pair.a, pair.row.a), (pair.b, pair.row.b))
        if item in link
    }
    (one_row, one), (other_row, other) = sorted(sides.values())
    return Mistake([one_row, other_row], f"different rows, flagged as a {kind}", {"a": one, "b": other})


def _texts(row: Pair) -> dict[str, str]:
    return {"a": row.a.content, "b": row.b.content}
