"""What was taken from one's own conversations, and what became of it."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe
from rest_framework import serializers

from foundation import pages, paging
from foundation.accounts.authentication import caller
from memory import listing, reading
from memory.actions import holding, personal, stating
from memory.api.serializers import PersonalFlag
from memory.models import Offer, SourceType

PER_PAGE = 25
OFFERS_SHOWN = 5


class _Hours(serializers.Serializer[object]):
    hours = serializers.IntegerField()


@require_safe
def mine(request: HttpRequest) -> HttpResponse:
    viewer = caller(request)
    page = paging.page_of(
        listing.contributions(viewer), paging.page_number(request.GET.get("page")), PER_PAGE
    )
    quotes = reading.quotes(viewer, page.items)
    offers = Offer.objects.filter(user=viewer).order_by("-sureness", "pk")
    rows = [
        (item, [q for q in quotes[item.pk] if q.is_own and q.source_type != SourceType.ADMIN_MANDATE])
        for item in page.items
    ]
    context = {"page": page, "rows": rows, "offers": offers[:OFFERS_SHOWN], "offer_count": offers.count()}
    return render(request, "governance/mine.html", context)


@require_POST
def set_personal(request: HttpRequest, item_id: str) -> HttpResponse:
    flag = pages.checked(PersonalFlag, request.POST.dict())["is_personal"]
    item = personal.set_personal(actor=caller(request), item_id=item_id, is_personal=flag)
    if not flag:
        notice = "Shared again."
    elif str(item.pk) == item_id:
        notice = "Marked personal. It has left every list, search and queue."
    else:
        notice = "Your words are now personal. Others said it too, so theirs stay as they were."
    on_its_page = request.POST.get("back") == reverse("item", args=[item_id])
    return pages.go_back(request, notice, to=reverse("item", args=[item.pk]) if on_its_page else "")


@require_POST
def set_hold(request: HttpRequest) -> HttpResponse:
    holding.set_hold(actor=caller(request), **pages.checked(_Hours, request.POST.dict()))
    return pages.go_back(request, "Saved. It applies to what is found from now on.")


@require_POST
def propose(request: HttpRequest, offer_id: str) -> HttpResponse:
    stating.propose_offer(actor=caller(request), offer_id=offer_id)
    return pages.go_back(request, "Proposed.")


@require_POST
def drop(request: HttpRequest, offer_id: str) -> HttpResponse:
    stating.drop_offer(actor=caller(request), offer_id=offer_id)
    return pages.go_back(request, "Dropped.")
