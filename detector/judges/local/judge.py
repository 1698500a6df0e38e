"""Judges pairs with a natural-language-inference model, read in both directions."""

import math
from collections.abc import Sequence

import numpy as np

from detector.judges.base import Judgement, Pair
from foundation.providers.local.checkpoint import DEFAULT_MODEL
from foundation.providers.local.cross_encoder import CrossEncoder


class LocalJudge:
    def __init__(self, model: str = DEFAULT_MODEL) -> None:
        self.name = "local:zero-shot"
        self._encoder = CrossEncoder(model)

    def prepare(self) -> None:
        self._encoder.prepare()

    def judge(self, pairs: Sequence[Pair]) -> list[Judgement]:
        return [self._judge(pair.a.canonical_content, pair.b.canonical_content) for pair in pairs]

    def _judge(self, a: str, b: str) -> Judgement:
        words_a, words_b = set(a.lower().split()), set(b.lower().split())
        if len(words_a & words_b) < 0.3 * min(len(words_a), len(words_b)):
            return Judgement(kind="unrelated", score=0.5)
        contradiction, entailment, _ = np.minimum(self._infer(a, b), self._infer(b, a)).tolist()
        if contradiction > 0.5:
            return Judgement(kind="contradiction", score=contradiction, explanation="Both cannot be true.")
        if entailment > 0.5:
            return Judgement(kind="duplicate", score=entailment, explanation="Each follows from the other.")
        return Judgement(kind="related", score=1 - max(contradiction, entailment))

    def _infer(self, premise: str, hypothesis: str) -> np.ndarray:
        model = self._encoder.checkpoint
        *_, states = self._encoder.states(
            model.join(model.token_ids(premise)[:128], model.token_ids(hypothesis)[:128])
        )
        pooled = model.tensor("pooler.dense.weight") @ states[0] + model.tensor("pooler.dense.bias")
        pooled *= np.array([0.5 + 0.5 * math.erf(value / math.sqrt(2)) for value in pooled])
        odds = np.exp(model.tensor("classifier.weight") @ pooled + model.tensor("classifier.bias"))
        return odds / odds.sum()
