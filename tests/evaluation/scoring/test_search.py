from evaluation.rates import Rate
from evaluation.scoring.search import Answer, Result, score
from evaluation.sets.rows import Query


def answer(expect, rows, relevance, kind=""):
    results = [Result(frozenset(row), f"Item {row}") for row in rows]
    return Answer(Query(id="q", query="Which?", expect=list(expect), kind=kind), results, relevance)


def test_third_place_is_a_hit_and_fourth_is_not():
    scores = score(
        [
            answer("zc", "abcd", "exact", kind="short"),
            answer("d", "abcd", "exact", kind="short"),
            answer("a", "a", "loose_match"),
            answer("a", "", "none"),
            answer("", "a", "exact"),
            answer("", "a", "loose_match"),
            answer("", "", "none"),
        ]
    )

    assert scores.figures == {
        "top_3": Rate(2, 4),
        "answerable_called_exact": Rate(2, 4),
        "unanswerable_not_called_exact": Rate(2, 3),
    }
    assert {tag: figures["top_3"] for tag, figures in scores.by_tag.items()} == {"short": Rate(1, 2)}
    assert [mistake.reason for mistake in scores.misses + scores.false_alarms] == [
        "expected item at rank 4, called exact",
        "expected item at rank 1, called loose_match",
        "expected item not on the first page, called none",
        "unanswerable, called exact",
    ]
