"""The shape of `instance.yaml`. Default values live in the shipped file, not here."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, field_validator, model_validator

Share = Annotated[float, Field(ge=0, le=1, strict=True)]
Months = Annotated[float, Field(gt=0, le=1200, strict=True)]
Count = Annotated[int, Field(ge=0, strict=True)]
Days = Annotated[int, Field(ge=0, le=36_500, strict=True)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100)]
Url = Annotated[str, StringConstraints(pattern=r"^https?://[^\s/]+\S*$")]
EvidenceKind = Literal[
    "user_verification.correction",
    "user_verification.confirmation",
    "user_verification.unprompted_definition",
    "admin_mandate",
    "claude_local_md",
    "session_transcript",
    "manual",
    "document",
]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Modifiers(Section):
    additional_verifiers_per_user: Share
    admin_confirmed_bonus: Share


class Decay(Section):
    mode: Literal["exponential", "linear"]
    half_life_months: Months
    half_life_by_domain: dict[Name, Months]
    floor: dict[EvidenceKind, Share]


class Confidence(Section):
    base: dict[EvidenceKind, Share]
    modifiers: Modifiers
    decay: Decay


class EntitySeed(Section):
    id: Annotated[str, StringConstraints(pattern=r"^[\w-]+\.[\w.+#-]+$", max_length=100)]
    canonical: Name
    aliases: list[Name] = []
    kind: Name | None = None
    parent_id: Name | None = None
    blocked_terms: list[Name] = []


class ModelChoice(Section):
    provider: str
    model: str | None
    base_url: Url | None

    @model_validator(mode="after")
    def _own_server_is_named(self) -> Self:
        if self.provider == "openai_compatible" and not (self.model and self.base_url):
            raise ValueError("the provider openai_compatible needs both model and base_url")
        return self


class LanguageModelChoice(ModelChoice):
    provider: Literal["local", "anthropic", "openai_compatible"]


class EmbedderChoice(ModelChoice):
    provider: Literal["local", "voyage", "openai_compatible"]


class Candidates(Section):
    top_k: Annotated[int, Field(ge=1, le=200, strict=True)]
    floor: Share
    sharing_entities: Count
    sweep_budget: Count


class Review(Section):
    due_per_week: Count
    restated_by_people: Annotated[int, Field(ge=1, strict=True)]


class Search(Section):
    floor: Share
    exact: Share


class Config(Section):
    public_url: Url | None
    domains: Annotated[list[Name], Field(min_length=1)]
    project_domains: list[Name]
    retention_days: Days
    backfill_after_days: Days
    extractor: LanguageModelChoice
    judge: LanguageModelChoice
    embeddings: EmbedderChoice
    candidates: Candidates
    review: Review
    search: Search
    confidence: Confidence
    entities: dict[Name, list[EntitySeed]]

    @property
    def entity_seeds(self) -> list[EntitySeed]:
        return [seed for group in self.entities.values() for seed in group]

    @field_validator("entities")
    @classmethod
    def _entities_form_a_tree(cls, groups: dict[str, list[EntitySeed]]) -> dict[str, list[EntitySeed]]:
        parents: dict[str, str | None] = {}
        for seed in (seed for group in groups.values() for seed in group):
            if seed.id in parents:
                raise ValueError(f"the id {seed.id} is used twice")
            parents[seed.id] = seed.parent_id
        for child, parent in parents.items():
            if parent is not None and parent not in parents:
                raise ValueError(f"the parent_id of {child}, {parent}, is no entity's id")
        for child, ancestor in parents.items():
            seen = {child}
            while ancestor is not None:
                if ancestor in seen:
                    raise ValueError(f"the parent_id of {child} leads in a circle")
                seen.add(ancestor)
                ancestor = parents[ancestor]
        return groups
