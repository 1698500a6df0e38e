import pytest

from evaluation.rates import Rate
from evaluation.scoring.extraction import Harvest, score
from evaluation.scoring.matching import Extracted
from evaluation.sets.rows import Conversation

CLAIM = "Glazed pots go into the small kiln on every second Monday."
KILN = {"turn": 1, "type": "correction", "must_contain": [["kiln", "oven"], ["Friday"]]}


def row(*facts, said="No, the kiln runs on Fridays.", **fields):
    texts = [CLAIM, said, "Noted.", "Thanks.", "Anything else?", "Maybe we should move it."]
    turns = [{"role": "user" if n % 2 else "assistant", "content": text} for n, text in enumerate(texts)]
    return Conversation(id="c", turns=turns, facts=facts, **fields)


def item(content, *turns, title="Firing", type="correction"):
    return Extracted(title=title, content=content, types=dict.fromkeys(turns or [1], type))


@pytest.mark.parametrize(
    ("found", "matches"),
    [
        (item("The OVEN runs on fridays."), True),
        (item("It runs on Fridays.", title="Kiln"), True),
        (item("The kiln runs on Fridays.", 3), False),
        (item("The kiln runs weekly."), False),
        (item("kiln Friday".ljust(400, ".")), True),
        (item("kiln Friday".ljust(401, ".")), False),
        (item("Glazed pots go into the small kiln each Friday."), True),
        (item("Glazed pots go into the small kiln, on Fridays."), False),
    ],
)
def test_what_matches_a_fact(found, matches):
    assert score([Harvest(row(KILN), [found])]).figures["recall"] == Rate(matches, 1)


def test_repeating_the_assistant_is_fine_in_the_persons_own_words_or_a_confirmation():
    echo = "Glazed pots go into the small kiln on Fridays."
    harvests = [
        Harvest(r, [item(echo)]) for r in (row(KILN, said=echo), row(KILN | {"type": "confirmation"}))
    ]
    assert score(harvests).figures["recall"] == Rate(2, 2)


@pytest.mark.parametrize("order", [1, -1])
def test_item_that_fits_two_facts_leaves_the_other_item_its_own(order):
    facts = row(KILN, {"turn": 1, "must_contain": [["noon"]]})
    items = [item("The kiln runs on Friday at noon."), item("The kiln runs on Friday.")][::order]
    assert score([Harvest(facts, items)]).figures["recall"] == Rate(2, 2)


def test_item_figures_and_mistakes():
    right = "The kiln runs on Fridays."
    scores = score(
        [
            Harvest(row(KILN, tags=["short"]), [item(right), item("Friday is kiln day.")]),
            Harvest(row(KILN, tags=["short"]), [item(right, type="confirmation")]),
            Harvest(row(KILN), [], offers=[item(right), item("Thanks.", 3)]),
            Harvest(row(tags=["none"]), [item("Move it.", 5)]),
        ]
    )

    assert scores.figures == {
        "precision": Rate(2, 4),
        "recall": Rate(2, 3),
        "type_accuracy": Rate(1, 2),
        "junk_per_100_turns": Rate(1, 12, per=100),
        "found": Rate(2, 3),
    }
    assert (scores.counts["unsure_offers"], scores.counts["unsure_offers_in_fact_turns"]) == (2, 1)
    assert [scores.by_tag[tag]["precision"] for tag in ("short", "none")] == [Rate(2, 3), Rate(0, 1)]
    assert [mistake.reason for mistake in scores.misses + scores.false_alarms] == [
        "turn 1 gave only an unsure offer",
        "turn 1 gave a second item for one fact",
        "turn 5 holds no fact",
    ]


def test_set_with_unclear_turns_is_scored_by_turn():
    items = [item("Any words."), item("Thanks.", 3), item("More thanks.", 3), item("Move it.", 5)]
    scores = score([Harvest(row(KILN, KILN, unclear=[5], tags=["t"]), items), Harvest(row(KILN), [])])

    assert (scores.figures["junk_per_100_turns"], scores.figures["found"]) == (Rate(2, 6, 100), Rate(1, 2))
    assert scores.by_tag == {"t": {"junk_per_100_turns": Rate(2, 3, per=100), "found": Rate(1, 1)}}
    assert [alarm.texts["item"] for alarm in scores.false_alarms] == ["Thanks.", "More thanks."]
    assert [miss.reason for miss in scores.misses] == ["turn 1 gave nothing"]
