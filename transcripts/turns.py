"""What every reader produces."""

from dataclasses import dataclass
from datetime import datetime

from transcripts.bookmarks import Bookmark


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    """One message that a person typed, with the exchange around it. All text is cleaned and redacted."""

    text: str
    assistant_before: str = ""
    """The end of the assistant's prose since the previous turn; never tool calls or their output."""
    user_before: str = ""
    """The end of the previous turn of the same conversation."""
    quotable: bool = True
    """False when the person only picked among options that the model worded."""
    said_at: datetime | None = None
    project: str = ""
    conversation: str = ""
    key: str = ""
    """A digest of the format's own ID for this turn, or the fingerprint where it has none."""
    fingerprint: str = ""
    """A digest of the project and the conversation so far: equal in a fork, whatever IDs and times it has."""
    format: str = ""
    """The name of the format that the turn was read from. One archive can mix several."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Transcript:
    """What one file or archive gave."""

    format: str
    """For an archive, the format of the file in it that has the most turns."""
    turns: list[Turn]
    """In order. After a bookmark, only those that follow it."""
    turn_count: int
    """Of the whole file, also after a bookmark."""
    conversation_count: int
    """The conversations of the whole file that have a turn."""
    warnings: list[str]
    bookmark: Bookmark | None = None
    """None where the next reading has to start at the top: documents, archives, and files without a turn."""
