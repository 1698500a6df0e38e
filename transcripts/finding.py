"""Picks the files of a folder or an archive that could be transcripts."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from transcripts.formats.claude_local_md import is_notes_file

_ENDING = re.compile(r"\.(?:jsonl?|ndjson)(?:\.gz|\.zstd?)?$|\.zip$", re.IGNORECASE)
_EXPORT = re.compile(r"conversations(?:-[0-9]+)?\.json", re.IGNORECASE)
_SKIPPED_FOLDERS = frozenset(
    {"subagents", "tool-results", "memory", "node_modules", "__MACOSX", "__pycache__"}
)
_ASSISTANT_HOMES = frozenset({".claude", ".codex", ".gemini"})
_BOOKKEEPING = frozenset({"sessions-index.json"})
_EXPORT_EXTRAS = frozenset(
    {
        "export_manifest.json",
        "group_chats.json",
        "memories.json",
        "message_feedback.json",
        "model_comparisons.json",
        "projects.json",
        "shared_conversations.json",
        "shopping.json",
        "sora.json",
        "user.json",
        "user_settings.json",
        "users.json",
    }
)


def find_transcripts(path: Path) -> list[Path]:
    """A file itself, or the candidates in a folder and below it, newest first.

    A path that is missing or a folder that cannot be listed is returned too, so that reading reports it.
    """
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises where permission is lacking)
        return [path]
    found: list[Path] = []
    failures: list[OSError] = []
    for folder, subfolders, names in os.walk(path, onerror=failures.append):
        subfolders[:] = [name for name in subfolders if not is_skipped_folder(name)]
        found += [Path(folder, name) for name in candidates(names)]
    found += [Path(failure.filename) for failure in failures]
    return sorted(found, key=lambda file: (-_modified(file), file))


def candidates(names: Collection[str]) -> list[str]:
    """Those of one folder's file names that could be transcripts."""
    skipped = _BOOKKEEPING | _EXPORT_EXTRAS if any(map(is_export, names)) else _BOOKKEEPING
    return [
        name
        for name in names
        if not name.startswith(".") and name not in skipped and (_ENDING.search(name) or is_notes_file(name))
    ]


def is_skipped_folder(name: str) -> bool:
    return name in _SKIPPED_FOLDERS or (name.startswith(".") and name not in _ASSISTANT_HOMES)


def is_export(name: str) -> bool:
    return bool(_EXPORT.fullmatch(name))


def _modified(file: Path) -> float:
    try:
        return file.stat().st_mtime
    except OSError:
        return 0
