"""What waits for one person: counts, ages and links, and never a word of an item."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from django.db.models import Min, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.timesince import timesince

from foundation import config
from foundation.accounts.models import User
from governance import queue
from governance.pages import tabs
from memory.models import RelationKind


@dataclass(frozen=True)
class Waiting:
    name: str
    label: str
    count: int
    oldest: datetime | None

    def __str__(self) -> str:
        age = f", the oldest for {timesince(self.oldest, depth=1)}" if self.oldest else ""
        return f"{self.label}: {self.count:,}{age}".replace("\N{NO-BREAK SPACE}", " ")


@dataclass(frozen=True)
class Summary:
    recipient: User
    day: date
    lists: list[Waiting]
    link: str

    @property
    def total(self) -> int:
        return sum(waiting.count for waiting in self.lists)

    @property
    def subject(self) -> str:
        return f"Corporate Memory: {self.total:,} waiting for review"

    @property
    def text(self) -> str:
        person = self.recipient
        reach = "" if person.is_admin else f" in {', '.join(person.review_domains)}"
        lines = "\n".join(f"- {waiting}" for waiting in self.lists if waiting.count)
        return f"Waiting for {person.email}{reach}:\n\n{lines}\n\nOpen the queue: {self.link}\n"


def summary_for(recipient: User) -> Summary:
    unfiltered = queue.Filters()
    # Reviews that are due have no age here: some fall due by the weekly allowance, at no moment of their own.
    oldest = {
        "pending": _oldest(queue.pending(recipient, unfiltered)),
        "contradictions": _oldest(queue.open_pairs(recipient, RelationKind.CONTRADICTION, unfiltered)),
        "duplicates": _oldest(queue.open_pairs(recipient, RelationKind.DUPLICATE, unfiltered)),
    }
    lists = [
        Waiting(tab.name, tab.label, tab.count(recipient, unfiltered), oldest.get(tab.name))
        for tab in tabs.TABS
    ]
    link = (config.current().public_url or "").rstrip("/") + reverse("review")
    return Summary(recipient, timezone.localdate(), lists, link)


def _oldest(rows: QuerySet[Any]) -> datetime | None:
    return rows.aggregate(oldest=Min("created_at"))["oldest"]
