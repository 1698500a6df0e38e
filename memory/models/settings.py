from django.db import models

from foundation.accounts.models import User


class AppliedSetting(models.Model):
    """Which version of a section of instance.yaml the stored data follows."""

    name = models.CharField(primary_key=True, max_length=50)
    digest = models.CharField(max_length=64)

    def __str__(self) -> str:
        return self.name


class Hold(models.Model):
    """A person's own choice of how long new items stay personal, in place of `hold_hours`."""

    user = models.OneToOneField(User, primary_key=True, on_delete=models.CASCADE, related_name="+")
    hours = models.PositiveSmallIntegerField()

    def __str__(self) -> str:
        return f"{self.hours} hours"
