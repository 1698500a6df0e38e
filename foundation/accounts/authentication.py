"""Who is calling the API, and whether they may."""

from typing import Any, cast

from django.http import HttpRequest
from rest_framework import authentication, exceptions, permissions
from rest_framework.request import Request

from foundation.accounts import credentials
from foundation.accounts.models import User


class BearerAuthentication(authentication.TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        user = credentials.user_for_token(key)
        if user is None:
            raise exceptions.AuthenticationFailed("That token is not known.")
        return user, None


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
