"""The settings files of Claude Code and Codex that `connect` and `disconnect` change."""

import codecs
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from client import files, hooks, places, settings_text
from client.connection import Connection
from client.errors import ClientError


@dataclass(frozen=True)
class Edit:
    path: Path
    subject: str
    detail: str
    change: Callable[[str], str]
    adds: bool
    holds_token: bool = False

    def is_needed(self) -> bool:
        before, after = self._contents()
        return before != after

    def apply(self, *, remove_if_empty: bool = False) -> bool:
        """Reads the file afresh, since a running assistant rewrites its own. Returns whether it changed."""
        before, after = self._contents()
        if before == after:
            return False
        try:
            if remove_if_empty and after.strip() in (b"", b"{}") and not self.path.is_symlink():
                self.path.unlink()
            else:
                files.replace(self.path, after)
        except OSError as error:
            raise self._left_alone(f"cannot be written ({error.strerror})") from None
        return True

    def exposes_token(self) -> bool:
        if not self.holds_token or not self.path.exists():
            return False
        return self.path.is_symlink() or (os.name == "posix" and bool(self.path.stat().st_mode & 0o044))

    def _contents(self) -> tuple[bytes, bytes]:
        try:
            before = self.path.read_bytes() if self.path.exists() else b""
            if not self.adds and settings_text.SERVER_NAME.encode() not in before:
                return before, before
            mark = codecs.BOM_UTF8 if before.startswith(codecs.BOM_UTF8) else b""
            # A lone surrogate goes back to the JSON escape that it came from.
            return before, mark + self.change(before.decode("utf-8-sig")).encode(errors="backslashreplace")
        except OSError as error:
            raise self._left_alone(f"cannot be read ({error.strerror})") from None
        except UnicodeDecodeError:
            raise self._left_alone("is not UTF-8 text") from None
        except settings_text.Unchangeable as error:
            raise self._left_alone(str(error)) from None

    def _left_alone(self, why: str) -> ClientError:
        return ClientError(f"{self.path} {why}, and is left alone. Mend it, and run the command again.")


def edits(link: Connection, *, adding: bool) -> list[Edit]:
    url, token = f"{link.url}/mcp", link.token if adding else None
    command = hooks.command(link.python)
    set_hooks = partial(settings_text.with_hooks, command=command if adding else None)
    runs = f"on {' and '.join(hooks.EVENTS)}, run {command}"
    serves = f"{settings_text.SERVER_NAME} at {url}, with your token"
    claude_server = partial(settings_text.with_claude_server, url=url, token=token)
    codex_server = partial(settings_text.with_codex_server, url=url, token=token)
    claude, codex = places.claude_folder(), places.codex_folder()
    hooks_edit = partial(Edit, detail=runs, change=set_hooks, adds=adding)
    server_edit = partial(Edit, detail=serves, adds=adding, holds_token=True)
    return [
        hooks_edit(claude / "settings.json", "Claude Code hooks"),
        server_edit(places.claude_servers_file(), "Claude Code MCP entry", change=claude_server),
        hooks_edit(codex / "hooks.json", "Codex hooks"),
        server_edit(codex / "config.toml", "Codex MCP entry", change=codex_server),
    ]
