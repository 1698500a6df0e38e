from collections.abc import Sequence
from datetime import datetime

from django import template
from django.utils import timezone
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from foundation import config
from memory import marking

register = template.Library()


@register.filter
def mark_passage(text: str, quote: str) -> SafeString:
    return _html(marking.passage(text, quote))


@register.filter
def mark_matches(text: str, query: str) -> SafeString:
    return _html(marking.matches(text, query))


@register.filter
def mark_difference(text: str, other: str) -> SafeString:
    return _html(marking.difference(text, other))


@register.filter
def ago(moment: datetime) -> str:
    minutes = int((timezone.now() - moment).total_seconds() // 60)
    for length, unit in ((525_600, "y"), (43_800, "mo"), (1440, "d"), (60, "h"), (1, "min")):
        if minutes >= length:
            return f"{minutes // length} {unit} ago"
    return "just now"


@register.simple_tag
def domains() -> list[str]:
    return config.current().domains


def _html(pieces: Sequence[marking.Piece]) -> SafeString:
    opening, closing = SafeString("<mark>"), SafeString("</mark>")
    return format_html_join(
        "", "{}{}{}", ((opening, text, closing) if marked else ("", text, "") for text, marked in pieces)
    )
