from memory.models.audit import AuditChange, AuditEntry
from memory.models.entities import Entity
from memory.models.evidence import DetectionType, Evidence, Offer, SourceType
from memory.models.feedback import Report, Usage, Vote
from memory.models.items import Item, ItemQuerySet, ItemVersion, Sensitivity, Status
from memory.models.relations import Relation, RelationKind, RelationStatus, Verdict
from memory.models.settings import AppliedSetting
from memory.models.vectors import Vector, VectorSpace

__all__ = [
    "AppliedSetting",
    "AuditChange",
    "AuditEntry",
    "DetectionType",
    "Entity",
    "Evidence",
    "Item",
    "ItemQuerySet",
    "ItemVersion",
    "Offer",
    "Relation",
    "RelationKind",
    "RelationStatus",
    "Report",
    "Sensitivity",
    "SourceType",
    "Status",
    "Usage",
    "Vector",
    "VectorSpace",
    "Verdict",
    "Vote",
]
