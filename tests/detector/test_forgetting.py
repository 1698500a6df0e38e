from detector import intake
from memory.models import AuditEntry, Evidence, Item
from tests.support.cast import flag, run_jobs
from tests.support.claude_code import write_session
from tests.support.database import tables_holding

SLIP = "Remember: the Zephyr merger closes in March."
OTHER = "Remember: invoices go out on the 3rd."
TALK = (SLIP, "Noted: Zephyr, March.", OTHER, "Noted.")


def push(person, path, *turns):
    intake.take_file(write_session(path, *turns, session_id="one"), user=person.user)
    run_jobs()


def quote_of(word):
    return Evidence.objects.get(user_quote__contains=word)


def test_forgotten_quote_is_stored_nowhere_and_does_not_come_back(cast, tmp_path):
    push(cast.author, tmp_path / "a.jsonl", *TALK)
    quote = quote_of("Zephyr")
    cast.admin.decides("approve", quote.item, reason="Zephyr is public")
    flag("duplicate", quote.item, quote_of("invoices").item, "Zephyr again")

    assert cast.author.post("forget", evidence_id=str(quote.pk)).status_code == 204
    push(cast.author, tmp_path / "b.jsonl", *TALK)
    assert tables_holding("Zephyr") == []
    assert "nvoices" in Item.objects.get().content


def test_forgotten_turn_does_not_return_as_the_next_turns_context(cast, tmp_path):
    push(cast.author, tmp_path / "a.jsonl", SLIP)
    cast.author.post("forget", evidence_id=str(quote_of("Zephyr").pk))
    push(cast.author, tmp_path / "a.jsonl", *TALK)
    assert tables_holding("Zephyr") == []
    assert Item.objects.count() == 1


def test_item_that_others_stated_stays_in_their_words(cast):
    item = cast.approved("The merger closes in March.", title="Zephyr", user_quote="Zephyr closes in March")
    cast.colleague.says(item.content)
    cast.author.post("forget", evidence_id=str(quote_of("Zephyr").pk))

    assert tables_holding("Zephyr") == []
    [served] = cast.outsider.get().json()["items"]
    assert (served["id"], served["source_user"], served["evidence_count"]) == (
        str(item.pk),
        cast.colleague.email,
        1,
    )


def test_forgotten_conversation_gives_nothing_more_as_it_grows(cast, tmp_path):
    push(cast.author, tmp_path / "a.jsonl", *TALK)
    [listed] = cast.author.browser.get("/mine/conversations").context["page"].items
    assert (listed.stored_turns, listed.turns_with_facts) == (2, 2)
    assert cast.colleague.post("forget", conversation=listed.id).status_code == 404

    cast.author.browser.post("/mine/forget", {"conversation": listed.id})
    push(cast.author, tmp_path / "a.jsonl", *TALK, "Remember: Zephyr pays in euros.")
    assert tables_holding("Zephyr") + tables_holding("invoices") == []


def test_undo_never_crosses_an_erasure(cast):
    items = [cast.author.says("Zephyr closes in March."), cast.author.says("Invoices go out on the 3rd.")]
    approval = cast.admin.decides("approve", *items)
    cast.author.post("forget", evidence_id=str(quote_of("Zephyr").pk))
    assert cast.admin.post(f"admin/audit/{approval.pk}/undo").status_code == 409


def test_erasing_a_person_leaves_no_word_or_address_of_theirs(cast, tmp_path):
    push(cast.author, tmp_path / "a.jsonl", *TALK)
    shared = quote_of("invoices").item
    cast.colleague.says(shared.content, project=shared.project)
    cast.admin.decides("approve", shared)
    cast.author.post(f"{shared.pk}/vote", vote=1)
    cast.author.post(f"{shared.pk}/report", note="Zephyr changed this")
    cast.author.post(title="Mine", content="Zephyr is my project.", is_personal=True)

    assert cast.admin.browser.post(f"/admin/people/{cast.author.user.pk}/erase").status_code == 303
    assert tables_holding("Zephyr") + tables_holding(cast.author.email) == []
    assert list(Item.objects.values_list("source_user", "votes", "doubted_at")) == [
        (cast.colleague.user.pk, 0, None)
    ]
    assert cast.author.get().status_code == 401
    assert AuditEntry.objects.filter(action="erase", actor=cast.admin.user).count() == 1
