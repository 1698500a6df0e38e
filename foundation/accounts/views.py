from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST

from foundation.accounts import credentials


@login_not_required
@never_cache
@sensitive_post_parameters()
@require_http_methods(["GET", "POST"])
def sign_in(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        user = credentials.user_for_token(request.POST.get("token", ""))
        refusal = "That token is not known. Check that you copied all of it."
    elif "code" in request.GET:
        # The code travels in the query, which is never logged; a path would be.
        user = credentials.redeem_sign_in_code(request.GET["code"])
        refusal = "That link has been used or has expired. Each link works once, within a day."
    else:
        return render(request, "accounts/sign_in.html")
    if user is None:
        return render(request, "accounts/sign_in.html", {"refusal": refusal}, status=403)
    auth.login(request, user, backend="django.contrib.auth.backends.ModelBackend")
    wanted = request.GET.get("next", "")
    if wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, allowed_hosts=None):
        return redirect(wanted)
    return redirect("/review" if user.is_reviewer else "/")


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return redirect("sign-in")
