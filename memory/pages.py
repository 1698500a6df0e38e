"""The pages on which anyone reads, proposes and votes."""

from dataclasses import replace

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from foundation import pages
from foundation.accounts.authentication import caller
from memory import listing
from memory.actions import feedback, stating
from memory.api import serializers as shapes
from memory.models import Item, Status

PER_PAGE = 25


@require_safe
def browse(request: HttpRequest) -> HttpResponse:
    viewer = caller(request)
    query = pages.checked(shapes.ListQuery, {"per_page": PER_PAGE} | pages.filled(request.GET.dict()))
    asked = replace(listing.Listing(**query), exclude_personal=True)
    found = listing.find_items(viewer, asked)
    context = {
        "asked": asked,
        "page": found.page,
        "relevance": found.relevance,
        "facets": listing.facets(viewer, asked, found),
        "statuses": Status.values,
        "is_narrowed": bool(query.keys() - {"page", "per_page", "exclude_personal"}),
        "has_pending": not found.page.items
        and Item.objects.reviewable_by(viewer).filter(status=Status.PENDING).exists(),
    }
    return render(request, "memory/browse.html", context)


@require_POST
def new_item(request: HttpRequest) -> HttpResponse:
    fields = pages.checked(shapes.NewItem, pages.filled(request.POST.dict()))
    recorded = stating.create_item(actor=caller(request), **fields)
    if not recorded.is_new:
        notice = "That is known already. Your word now stands behind it too."
    else:
        notice = "Saved for you alone." if recorded.item.is_personal else "Proposed. It now waits for review."
    return pages.go_back(request, notice, to=reverse("item", args=[recorded.item.pk]))


@require_POST
def vote(request: HttpRequest, item_id: str) -> HttpResponse:
    value = pages.checked(shapes.NewVote, request.POST.dict())["vote"]
    feedback.vote(actor=caller(request), item_id=item_id, value=value)
    return pages.go_back(request)


@require_POST
def report(request: HttpRequest, item_id: str) -> HttpResponse:
    note = pages.checked(shapes.NewReport, request.POST.dict())["note"]
    feedback.report_outdated(actor=caller(request), item_id=item_id, note=note)
    return pages.go_back(request, "Reported. A reviewer will look at it.")
