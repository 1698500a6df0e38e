import uuid

from django.db import models
from django.utils import timezone

from foundation.accounts.models import User
from memory.models.items import Item


class AuditEntry(models.Model):
    """One decision, however many items it touched."""

    class Action(models.TextChoices):
        APPROVE = "approve", "approved"
        REJECT = "reject", "rejected"
        MANDATE = "mandate", "mandated"
        REVOKE = "revoke", "revoked"
        RENEW = "renew", "confirmed as still true"
        REOPEN = "reopen", "reopened"
        EDIT = "edit", "edited"
        RESOLVE_DUPLICATE = "resolve_duplicate", "settled a duplicate"
        RESOLVE_CONTRADICTION = "resolve_contradiction", "settled a contradiction"
        UNDO = "undo", "undid"
        FLAG_PERSONAL = "flag_personal", "marked personal"
        CLEAR_PERSONAL = "clear_personal", "shared again"
        VIEW_PERSONAL = "view_personal", "opened a personal item"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    action = models.CharField(max_length=40, choices=Action)
    actor = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    reason = models.TextField(blank=True)
    details = models.JSONField(default=dict, help_text="IDs and choices, never an item's text.")
    undone_by = models.OneToOneField("self", null=True, on_delete=models.PROTECT, related_name="undid")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"{self.action} {self.pk}"


class AuditChange(models.Model):
    """What a decision did to one item. The words are in `ItemVersion`, under `text_revision`."""

    entry = models.ForeignKey(AuditEntry, on_delete=models.CASCADE, related_name="changes", db_index=False)
    item = models.ForeignKey(Item, null=True, on_delete=models.SET_NULL, related_name="changes")
    before = models.JSONField(null=True, help_text="Null if the decision made the item.")
    after = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(name="one_change_per_entry_and_item", fields=["entry", "item"])
        ]

    def __str__(self) -> str:
        return f"Change {self.pk}"
