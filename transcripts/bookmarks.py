"""Where the reading of a line-based file can go on."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, Self

_VERSION = 1


@dataclass(frozen=True, slots=True, kw_only=True)
class Bookmark:
    """Points after a line that holds a turn. It has numbers and digests only, and none of the file's text.

    The default one points at the top of any file.
    """

    format: str = ""
    line: int = 0
    content: str = ""
    """A digest of the lines up to and including that one."""
    header_lines: tuple[int, ...] = ()
    """Earlier lines that name the project and the conversation, and so are read again."""
    turn_count: int = 0
    conversation_count: int = 0
    opening: str = ""
    """A digest of how the conversation began, which names it if it has no ID."""
    history: str = ""
    """A digest of the conversation so far."""
    marks: tuple[str, ...] = ()
    """Short digests of the IDs met so far, to know one that is logged again."""

    def to_dict(self) -> dict[str, Any]:
        plain = {
            name: list(value) if isinstance(value, tuple) else value for name, value in asdict(self).items()
        }
        return {"version": _VERSION, **plain}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """A damaged bookmark, or one of another version, becomes the one that points at the top."""
        if not isinstance(stored, Mapping) or stored.get("version") != _VERSION:
            return cls()
        values: dict[str, Any] = {}
        for field in fields(cls):
            value = stored.get(field.name)
            if isinstance(value, list) and all(isinstance(item, int | str) for item in value):
                value = tuple(value)
            if type(value) is not type(field.default):
                return cls()
            values[field.name] = value
        return cls(**values)
