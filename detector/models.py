from typing import Self
from uuid import UUID, uuid4

from django.db import models

import transcripts
from foundation.accounts.models import ApiToken, User


class Forgotten(models.TextChoices):
    TURN = "turn"
    CONVERSATION = "conversation"


class Receipt(models.Model):
    """That a person's turn was taken in. It holds no text, and outlives the turn."""

    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=64)
    fingerprint = models.CharField(max_length=64)
    conversation = models.CharField(max_length=200)
    received_at = models.DateTimeField(auto_now_add=True)
    extracted_at = models.DateTimeField(null=True)
    forgotten = models.CharField(max_length=20, choices=Forgotten, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(name="one_receipt_per_key", fields=["user", "key"]),
            models.UniqueConstraint(name="one_receipt_per_fingerprint", fields=["user", "fingerprint"]),
        ]
        indexes = [models.Index(name="receipt_by_conversation", fields=["user", "conversation"])]

    def __str__(self) -> str:
        return f"Receipt {self.pk}"


class Turn(models.Model):
    """A redacted turn with its exchange, kept until `retention_days` after its extraction."""

    receipt = models.OneToOneField(Receipt, primary_key=True, on_delete=models.CASCADE, related_name="turn")
    intake = models.UUIDField(
        default=uuid4, help_text="The same for all that one command or upload brought in."
    )
    format = models.CharField(max_length=30)
    project = models.CharField(max_length=200, blank=True)
    said_at = models.DateTimeField()
    text = models.TextField()
    assistant_before = models.TextField(blank=True)
    user_before = models.TextField(blank=True)
    quotable = models.BooleanField(default=True)

    def __str__(self) -> str:
        return f"Turn {self.pk}"

    @classmethod
    def keeping(cls, turn: transcripts.Turn, receipt: Receipt, intake: UUID) -> Self:
        return cls(
            receipt=receipt,
            intake=intake,
            format=turn.format,
            project=turn.project[:200],
            # A laptop's clock may run ahead, and an item said "tomorrow" would not be served today.
            said_at=min(turn.said_at or receipt.received_at, receipt.received_at),
            text=turn.text,
            assistant_before=turn.assistant_before,
            user_before=turn.user_before,
            quotable=turn.quotable,
        )

    def as_read(self) -> transcripts.Turn:
        return transcripts.Turn(
            text=self.text,
            assistant_before=self.assistant_before,
            user_before=self.user_before,
            quotable=self.quotable,
            said_at=self.said_at,
            project=self.project,
            format=self.format,
        )


class ReadingPosition(models.Model):
    """How far a file on the server's own disk has been read."""

    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+", db_index=False)
    path_digest = models.CharField(max_length=64)
    bookmark = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(name="one_position_per_file", fields=["user", "path_digest"])]

    def __str__(self) -> str:
        return f"Position in {self.path_digest}"


class Laptop(models.Model):
    """A machine that ran `connect`. It goes with its token."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    token = models.ForeignKey(ApiToken, on_delete=models.CASCADE, related_name="+", db_index=False)
    name = models.CharField(max_length=100)
    heard_at = models.DateTimeField()
    is_dismissed = models.BooleanField(default=False, help_text="The warning that it has gone silent.")

    class Meta:
        constraints = [models.UniqueConstraint(name="one_laptop_per_name", fields=["token", "name"])]

    def __str__(self) -> str:
        return f"Laptop {self.pk}"


class LaptopAnswer(models.Model):
    """What a person answered in the browser when a laptop asked to connect."""

    digest = models.CharField(max_length=32, primary_key=True, help_text="Of the laptop's device code.")
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+")
    machine = models.CharField(max_length=100)
    is_confirmed = models.BooleanField()
    is_collected = models.BooleanField(default=False)
    answered_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Answer of {self.user_id}"
