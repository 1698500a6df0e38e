"""Single sign-on by OpenID Connect. django-allauth speaks the protocol; who gets in is decided here."""

import logging
import os
from collections.abc import Callable
from functools import wraps
from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialApp, SocialLogin
from allauth.socialaccount.providers.base import AuthProcess
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from foundation import config, logs
from foundation.accounts import sessions
from foundation.accounts.views import absolute_url, refuse
from foundation.errors import Forbidden, InvalidInput, NotFound
from governance.actions import admission

SECRET_VARIABLE = "CORPMEM_OIDC_SECRET"
PROVIDER_ID = "oidc"

View = Callable[[HttpRequest], HttpResponse]
log = logging.getLogger(__name__)


def _step(view: View) -> View:
    """One step of the flow. Whatever goes wrong ends on the sign-in page, with its cause."""

    @login_not_required
    @wraps(view)
    def guarded(request: HttpRequest) -> HttpResponse:
        if not config.current().oidc.issuer:
            raise NotFound
        if not os.environ.get(SECRET_VARIABLE, "").strip():
            return refuse(request, f"Single sign-on needs {SECRET_VARIABLE} set on the server.", status=503)
        try:
            return view(request)
        except (Forbidden, InvalidInput) as refusal:
            return refuse(request, str(refusal))
        except (OSError, LookupError, ValueError) as fault:
            # allauth lets these through from a provider that is down, or that answers with something else.
            return _provider_failed(request, fault)

    return guarded


@_step
@require_POST
def start(request: HttpRequest) -> HttpResponse:
    provider = SignInAdapter().get_provider(request, PROVIDER_ID)
    return provider.redirect(request, AuthProcess.LOGIN, next_url=request.POST.get("next"))


@_step
@require_GET
def callback(request: HttpRequest) -> HttpResponse:
    return OAuth2CallbackView.adapter_view(_Protocol(request, PROVIDER_ID))(request)


class _Protocol(OpenIDConnectOAuth2Adapter):
    def get_callback_url(self, request: HttpRequest, app: SocialApp) -> str:
        return absolute_url(request, reverse("oidc-callback"))


class _Provider(OpenIDConnectProvider):
    oauth2_adapter_class = _Protocol


class SignInAdapter(DefaultSocialAccountAdapter):
    def get_provider(self, request: HttpRequest, provider: str, client_id: str | None = None) -> _Provider:
        oidc = config.current().oidc
        app = SocialApp(
            provider=_Provider.id,
            provider_id=PROVIDER_ID,
            name=oidc.name,
            client_id=oidc.client_id,
            secret=os.environ[SECRET_VARIABLE].strip(),
            settings={
                "server_url": (oidc.issuer or "").rstrip("/"),
                "scope": ["openid", *oidc.scopes],
                "oauth_pkce_enabled": True,
            },
        )
        return _Provider(request, app=app)

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> NoReturn:
        """Ends the flow here, before allauth would store an account and the provider's claims."""
        answers = sociallogin.account.extra_data
        id_token, userinfo = answers.get("id_token", {}), answers["userinfo"]
        if id_token.get("sub") != userinfo["sub"]:
            raise Forbidden("The provider's ID token is missing, or is someone else's.")
        person = admission.admit(
            verified_email=_verified_email(userinfo, id_token), provider_groups=_groups(id_token | userinfo)
        )
        raise ImmediateHttpResponse(sessions.start(request, person, then=sociallogin.state.get("next", "")))

    def on_authentication_error(
        self,
        request: HttpRequest,
        provider: _Provider,
        error: str | None = None,
        exception: Exception | None = None,
        extra_context: dict[str, Any] | None = None,
    ) -> NoReturn:
        if exception:
            raise ImmediateHttpResponse(_provider_failed(request, exception))
        if "error" in request.GET:
            raise Forbidden("The provider did not sign you in. Try again, or ask an admin.")
        raise Forbidden("That sign-in has expired, or began in another browser. Start it again.")


def _verified_email(*claim_sets: dict[str, Any]) -> str:
    for claims in claim_sets:
        email = claims.get("email")
        # In lower case, some other letters turn into ASCII ones, and so into someone else's address.
        if isinstance(email, str) and email.isascii() and claims.get("email_verified") in (True, "true"):
            return email
    raise Forbidden("The provider has not verified your e-mail address, so it cannot sign you in.")


def _groups(claims: dict[str, Any]) -> set[str]:
    named = claims.get(config.current().oidc.groups_claim) or []
    # Some providers give a person's only group without a list around it.
    return set(map(str, named)) if isinstance(named, list) else {str(named)}


def _provider_failed(request: HttpRequest, fault: Exception) -> HttpResponse:
    log.error("Single sign-on failed. %s", logs.describe(fault))
    reason = (
        "The provider could not be reached, or its answer was not accepted. If it happens again, an admin "
        f"should check oidc in instance.yaml, and {SECRET_VARIABLE}."
    )
    return refuse(request, reason, status=503)
