import uuid
from typing import Any

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import F, Q

MAX_NAME = 100


class Entity(models.Model):
    id = models.CharField(primary_key=True, max_length=100, help_text="Typed, such as metric.churn.")
    canonical = models.CharField(max_length=MAX_NAME)
    kind = models.CharField(max_length=MAX_NAME)
    aliases = ArrayField(models.CharField(max_length=MAX_NAME), default=list)
    blocked_terms = ArrayField(models.CharField(max_length=MAX_NAME), default=list)
    parent = models.ForeignKey("self", null=True, on_delete=models.SET_NULL, related_name="children")
    definition = models.ForeignKey(
        "memory.Item",
        null=True,
        on_delete=models.SET_NULL,
        related_name="+",
        help_text="As pinned. Read it through memory.entities.definitions, which knows who may see what.",
    )
    seed_digest = models.CharField(max_length=64, blank=True, help_text="Of its entry in instance.yaml.")
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [
            models.CheckConstraint(name="entity_id_is_typed", condition=Q(id__contains=".")),
            models.CheckConstraint(name="entity_is_not_its_own_parent", condition=~Q(parent=F("id"))),
        ]

    def __str__(self) -> str:
        return self.id

    @property
    def names(self) -> list[str]:
        return [self.canonical, *self.aliases]


class RetiredEntity(models.Model):
    """The ID of an entity that an admin merged or removed, which instance.yaml must not bring back."""

    id = models.CharField(primary_key=True, max_length=100)
    merged_into = models.ForeignKey(Entity, null=True, on_delete=models.SET_NULL, related_name="absorbed")
    seed_digest = models.CharField(max_length=64, blank=True)

    def __str__(self) -> str:
        return self.id


class EntitySuggestion(models.Model):
    """An open suggestion. It holds words out of items, so it goes when one of those is changed or taken back."""

    class Reason(models.TextChoices):
        NAME = "name", "a recurring name"
        TERM = "term", "a recurring term"
        SPELLING = "spelling", "a near spelling"
        ACRONYM = "acronym", "same initials"
        SYNONYM = "synonym", "close in meaning"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    term = models.CharField(max_length=MAX_NAME)
    variants = ArrayField(
        models.CharField(max_length=MAX_NAME), default=list, help_text="Such as its plural."
    )
    digest = models.CharField(max_length=64, unique=True)
    entity = models.ForeignKey(
        Entity, null=True, on_delete=models.CASCADE, related_name="suggestions", help_text="For an alias."
    )
    reason = models.CharField(max_length=20, choices=Reason)
    items_needed = models.PositiveSmallIntegerField()

    def __str__(self) -> str:
        return f"Suggestion {self.pk}"


def cascade_to_suggestion(collector: Any, field: Any, sub_objs: Any, using: str) -> None:
    """However an item comes to be deleted, the suggestions made from it are deleted with it."""
    models.CASCADE(collector, field, sub_objs, using)
    collector.collect(EntitySuggestion.objects.filter(support__in=[row.pk for row in sub_objs]))


class SuggestionSupport(models.Model):
    suggestion = models.ForeignKey(
        EntitySuggestion, on_delete=models.CASCADE, related_name="support", db_index=False
    )
    item = models.ForeignKey("memory.Item", on_delete=cascade_to_suggestion, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(name="one_support_per_item", fields=["suggestion", "item"])]

    def __str__(self) -> str:
        return f"Support {self.pk}"


class DismissedSuggestion(models.Model):
    digest = models.CharField(primary_key=True, max_length=64)

    def __str__(self) -> str:
        return self.digest
