from typing import Any

from rest_framework import serializers

from foundation.api import Moment, PageQuery, Text
from governance import advice, audit_log
from governance.actions import verdicts
from memory.api.serializers import ItemSerializer
from memory.models import AuditEntry, Relation, Sensitivity

MAX_BATCH = 10_000


class PairSerializer(serializers.ModelSerializer[Relation]):
    item_a = ItemSerializer()
    item_b = ItemSerializer()

    class Meta:
        model = Relation
        fields = ["id", "item_a", "item_b", "score", "explanation", "created_at"]


class ContradictionSerializer(PairSerializer):
    severity = serializers.SerializerMethodField()
    suggested_resolution = serializers.SerializerMethodField()

    class Meta(PairSerializer.Meta):
        fields = [*PairSerializer.Meta.fields, "severity", "suggested_resolution"]

    def get_severity(self, pair: Relation) -> str:
        return advice.severity(pair.item_a, pair.item_b)

    def get_suggested_resolution(self, pair: Relation) -> str:
        return advice.suggestion(pair.item_a, pair.item_b).resolution


class ChangedItemSerializer(serializers.Serializer[audit_log.ChangedItem]):
    id = serializers.UUIDField()
    title = serializers.CharField()
    before = serializers.DictField(allow_null=True)
    after = serializers.DictField()


class AuditLineSerializer(serializers.Serializer[audit_log.Line]):
    id = serializers.UUIDField()
    action = serializers.CharField()
    actor = serializers.CharField()
    created_at = serializers.DateTimeField()
    reason = serializers.CharField()
    details = serializers.DictField()
    item_ids = serializers.ListField(child=serializers.UUIDField())
    items = ChangedItemSerializer(many=True)
    hidden_items = serializers.IntegerField()
    undone_by = serializers.UUIDField(allow_null=True)
    can_undo = serializers.BooleanField()


class QueueQuery(PageQuery):
    domain = Text(required=False)
    project = Text(required=False)
    entity = Text(required=False)
    type = Text(required=False, help_text="A detection type or a source type.")
    contributor = Text(required=False)
    source_ref = Text(required=False)
    intake = serializers.UUIDField(required=False)


class AuditQuery(PageQuery):
    action = serializers.ChoiceField(AuditEntry.Action.values, required=False)
    actor = Text(required=False)
    item = serializers.UUIDField(required=False)
    since = serializers.DateField(required=False)
    until = serializers.DateField(required=False)


class DecisionInput(serializers.Serializer[Any]):
    reason = Text(default="", allow_blank=True, allow_null=True)
    revisions = serializers.DictField(
        child=serializers.IntegerField(), required=False, help_text="Item ID to the revision that you saw."
    )

    def validate_reason(self, reason: str | None) -> str:
        return reason or ""


class Batch(DecisionInput):
    item_ids = serializers.ListField(child=Text(), allow_empty=False, max_length=MAX_BATCH)
    action = serializers.ChoiceField(verdicts.ACTIONS)


class Resolution(DecisionInput):
    resolution = Text()
    title = Text(required=False, help_text="For `merged`.")
    content = Text(required=False, help_text="For `merged`.")


class Edit(serializers.Serializer[Any]):
    title = Text(required=False)
    content = Text(required=False)
    domain = Text(required=False, allow_blank=True, allow_null=True)
    project = Text(required=False, allow_blank=True, allow_null=True, max_length=200)
    valid_from = Moment(required=False, allow_null=True)
    valid_until = Moment(required=False, allow_null=True)
    audience = serializers.ListField(child=Text(), required=False)
    sensitivity = serializers.ChoiceField(Sensitivity.values, required=False)
    revision = serializers.IntegerField(required=False, help_text="The revision that you saw.")
    reason = Text(default="", allow_blank=True)
