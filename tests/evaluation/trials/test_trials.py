"""Small sets, through the shipped models."""

import pytest

from evaluation.rates import Rate
from evaluation.scoring import pairs as pair_scoring
from evaluation.sets.rows import Pair, Query
from evaluation.trials import calibration, pairs, search
from memory.models import Verdict

pytestmark = pytest.mark.django_db(transaction=True)

FIRING = "Glazed pots are fired for 12 hours."
VANS = "Delivery vans are washed by the night shift."
ROWS = [
    Pair(
        id="firing", a={"content": FIRING}, b={"content": FIRING.replace("12", "30")}, label="contradiction"
    ),
    Pair(id="vans", a={"content": VANS, "domain": "fleet"}, b={"content": VANS.upper()}, label="duplicate"),
]


def quietly(message):
    pass


def test_pairs_are_scored_on_the_detectors_flags():
    scores = pair_scoring.score(*pairs.run(ROWS, quietly))

    assert scores.figures["contradiction_recall"] == scores.figures["duplicate_recall"] == Rate(1, 1)
    assert scores.figures["candidate_recall"] == Rate(2, 2)
    assert (scores.counts["items"], scores.counts["max_candidates"]) == (3, 1)


def test_calibration_finds_a_setting_where_the_current_one_fails(configure):
    configure(candidates={"floor": 1.0})

    current, proposed = calibration.run(ROWS, quietly).values()

    assert current.scores.figures["candidate_recall"] == Rate(1, 2)
    assert proposed.scores.figures["candidate_recall"] == Rate(2, 2)
    assert proposed.rules.top_k == 1
    # Of the three items, only the last has an earlier one that is near.
    assert proposed.scores.counts == {"mean_candidates": 1 / 3, "max_candidates": 1}
    assert not Verdict.objects.exists()


def test_search_finds_approved_items_by_meaning_and_judges_nothing():
    queries = [
        Query(id="1", query="who cleans our lorries?", expect=["vans"]),
        Query(id="2", query="tax law"),
    ]

    cleaning, tax = search.run(queries, ROWS, quietly)

    assert (cleaning.rank, cleaning.results[0].content) == (1, VANS)
    assert not tax.is_exact
    assert not Verdict.objects.exists()
