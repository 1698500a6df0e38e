"""Trains the choice of domain: a logistic regression on the embedding of an item's content."""

import logging
from pathlib import Path

import torch
from safetensors.numpy import save_file
from torch import Tensor, nn
from torch.nn import functional

from detector.extractors.local.domains import embedder
from detector.extractors.local.spans import DOMAINS
from training.extractor.rows import Row

PENALTY = 0.1

log = logging.getLogger(__name__)


def train(written: list[Row], held_out: list[Row], path: Path) -> None:
    vectors, labels = _examples(written)
    head = nn.Linear(vectors.shape[1], len(DOMAINS))
    # Coding turns make one domain by far the commonest, which says nothing of any company's items.
    balance = len(labels) / len(DOMAINS) / labels.bincount(minlength=len(DOMAINS))
    optimiser = torch.optim.LBFGS(head.parameters(), max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        value = functional.cross_entropy(head(vectors), labels, weight=balance, reduction="sum")
        value = value + PENALTY * head.weight.square().sum()
        value.backward()
        return value

    optimiser.step(loss)
    save_file({name: tensor.numpy() for name, tensor in head.state_dict().items()}, path)
    path.chmod(0o644)
    vectors, labels = _examples(held_out)
    log.info("Domain: %d of %d held-out facts right", (head(vectors).argmax(1) == labels).sum(), len(labels))


def _examples(rows: list[Row]) -> tuple[Tensor, Tensor]:
    facts = [fact for row in rows for fact in row.facts]
    vectors = embedder().embed([fact.content for fact in facts])
    return torch.tensor(vectors), torch.tensor([DOMAINS.index(fact.domain) for fact in facts])
