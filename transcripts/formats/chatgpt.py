"""ChatGPT exports, where each conversation is a tree of nodes."""

from transcripts.conversations import Conversation, TurnLog
from transcripts.fields import Record, as_id, as_keyword, as_record, as_time, text_blocks
from transcripts.formats.branches import visible_thread

_ROLES = ("user", "assistant", "system", "developer", "tool")
_NOT_A_MESSAGE = ("is_visually_hidden_from_conversation", "is_user_system_message")


class ChatGptReader:
    format = "chatgpt"

    def __init__(self, log: TurnLog) -> None:
        self._log = log

    @staticmethod
    def recognises(record: Record) -> bool:
        nodes = as_record(record.get("mapping"))
        return ("mapping" in record and "current_node" in record) or any(
            "message" in as_record(node) for node in nodes.values()
        )

    def feed(self, record: Record) -> None:
        if not isinstance(record.get("mapping"), dict):
            self._log.unreadable_messages += 1
            return
        nodes = {node_id: as_record(node) for node_id, node in record["mapping"].items()}
        messages = {node_id: as_record(node.get("message")) for node_id, node in nodes.items()}
        parents = {node_id: as_id(node.get("parent")) for node_id, node in nodes.items()}
        times = {
            node_id: time.timestamp()
            for node_id, message in messages.items()
            if (time := as_time(message.get("create_time")))
        }
        conversation = Conversation(self._log, as_id(record.get("conversation_id") or record.get("id")))
        for node_id in visible_thread(parents, as_id(record.get("current_node")), times):
            self._read(conversation, messages[node_id], record.get("create_time"))

    def flush(self) -> None:
        pass

    def _read(self, conversation: Conversation, message: Record, started: object) -> None:
        content = as_record(message.get("content"))
        if any(map(as_record(message.get("metadata")).get, _NOT_A_MESSAGE)):
            return
        role = as_keyword(as_record(message.get("author")).get("role"))
        self._log.unreadable_messages += bool(message) and (
            role not in _ROLES or (role == "user" and not content)
        )
        if content.get("content_type") not in ("text", "multimodal_text"):
            return
        parts = content.get("parts")
        texts = (
            [part for part in parts if isinstance(part, str)]
            if isinstance(parts, list)
            else text_blocks(parts)
        )
        if role == "user":
            said_at = as_time(message.get("create_time")) or as_time(started)
            conversation.user_said("\n\n".join(texts), message_id=as_id(message.get("id")), said_at=said_at)
        elif role == "assistant" and message.get("recipient") in (None, "all"):
            conversation.assistant_said(texts)
