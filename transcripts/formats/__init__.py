"""One module a format. To add one, write a `Reader` and list it here."""

from typing import Protocol

from transcripts.conversations import TurnLog
from transcripts.fields import Record
from transcripts.formats import claude_local_md
from transcripts.formats.chat_jsonl import ChatJsonlReader
from transcripts.formats.chatgpt import ChatGptReader
from transcripts.formats.claude_ai import ClaudeAiReader
from transcripts.formats.claude_code import ClaudeCodeReader
from transcripts.formats.codex import CodexReader
from transcripts.formats.gemini_cli import GeminiCliReader


class Reader(Protocol):
    """Takes a file's JSON records in order, from the first that it recognises, and logs the turns in them."""

    format: str

    def __init__(self, log: TurnLog) -> None: ...

    @staticmethod
    def recognises(record: Record) -> bool: ...

    def feed(self, record: Record) -> None: ...

    def flush(self) -> None:
        """Log what was held back in case more records followed."""


# Plain chat comes last, because other formats also have `role`, `content` or `messages`.
_IN_ORDER: list[type[Reader]] = [
    ClaudeCodeReader,
    CodexReader,
    GeminiCliReader,
    ChatGptReader,
    ClaudeAiReader,
    ChatJsonlReader,
]
READERS = {reader.format: reader for reader in _IN_ORDER}
FORMATS = (*READERS, claude_local_md.FORMAT)
