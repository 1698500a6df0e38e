from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from foundation.accounts.authentication import caller
from governance.actions import editing
from governance.pages import details
from memory import reading, tally
from memory.actions import personal
from memory.models import Item


@require_safe
def item_page(request: HttpRequest, item_id: str) -> HttpResponse:
    viewer = caller(request)
    item = reading.open_item(viewer, item_id)
    visible = Item.objects.visible_to(viewer)
    may_edit = bool(editing.editable_fields(item, viewer))
    context = details.of_item(viewer, item) | {
        "here": request.path,
        "onward": request.path,
        "history": reading.history(viewer, item),
        # Earlier words may never have been approved, so they are for those who could have edited them.
        "versions": item.versions.order_by("-revision")[1:] if may_edit else [],
        "parts": tally.confidence_parts(item, list(item.evidence.all())),
        "successor": visible.filter(pk=item.superseded_by_id).first() if item.superseded_by_id else None,
        "predecessors": visible.filter(superseded_by=item),
        "may_decide": item.is_reviewable_by(viewer),
        "may_edit": may_edit and (item.is_live or item.is_personal),
        "is_own": personal.spoken(item).filter(user=viewer).exists(),
    }
    return render(request, "governance/item.html", context)
