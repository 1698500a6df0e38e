"""One's own access and tokens."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods, require_POST

from foundation import pages
from foundation.accounts import sessions
from foundation.accounts.authentication import caller
from foundation.accounts.models import User
from governance.actions import tokens
from transcripts import clean


@require_http_methods(["GET", "HEAD", "POST"])
def account(request: HttpRequest) -> HttpResponse:
    viewer, secret = caller(request), ""
    if request.method == "POST":
        # Shown in this answer. After a redirect, it would have had to wait in the session or the URL.
        label, scope = clean(request.POST.get("label", "")), request.POST.get("scope", "")
        secret = tokens.issue(actor=viewer, label=label, scope=scope)
    context = {"person": viewer, "secret": secret, **token_list(request, viewer)}
    return render(request, "governance/people/account.html", context)


@require_POST
def revoke_token(request: HttpRequest, token_id: str) -> HttpResponse:
    tokens.revoke(actor=caller(request), token_id=token_id)
    return pages.go_back(request, "Revoked.")


def token_list(request: HttpRequest, person: User) -> dict[str, Any]:
    return {
        "tokens": list(person.tokens.order_by("-created_at")),
        "session_token_id": sessions.token_id(request),
    }
