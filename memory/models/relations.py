import uuid
from typing import Self

from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Greatest, Least

from foundation.accounts.models import User
from memory.models.items import Item


class RelationKind(models.TextChoices):
    DUPLICATE = "duplicate"
    CONTRADICTION = "contradiction"


class RelationStatus(models.TextChoices):
    OPEN = "open"
    RESOLVED = "resolved"
    CLOSED = "closed"  # one of its items was retired, so nothing is left to decide


class RelationQuerySet(models.QuerySet["Relation"]):
    def reviewable_by(self, user: User) -> Self:
        """A pair is shown only to someone who may decide on both of its items."""
        items = Item.objects.reviewable_by(user)
        return self.filter(item_a__in=items, item_b__in=items)

    def open(self) -> Self:
        return self.filter(status=RelationStatus.OPEN)

    def involving(self, item: Item) -> Self:
        return self.filter(Q(item_a=item) | Q(item_b=item))

    def between(self, one: Item, other: Item) -> Self:
        return self.filter(Q(item_a=one, item_b=other) | Q(item_a=other, item_b=one))


class Relation(models.Model):
    """Two items that a judge flagged, for a person to settle. `item_a` had been said first."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    kind = models.CharField(max_length=20, choices=RelationKind)
    item_a = models.ForeignKey(Item, on_delete=models.CASCADE, related_name="relations_as_a")
    item_b = models.ForeignKey(Item, on_delete=models.CASCADE, related_name="relations_as_b")
    wording_digest = models.CharField(max_length=64, help_text="Of both contents, as they were flagged.")
    score = models.FloatField()
    explanation = models.TextField(blank=True)
    status = models.CharField(max_length=20, choices=RelationStatus, default=RelationStatus.OPEN)
    resolution = models.CharField(max_length=20, blank=True)
    settled_by = models.ForeignKey(
        "memory.AuditEntry", null=True, on_delete=models.PROTECT, related_name="settled_relations"
    )
    created_at = models.DateTimeField(auto_now_add=True)

    objects = RelationQuerySet.as_manager()

    class Meta:
        constraints = [
            models.CheckConstraint(name="relation_kind_is_known", condition=Q(kind__in=RelationKind.values)),
            models.CheckConstraint(name="relation_has_two_items", condition=~Q(item_a=F("item_b"))),
            models.CheckConstraint(
                name="relation_is_open_or_settled",
                condition=Q(status="open", resolution="", settled_by=None)
                | Q(status="closed", resolution="", settled_by__isnull=False)
                | Q(status="resolved", settled_by__isnull=False) & ~Q(resolution=""),
            ),
            models.UniqueConstraint(
                Least("item_a", "item_b"),
                Greatest("item_a", "item_b"),
                name="one_open_relation_per_pair",
                condition=Q(status="open"),
            ),
        ]
        indexes = [models.Index(name="relation_queue", fields=["kind", "-score"], condition=Q(status="open"))]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"


class Verdict(models.Model):
    """What a judge said of two wordings, kept so that it is never asked twice."""

    low = models.ForeignKey(Item, on_delete=models.CASCADE, related_name="+", db_index=False)
    high = models.ForeignKey(Item, on_delete=models.CASCADE, related_name="+")
    low_revision = models.PositiveIntegerField()
    high_revision = models.PositiveIntegerField()
    judge = models.CharField(max_length=600)
    kind = models.CharField(max_length=20)
    score = models.FloatField()
    explanation = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.CheckConstraint(name="verdict_pair_is_ordered", condition=Q(low__lt=F("high"))),
            models.CheckConstraint(
                name="verdict_kind_is_known",
                condition=Q(kind__in=[*RelationKind.values, "related", "unrelated"]),
            ),
            models.UniqueConstraint(
                name="one_verdict_per_pair_and_judge",
                fields=["low", "high", "low_revision", "high_revision", "judge"],
            ),
        ]

    def __str__(self) -> str:
        return f"{self.kind}: {self.low_id}, {self.high_id}"
