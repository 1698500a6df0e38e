from typing import Any

from django import template
from django.utils import timezone

from detector.laptops import SILENT_AFTER
from detector.models import Laptop
from foundation.accounts.models import User

register = template.Library()


@register.inclusion_tag("detector/laptop_notices.html")
def laptop_notices(user: User) -> dict[str, Any]:
    laptops = list(Laptop.objects.filter(token__user=user).order_by("heard_at"))
    since = timezone.now() - SILENT_AFTER
    silent = [laptop for laptop in laptops if laptop.heard_at < since and not laptop.is_dismissed]
    return {"laptops": laptops, "silent": silent}
