"""What an audit entry about the entity registry says, after the name of its action."""

from collections.abc import Iterator, Mapping
from typing import Any

from memory.models import AuditEntry

Action = AuditEntry.Action


def summary(entry: AuditEntry) -> str:
    """Empty for an entry about anything else."""
    details = entry.details
    name = f"“{details.get('name')}”"
    match entry.action:
        case Action.ADD_ENTITY:
            return _with_aliases(name, details)
        case Action.EDIT_ENTITY:
            return f"{name}: {'; '.join(_edits(details))}"
        case Action.MERGE_ENTITIES:
            return f"“{details['absorbed']}” into {name}"
        case Action.BLOCK_TERM | Action.UNBLOCK_TERM:
            return f"“{details['term']}” for {name}"
        case Action.REMOVE_ENTITY | Action.PIN_DEFINITION | Action.UNPIN_DEFINITION:
            return name
        case Action.ACCEPT_SUGGESTION if details.get("is_new"):
            return _with_aliases(f"The new entity {name}", details)
        case Action.ACCEPT_SUGGESTION:
            return f"{_quoted(details['added'])} as another name for {name}"
        case Action.DISMISS_SUGGESTION:
            return f"An alias for {name}" if "name" in details else "A new entity"
    return ""


def _with_aliases(start: str, details: Mapping[str, Any]) -> str:
    return f"{start}, also called {_quoted(details['added'])}" if details["added"] else start


def _edits(details: Mapping[str, Any]) -> Iterator[str]:
    if "old_name" in details:
        yield f"renamed from “{details['old_name']}”"
    if "added" in details:
        yield f"now also called {_quoted(details['added'])}"
    if "removed" in details:
        yield f"no longer called {_quoted(details['removed'])}"
    if "kind" in details:
        yield f"kind set to {details['kind']}"
    if "parent" in details:
        yield f"moved under “{details['parent']}”" if details["parent"] else "moved to the top level"


def _quoted(names: list[str]) -> str:
    return ", ".join(f"“{name}”" for name in names)
