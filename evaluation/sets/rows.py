"""What a line of each kind of set holds. Fields that are not named here are the author's own, and ignored."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from detector.extractors.base import DetectionType
from detector.judges.base import PairKind
from foundation.errors import InvalidInput
from memory import wording
from transcripts import clean


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    return text


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


Text = Annotated[str, BeforeValidator(lambda value: clean(value) if isinstance(value, str) else value)]
Filled = Annotated[Text, AfterValidator(_filled)]
Position = Annotated[int, Field(strict=True)]
Texts = Annotated[list[Filled], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Row(Part):
    id: Filled
    tags: Texts = []
    answer_field: ClassVar[str] = ""
    """A row may leave it out when it is empty. When every row does, its name was most likely mistyped."""


class Message(Part):
    role: Literal["user", "assistant", "system", "tool"]
    content: Text


class Fact(Part):
    turn: Position
    type: DetectionType | None = None
    quote: Text = ""
    statement: Text = ""
    must_contain: list[Annotated[Texts, Field(min_length=1)]] = []


class Conversation(Row):
    answer_field = "facts"

    turns: Annotated[list[Message], Field(min_length=1)]
    facts: list[Fact] = []
    unclear: list[Position] = []

    @property
    def human_turns(self) -> list[int]:
        return [position for position, turn in enumerate(self.turns) if turn.role == "user"]

    @model_validator(mode="after")
    def _labels_point_at_the_person(self) -> Self:
        places = {f"facts[{n}].turn": fact.turn for n, fact in enumerate(self.facts)}
        places |= {f"unclear[{n}]": turn for n, turn in enumerate(self.unclear)}
        for field, turn in places.items():
            if turn not in self.human_turns:
                raise InvalidInput(field, "must be the position of a user's turn, counted from 0")
        for n, fact in enumerate(self.facts):
            if _folded(fact.quote) not in _folded(self.turns[fact.turn].content):
                raise InvalidInput(f"facts[{n}].quote", f"is not in turns[{fact.turn}]")
        return self


class Wording(Part):
    content: Annotated[Filled, Field(max_length=wording.MAX_CONTENT)]
    title: Annotated[Text, Field(max_length=wording.MAX_TITLE)] = ""
    domain: Text = ""


class Subject(Row):
    """The one or two items that a query may expect under this row's ID."""

    a: Wording
    b: Wording | None = None


class Pair(Subject):
    b: Wording
    label: PairKind


class Query(Row):
    answer_field = "expect"

    query: Filled
    expect: Texts = []
    kind: Text = ""
