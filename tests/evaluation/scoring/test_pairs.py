from evaluation.rates import Rate
from evaluation.scoring import calibration
from evaluation.scoring.calibration import Nearby
from evaluation.scoring.pairs import Detection, Loaded, score
from evaluation.sets.rows import Pair
from foundation import config


def loaded(items, label, *tags):
    """Each item is one letter."""
    a, b = items
    return Loaded(Pair(id=items, a={"content": a}, b={"content": b}, label=label, tags=tags), a, b)


def detection(flags, **others):
    flags, others = ({frozenset(ends): kind for ends, kind in found.items()} for found in (flags, others))
    return Detection(flags=flags, verdicts=flags | others, candidate_counts=[0, 1, 5], seconds=1.5)


def test_flags_of_the_wrong_kind_and_across_rows_count_against_precision():
    pairs = [loaded(items, "contradiction", "hard") for items in ("ab", "cd", "ef", "gh")]
    pairs += [loaded("ij", "duplicate"), loaded("kl", "related", "hard"), loaded("mn", "unrelated", "hard")]
    flags = dict.fromkeys(["ba", "kl", "an"], "contradiction") | dict.fromkeys(["cd", "ij"], "duplicate")

    scores = score(pairs, detection(flags, ef="related"))

    assert scores.figures == {
        "contradiction_precision": Rate(1, 3),
        "contradiction_recall": Rate(1, 4),
        "duplicate_precision": Rate(1, 2),
        "duplicate_recall": Rate(1, 1),
        "contradictions_offered_as_duplicates": Rate(1, 4),
        "candidate_recall": Rate(4, 5),
    }
    assert [scores.counts[n] for n in ("flags_across_rows", "mean_candidates", "max_candidates")] == [1, 2, 5]
    assert list(scores.by_tag["hard"].values()) == [Rate(1, 4), Rate(1, 2), Rate(3, 4)]
    assert [miss.reason for miss in scores.misses] == [
        "contradiction, flagged as a duplicate",
        "contradiction, judged related",
        "contradiction, never reached the judge",
    ]
    assert [alarm.rows for alarm in scores.false_alarms] == [["ab", "mn"], ["cd"], ["kl"]]


def test_pooled_sides_count_as_a_duplicate_flag_and_a_repeated_pair_as_one_flag():
    pairs = [loaded("aa", "duplicate"), loaded("bb", "contradiction")]
    pairs += [loaded("cd", "duplicate"), loaded("dc", "duplicate")]

    figures = score(pairs, detection({"cd": "duplicate"})).figures

    assert (figures["duplicate_precision"], figures["duplicate_recall"]) == (Rate(2, 3), Rate(3, 3))
    assert figures["contradictions_offered_as_duplicates"] == Rate(1, 1)
    assert figures["candidate_recall"] == Rate(4, 4)


def cheapest(pairs, wide):
    shortlist = calibration.shortlist(pairs, wide, config.current().candidates)
    return [(rules.top_k, rules.floor) for rules in shortlist[:1]]


def test_calibration_takes_the_least_top_k_and_the_highest_floor_that_reach_the_pair():
    wide = {"a": [], "b": [Nearby("x", 0.9), Nearby("a", 0.62), Nearby("y", 0.61)], "y": [Nearby("a", 0.5)]}
    assert cheapest([loaded("ab", "duplicate")], wide) == [(2, 0.6)]


def test_calibration_counts_on_candidates_that_share_an_entity():
    wide = {"a": [], "b": [Nearby("x", 0.88), Nearby("a", 0.1, shares_entity=True)]}
    assert cheapest([loaded("ab", "duplicate")], wide) == [(1, 0.95)]


def test_recall_of_exactly_95_percent_is_not_above_it():
    wide, reached, lost = {"a": [], "b": []}, loaded("aa", "duplicate"), loaded("ab", "duplicate")
    assert not cheapest([reached] * 19 + [lost], wide)
    assert cheapest([reached] * 20 + [lost], wide)
