from django import template

register = template.Library()


@register.filter
def percent(part: float, whole: float = 1) -> str:
    """An SVG length, at most the full one."""
    return f"{min(100 * part / whole, 100) if whole else 0:.2f}%"
