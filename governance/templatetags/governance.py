from datetime import timedelta

from django import template
from django.db.models import Q
from django.utils import timezone

from foundation.accounts.models import Group, User
from governance.actions import undo
from memory.models import AuditEntry

UNDO_KEY_REACHES = timedelta(hours=1)
REJECTION_REASONS = ["Not a lasting fact", "Wrong", "Out of date", "Unclear on its own", "Not for sharing"]

register = template.Library()


@register.simple_tag
def last_decision(user: User) -> AuditEntry | None:
    """What the undo key takes back. Older decisions are undone from the audit page, where one sees them."""
    own = AuditEntry.objects.filter(actor=user, action__in=undo.UNDOABLE, undone_by=None)
    return own.filter(created_at__gt=timezone.now() - UNDO_KEY_REACHES).order_by("created_at").last()


@register.simple_tag
def rejection_reasons() -> list[str]:
    return REJECTION_REASONS


@register.simple_tag
def group_names(audience: list[str]) -> list[str]:
    """A deleted group is still offered where it is ticked, or saving would widen the audience."""
    groups = Group.objects.filter(Q(is_deleted=False) | Q(name__in=audience))
    return list(groups.order_by("name").values_list("name", flat=True))
