"""The rules for what an admin calls an entity."""

from collections.abc import Iterable, Sequence

from foundation.errors import InvalidInput
from memory import wording
from memory.entities.matching import name_key
from memory.models import Entity
from memory.models.entities import MAX_NAME


def checked(field: str, text: str, *, noun: str = "") -> str:
    name, noun = " ".join(wording.storable(text).split()), noun or field
    if not any(character.isalnum() for character in name):
        raise InvalidInput(field, f"Each {noun} needs a letter or a digit.")
    if len(name) > MAX_NAME:
        raise InvalidInput(field, f"The {noun} has {len(name):,} characters; {MAX_NAME} is the most.")
    return name


def rename(entity: Entity, canonical: str, aliases: Sequence[str]) -> None:
    """Only names that are new to it can be refused: instance.yaml may have given two entities the same one."""
    canonical = checked("canonical", canonical, noun="name")
    wanted = _distinct([canonical, *(checked("aliases", alias, noun="alias") for alias in aliases)])
    owners = {name_key(name): other for other in Entity.objects.exclude(pk=entity.pk) for name in other.names}
    had, blocked = set(map(name_key, entity.names)), set(map(name_key, entity.blocked_terms))
    for name in wanted:
        field, key = "canonical" if name == canonical else "aliases", name_key(name)
        if key not in had and (owner := owners.get(key)):
            raise InvalidInput(
                field,
                f"“{name}” is already a name of “{owner.canonical}” ({owner.pk}). "
                "Remove it there first, or merge the two.",
            )
        if key not in had and key in blocked:
            raise InvalidInput(field, f"“{name}” is a blocked term of this entity. Unblock it first.")
    entity.canonical, *entity.aliases = wanted


def absorb(kept: Entity, absorbed: Entity) -> None:
    kept.aliases = _distinct([*kept.names, *absorbed.names])[1:]
    # A term that one of them blocked may be just what the other was called.
    own = set(map(name_key, kept.names))
    blocked = _distinct([*kept.blocked_terms, *absorbed.blocked_terms])
    kept.blocked_terms = [term for term in blocked if name_key(term) not in own]


def blockable(entity: Entity, text: str) -> str:
    term = checked("term", text)
    key, own = name_key(term), list(map(name_key, entity.names))
    if key in own:
        raise InvalidInput("term", f"“{term}” is a name of this entity. Remove it under Edit instead.")
    if not any(f" {name} " in f" {key} " for name in own):
        raise InvalidInput(
            "term", f"“{term}” holds none of this entity’s names, so blocking it would change nothing."
        )
    return term


def _distinct(names: Iterable[str]) -> list[str]:
    by_key: dict[str, str] = {}
    for name in names:
        by_key.setdefault(name_key(name), name)
    return list(by_key.values())
