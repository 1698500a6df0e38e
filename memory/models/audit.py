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
        FORGET = "forget", "had words forgotten"
        ERASE = "erase", "erased a person’s data"
        MOVE_BASES = "move_bases", "moved confidence bases"
        RESET_BASES = "reset_bases", "reset confidence bases"
        VIEW_PERSONAL = "view_personal", "opened a personal item"
        ADD_ENTITY = "add_entity", "added an entity"
        EDIT_ENTITY = "edit_entity", "edited an entity"
        MERGE_ENTITIES = "merge_entities", "merged two entities"
        REMOVE_ENTITY = "remove_entity", "removed an entity"
        BLOCK_TERM = "block_term", "blocked a term"
        UNBLOCK_TERM = "unblock_term", "unblocked a term"
        PIN_DEFINITION = "pin_definition", "pinned a definition"
        UNPIN_DEFINITION = "unpin_definition", "unpinned a definition"
        ACCEPT_SUGGESTION = "accept_suggestion", "accepted a suggestion"
        DISMISS_SUGGESTION = "dismiss_suggestion", "dismissed a suggestion"
        ADD_PERSON = "add_person", "added a person"
        SET_ACCESS = "set_access", "changed a role or groups"
        MAP_ACCESS = "map_access", "got access from single sign-on"
        DEACTIVATE = "deactivate", "deactivated a person"
        REACTIVATE = "reactivate", "reactivated a person"
        ISSUE_LINK = "issue_link", "made a sign-in link"
        ISSUE_TOKEN = "issue_token", "made a token"
        REVOKE_TOKEN = "revoke_token", "revoked a token"
        ADD_GROUP = "add_group", "added a group"
        RENAME_GROUP = "rename_group", "renamed a group"
        DELETE_GROUP = "delete_group", "deleted a group"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    action = models.CharField(max_length=40, choices=Action)
    actor = models.ForeignKey(
        User, null=True, on_delete=models.PROTECT, related_name="+", help_text="Null for calibration."
    )
    reason = models.TextField(blank=True)
    details = models.JSONField(default=dict, help_text="IDs and choices, never an item's text.")
    undone_by = models.OneToOneField("self", null=True, on_delete=models.PROTECT, related_name="undid")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"{self.action} {self.pk}"

    @property
    def actor_name(self) -> str:
        return self.actor.email if self.actor else "Calibration"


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
