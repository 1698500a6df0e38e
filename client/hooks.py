"""What an assistant runs when a conversation starts or ends. Whatever happens, it is silent and exits 0."""

import io
import json
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any

from client import connection, places

# Each event's time limit in seconds. Codex allows three at the end.
EVENTS = {"SessionStart": 10, "SessionEnd": 3}
PULL_SECONDS = 4
TRANSCRIPT_LAG_SECONDS = 1


def command(python: str) -> str:
    """For a shell. If the program is gone, Python exits 2, which an assistant takes for a veto."""
    words = _arguments(python, "hook")
    if sys.platform == "win32":
        return subprocess.list2cmdline([word.replace("\\", "/") for word in words]) + " || exit 0"
    return shlex.join(words) + " || exit 0"


def is_ours(command: object) -> bool:
    return isinstance(command, str) and f"{places.FOLDER_NAME}/{places.PROGRAM_NAME}" in command


def run_quietly(name: str) -> int:
    with suppress(Exception), redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        {"hook": _hook, "hook-pull": _pull, "hook-push": _push}[name]()
    return 0


def _arguments(python: str, name: str) -> list[str]:
    # Isolated, since hooks run in a project's folder and environment, which may have a `client` of their own.
    return [python, "-I", str(places.program()), name]


def _hook() -> None:
    connection.current()
    _start("hook-push", places.own_folder())
    event = json.loads(sys.stdin.buffer.read())
    if event.get("hook_event_name") == "SessionStart":
        # A pull that takes longer goes on, for the next conversation.
        _start("hook-pull", Path(event.get("cwd") or ".")).wait(PULL_SECONDS)


def _start(name: str, folder: Path) -> subprocess.Popen[bytes]:
    detached: dict[str, Any] = {"start_new_session": True}
    if sys.platform == "win32":
        detached = {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
    quiet, arguments = subprocess.DEVNULL, _arguments(sys.executable, name)
    return subprocess.Popen(arguments, cwd=folder, stdin=quiet, stdout=quiet, stderr=quiet, **detached)


def _pull() -> None:
    from client.pulling import Pull

    link, folder = connection.current(), Path.cwd()
    # Rules in the assistant's own folder would load in every project.
    if (folder / ".claude").resolve() != places.claude_folder().resolve():
        pull = Pull(link, folder)
        if any(map(link.includes, pull.projects)) or pull.has_run_before:
            pull.run()


def _push() -> None:
    from client import pushing

    time.sleep(TRANSCRIPT_LAG_SECONDS)
    with _one_at_a_time():
        pushing.catch_up(connection.current())


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """Only saves work, since the server takes a turn once. The lock ends with its process."""
    with (places.own_folder() / "upload.lock").open("ab") as file:
        with suppress(OSError):
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(file.fileno(), msvcrt.LK_LOCK, 1)
            else:
                import fcntl

                fcntl.flock(file, fcntl.LOCK_EX)
        yield
