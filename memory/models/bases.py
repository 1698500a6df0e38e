from django.db import models
from django.db.models import Q


class LearntBase(models.Model):
    """A confidence base that calibration has moved away from the one in instance.yaml."""

    kind = models.CharField(primary_key=True, max_length=50, help_text="Its key under confidence.base.")
    configured = models.FloatField(help_text="The base that it started from.")
    value = models.FloatField()
    moved_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.CheckConstraint(name="learnt_base_is_a_share", condition=Q(value__range=(0, 1))),
        ]

    def __str__(self) -> str:
        return self.kind
