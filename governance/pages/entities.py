"""Browsing the entity registry, and the forms with which an admin curates it."""

import re
from typing import Any

from django.db.models import F, Prefetch
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe
from rest_framework import serializers

from foundation import config, pages, paging
from foundation.accounts.authentication import caller
from foundation.accounts.people import require_admin
from foundation.api import Moment, Text
from foundation.jobs import queue
from governance.actions import entities as actions
from memory import listing
from memory.entities import definitions, hierarchy, registry, suggestions
from memory.models import Entity, EntitySuggestion, Item, SuggestionSupport

ENTITIES_PER_PAGE = 100
ITEMS_PER_PAGE = 25
EXAMPLES = 3
CHARACTERS_AROUND = 120
DEEPEST_INDENT = 4


class Names(serializers.Serializer[Any]):
    canonical = Text(default="")
    kind = Text(default="")
    aliases = Text(default="", max_length=20_000, help_text="One a line.")

    def validate_aliases(self, text: str) -> list[str]:
        return [line for line in text.splitlines() if line.strip()]


class NewEntity(Names):
    parent_id = Text(default="")


class EditedEntity(NewEntity):
    seen = Moment(required=False)


class Merge(serializers.Serializer[Any]):
    into_id = Text()


class Term(serializers.Serializer[Any]):
    term = Text()


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    viewer, tree = caller(request), hierarchy.branches()
    asked = request.GET.get("name", "").strip()
    page = paging.page_of(
        _called(asked, tree), paging.page_number(request.GET.get("page")), ENTITIES_PER_PAGE
    )
    counts = hierarchy.served_counts(viewer, tree)
    defined = definitions.visible_to(viewer, (branch.entity for branch in page.items))
    rows = [
        {
            "entity": branch.entity,
            "parent": branch.ancestors[-1] if branch.ancestors else None,
            "depth": min(len(branch.ancestors), DEEPEST_INDENT),
            "count": counts[branch.entity.pk],
            "definition": defined.get(branch.entity.pk),
        }
        for branch in page.items
    ]
    context = {"asked": asked, "page": page, "rows": rows, "parents": tree, "kinds": _kinds()}
    if viewer.is_admin:
        context["suggestion_count"] = suggestions.standing().count()
    return render(request, "governance/entities/index.html", context)


@require_safe
def entity_page(request: HttpRequest, entity_id: str) -> HttpResponse:
    viewer, entity = caller(request), registry.find(registry.current_id(entity_id))
    if entity.pk != entity_id:
        return HttpResponseRedirect(_address(entity))
    tree = hierarchy.branches()
    number = paging.page_number(request.GET.get("page"))
    found = listing.find_items(
        viewer, listing.Listing(entity=entity.pk, page=number, per_page=ITEMS_PER_PAGE)
    )
    context = {
        "entity": entity,
        "ancestors": next((branch.ancestors for branch in tree if branch.entity == entity), ()),
        "children": [branch.entity for branch in tree if branch.entity.parent_id == entity.pk],
        "definition": definitions.visible_to(viewer, [entity]).get(entity.pk),
        "page": found.page,
        "parents": [branch for branch in tree if entity.pk not in branch.lineage],
        "others": [branch for branch in tree if branch.entity != entity],
        "kinds": _kinds(),
        "is_resolving": viewer.is_admin and bool(queue.unfinished("resolve_entities")),
    }
    return render(request, "governance/entities/entity.html", context)


@require_safe
def suggested(request: HttpRequest) -> HttpResponse:
    require_admin(caller(request))
    support = SuggestionSupport.objects.filter(item__in=Item.objects.visible_to(caller(request)).live())
    examples = support.select_related("item").order_by("-item__created_at", "pk")[:EXAMPLES]
    rows = (
        suggestions.standing()
        .select_related("entity")
        .order_by("entity__canonical", F("item_count").desc(), "term")
    )
    page: paging.Page[Any] = paging.page_of(
        rows.prefetch_related(Prefetch("support", examples, to_attr="examples")),
        paging.page_number(request.GET.get("page")),
    )
    context = {
        "page": page,
        "rows": [(each, [_example(each, row.item) for row in each.examples]) for each in page.items],
        "suggestion_count": page.total_count,
        "kinds": _kinds(),
        "is_off": not config.current().suggestions.max_open,
    }
    return render(request, "governance/entities/suggestions.html", context)


@require_POST
def add(request: HttpRequest) -> HttpResponse:
    entity = actions.add_entity(actor=caller(request), **_form(request, NewEntity))
    return pages.go_back(request, f"Added “{entity.canonical}”.", to=_address(entity))


@require_POST
def edit(request: HttpRequest, entity_id: str) -> HttpResponse:
    entity = actions.edit_entity(actor=caller(request), entity_id=entity_id, **_form(request, EditedEntity))
    return pages.go_back(request, "Saved.", to=_address(entity))


@require_POST
def merge(request: HttpRequest, entity_id: str) -> HttpResponse:
    kept = actions.merge_entities(actor=caller(request), absorbed_id=entity_id, **_form(request, Merge))
    return pages.go_back(request, f"Merged into “{kept.canonical}”.", to=_address(kept))


@require_POST
def remove(request: HttpRequest, entity_id: str) -> HttpResponse:
    actions.remove_entity(actor=caller(request), entity_id=entity_id)
    return pages.go_back(request, "Removed.", to=reverse("entities"))


@require_POST
def block(request: HttpRequest, entity_id: str) -> HttpResponse:
    actions.block_term(actor=caller(request), entity_id=entity_id, **_form(request, Term))
    return pages.go_back(request, "Blocked.", to=reverse("entity", args=[entity_id]))


@require_POST
def unblock(request: HttpRequest, entity_id: str) -> HttpResponse:
    actions.unblock_term(actor=caller(request), entity_id=entity_id, **_form(request, Term))
    return pages.go_back(request, "Unblocked.", to=reverse("entity", args=[entity_id]))


@require_POST
def pin(request: HttpRequest, entity_id: str) -> HttpResponse:
    actions.pin_definition(
        actor=caller(request), entity_id=entity_id, item_id=request.POST.get("item_id", "")
    )
    return pages.go_back(request, "Pinned as the definition.", to=reverse("entity", args=[entity_id]))


@require_POST
def unpin(request: HttpRequest, entity_id: str) -> HttpResponse:
    actions.unpin_definition(actor=caller(request), entity_id=entity_id)
    return pages.go_back(request, "Unpinned.", to=reverse("entity", args=[entity_id]))


@require_POST
def accept_alias(request: HttpRequest, suggestion_id: str) -> HttpResponse:
    entity = actions.accept_as_alias(actor=caller(request), suggestion_id=suggestion_id)
    return pages.go_back(request, f"Added as an alias of “{entity.canonical}”.", to=reverse("suggestions"))


@require_POST
def accept_entity(request: HttpRequest, suggestion_id: str) -> HttpResponse:
    entity = actions.accept_as_entity(
        actor=caller(request), suggestion_id=suggestion_id, **_form(request, Names)
    )
    return pages.go_back(request, f"Added “{entity.canonical}”.", to=reverse("suggestions"))


@require_POST
def dismiss(request: HttpRequest, suggestion_id: str) -> HttpResponse:
    actions.dismiss_suggestion(actor=caller(request), suggestion_id=suggestion_id)
    return pages.go_back(request, "Dismissed. It will not be suggested again.", to=reverse("suggestions"))


def _form(request: HttpRequest, shape: type[serializers.Serializer[Any]]) -> dict[str, Any]:
    require_admin(caller(request))
    return pages.checked(
        shape, pages.filled({name: text.strip() for name, text in request.POST.dict().items()})
    )


def _example(suggestion: EntitySuggestion, item: Item) -> dict[str, Any]:
    """The stretch of an item around the term."""
    forms = "|".join(map(re.escape, [suggestion.term, *suggestion.variants]))
    found = re.search(rf"(?<!\w)(?:{forms})(?!\w)", item.content, re.IGNORECASE)
    start, end = found.span() if found else (0, 0)
    before, after = item.content[:start], item.content[end:]
    return {
        "item": item,
        "before": before if start <= CHARACTERS_AROUND else f"…{before[-CHARACTERS_AROUND:]}",
        "term": item.content[start:end],
        "after": after if len(after) <= CHARACTERS_AROUND else f"{after[:CHARACTERS_AROUND]}…",
    }


def _address(entity: Entity) -> str:
    return reverse("entity", args=[entity.pk])


def _kinds() -> list[str]:
    return list(Entity.objects.order_by("kind").values_list("kind", flat=True).distinct())


def _called(text: str, tree: list[hierarchy.Branch]) -> list[hierarchy.Branch]:
    """The entities with this text in a name or their ID, under their ancestors."""
    wanted = {
        entity_id
        for branch in tree
        if any(text.casefold() in name.casefold() for name in (branch.entity.pk, *branch.entity.names))
        for entity_id in branch.lineage
    }
    return [branch for branch in tree if branch.entity.pk in wanted]
