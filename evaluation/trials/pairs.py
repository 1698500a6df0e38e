"""Labelled pairs go in as items, and the detector checks them as it would any others."""

import time
from collections.abc import Sequence

from detector import choices
from evaluation.scoring.pairs import Detection, Link, Loaded
from evaluation.sets.rows import Pair
from evaluation.trials import jobs, stocking
from foundation.jobs.models import Job
from memory.models import Relation, Verdict


def run(rows: Sequence[Pair], show: jobs.ShowProgress) -> tuple[list[Loaded], Detection]:
    choices.judge().prepare()
    pairs = load(rows, show)
    started = time.monotonic()
    jobs.finish("Checking items", show, judging=True)
    checks = Job.objects.filter(name="check_item").values_list("counts", flat=True)
    return pairs, Detection(
        seconds=time.monotonic() - started,
        flags=_by_link(list(Relation.objects.open().values_list("item_a", "item_b", "kind"))),
        verdicts=_by_link(list(Verdict.objects.values_list("low", "high", "kind"))),
        candidate_counts=[counts.get("judged", 0) for counts in checks],
    )


def load(rows: Sequence[Pair], show: jobs.ShowProgress) -> list[Loaded]:
    return [Loaded(row, a, b) for row, (a, b) in zip(rows, stocking.add_items(rows, show), strict=True)]


def _by_link(rows: Sequence[tuple[object, object, str]]) -> dict[Link, str]:
    return {frozenset((one, other)): kind for one, other, kind in rows}
