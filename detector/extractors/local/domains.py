"""Chooses among an instance's domains, which may have names that the tagger has never seen."""

from collections.abc import Mapping, Sequence

import numpy as np

from foundation.providers.local.embedder import LocalEmbedder

# A name's similarity to the tagger's guess counts this much beside its similarity to the item.
GUESS_WEIGHT = 0.3


def choose_domain(
    domains: Sequence[str], logits: Mapping[str, float], item: str, embedder: LocalEmbedder
) -> str:
    if len(domains) == 1 or all(domain.lower() in logits for domain in domains):
        return max(domains, key=lambda domain: logits.get(domain.lower(), 0))
    guess = max(logits, key=logits.__getitem__)
    names = [domain.replace("_", " ").replace("-", " ") for domain in domains]
    item_vector, guess_vector, *name_vectors = np.array(embedder.embed([item, guess, *names]))
    fits = np.array(name_vectors) @ (item_vector + GUESS_WEIGHT * guess_vector)
    return domains[int(fits.argmax())]
