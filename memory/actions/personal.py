"""The personal flag: taking one's words out of everyone's sight, and giving them back."""

from collections.abc import Sequence

from django.db.models import Q, QuerySet

from foundation.accounts.models import User
from foundation.errors import Forbidden
from memory import changes, lifecycle, lookup, wording
from memory.changes import Decision
from memory.models import AuditEntry, Evidence, Item, Relation, SourceType, Status


def set_personal(*, actor: User, item_id: str, is_personal: bool) -> Item:
    """Returns the item that holds the actor's evidence afterwards, which may be another one."""
    action = AuditEntry.Action.FLAG_PERSONAL if is_personal else AuditEntry.Action.CLEAR_PERSONAL
    with changes.deciding(action, actor=actor) as decision:
        item = lookup.by_id(Item.objects.visible_to(actor, personal=True), item_id)
        own = spoken(item).filter(user=actor)
        if not own.exists():
            raise Forbidden(
                "Only someone whose own words are behind an item may mark it personal or share it."
            )
        if item.is_personal == is_personal:
            return item
        # Pooling copies evidence, so the same words may also stand behind a superseded item or its successor.
        twins = Item.objects.filter(evidence__origin__in=own.values("origin")).exclude(pk=item.pk).distinct()
        twins = twins.filter(personal_owner=None if is_personal else actor)
        change = _withdraw if is_personal else _share
        result, *_ = [change(decision, each, actor) for each in [item, *twins]]
        return result


def spoken(item: Item) -> QuerySet[Evidence]:
    """Its evidence without mandates, which endorse another person's words and add none."""
    return item.evidence.exclude(source_type=SourceType.ADMIN_MANDATE).order_by("said_at", "created_at")


def pass_on(item: Item, *, leaving: Sequence[Evidence], staying: Sequence[Evidence]) -> None:
    """Leave nothing of the departing evidence on a touched item that others still stand behind."""
    digests = (item.content_digest, item.source_digest)
    said_the_same = [row for row in staying if wording.digest(row.content) in digests]
    heir = (said_the_same or staying)[0]
    content = item.content if said_the_same else heir.content
    title_was_theirs = item.title in {row.title for row in leaving} - {row.title for row in staying}
    title = heir.title if title_was_theirs or not said_the_same else item.title

    lifecycle.credit(item, heir)
    if item.project not in ("", *(row.project for row in staying)):
        item.project = heir.project
    if (title, content) != (item.title, item.content):
        item.versions.all().delete()
        lifecycle.reword(item, title=title, content=content)
        mandates = item.evidence.filter(source_type=SourceType.ADMIN_MANDATE)
        mandates.update(title=title, content=content, user_quote=content)
        forget_explanations(item)


def forget_explanations(item: Item) -> None:
    """A judge's explanation, a reader's note and a reviewer's reason may all repeat the item's words."""
    Relation.objects.involving(item).open().delete()
    item.reports.update(note="")
    Relation.objects.involving(item).update(explanation="")
    AuditEntry.objects.filter(changes__item=item).update(reason="")


def _withdraw(decision: Decision, item: Item, actor: User) -> Item:
    item = decision.touch(item)
    rows = list(spoken(item))
    own = [row for row in rows if row.user_id == actor.pk]
    others = [row for row in rows if row.user_id != actor.pk]
    if not others:
        item.personal_owner = actor
        lifecycle.forget_comparisons(item)
        forget_explanations(item)
        return item

    split_off = lifecycle.new_item(
        own[0],
        personal_owner=actor,
        project=item.project and own[0].project,
        audience=item.audience,
        sensitivity=item.sensitivity,
    )
    decision.touch(split_off, is_new=True)
    item.evidence.filter(pk__in=[row.pk for row in own]).update(item=split_off, added_by=None)
    pass_on(item, leaving=own, staying=others)
    fold_into_pending_twin(decision, item)
    return split_off


def _share(decision: Decision, item: Item, actor: User) -> Item:
    item = decision.touch(item)
    same_words = Item.objects.filter(content_digest=item.content_digest).order_by("created_at")
    restated = same_words.open_to_restatement(actor, item.project).first()
    if restated and item.status == Status.PENDING:
        return _fold(decision, item, into=restated)
    item.personal_owner = None
    item.save()
    lifecycle.recheck(item)
    return item


def fold_into_pending_twin(decision: Decision, item: Item) -> None:
    """Words taken over from another contributor may be those of an item that is already waiting."""
    if item.status == Status.PENDING and not item.audience:
        same = Q(content_digest=item.content_digest, project=item.project, status=Status.PENDING, audience=[])
        for twin in Item.objects.shared().filter(same).exclude(pk=item.pk):
            _fold(decision, twin, into=item)


def _fold(decision: Decision, item: Item, *, into: Item) -> Item:
    into = decision.touch(into)
    lifecycle.copy_evidence(item.evidence.all(), into)
    decision.forget(item)
    item.delete()
    return into
