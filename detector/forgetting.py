"""The reverse of intake. Text is deleted; receipts stay, so that it does not come back with the next push."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.db import models
from django.db.models import Max, Q, QuerySet
from django.db.models.functions import Coalesce

import transcripts
from detector.models import Forgotten, Receipt, Turn
from foundation import locks
from foundation.accounts.models import ERASED_DOMAIN, Role, User
from foundation.accounts.people import require_admin
from foundation.errors import InvalidInput, NotFound
from memory import changes, lookup
from memory.actions import erasing, feedback
from memory.changes import Decision
from memory.models import AuditEntry, Evidence, Item, Offer, SourceType


def forget_quote(*, actor: User, evidence_id: str) -> None:
    """Its turn goes with it, and so does the exchange kept around anything else from that conversation."""
    with changes.deciding(AuditEntry.Action.FORGET, actor=actor) as decision:
        own = Evidence.objects.filter(user=actor).exclude(source_type=SourceType.ADMIN_MANDATE)
        quote = lookup.by_id(own, evidence_id)
        receipts = Receipt.objects.filter(user=actor, key=quote.turn_key)
        doomed = Q(pk=quote.pk)
        if receipt := receipts.first():
            doomed |= Q(turn_key=quote.turn_key, user_quote__contains=quote.user_quote)
            Offer.objects.filter(user=actor, turn_key=quote.turn_key).delete()
            _forget_turns(decision, receipts.exclude(forgotten=Forgotten.CONVERSATION), Forgotten.TURN)
            _drop_exchanges(actor, receipt.conversation)
        decision.entry.details = {"quotes": erasing.erase_evidence(decision, own.filter(doomed))}


def forget_conversation(*, actor: User, conversation: str) -> None:
    """Nothing more is taken from it either, however it grows."""
    with changes.deciding(AuditEntry.Action.FORGET, actor=actor) as decision:
        receipts = Receipt.objects.filter(user=actor, conversation=conversation)
        if not receipts.exists():
            raise NotFound
        said_there = {"user": actor, "turn_key__in": receipts.values("key")}
        Offer.objects.filter(**said_there).delete()
        quotes = erasing.erase_evidence(decision, Evidence.objects.filter(**said_there))
        _forget_turns(decision, receipts, Forgotten.CONVERSATION)
        decision.entry.details = {"quotes": quotes}


def erase_person(*, actor: User, person_id: str) -> None:
    """All their words, votes and credentials. Their decisions stay in the audit log, under a nameless account."""
    require_admin(actor)
    with changes.deciding(AuditEntry.Action.ERASE, actor=actor) as decision:
        person = lookup.by_id(User.objects.all(), person_id)
        if person == actor:
            raise InvalidInput("person", "Another admin must erase your data.")
        quotes = erasing.erase_evidence(decision, Evidence.objects.filter(user=person))
        Offer.objects.filter(user=person).delete()
        judged = Item.objects.filter(Q(ballots__user=person) | Q(reports__user=person))
        judged_ids = set(judged.values_list("pk", flat=True))
        _delete_dependants(person)
        for item in Item.objects.filter(pk__in=judged_ids):
            feedback.recount_feedback(decision.current(item))
        person.email = f"erased-{person.pk.hex[:12]}{ERASED_DOMAIN}"
        person.is_active, person.role, person.review_domains, person.last_login = False, Role.MEMBER, [], None
        person.save()
        decision.entry.details = {"person_id": str(person.pk), "quotes": quotes}


def without_forgotten(
    new: Sequence[transcripts.Turn], *, read: Sequence[transcripts.Turn], user: User
) -> list[transcripts.Turn]:
    """The new turns, less those of a forgotten conversation, and less any context that repeats a forgotten turn."""
    forgotten = Receipt.objects.filter(user=user).exclude(forgotten="")
    if not new or not forgotten.exists():
        return list(new)
    closed = set(forgotten.filter(forgotten=Forgotten.CONVERSATION).values_list("conversation", flat=True))
    digests = {digest for pair in forgotten.values_list("key", "fingerprint") for digest in pair}
    # A file that was resumed does not repeat the turn before its first new one; the newest receipt stands for it.
    newest = Receipt.objects.filter(user=user, conversation__in={turn.conversation for turn in new})
    newest_ids = newest.values("conversation").annotate(newest=Max("pk")).values("newest")
    after_forgotten = set(forgotten.filter(pk__in=newest_ids).values_list("conversation", flat=True))
    exposed = set()
    for turn in read:
        if turn.conversation in after_forgotten:
            exposed.add(turn.key)
            after_forgotten.remove(turn.conversation)
        if turn.key in digests or turn.fingerprint in digests:
            after_forgotten.add(turn.conversation)
    return [
        replace(turn, user_before="", assistant_before="") if turn.key in exposed else turn
        for turn in new
        if turn.conversation not in closed
    ]


def _forget_turns(decision: Decision, receipts: QuerySet[Receipt], how: Forgotten) -> None:
    locks.hold_for_transaction(f"intake {decision.entry.actor_id}")
    Turn.objects.filter(receipt__in=receipts).delete()
    # With the stamp, a worker that is extracting one of them right now stores nothing.
    receipts.update(forgotten=how, extracted_at=Coalesce("extracted_at", models.Value(decision.now)))


def _drop_exchanges(user: User, conversation: str) -> None:
    """An assistant repeats what it is told, in any words and at any later point."""
    receipts = Receipt.objects.filter(user=user, conversation=conversation)
    Turn.objects.filter(receipt__in=receipts).update(user_before="", assistant_before="")
    for model in (Evidence, Offer):
        model.objects.filter(user=user, turn_key__in=receipts.values("key")).update(
            turn_text="", assistant_before=""
        )


def _delete_dependants(person: User) -> None:
    """Whatever deleting the account would delete, so that no table added later is overlooked."""
    relations: Any = User._meta.get_fields(include_hidden=True)
    for relation in relations:
        if relation.auto_created and getattr(relation, "on_delete", None) is models.CASCADE:
            relation.related_model._base_manager.filter(**{relation.field.name: person}).delete()
