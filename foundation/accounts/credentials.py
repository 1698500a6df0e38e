"""API tokens and one-time sign-in codes. Each is shown once; only its digest is stored."""

import hashlib
import secrets
from datetime import timedelta

from django.utils import timezone

from foundation.accounts.models import ApiToken, SignInCode, User

TOKEN_PREFIX = "cmem_"
CODE_LIFETIME = timedelta(hours=24)


def issue_token(user: User) -> str:
    token = TOKEN_PREFIX + secrets.token_urlsafe(32)
    ApiToken.objects.create(user=user, digest=_digest(token))
    return token


def user_for_token(token: str) -> User | None:
    return User.objects.filter(tokens__digest=_digest(token), is_active=True).first()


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


def _digest(secret: str) -> str:
    # These secrets are long and random, so a slow password hash would add nothing.
    return hashlib.sha256(secret.strip().encode(errors="replace")).hexdigest()
