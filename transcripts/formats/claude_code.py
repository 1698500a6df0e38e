"""Claude Code sessions, where a person's words also sit in tool results, attachments and the prompt queue."""

from transcripts.conversations import Conversation, TurnLog, safe_label
from transcripts.fields import (
    Record,
    as_id,
    as_record,
    as_records,
    as_string,
    as_time,
    folder_name,
    text_blocks,
)
from transcripts.formats.claude_code_queue import PromptQueue
from transcripts.formats.claude_code_tools import answer_in, remark_in
from transcripts.formats.machine_text import typed_words

_BOOKKEEPING_FIELDS = {
    "summary": "leafUuid",
    "file-history-snapshot": "snapshot",
    "queue-operation": "operation",
    **dict.fromkeys(
        ("permission-mode", "mode", "last-prompt", "custom-title", "ai-title", "agent-name"), "sessionId"
    ),
}
_MACHINE_FLAGS = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "planContent")


class ClaudeCodeReader:
    format = "claude_code"

    def __init__(self, log: TurnLog) -> None:
        self._log = log
        self._conversation = Conversation(log)
        self._queue = PromptQueue(self._conversation)
        self._questions: dict[str, list[Record]] = {}
        self._last_prompt: tuple[str, object] | None = None

    @staticmethod
    def recognises(record: Record) -> bool:
        kind = as_string(record.get("type"))
        if not kind or "role" in record:
            return False
        if kind in ("user", "assistant") and isinstance(record.get("message"), dict):
            return True
        if kind in _BOOKKEEPING_FIELDS:
            return _BOOKKEEPING_FIELDS[kind] in record
        return "parentUuid" in record

    def feed(self, record: Record) -> None:
        kind = record.get("type")
        if kind == "queue-operation":
            self._queue.apply(record)
        elif kind in ("user", "assistant", "attachment"):
            if record.get("isSidechain") or record.get("parent_tool_use_id"):
                self._log.has_machine_prompt = True
                return
            if not (self._conversation.id and self._conversation.project):
                self._note_header(record)
                self._queue.start()
            if kind == "assistant":
                self._read_assistant(as_record(record.get("message")).get("content"))
            elif kind == "user":
                self._read_user(record, as_record(record.get("message")).get("content"))
            else:
                self._read_attachment(record, as_record(record.get("attachment")))

    def flush(self) -> None:
        pass

    def _note_header(self, record: Record) -> None:
        # The first values stand: `cwd` drifts into subfolders, and a plan hand-off changes the ID.
        conversation = self._conversation
        if not conversation.id and (session := as_id(record.get("sessionId"))):
            conversation.id = safe_label(session)
            self._log.keep_header()
        if not conversation.project and "cwd" in record and (project := folder_name(record["cwd"])):
            conversation.project = safe_label(project)
            self._log.keep_header()

    def _read_assistant(self, content: object) -> None:
        self._queue.settle()
        self._last_prompt = None
        self._conversation.assistant_said(text_blocks(content))
        for block in as_records(content):
            if block.get("name") == "AskUserQuestion":
                self._questions[as_id(block.get("id"))] = as_records(
                    as_record(block.get("input")).get("questions")
                )

    def _read_user(self, record: Record, content: object) -> None:
        results = [block for block in as_records(content) if block.get("type") == "tool_result"]
        if _is_from_machine(record):
            self._log.has_machine_prompt |= not results
            return
        if not isinstance(content, str | list):
            self._log.unreadable_messages += 1
            return
        for result in results:
            self._read_tool_result(record, result)
        blocks = text_blocks(content)
        if blocks and self._read_prompt(record, blocks) and not results and self._queue.is_empty():
            self._questions.clear()
            self._log.allow_resume(self._conversation, self._log.place())

    def _read_attachment(self, record: Record, attachment: Record) -> None:
        is_prompt = attachment.get("type") == "queued_command" and attachment.get("commandMode") in (
            "prompt",
            None,
        )
        if is_prompt and not _is_from_machine(record) and not _is_from_machine(attachment):
            self._read_prompt(record, text_blocks(attachment.get("prompt")))

    def _read_prompt(self, record: Record, blocks: list[str]) -> bool:
        text = typed_words(blocks)
        if not text:
            self._log.has_machine_prompt = True
            return False
        # An IDE can log one prompt twice, under two IDs.
        time = record.get("timestamp")
        if time and self._last_prompt == (text, time):
            return False
        self._last_prompt = (text, time)
        message_id = as_id(record.get("uuid"))
        return self._queue.claim(text, message_id) or self._conversation.user_said(
            text, message_id=message_id, said_at=as_time(time)
        )

    def _read_tool_result(self, record: Record, result: Record) -> None:
        asked = self._questions.pop(as_id(result.get("tool_use_id")), None)
        if result.get("is_error"):
            text, quotable = remark_in(result), True
        elif answer := answer_in(as_record(record.get("toolUseResult")), asked):
            self._conversation.assistant_said(answer.questions)
            text, quotable = answer.text, answer.is_typed
        else:
            return
        self._conversation.user_said(
            text,
            message_id=as_id(record.get("uuid")),
            said_at=as_time(record.get("timestamp")),
            quotable=quotable,
        )


def _is_from_machine(record: Record) -> bool:
    return (
        any(map(record.get, _MACHINE_FLAGS))
        or as_record(record.get("origin")).get("kind") not in (None, "human")
        or record.get("promptSource") == "system"
    )
