"""Who is calling the API, and whether they may."""

from typing import Any, cast

from django.http import HttpRequest
from rest_framework import authentication, exceptions, permissions
from rest_framework.request import Request

from foundation.accounts import credentials
from foundation.accounts.models import ApiToken, User


class BearerAuthentication(authentication.TokenAuthentication):
    keyword = "Bearer"

    def authenticate(self, request: Request) -> tuple[User, ApiToken] | None:
        found = super().authenticate(request)
        # Not a permission class: a view that names its own would replace it.
        if found and found[1].is_read_only and request.method not in permissions.SAFE_METHODS:
            raise exceptions.PermissionDenied("That token is read-only. Use a full one to change anything.")
        return found

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        token = credentials.use_token(key)
        if token is None:
            raise exceptions.AuthenticationFailed("That token is not known.")
        return token.user, token


class IsAdmin(permissions.BasePermission):
    message = "Only an admin may do this."

    def has_permission(self, request: Request, view: Any) -> bool:
        return isinstance(request.user, User) and request.user.is_admin


class IsReviewer(permissions.BasePermission):
    message = "Only an admin or a reviewer may do this."

    def has_permission(self, request: Request, view: Any) -> bool:
        return isinstance(request.user, User) and request.user.is_reviewer


def caller(request: HttpRequest | Request) -> User:
    """The signed-in person. Middleware and DRF have turned everyone else away before a view runs."""
    return cast(User, request.user)
