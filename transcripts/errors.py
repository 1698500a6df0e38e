"""The ways in which reading fails."""


class TranscriptError(Exception):
    """A file cannot be read. The message gives cause and cure, never the file's name or any of its text."""


class UnknownFormatError(TranscriptError):
    def __init__(self) -> None:
        super().__init__(
            "The file is in no known transcript format; give a Claude Code, Codex or Gemini CLI session, "
            "a ChatGPT or Claude.ai export, chat JSONL or a CLAUDE.local.md."
        )


class TooLargeError(TranscriptError):
    """A limit on the whole upload was passed, so an archive's other files are not tried either."""


class StaleBookmarkError(Exception):
    """Reading has to start again at the top. Never leaves this package."""
