from memory.models.audit import AuditChange, AuditEntry
from memory.models.bases import LearntBase
from memory.models.entities import (
    DismissedSuggestion,
    Entity,
    EntitySuggestion,
    RetiredEntity,
    SuggestionSupport,
)
from memory.models.evidence import DetectionType, Evidence, Offer, SourceType
from memory.models.feedback import Report, Usage, Vote
from memory.models.items import Item, ItemQuerySet, ItemVersion, Sensitivity, Status
from memory.models.relations import Relation, RelationKind, RelationStatus, Verdict
from memory.models.settings import AppliedSetting, Hold
from memory.models.vectors import Vector, VectorSpace

__all__ = [
    "AppliedSetting",
    "AuditChange",
    "AuditEntry",
    "DetectionType",
    "DismissedSuggestion",
    "Entity",
    "EntitySuggestion",
    "Evidence",
    "Hold",
    "Item",
    "ItemQuerySet",
    "ItemVersion",
    "LearntBase",
    "Offer",
    "Relation",
    "RelationKind",
    "RelationStatus",
    "Report",
    "RetiredEntity",
    "Sensitivity",
    "SourceType",
    "Status",
    "SuggestionSupport",
    "Usage",
    "Vector",
    "VectorSpace",
    "Verdict",
    "Vote",
]
