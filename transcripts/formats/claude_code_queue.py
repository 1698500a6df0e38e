"""Prompts typed while Claude Code was busy. Each is logged when queued, and mostly again when delivered.

The turn is made from the first record, so its fingerprint is the same before and after the second arrives.
"""

import re
from dataclasses import dataclass

from transcripts.conversations import Conversation, safe_text
from transcripts.delivered import without_delivered
from transcripts.fields import Record, as_time, text_blocks
from transcripts.formats.machine_text import typed_words

_SLASH_COMMAND = re.compile(r"/[\w:-]+(?:\s+|$)")
_NOTIFICATION = re.compile(r'\s*\{.{0,2000}?"task_id"', re.DOTALL)
# Every prompt is compared with the waiting ones, so the oldest are given up on.
_LONGEST_QUEUE = 100


@dataclass(slots=True, eq=False)
class _Entry:
    text: str
    """Empty for a notification, which only takes a place in the queue."""
    slot: int = -1
    removed: bool = False


class PromptQueue:
    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._log = conversation.log
        self._entries: list[_Entry] = []
        self._early: list[Record] | None = []

    def is_empty(self) -> bool:
        return not self._entries

    def start(self) -> None:
        """Queue records do not name the project, so those before the first message wait for it."""
        if self._early is not None:
            early, self._early = self._early, None
            for record in early:
                self.apply(record)

    def apply(self, record: Record) -> None:
        if self._early is not None:
            self._early.append(record)
            return
        operation = record.get("operation")
        blocks = text_blocks(record.get("content"))
        text = _typed(blocks)
        if operation == "enqueue":
            self._enqueue(self._log.fit(text), record)
            return
        text = safe_text(without_delivered(text))
        meant = [entry for entry in self._entries if not entry.removed and (not blocks or entry.text == text)]
        if operation == "popAll":
            for entry in meant[:1] if blocks else meant:
                self._entries.remove(entry)
                if entry.text:
                    self._conversation.withdraw(entry.slot)
        elif operation == "remove" and meant:
            meant[0].removed = True
        elif operation == "dequeue" and meant and not meant[0].text:
            self._entries.remove(meant[0])

    def claim(self, text: str, message_id: str) -> bool:
        """Whether a prompt is the delivery of queued ones, which are turns already."""
        self._entries = [entry for entry in self._entries if entry.text]
        if not self._entries:
            return False
        text = self._log.fit(text)
        delivered = [entry for entry in self._entries if entry.text == text][:1] or self._joined_in(text)
        if not delivered:
            return False
        self._entries = [entry for entry in self._entries if entry not in delivered]
        # A fork keeps this record's ID, but need not copy the queue's records.
        if (key := self._conversation.key_for(message_id, text)) and self._log.first_time(key):
            self._log.rekey(delivered[0].slot, key)
        self._conversation.deliver(text)
        return True

    def settle(self) -> None:
        """The assistant goes on, so a prompt that has left the queue will not be logged again."""
        if self._entries:
            for entry in self._entries:
                if entry.removed and entry.text:
                    self._conversation.deliver(entry.text)
            self._entries = [entry for entry in self._entries if not entry.removed]

    def _enqueue(self, text: str, record: Record) -> None:
        entry = _Entry(text)
        if text:
            entry.slot = self._conversation.user_queued(text, said_at=as_time(record.get("timestamp")))
        self._entries.append(entry)
        if len(self._entries) > _LONGEST_QUEUE and (oldest := self._entries.pop(0).text):
            self._conversation.deliver(oldest)

    def _joined_in(self, text: str) -> list[_Entry]:
        """The waiting prompts that make up the text, if it was joined from several."""
        joined = []
        for entry in self._entries:
            if f"{text}\n".startswith(f"{entry.text}\n"):
                joined.append(entry)
                text = text[len(entry.text) :].lstrip()
        return [] if text else joined


def _typed(blocks: list[str]) -> str:
    text = typed_words(blocks)
    if text.startswith("!") or _NOTIFICATION.match(text):
        return ""
    command = _SLASH_COMMAND.match(text)
    return text[command.end() :] if command else text
