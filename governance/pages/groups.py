"""The admin's page of groups."""

from collections import Counter

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from foundation import pages
from foundation.accounts.authentication import caller
from foundation.accounts.models import Group
from foundation.accounts.people import require_admin
from governance.actions import groups as actions
from memory.models import Item
from transcripts import clean


@require_http_methods(["GET", "HEAD", "POST"])
def groups(request: HttpRequest) -> HttpResponse:
    viewer = caller(request)
    require_admin(viewer)
    if request.method == "POST":
        group = actions.add_group(actor=viewer, name=clean(request.POST.get("name", "")))
        return pages.go_back(request, f"Added {group}.", to=reverse("groups"))

    items = Counter[str]()
    limited = Item.objects.visible_to(viewer).exclude(audience=[])
    for audience, number in limited.values_list("audience").annotate(Count("pk")):
        items.update(dict.fromkeys(audience, number))
    listed = Group.objects.filter(is_deleted=False).annotate(people=Count("members")).order_by("name")
    context = {
        "rows": [(group, items[group.name]) for group in listed],
        "mapped_groups": actions.mapped_names(),
    }
    return render(request, "governance/people/groups.html", context)


@require_POST
def rename(request: HttpRequest, group_id: int) -> HttpResponse:
    name = clean(request.POST.get("name", ""))
    group = actions.rename_group(actor=caller(request), group_id=group_id, name=name)
    return pages.go_back(request, f"It is now called {group}.", to=reverse("groups"))


@require_POST
def delete(request: HttpRequest, group_id: int) -> HttpResponse:
    actions.delete_group(actor=caller(request), group_id=group_id)
    return pages.go_back(request, "Deleted.", to=reverse("groups"))
