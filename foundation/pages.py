"""What all pages share. A form posts, its view leaves a message, and the browser goes back to a page."""

from collections.abc import Mapping
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponseRedirect
from django.utils.http import url_has_allowed_host_and_scheme
from rest_framework import serializers

from foundation import api
from foundation.errors import InvalidInput


def go_back(
    request: HttpRequest, notice: str = "", *, level: int = messages.SUCCESS, to: str = ""
) -> HttpResponseRedirect:
    """To the page that the form names in `back`. HTMX follows the redirect and swaps that page's main part in."""
    if notice:
        messages.add_message(request, level, notice)
    wanted = to or request.POST.get("back", "")
    is_ours = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, allowed_hosts=None)
    return HttpResponseRedirect(wanted if is_ours else "/", status=303)


def checked(shape: type[serializers.Serializer[Any]], data: Mapping[str, Any]) -> dict[str, Any]:
    """Pages take the same input as the API, through the same serializers."""
    try:
        return api.validated(shape, data)
    except serializers.ValidationError as error:
        by_field: Any = error.detail
        field, faults = next(iter(by_field.items()))
        fault = faults[0] if isinstance(faults, list) else "This value is not valid."
        raise InvalidInput(field, f"{field.replace('_', ' ').capitalize()}: {fault}") from None


def filled(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}
