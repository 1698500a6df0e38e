from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST

from foundation import config
from foundation.accounts import credentials, sessions


@login_not_required
@never_cache
@sensitive_post_parameters()
@require_http_methods(["GET", "POST"])
def sign_in(request: HttpRequest) -> HttpResponse:
    wanted = request.GET.get("next", "")
    if request.method == "POST":
        token = credentials.use_token(request.POST.get("token", ""))
        if token is None:
            return refuse(request, "That token is not known. Check that you copied all of it.")
        if token.is_read_only:
            return refuse(request, "That token is read-only. Sign in with a full one, or with a link.")
        return sessions.start(request, token.user, token=token, then=wanted)
    if "code" in request.GET:
        # The code travels in the query, which is never logged; a path would be.
        user = credentials.redeem_sign_in_code(request.GET["code"])
        if user is None:
            return refuse(
                request, "That link has been used or has expired. Each link works once, within a day."
            )
        return sessions.start(request, user, then=wanted)
    return _sign_in_page(request)


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return redirect("sign-in")


def refuse(request: HttpRequest, reason: str, *, status: int = 403) -> HttpResponse:
    return _sign_in_page(request, refusal=reason, status=status)


def absolute_url(request: HttpRequest, path: str) -> str:
    """Behind a proxy, the request may not show the address at which people reach us."""
    public_url = config.current().public_url
    return public_url.rstrip("/") + path if public_url else request.build_absolute_uri(path)


def _sign_in_page(request: HttpRequest, *, refusal: str = "", status: int = 200) -> HttpResponse:
    oidc = config.current().oidc
    context = {"refusal": refusal, "provider": oidc.name if oidc.issuer else ""}
    return render(request, "accounts/sign_in.html", context, status=status)
