"""What git knows of a folder, and keeping a file out of it."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path

from client import files

_HEADER = "# Written by `corpmem pull`."


def remote_url(folder: Path) -> str:
    return _git(folder, "remote", "get-url", "origin") or ""


def keep_out(path: Path) -> bool:
    """Has git ignore the file, and changes no tracked one. Returns whether git really does."""
    folder, own_list = path.parent, path.with_name(".gitignore")
    if not os.path.lexists(own_list):
        # It ignores itself, and also holds in a folder that becomes a repository later.
        files.replace(own_list, _own_list(path), new_mode=files.ORDINARY)
    if not any((parent / ".git").exists() for parent in path.parents):
        return own_list.read_bytes() == _own_list(path)
    if not _is_ignored(path) and (excludes := _excludes_file(folder)):
        before = excludes.read_bytes() if excludes.exists() else b""
        if _exclusions(path) not in before:
            with suppress(OSError):
                files.replace(excludes, before + _exclusions(path), new_mode=files.ORDINARY)
    return _is_ignored(path)


def undo_keeping_out(path: Path) -> None:
    own_list = path.with_name(".gitignore")
    if own_list.is_file() and own_list.read_bytes() == _own_list(path):
        own_list.unlink()
    elif (excludes := _excludes_file(path.parent)) and excludes.exists():
        files.replace(excludes, excludes.read_bytes().replace(_exclusions(path), b""))


def _own_list(path: Path) -> bytes:
    return f"{_HEADER}\n/.gitignore\n/{path.name}\n/.{path.name}.*.tmp\n".encode()


def _exclusions(path: Path) -> bytes:
    folder = "**/.claude/rules"
    return f"\n{_HEADER}\n{folder}/{path.name}\n{folder}/.{path.name}.*.tmp\n".encode()


def _excludes_file(folder: Path) -> Path | None:
    found = _git(folder, "rev-parse", "--git-path", "info/exclude")
    return folder / found if found else None


def _is_ignored(path: Path) -> bool:
    """A tracked file is not, whatever the patterns say."""
    return _git(path.parent, "check-ignore", "--quiet", "--", path.name) is not None


def _git(folder: Path, *arguments: str) -> str | None:
    """None if git says no, fails or is not installed."""
    # Neither the folder's settings nor, on Windows, a git.exe in it get to run a program.
    os.environ.setdefault("NoDefaultCurrentDirectoryInExePath", "1")
    command = ["git", "-c", "core.fsmonitor=false", "-C", str(folder), *arguments]
    try:
        result = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=10, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return os.fsdecode(result.stdout).strip()
