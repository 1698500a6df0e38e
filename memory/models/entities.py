from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import F, Q


class Entity(models.Model):
    id = models.CharField(primary_key=True, max_length=100, help_text="Typed, such as metric.churn.")
    canonical = models.CharField(max_length=100)
    kind = models.CharField(max_length=100)
    aliases = ArrayField(models.CharField(max_length=100), default=list)
    blocked_terms = ArrayField(models.CharField(max_length=100), default=list)
    parent = models.ForeignKey("self", null=True, on_delete=models.SET_NULL, related_name="children")
    seed_digest = models.CharField(max_length=64, blank=True, help_text="Of its entry in instance.yaml.")
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [
            models.CheckConstraint(name="entity_id_is_typed", condition=Q(id__contains=".")),
            models.CheckConstraint(name="entity_is_not_its_own_parent", condition=~Q(parent=F("id"))),
        ]

    def __str__(self) -> str:
        return self.id
