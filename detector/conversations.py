"""What is still stored of a person's conversations."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Exists, Max, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce

from detector.models import Receipt
from foundation import paging
from foundation.accounts.models import User
from memory.models import Evidence


@dataclass(frozen=True)
class Conversation:
    id: str
    project: str
    said_at: datetime
    stored_turns: int
    turns_with_facts: int


def stored(user: User, page_number: int) -> paging.Page[Conversation]:
    """The newest first. One that has no turn and no quote left is not listed: nothing of it is there."""
    quoted = Evidence.objects.filter(user=user, turn_key=OuterRef("key"))
    receipts = Receipt.objects.filter(Q(turn__isnull=False) | Q(Exists(quoted)), user=user)
    rows = (
        receipts.values("conversation")
        .annotate(
            project=Max(Coalesce("turn__project", Subquery(quoted.values("project")[:1]))),
            said_at=Max(Coalesce("turn__said_at", Subquery(quoted.values("said_at")[:1]))),
            stored_turns=Count("turn"),
            turns_with_facts=Count("pk", filter=Q(Exists(quoted))),
        )
        .order_by("-said_at", "conversation")
        .values_list("conversation", "project", "said_at", "stored_turns", "turns_with_facts")
    )
    return paging.page_of([Conversation(*row) for row in rows], page_number)
