"""The review queue: tabs, a list, and the selected entry's detail."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_safe

from foundation import pages, paging
from foundation.accounts.authentication import caller
from foundation.accounts.models import User
from foundation.accounts.people import require_reviewer
from foundation.jobs import queue as jobs
from foundation.jobs.models import Job
from governance import queue
from governance.api.serializers import QueueQuery
from governance.pages import details, tabs
from memory.models import DetectionType, Entity, Item, SourceType

PER_PAGE = 50


@dataclass(frozen=True)
class View:
    """The part of the URL that stays while one works down the list."""

    tab: tabs.Tab
    filters: queue.Filters
    page: int

    def url(self, **more: object) -> str:
        query = {"tab": self.tab.name, **self.filters.given(), "page": self.page > 1 and self.page, **more}
        return f"{reverse('review')}?{urlencode(pages.filled(query))}"


@require_safe
def review(request: HttpRequest) -> HttpResponse:
    viewer = caller(request)
    require_reviewer(viewer)
    tab = tabs.named(request.GET.get("tab", ""))
    view = View(tab, filters_of(request.GET.dict()), paging.page_number(request.GET.get("page")))
    asked = request.GET.get("selected", "")
    position = paging.page_number(request.GET.get("at"))

    if request.headers.get("HX-Target") == "detail":
        context = _detail(request, view, asked, position, following=request.GET.get("next", ""))
        return render(request, "governance/review/detail.html", context)

    page = tab.page(viewer, view.filters, view.page, PER_PAGE)
    if not page.items and view.page > 1:
        view = View(tab, view.filters, 1)
        page = tab.page(viewer, view.filters, 1, PER_PAGE)
    ids = [str(row.pk) for row in page.items]
    # If the row that was to come next has gone too, the one that moved into its place is taken.
    position = ids.index(asked) + 1 if asked in ids else min(position, len(ids))
    selected = ids[position - 1] if ids else ""
    if asked and "at" not in request.GET and asked not in ids and details.exists(viewer, tab.name, asked):
        selected = asked  # a link to an entry further down
    following = [*ids[1:], ""]
    context = _detail(request, view, selected, position, following=following[position - 1] if ids else "")
    context |= {
        "page": page,
        "rows": [
            (row, view.url(selected=ids[n], next=following[n], at=n + 1), ids[n] == selected)
            for n, row in enumerate(page.items)
        ],
        "tabs": [
            (each, View(each, view.filters, 1).url(), each.count(viewer, view.filters)) for each in tabs.TABS
        ],
        "choices": _filter_choices(viewer),
        "shown_at": timezone.now().isoformat(),
        "work": jobs.tally(),
        "last_detection": Job.objects.filter(name__in=["extract_turns", "check_item"], status="done").last(),
    }
    return render(request, "governance/review/page.html", context)


def filters_of(fields: dict[str, Any]) -> queue.Filters:
    given = pages.checked(
        QueueQuery, {name: fields[name] for name in queue.Filters.names() if fields.get(name)}
    )
    return queue.Filters.of(given)


def _detail(request: HttpRequest, view: View, selected: str, position: int, following: str) -> dict[str, Any]:
    pairwise = "pairwise" in request.GET
    return {
        "view": view,
        "here": view.url(selected=selected, at=position),
        "onward": view.url(selected=following, at=position),
        **details.context(caller(request), view.tab.name, selected, pairwise=pairwise),
    }


def _filter_choices(viewer: User) -> dict[str, Any]:
    projects = Item.objects.reviewable_by(viewer).live().exclude(project="").order_by("project")
    types = [*DetectionType.choices, *(c for c in SourceType.choices if c[0] != SourceType.USER_VERIFICATION)]
    return {
        "projects": list(projects.values_list("project", flat=True).distinct()),
        "entities": list(Entity.objects.order_by("canonical").values_list("pk", "canonical")),
        "types": types,
    }
