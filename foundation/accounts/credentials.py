"""API tokens and one-time sign-in codes. Each is shown once; only its digest is stored."""

import hashlib
import secrets
from datetime import timedelta

from django.utils import timezone

from foundation.accounts.models import ApiToken, Scope, SignInCode, User

TOKEN_PREFIX = "cmem_"
CODE_LIFETIME = timedelta(hours=24)
# Noting every use would turn each read into a write.
USE_NOTED_EVERY = timedelta(minutes=5)


def issue_token(user: User, *, label: str = "", scope: str = Scope.FULL) -> str:
    token = TOKEN_PREFIX + secrets.token_urlsafe(32)
    ApiToken.objects.create(user=user, digest=_digest(token), label=label, scope=scope)
    return token


def use_token(secret: str) -> ApiToken | None:
    """The token with its person, if both still stand. The caller must honour its scope."""
    standing = ApiToken.objects.filter(digest=_digest(secret), user__is_active=True)
    token, now = standing.select_related("user").first(), timezone.now()
    if token and (token.last_used_at is None or token.last_used_at <= now - USE_NOTED_EVERY):
        ApiToken.objects.filter(pk=token.pk).update(last_used_at=now)
    return token


def issue_sign_in_code(user: User) -> str:
    SignInCode.objects.filter(expires_at__lte=timezone.now()).delete()
    code = secrets.token_urlsafe(24)
    SignInCode.objects.create(user=user, digest=_digest(code), expires_at=timezone.now() + CODE_LIFETIME)
    return code


def redeem_sign_in_code(code: str) -> User | None:
    unused = SignInCode.objects.filter(
        digest=_digest(code), expires_at__gt=timezone.now(), user__is_active=True
    )
    found = unused.select_related("user").first()
    # Of two requests with one code, only the one that deletes it gets in.
    return found.user if found and unused.delete()[0] else None


def withdraw_all(user: User) -> None:
    """Ends a person's tokens, links and sessions for good."""
    user.tokens.all().delete()
    SignInCode.objects.filter(user=user).delete()
    # Each session holds a hash of this field, and Django drops one whose hash no longer fits.
    user.set_unusable_password()
    user.save(update_fields=["password"])


def _digest(secret: str) -> str:
    # These secrets are long and random, so a slow password hash would add nothing.
    return hashlib.sha256(secret.strip().encode(errors="replace")).hexdigest()
