import random
from collections import Counter

from training.judge import pairs


def test_no_written_pair_has_two_labels_or_twice_one_sentence():
    written = [pair for family in pairs.read_families() for pair in pairs.written_pairs(family)]
    assert len(written) >= 2000
    assert [pair for pair in written if pair.a == pair.b] == []
    labels = Counter(texts for texts, _ in {(frozenset((pair.a, pair.b)), pair.kind) for pair in written})
    assert [texts for texts, count in labels.items() if count > 1] == []


def test_a_changed_number_makes_a_contradiction_of_two_wordings():
    family = pairs.Family(
        company="pottery",
        language="en",
        fact="Batches cool for 48 hours.",
        same=[pairs.Variant("Cooling takes 2 days.", "units")],
        conflicts=[pairs.Variant("Batches are unloaded hot.", "implied")],
        compatible=[pairs.Variant("Batches are numbered.", "aspect")],
        unrelated=[],
    )
    random.seed(0)
    [changed] = [pair for pair in pairs.made_up_pairs(family) if pair.how == "changed_number"]
    assert changed.kind == "contradiction"
    assert changed.a in family.wordings
    assert changed.b not in family.wordings
