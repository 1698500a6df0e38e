"""The judge's network in torch: the counterpart of `detector.judges.local.reading`."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from detector.judges.local.reading import KINDS, SCREENS
from foundation.providers.local.checkpoint import Checkpoint, Tokens
from training.tunable import Encoded, TunableEncoder, mean_over

RANK = 16
# The rows of the pretrained classifier (contradiction, entailment, neutral) that each of KINDS starts from.
NEAREST_NLI_LABEL = [1, 0, 2, 2]
# The heads read wide inputs, and would swing at the rate that suits the low-rank changes.
HEAD_SCALE = 0.2
SCREEN_LOSS_WEIGHT = 0.5


@dataclass(frozen=True, slots=True)
class Example:
    tokens: Tokens
    label: int

    def __len__(self) -> int:
        return len(self.tokens)


class JudgeNetwork(nn.Module):
    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        self.encoder = TunableEncoder(checkpoint, rank=RANK)
        self.pooler = [torch.from_numpy(checkpoint.tensor(f"pooler.dense.{p}")) for p in ("weight", "bias")]
        self.head = nn.Linear(2 * checkpoint.width, len(KINDS))
        self.screens = nn.Linear(3 * checkpoint.width, len(SCREENS))
        with torch.no_grad():
            pretrained = torch.from_numpy(checkpoint.tensor("classifier.weight"))[NEAREST_NLI_LABEL]
            # Halved, because the pretrained model is far too sure of itself on these pairs.
            self.head.weight.zero_()[:, : checkpoint.width] = pretrained / HEAD_SCALE / 2
            self.screens.weight.zero_()

    def forward(self, batch: Sequence[Example]) -> Tensor:
        """For each example a logit for each of KINDS, then each screen's for "worth reading on"."""
        encoded = self.encoder([example.tokens for example in batch])
        last = encoded.states[-1]
        pooled = functional.gelu(functional.linear(last[:, 0], *self.pooler), approximate="tanh")
        summary = torch.cat([pooled, mean_over(last, encoded.first | encoded.second)], dim=1)
        screens = [
            self.screens(_glance(encoded, depth) * HEAD_SCALE)[:, [i]] for i, depth in enumerate(SCREENS)
        ]
        return torch.cat([self.head(summary * HEAD_SCALE), *screens], dim=1)

    def loss(self, batch: Sequence[Example]) -> Tensor:
        kinds, screens = self(batch).split([len(KINDS), len(SCREENS)], dim=1)
        labels = torch.tensor([example.label for example in batch])
        flagged = (labels <= KINDS.index("contradiction")).float()[:, None].expand_as(screens)
        # A screen may keep or drop a related pair, and learns the rest better if it need not care.
        matters = (labels != KINDS.index("related")).float()[:, None]
        screen_loss = functional.binary_cross_entropy_with_logits(screens, flagged, weight=matters)
        kind_loss = functional.cross_entropy(kinds, labels, label_smoothing=0.02)
        return kind_loss + SCREEN_LOSS_WEIGHT * screen_loss

    def heads(self) -> dict[str, Tensor]:
        return {
            "head.weight": self.head.weight * HEAD_SCALE,
            "head.bias": self.head.bias,
            "screens.weight": self.screens.weight * HEAD_SCALE,
            "screens.bias": self.screens.bias,
        }


def _glance(encoded: Encoded, depth: int) -> Tensor:
    first, second = (mean_over(encoded.states[depth - 1], part) for part in (encoded.first, encoded.second))
    return torch.cat([first + second, first * second, (first - second).abs()], dim=1)
