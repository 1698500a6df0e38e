"""Claude.ai exports: conversations with their `chat_messages`."""

from transcripts.conversations import Conversation, TurnLog
from transcripts.fields import Record, as_id, as_keyword, as_records, as_string, as_time, text_blocks
from transcripts.formats.branches import visible_thread


class ClaudeAiReader:
    format = "claude_ai"

    def __init__(self, log: TurnLog) -> None:
        self._log = log

    @staticmethod
    def recognises(record: Record) -> bool:
        return isinstance(record.get("chat_messages"), list)

    def feed(self, record: Record) -> None:
        self._log.unreadable_messages += not self.recognises(record)
        conversation = Conversation(self._log, as_id(record.get("uuid")))
        for message in _visible_messages(record):
            texts = [text for text in text_blocks(message.get("content")) if text.strip()]
            texts = texts or [as_string(message.get("text"))]
            sender = as_keyword(message.get("sender"))
            if sender == "human":
                said_at = as_time(message.get("created_at")) or as_time(record.get("created_at"))
                conversation.user_said(
                    "\n\n".join(texts), message_id=as_id(message.get("uuid")), said_at=said_at
                )
            elif sender == "assistant":
                conversation.assistant_said(texts)
            else:
                self._log.unreadable_messages += 1

    def flush(self) -> None:
        pass


def _visible_messages(record: Record) -> list[Record]:
    messages = as_records(record.get("chat_messages"))
    by_id = {as_id(message.get("uuid")): message for message in messages}
    parents = {message_id: as_id(message.get("parent_message_uuid")) for message_id, message in by_id.items()}
    roots = {parent for parent in parents.values() if parent not in by_id}
    # Following links that are missing or broken would lose messages, so then the list's order stands.
    replies_are_linked = all(
        parents[message_id] in by_id
        for message_id, message in by_id.items()
        if message.get("sender") == "assistant"
    )
    if (
        len(by_id) < len(messages)
        or len(roots) != 1
        or not replies_are_linked
        or set(parents.values()) == roots
    ):
        return messages
    times = {
        message_id: time.timestamp()
        for message_id, message in by_id.items()
        if (time := as_time(message.get("created_at")))
    }
    leaf = as_id(record.get("current_leaf_message_uuid"))
    return [by_id[message_id] for message_id in visible_thread(parents, leaf, times)]
