"""Audit entries about people, tokens and groups, in words."""

from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from foundation.accounts.models import Role, Scope, User
from memory.models import AuditEntry

Action = AuditEntry.Action


def phrases(entries: Sequence[AuditEntry]) -> dict[UUID, str]:
    """What each entry's actor did. Entries of other kinds are left out."""
    named = User.objects.filter(pk__in=[e.details["person_id"] for e in entries if "person_id" in e.details])
    addresses = {str(pk): email for pk, email in named.values_list("pk", "email")}
    worded = {
        e.pk: _phrase(e, addresses.get(e.details.get("person_id"), "someone since erased")) for e in entries
    }
    return {pk: phrase for pk, phrase in worded.items() if phrase}


def _phrase(entry: AuditEntry, person: str) -> str:
    details = entry.details
    match entry.action:
        case Action.ADD_PERSON:
            return f"added {person}{_access(details)}"
        case Action.SET_ACCESS:
            return f"changed the access of {person}{_access(details)}"
        case Action.MAP_ACCESS:
            return f"{'joined' if details['is_new'] else 'signed in'} by single sign-on{_access(details)}"
        case Action.DEACTIVATE:
            return f"deactivated {person}"
        case Action.REACTIVATE:
            return f"reactivated {person}"
        case Action.ISSUE_LINK:
            return f"made a sign-in link for {person}"
        case Action.ISSUE_TOKEN:
            return f"made a {Scope(details['scope']).label} token"
        case Action.REVOKE_TOKEN:
            whose = "their own" if details["person_id"] == str(entry.actor_id) else person
            return f"revoked a {Scope(details['scope']).label} token of {whose}"
        case Action.ADD_GROUP:
            return f"added the group {details['group']}"
        case Action.RENAME_GROUP:
            return f"renamed the group {details['group_before']} to {details['group']}"
        case Action.DELETE_GROUP:
            return f"deleted the group {details['group']}"
    return ""


def _access(details: Mapping[str, Any]) -> str:
    parts = []
    if role := details.get("role"):
        domains = f" of {', '.join(details['domains'])}" if details["domains"] else ""
        parts.append(f"now {'an' if role == Role.ADMIN else 'a'} {role}{domains}")
    parts += [f"{verb} {', '.join(details[verb])}" for verb in ("joined", "left") if details.get(verb)]
    return f": {'; '.join(parts)}" if parts else ""
