"""Stored turns through a hosted extractor, asked at once."""

import json
import secrets

import pytest

from detector import intake
from detector.models import Receipt, Turn
from foundation.jobs import queue
from memory.actions import personal
from memory.models import Item, Offer
from tests.support.cast import run_jobs
from tests.support.hosted import conversation, extraction, status, types
from tests.support.providers import Said, fact, facts, sensible

pytest_plugins = ["tests.support.hosted"]

RULES = ["Pallets leave by gate 4.", "Invoices go out on Mondays.", "Nadia owns the tariff table."]
PRIVATE = "My review with the board is on the ninth."


def contents():
    return sorted(Item.objects.values_list("content", flat=True))


def test_invented_quotes_are_dropped_and_counted_and_the_rest_is_kept(providers, cast):
    providers.model = lambda asked: facts(
        fact(RULES[0], 2), fact("Nobody said this.", 2), fact("Understood.", 2), fact(RULES[1], 99)
    )
    types(cast.author, "Hello.", RULES[0])
    run_jobs()
    assert contents() == [RULES[0]]
    assert extraction().counts == {"turns": 2, "items": 1, "dropped": 3}


def test_unsure_fact_is_offered_to_its_speaker(providers, cast):
    providers.model = lambda asked: facts(fact(RULES[0], sure=False))
    types(cast.author, RULES[0])
    run_jobs()
    assert (contents(), Offer.objects.get().content) == ([], RULES[0])


def test_nul_and_lone_surrogates_in_a_reply_are_cleaned(providers, cast):
    providers.model = lambda asked: facts(fact("Gate\0 4 \udc3ais ours 🚚"))
    types(cast.author, "Gate 4 is ours 🚚")
    run_jobs()
    assert contents() == ["Gate 4 is ours 🚚"]


def test_secret_is_masked_before_it_is_sent(providers, cast, tmp_path):
    token, path = f"ghp_{secrets.token_hex(18)}", tmp_path / "chat.jsonl"
    path.write_text(json.dumps({"role": "user", "content": f"Fact: Releases use {token} as their token."}))
    intake.take_file(path, user=cast.author.user)
    run_jobs()
    assert contents() == ["Releases use [REDACTED] as their token."]
    assert not providers.has_seen(token)


def test_truncated_reply_fails_visibly_and_a_later_success_gives_each_item_once(providers, cast):
    providers.model = lambda asked: Said(sensible(asked).text[:-40], "max_tokens")
    types(cast.author, " ".join(f"Fact: {rule}" for rule in RULES))
    run_jobs(through_waits=True)
    assert (contents(), len(providers.asked), Receipt.objects.get().extracted_at) == ([], 3, None)
    assert "cut off" in status(cast)["failures"][0]["error"]

    providers.model = sensible
    queue.retry_failed()
    run_jobs()
    assert contents() == sorted(RULES)


@pytest.mark.parametrize("trouble", ["refusal", 400, 500])
def test_poisoned_turn_fails_alone(providers, cast, trouble):
    if trouble == "refusal":
        providers.model = lambda asked: Said(stop="refusal") if asked.holds("POISON") else sensible(asked)
    else:
        providers.fault_for = lambda body: trouble if "POISON" in str(body) else None
    types(cast.author, *["Go on."] * 8, f"Fact: {RULES[0]}", "POISON", f"Fact: {RULES[1]}", *["Next."] * 9)
    run_jobs(through_waits=True)
    assert contents() == sorted(RULES[:2])
    assert Turn.objects.get(receipt__extracted_at=None).text == "POISON"
    assert (extraction().status, extraction().counts["turns"]) == ("failed", 19)


@pytest.mark.parametrize(
    "said",
    [facts(), facts(fact("Invented.")), facts(fact(RULES[0], sure=False)), Said(stop="refusal")],
    ids=["nothing", "invented", "unsure", "refusal"],
)
def test_remember_gives_one_item_whatever_the_model_says(providers, cast, said):
    providers.model = lambda asked: said
    types(cast.author, f"Remember: {RULES[0]}")
    run_jobs()
    assert contents() == [RULES[0]]
    assert extraction().status == ("failed" if said.stop == "refusal" else "done")

    providers.model = lambda asked: facts(fact(RULES[0], content="Gate 4 is the exit for pallets."))
    queue.retry_failed()
    run_jobs()
    assert (contents(), extraction().status) == ([RULES[0]], "done")


def test_new_turn_of_a_grown_conversation_is_sent_with_its_exchange(providers, cast):
    types(cast.author, "Which gate is it?", name="grown")
    run_jobs()
    types(cast.author, "Which gate is it?", "It is the fourth.", name="grown")
    run_jobs()
    assert providers.asked[-1].data == [
        {"turn": 1, "earlier": "Which gate is it?", "assistant": "Understood.", "person": "It is the fourth."}
    ]


def test_last_turn_of_a_job_is_sent_with_the_start_of_the_next(providers, cast):
    types(cast.author, *["Go on."] * 19, RULES[0], "Forget that, I was wrong.")
    run_jobs()
    assert providers.asked[0].data[-1]["later"] == "Forget that, I was wrong."


@pytest.mark.parametrize("name", ["grown", "a fork"])
def test_nothing_marked_personal_is_sent_around_or_in_a_new_turn(providers, cast, name):
    types(cast.author, f"Fact: {PRIVATE}", name="grown")
    run_jobs()
    personal.set_personal(actor=cast.author.user, item_id=str(Item.objects.get().pk), is_personal=True)
    providers.posts.clear()

    texts = f"Fact: {PRIVATE}", f"Fact: {RULES[0]}", f"As I said, {PRIVATE.lower()} Go on."
    _, answer, _ = conversation(*texts, name=name, assistant="Good luck with the directors.")
    intake.take_turns([answer, conversation(*texts, name=name)[2]], user=cast.author.user)
    run_jobs()
    assert RULES[0] in contents()
    assert providers.has_seen("As I said, [withheld] Go on.")
    assert not any(providers.has_seen(word) for word in ("board", "directors"))
