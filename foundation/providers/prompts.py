"""What a hosted language model is sent, and what comes back."""

import json
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Protocol, TypeVar

from pydantic import BaseModel, ConfigDict

from transcripts import clean

REPLY_TOKENS = 4096
LONG_REPLY_TOKENS = 16_000
# English prose takes about four bytes a token, code and other scripts fewer.
_BYTES_PER_TOKEN = 2.5


class Shape(BaseModel):
    """The form of a reply. Providers want closed objects, but a stray key is no reason to lose an answer."""

    model_config = ConfigDict(json_schema_extra={"additionalProperties": False}, allow_inf_nan=False)


ShapeT = TypeVar("ShapeT", bound=Shape)


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0


@dataclass(frozen=True, kw_only=True)
class Prompt:
    instructions: str
    data: object
    """People's text goes here alone, and is sent as JSON."""
    shape: type[Shape]
    max_tokens: int = REPLY_TOKENS

    @property
    def message(self) -> str:
        # Without a "<", no text can pass for a tag or for a chat template's control token.
        return json.dumps(self.data, ensure_ascii=False).replace("<", "\\u003c")

    @property
    def schema(self) -> dict[str, Any]:
        return self.shape.model_json_schema()

    @property
    def most_usage(self) -> Usage:
        sent = self.instructions + self.message + json.dumps(self.schema)
        return Usage(estimated_tokens(sent), self.max_tokens)


class Setback(StrEnum):
    """Why a request gave no answer."""

    REFUSED = "refused"
    CUT_OFF = "cut_off"
    OFF_SCHEMA = "off_schema"
    REJECTED = "rejected"
    ERRORED = "errored"
    LAPSED = "lapsed"  # its batch expired, was cancelled or never arrived, so no model saw it


@dataclass(frozen=True, kw_only=True)
class Reply:
    text: str = ""
    setback: Setback | None = None
    usage: Usage = Usage()


class LanguageModel(Protocol):
    @property
    def provider(self) -> str: ...

    @property
    def model(self) -> str: ...

    def prepare(self) -> None:
        """Raise if its key is missing."""

    def complete(self, prompt: Prompt) -> Reply:
        """Send one request, once."""


def estimated_tokens(text: str) -> int:
    return int(len(text.encode(errors="replace")) / _BYTES_PER_TOKEN) + 1


def parse(text: str, shape: type[ShapeT]) -> ShapeT:
    """The JSON object of a reply, after any reasoning and inside any code fence. Raises ValueError."""
    try:
        return _first_object(text, shape)
    except ValueError:
        # Some chat templates open the block themselves, so only its end is in the reply.
        _, closed, rest = text.partition("</think>")
        if not closed:
            raise
        return parse(rest, shape)


def _first_object(text: str, shape: type[ShapeT]) -> ShapeT:
    start = text.index("{")
    document, end = json.JSONDecoder(strict=False, object_hook=_cleaned).raw_decode(text, start)
    if "<think>" in text[:start] or "</think>" in text[end:]:
        raise ValueError("The object is a draft in the model's reasoning.")
    return shape.model_validate(document)


def _cleaned(fields: dict[str, Any]) -> dict[str, Any]:
    return {clean(name): clean(value) if isinstance(value, str) else value for name, value in fields.items()}
