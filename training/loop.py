"""The fine-tuning loop that all local models share.

seed(0)
model = MyModel(TunableEncoder(Checkpoint(), rank=8))  # any nn.Module
fit(model, [examples] * 3, loss=model.loss, length=lambda example: len(example.tokens))
outputs = predict(model, held_out, forward=model.logits, length=...)
"""

import logging
import random
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

import torch
from torch import Tensor, nn

from foundation.providers.local.runtime import model_threads

Example = TypeVar("Example")

WARM_UP_SHARE = 0.06
STEPS_BETWEEN_REPORTS = 50

log = logging.getLogger(__name__)


def seed(number: int) -> None:
    """Call before building the model. CORPMEM_MODEL_THREADS sets the threads, as in the product."""
    random.seed(number)
    torch.manual_seed(number)
    torch.set_num_threads(model_threads())


def fit(
    model: nn.Module,
    epochs: Sequence[Sequence[Example]],
    *,
    loss: Callable[[Sequence[Example]], Tensor],
    length: Callable[[Example], int],
    batch_size: int = 16,
    learning_rate: float = 1e-3,
    after_epoch: Callable[[int], None] = lambda epoch: None,
) -> None:
    """AdamW with warm-up and linear decay. Each epoch has its own examples, so they can be sampled anew."""
    plan = [_batches(examples, length, batch_size) for examples in epochs]
    steps = sum(map(len, plan))
    optimiser = torch.optim.AdamW(model.parameters(), lr=learning_rate, weight_decay=0.01, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (WARM_UP_SHARE * steps), 1 - step / steps)
    )
    started, losses = time.monotonic(), []
    for epoch, batches in enumerate(plan):
        model.train()
        for batch in batches:
            value = loss(batch)
            value.backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
            losses.append(value.item())
            if len(losses) % STEPS_BETWEEN_REPORTS == 0:
                recent = sum(losses[-STEPS_BETWEEN_REPORTS:]) / STEPS_BETWEEN_REPORTS
                log.info(
                    "step %d/%d, loss %.3f, %.0f s", len(losses), steps, recent, time.monotonic() - started
                )
        model.eval()
        after_epoch(epoch)


def predict(
    model: nn.Module,
    examples: Sequence[Example],
    *,
    forward: Callable[[Sequence[Example]], Tensor],
    length: Callable[[Example], int],
    batch_size: int = 16,
) -> Tensor:
    """The rows of `forward`, in the order of `examples`."""
    model.eval()
    order = sorted(range(len(examples)), key=lambda index: length(examples[index]))
    with torch.no_grad():
        rows = [
            forward([examples[index] for index in order[start : start + batch_size]])
            for start in range(0, len(order), batch_size)
        ]
    return torch.cat(rows)[torch.tensor(order).argsort()]


def _batches(examples: Sequence[Example], length: Callable[[Example], int], size: int) -> list[list[Example]]:
    """Examples of about one length go together, which saves most padding."""
    ordered = sorted(examples, key=lambda example: length(example) * random.uniform(0.96, 1.04))
    batches = [ordered[start : start + size] for start in range(0, len(ordered), size)]
    random.shuffle(batches)
    return batches
