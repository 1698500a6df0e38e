import uuid

from django.db import models
from django.db.models import Q

from foundation.accounts.models import User
from memory import wording


class SourceType(models.TextChoices):
    USER_VERIFICATION = "user_verification", "typed to an assistant"
    SESSION_TRANSCRIPT = "session_transcript", "chat log"
    CLAUDE_LOCAL_MD = "claude_local_md", "CLAUDE.local.md"
    MANUAL = "manual", "added directly"
    DOCUMENT = "document", "document"
    ADMIN_MANDATE = "admin_mandate", "mandate"


class DetectionType(models.TextChoices):
    CORRECTION = "correction", "correction"
    CONFIRMATION = "confirmation", "confirmation"
    UNPROMPTED_DEFINITION = "unprompted_definition", "definition"


class Sourced(models.Model):
    source_type = models.CharField(max_length=30, choices=SourceType)
    detection_type = models.CharField(max_length=30, choices=DetectionType, blank=True)
    source_ref = models.CharField(max_length=300, blank=True, help_text="The conversation or document.")
    intake = models.UUIDField(null=True, help_text="The same for all that one command or upload brought in.")

    class Meta:
        abstract = True

    @property
    def kind(self) -> str:
        """Its key under `confidence.base` in instance.yaml."""
        if self.source_type == SourceType.USER_VERIFICATION:
            return f"{self.source_type}.{self.detection_type}"
        return self.source_type

    @property
    def kind_label(self) -> str:
        return self.get_detection_type_display() or self.get_source_type_display()


class Statement(Sourced):
    """What one person said, once, and the fact that was read from it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    user = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    user_quote = models.TextField()
    title = models.CharField(max_length=wording.MAX_TITLE)
    content = models.TextField()
    domain = models.CharField(max_length=100, blank=True)
    project = models.CharField(max_length=200, blank=True, help_text="Where it was said.")
    said_at = models.DateTimeField()
    turn_key = models.CharField(max_length=64, blank=True)
    turn_text = models.TextField(blank=True)
    assistant_before = models.TextField(blank=True)
    sureness = models.FloatField(default=1)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    def statement_fields(self) -> dict[str, object]:
        """What a copy of it takes along."""
        names = (field.attname for field in Statement._meta.fields)
        return {name: getattr(self, name) for name in names if name not in ("id", "created_at")}


class Evidence(Statement):
    item = models.ForeignKey("memory.Item", on_delete=models.CASCADE, related_name="evidence")
    origin = models.UUIDField(
        default=uuid.uuid4, db_index=True, help_text="Shared with the copies that pooling makes of it."
    )
    added_by = models.ForeignKey(
        "memory.AuditEntry",
        null=True,
        on_delete=models.PROTECT,
        related_name="added_evidence",
        help_text="The decision that pooled or mandated it.",
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name="one_evidence_per_item_and_turn", fields=["item", "user", "source_type", "turn_key"]
            ),
            models.CheckConstraint(name="evidence_has_a_quote", condition=~Q(user_quote="")),
            models.CheckConstraint(
                name="evidence_source_is_known", condition=Q(source_type__in=SourceType.values)
            ),
            models.CheckConstraint(
                name="verification_has_a_detection_type",
                condition=Q(detection_type__in=DetectionType.values)
                | Q(detection_type="") & ~Q(source_type=SourceType.USER_VERIFICATION),
            ),
        ]
        indexes = [models.Index(name="evidence_by_conversation", fields=["user", "source_ref"])]

    def __str__(self) -> str:
        return f"Evidence {self.pk}"


class Offer(Statement):
    """A finding that the extractor was unsure of. Only its speaker sees it, and proposes or drops it."""

    def __str__(self) -> str:
        return f"Offer {self.pk}"
