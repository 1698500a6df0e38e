"""Having a quote, a conversation or a person forgotten, by the pages and by the API."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from detector import conversations, forgetting
from foundation import api, config, pages, paging
from foundation.accounts.authentication import caller
from foundation.errors import InvalidInput


class ToForget(Serializer[object]):
    evidence_id = api.Text(required=False, help_text="One of your own quotes, from an item's provenance.")
    conversation = api.Text(required=False, help_text="A source_ref without its `format:` prefix.")

    def validate(self, attrs: dict[str, str]) -> dict[str, str]:
        if len(attrs) != 1:
            raise InvalidInput("evidence_id", "Give either evidence_id or conversation.")
        return attrs


@extend_schema(request=ToForget, responses={204: None})
@api_view(["POST"])
def post_forget(request: Request) -> Response:
    """Delete a quote or a conversation of yours, with all that was made from it. This cannot be undone."""
    _forget(request, api.validated(ToForget, request.data))
    return Response(status=204)


@require_POST
def forget(request: HttpRequest) -> HttpResponse:
    _forget(request, pages.checked(ToForget, request.POST.dict()))
    return pages.go_back(request, "Forgotten. It will not come back when the file is sent again.")


@require_POST
def erase(request: HttpRequest, person_id: str) -> HttpResponse:
    forgetting.erase_person(actor=caller(request), person_id=person_id)
    return pages.go_back(request, "Their data has been erased.", to=reverse("people"))


@require_safe
def own_conversations(request: HttpRequest) -> HttpResponse:
    page = conversations.stored(caller(request), paging.page_number(request.GET.get("page")))
    context = {"page": page, "retention_days": config.current().retention_days}
    return render(request, "detector/conversations.html", context)


def _forget(request: HttpRequest | Request, what: dict[str, str]) -> None:
    action = forgetting.forget_quote if "evidence_id" in what else forgetting.forget_conversation
    action(actor=caller(request), **what)
