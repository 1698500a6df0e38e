"""Writing a file so that a reader finds the old content or the new, and never a part."""

import json
import os
import secrets
import stat
from pathlib import Path
from typing import Any

PRIVATE = 0o600
ORDINARY = 0o666


def replace(path: Path, content: bytes, *, new_mode: int = PRIVATE) -> bool:
    """Writes through a symbolic link, and keeps an existing file's mode. Returns whether anything changed."""
    path = Path(os.path.realpath(path))
    exists = path.exists()
    if exists and path.read_bytes() == content:
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    mode = PRIVATE if exists else new_mode
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if exists:
            draft.chmod(stat.S_IMODE(path.stat().st_mode))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return True


def read_record(path: Path) -> dict[str, Any]:
    """One of our own JSON files. A missing or damaged one is empty."""
    try:
        record = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return record if isinstance(record, dict) else {}


def write_record(path: Path, record: dict[str, Any]) -> None:
    replace(path, json.dumps(record, indent=2).encode() + b"\n")
