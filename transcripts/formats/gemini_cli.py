"""Gemini CLI sessions: one JSON object, or a header line followed by messages and updates."""

import re
from typing import NamedTuple

from transcripts.conversations import Conversation, Place, TurnLog
from transcripts.errors import StaleBookmarkError
from transcripts.fields import Record, as_id, as_record, as_records, as_time, text_blocks
from transcripts.formats.machine_text import typed_words

_FILES_FOLLOW = "--- Content from referenced files ---"
# A command, or a call for help; not a path such as /etc/hosts.
_COMMAND = re.compile(r"\?|/[\w:-]*(?:\s|$)")
_MACHINE_OPENINGS = ("System: Please continue.", "I ran the following shell command:")


class _Message(NamedTuple):
    is_user: bool
    texts: list[str]
    id: str
    time: object
    place: Place | None


class GeminiCliReader:
    """A later record can replace a message, so messages are held until the end.

    Turns that a rewind or a summary took out of the session stay, as in the other session formats.
    """

    format = "gemini_cli"

    def __init__(self, log: TurnLog) -> None:
        self._log = log
        self._conversation = Conversation(log)
        self._has_header = False
        self._is_subagent = False
        self._messages: dict[str, _Message] = {}

    @staticmethod
    def recognises(record: Record) -> bool:
        return "sessionId" in record and "projectHash" in record

    def feed(self, record: Record) -> None:
        if not self._has_header:
            self._has_header = True
            self._log.keep_header()
            self._conversation = Conversation(self._log, as_id(record.get("sessionId")))
            self._is_subagent = record.get("kind") == "subagent"
        if self._is_subagent:
            return
        self._hold(record, is_own_line=True)
        for message in as_records(as_record(record.get("$set", record)).get("messages")):
            self._hold(message, is_own_line=False)

    def flush(self) -> None:
        for slot, message in self._messages.items():
            if message.id and slot == message.id and not self._log.first_time(slot):
                raise StaleBookmarkError  # It replaces a message from before the bookmark.
            if not message.is_user:
                self._conversation.assistant_said(message.texts)
                continue
            text = _typed(message.texts)
            self._log.has_machine_prompt |= not text and any(map(str.strip, message.texts))
            if self._conversation.user_said(text, message_id=message.id, said_at=as_time(message.time)):
                self._log.allow_resume(self._conversation, message.place)
        self._messages.clear()

    def _hold(self, message: Record, *, is_own_line: bool) -> None:
        if message.get("type") not in ("user", "gemini"):
            return
        is_user = message["type"] == "user"
        content = message.get("content")
        self._log.unreadable_messages += is_user and not isinstance(content, str | list | dict)
        texts = text_blocks(message.get("displayContent")) or text_blocks(content)
        message_id = as_id(message.get("id"))
        # An ID that a publisher blanked out is shared by messages that do not replace each other.
        slot = message_id if message_id and "REDACTED" not in message_id else f"\0{len(self._messages)}"
        is_new_turn = is_user and is_own_line and slot not in self._messages
        place = self._log.place() if is_new_turn else None
        self._messages[slot] = _Message(is_user, texts, message_id, message.get("timestamp"), place)


def _typed(blocks: list[str]) -> str:
    text = typed_words(["\n".join(blocks).partition(_FILES_FOLLOW)[0]])
    return "" if _COMMAND.match(text) or text.startswith(_MACHINE_OPENINGS) else text
