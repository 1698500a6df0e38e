"""Finds this machine's Claude Code and Codex sessions, and the project of each, without reading them whole."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import transcripts
from client import places
from transcripts import limits
from transcripts.conversations import safe_label
from transcripts.fields import as_record, as_string, folder_name, repository_name


@dataclass(frozen=True)
class Origin:
    project: str
    folder: str


def session_files() -> Iterator[Path]:
    codex = places.codex_folder()
    for root in (places.claude_folder() / "projects", codex / "sessions", codex / "archived_sessions"):
        if root.is_dir():
            yield from (path for path in transcripts.find_transcripts(root) if ".jsonl" in path.name)


def origin(path: Path) -> Origin | None:
    """None where the first lines do not tell, as in a compressed file."""
    if path.suffix != ".jsonl":
        return None
    try:
        with path.open("rb") as file:
            lines = iter(lambda: file.readline(limits.RECORD_BYTES), b"")
            return next(filter(None, map(_origin_in, islice(lines, limits.RECORDS_BEFORE_A_KNOWN_ONE))), None)
    except OSError:
        return None


def project_name(folder: object, repository_url: object = None) -> str:
    """As the readers name it: Codex's by the repository if there is one, Claude Code's by the folder."""
    return safe_label(repository_name(repository_url) or folder_name(folder))


def _origin_in(line: bytes) -> Origin | None:
    if b'"cwd"' not in line:
        return None
    try:
        record = as_record(json.loads(line))
    except (ValueError, RecursionError):
        return None
    if record.get("type") == "session_meta":
        record = as_record(record.get("payload"))
    folder = as_string(record.get("cwd"))
    project = project_name(folder, as_record(record.get("git")).get("repository_url"))
    return Origin(project, folder) if project else None
