from django.db import models
from django.db.models import Q
from django.utils import timezone


class Lane(models.TextChoices):
    """Each lane is a Celery queue of its own, so that a backfill never stands before fresh work."""

    FRESH = "fresh"
    BACKFILL = "backfill"


class JobStatus(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


class Job(models.Model):
    name = models.CharField(max_length=100)
    arguments = models.JSONField(default=dict, help_text="IDs only, never text.")
    lane = models.CharField(max_length=20, choices=Lane, default=Lane.FRESH)
    status = models.CharField(max_length=20, choices=JobStatus, default=JobStatus.QUEUED)
    attempts = models.PositiveSmallIntegerField(default=0)
    run_after = models.DateTimeField(default=timezone.now)
    waiting_for = models.CharField(max_length=300, blank=True)
    error = models.TextField(blank=True)
    counts = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.CheckConstraint(name="job_status_is_known", condition=Q(status__in=JobStatus.values)),
            models.CheckConstraint(name="job_lane_is_known", condition=Q(lane__in=Lane.values)),
            models.CheckConstraint(name="failed_job_has_a_cause", condition=~Q(status="failed", error="")),
        ]
        indexes = [
            models.Index(
                name="job_next_in_lane", fields=["lane", "run_after", "id"], condition=Q(status="queued")
            ),
            models.Index(name="job_not_done", fields=["status"], condition=~Q(status="done")),
        ]

    def __str__(self) -> str:
        return f"{self.name} #{self.pk}"
