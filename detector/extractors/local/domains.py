"""Chooses among an instance's domains, which may have names that no model here has seen."""

import functools
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from detector.extractors.local.spans import DOMAINS
from foundation.config.schema import EmbedderChoice
from foundation.providers.embedders import Embedder, embedder_for

# The tagger saw the exchange too, but is the weaker judge of a domain.
TAGGER_WEIGHT = 0.3
# A name's similarity to the best guess counts this much beside its similarity to the item.
GUESS_WEIGHT = 0.3


def embedder() -> Embedder:
    """The default one, which the weights were trained on, whichever the instance searches with."""
    return embedder_for(EmbedderChoice(provider="local", model=None, base_url=None))


def choose_domain(domains: Sequence[str], tagged: Mapping[str, float], item: str, weights: Path) -> str:
    [item_vector] = np.array(embedder().embed([item]))
    head = _head(weights)
    scores = head["weight"] @ item_vector + head["bias"]
    logits = {name: score + TAGGER_WEIGHT * tagged[name] for name, score in zip(DOMAINS, scores, strict=True)}
    if all(domain.lower() in logits for domain in domains):
        return max(domains, key=lambda domain: logits[domain.lower()])
    guess = _name_vector(max(logits, key=logits.__getitem__))
    return max(domains, key=lambda domain: _name_vector(domain) @ (item_vector + GUESS_WEIGHT * guess))


@functools.cache
def _head(path: Path) -> dict[str, np.ndarray]:
    return load_file(path)


@functools.lru_cache(maxsize=256)
def _name_vector(domain: str) -> np.ndarray:
    return np.array(embedder().embed([domain.replace("_", " ").replace("-", " ")])[0])
