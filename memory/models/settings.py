from django.db import models


class AppliedSetting(models.Model):
    """Which version of a section of instance.yaml the stored data follows."""

    name = models.CharField(primary_key=True, max_length=50)
    digest = models.CharField(max_length=64)

    def __str__(self) -> str:
        return self.name
