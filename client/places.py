"""Where the client and the assistants keep their files."""

import os
import sys
from pathlib import Path

FOLDER_NAME = "corpmem-client"
PROGRAM_NAME = "client.pyz"


def own_folder() -> Path:
    if sys.platform == "win32":
        return _chosen("LOCALAPPDATA", "AppData/Local") / FOLDER_NAME
    return _chosen("XDG_CONFIG_HOME", ".config") / FOLDER_NAME


def made_own_folder() -> Path:
    own_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    return own_folder()


def program() -> Path:
    """The copy of the client that the hooks run, so that a download or a virtual environment may go."""
    return own_folder() / PROGRAM_NAME


def claude_folder() -> Path:
    return _chosen("CLAUDE_CONFIG_DIR", ".claude")


def claude_servers_file() -> Path:
    return _chosen("CLAUDE_CONFIG_DIR", "") / ".claude.json"


def codex_folder() -> Path:
    return _chosen("CODEX_HOME", ".codex")


def _chosen(variable: str, in_home: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / in_home).expanduser().absolute()
