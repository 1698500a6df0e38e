"""Adding, renaming and deleting groups. Audiences hold a group by its name, so they must follow."""

from itertools import count

from django.db.models import Q, QuerySet

from foundation import config
from foundation.accounts import people
from foundation.accounts.models import Group, User
from foundation.errors import InvalidInput, NotFound
from memory import changes
from memory.models import AuditChange, AuditEntry, Item

Action = AuditEntry.Action


def add_group(*, actor: User, name: str) -> Group:
    people.require_admin(actor)
    with changes.deciding(Action.ADD_GROUP, actor=actor) as decision:
        group = Group.objects.create(name=_free_name(name, Group.objects.all()))
        decision.entry.details = {"group": group.name}
    return group


def rename_group(*, actor: User, group_id: int, name: str) -> Group:
    people.require_admin(actor)
    with changes.deciding(Action.RENAME_GROUP, actor=actor) as decision:
        group = _changeable(group_id)
        name = _free_name(name, Group.objects.exclude(pk=group.pk))
        if name != group.name:
            decision.entry.details = {"group_before": group.name, "group": name}
            _rename(group, name)
    return group


def delete_group(*, actor: User, group_id: int) -> None:
    """An audience emptied of its last group would mean everyone, so a group that is named in one stays there,
    without members, and under a name that frees its own for a new group."""
    people.require_admin(actor)
    with changes.deciding(Action.DELETE_GROUP, actor=actor) as decision:
        group = _changeable(group_id)
        decision.entry.details = {"group": group.name}
        if _items_naming(group).exists() or _history_naming(group).exists():
            group.members.clear()
            group.is_deleted = True
            _rename(group, _name_once_deleted(group))
        else:
            group.delete()


def _changeable(group_id: int) -> Group:
    group = Group.objects.filter(pk=group_id, is_deleted=False).first()
    if group is None:
        raise NotFound
    if group.name in mapped_names():
        raise InvalidInput(
            "group",
            f"Single sign-on would make {group} again. Take it out of oidc.groups in instance.yaml first.",
        )
    return group


def mapped_names() -> set[str]:
    """The groups whose members the identity provider decides."""
    oidc = config.current().oidc
    return set(oidc.groups.values()) if oidc.issuer else set()


def _free_name(name: str, others: QuerySet[Group]) -> str:
    name = people.checked_group_name(name)
    if taken := others.filter(name__iexact=name).first():
        raise InvalidInput("name", f"There is a group {taken} already.")
    return name


def _name_once_deleted(group: Group) -> str:
    endings = (" (deleted)" if number == 1 else f" (deleted {number})" for number in count(1))
    names = (group.name[: people.MAX_GROUP_LENGTH - len(ending)] + ending for ending in endings)
    return next(name for name in names if not Group.objects.filter(name=name).exists())


def _rename(group: Group, name: str) -> None:
    def renamed(audience: list[str]) -> list[str]:
        return sorted(name if each == group.name else each for each in audience)

    for audience in list(_items_naming(group).values_list("audience", flat=True).distinct()):
        Item.objects.filter(audience=audience).update(audience=renamed(audience))
    # Undo restores audiences from these rows, and the old name may come to mean other people.
    history = list(_history_naming(group))
    for state in (state for change in history for state in (change.before, change.after) if state):
        state["audience"] = renamed(state["audience"])
    AuditChange.objects.bulk_update(history, ["before", "after"], batch_size=500)
    group.name = name
    group.save()


def _items_naming(group: Group) -> QuerySet[Item]:
    return Item.objects.filter(audience__contains=[group.name])


def _history_naming(group: Group) -> QuerySet[AuditChange]:
    names_it = {"audience": [group.name]}
    return AuditChange.objects.filter(Q(before__contains=names_it) | Q(after__contains=names_it))
