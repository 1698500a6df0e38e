"""Fits the decision and its thresholds on pairs that the network has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional

from detector.judges.base import PairKind
from detector.judges.local.checks import Differences
from detector.judges.local.decision import Decision, evidence

# Held-out pairs score alike from 0.5 to 0.8, so it is set, not fitted: above a half, so that a toss-up is
# a contradiction, and no higher, since each step up shows more true duplicates as contradictions.
DUPLICATE_SHARE = 0.6
FLAGS: tuple[PairKind, ...] = ("duplicate", "contradiction")
# The network's own odds are the starting point, and the checks must earn their weight.
PULL_TO_NETWORK = 1.0
SCREENED_OUT_FLAGS = 0.002


@dataclass(frozen=True, slots=True, kw_only=True)
class Observation:
    kind: PairKind
    logits: np.ndarray
    screens: np.ndarray
    differences: Differences


@dataclass(frozen=True, slots=True, kw_only=True)
class Tally:
    right: int
    flagged: int
    labelled: int

    @property
    def f_half(self) -> float:
        """Precision counts double: true pairs are far rarer in use than in the held-out families."""
        return 1.25 * self.right / (self.flagged + 0.25 * self.labelled)


def screen_floors(observations: Sequence[Observation]) -> np.ndarray:
    return np.quantile(
        [seen.screens for seen in observations if seen.kind in FLAGS], SCREENED_OUT_FLAGS, axis=0
    )


def fit_decision(observations: Sequence[Observation]) -> Decision:
    weights = _fit_weights(observations)
    candidates = [
        Decision(weights=weights, flag_floor=floor, duplicate_share=DUPLICATE_SHARE)
        for floor in (0.4, 0.5, 0.6, 0.7)
    ]
    return max(candidates, key=lambda decision: _merit(outcomes(decision, observations)))


def outcomes(decision: Decision, observations: Sequence[Observation]) -> list[tuple[PairKind, PairKind]]:
    """The label and the answer for each."""
    return [(seen.kind, decision.settle(seen.logits, seen.differences)[0]) for seen in observations]


def tally(results: Sequence[tuple[PairKind, PairKind]], kind: PairKind) -> Tally:
    return Tally(
        right=results.count((kind, kind)),
        flagged=sum(answer == kind for _, answer in results),
        labelled=sum(label == kind for label, _ in results),
    )


def _merit(results: Sequence[tuple[PairKind, PairKind]]) -> float:
    duplicates, contradictions = (tally(results, kind) for kind in FLAGS)
    merged_opposites = results.count(("contradiction", "duplicate")) / contradictions.labelled
    return duplicates.f_half + contradictions.f_half - merged_opposites


def _fit_weights(observations: Sequence[Observation]) -> np.ndarray:
    rows = torch.tensor(np.array([evidence(seen.logits, seen.differences) for seen in observations]))
    labels = torch.tensor([FLAGS.index(seen.kind) if seen.kind in FLAGS else 2 for seen in observations])
    start = torch.eye(len(FLAGS), rows.shape[1], dtype=rows.dtype)
    weights = start.clone().requires_grad_()
    optimiser = torch.optim.LBFGS([weights], max_iter=300, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        logits = functional.pad(rows @ weights.T, (0, 1))
        value = functional.cross_entropy(logits, labels, reduction="sum")
        value = value + PULL_TO_NETWORK * (weights - start).square().sum()
        value.backward()
        return value

    optimiser.step(loss)
    return weights.detach().numpy()
