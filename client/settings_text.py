"""Adds our entries to the text of an assistant's settings, or takes them out, and keeps all else."""

import copy
import json
import re
import tomllib
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from client import hooks

SERVER_NAME = "corpmem"

_TABLE_HEADER = re.compile(r"^[ \t]*\[", re.MULTILINE)
_OUR_HEADER = re.compile(rf"""\s*\[\s*mcp_servers\s*\.\s*["']?{SERVER_NAME}["']?\s*[].]""")
_COMMENTS_AT_THE_END = re.compile(r"(?:^[ \t]*(?:#.*)?\r?\n)*\Z", re.MULTILINE)

Settings = dict[str, Any]


class Unchangeable(Exception):
    """Its message completes a sentence about the file, and quotes nothing from it."""


def with_hooks(text: str, command: str | None) -> str:
    """Without a command, our hooks are taken out."""

    def change(settings: Settings) -> None:
        events = _part(settings, "hooks", dict)
        had_any = bool(events)
        for event, timeout in hooks.EVENTS.items():
            groups = _part(events, event, list)
            wanted = [{"type": "command", "command": command, "timeout": timeout}] if command else []
            # Codex asks the person to trust a hook again after any change to it.
            if [hook for group in groups for hook in _our_hooks(group)] == wanted:
                continue
            groups = [kept for group in groups for kept in _without_our_hooks(group)]
            events[event] = groups + ([{"hooks": wanted}] if wanted else [])
            if not events[event]:
                del events[event]
        if events:
            settings["hooks"] = events
        elif had_any:
            del settings["hooks"]

    return _changed_json(text, change)


def with_claude_server(text: str, url: str, token: str | None) -> str:
    """Without a token, our entry is taken out."""

    def change(settings: Settings) -> None:
        servers = _part(settings, "mcpServers", dict)
        entry = _our_server(servers, url, adding=bool(token))
        if token:
            headers = _part(entry, "headers", dict) | {"Authorization": f"Bearer {token}"}
            servers[SERVER_NAME] = entry | {"type": "http", "url": url, "headers": headers}
            settings["mcpServers"] = servers
        elif entry:
            del servers[SERVER_NAME]
            if not servers:
                del settings["mcpServers"]

    return _changed_json(text, change)


def with_codex_server(text: str, url: str, token: str | None) -> str:
    """The standard library cannot write TOML, so the text is edited, and parsed again as a check."""
    before = _parsed_toml(text)
    entry = _our_server(_part(before, "mcp_servers", dict), url, adding=bool(token))
    header = _part(entry, "http_headers", dict).get("Authorization")
    if (token and header == f"Bearer {token}") or not (token or entry):
        return text
    newline = "\r\n" if "\r\n" in text else "\n"
    changed = _without_our_tables(text) if entry else text
    if token:
        gap = "" if not changed else newline if changed.endswith("\n") else newline * 2
        lines = [
            f"[mcp_servers.{SERVER_NAME}]",
            f"url = {json.dumps(url)}",
            f"http_headers = {{ Authorization = {json.dumps(f'Bearer {token}')} }}",
        ]
        changed += gap + newline.join(lines) + newline
    try:
        after = tomllib.loads(changed)
    except tomllib.TOMLDecodeError:
        after = None
    if after is None or _others(after) != _others(before) or _has_our_table(after) != bool(token):
        raise Unchangeable("writes its MCP servers in a form that cannot be edited safely")
    return changed


def _part(settings: Settings, name: str, kind: type) -> Any:
    part = settings.get(name, kind())
    if not isinstance(part, kind):
        raise Unchangeable(f"has something unexpected under `{name}`")
    return part


def _our_server(servers: Settings, url: str, *, adding: bool) -> Settings:
    entry: Settings = _part(servers, SERVER_NAME, dict)
    if entry.get("url") == url:
        return entry
    if entry and adding:
        raise Unchangeable(f"already has another MCP server named {SERVER_NAME}")
    return {}


def _our_hooks(group: Any) -> list[Any]:
    found = group.get("hooks") if isinstance(group, dict) else None
    if not isinstance(found, list):
        return []
    return [hook for hook in found if isinstance(hook, dict) and hooks.is_ours(hook.get("command"))]


def _without_our_hooks(group: Any) -> list[Any]:
    if not (ours := _our_hooks(group)):
        return [group]
    others = [hook for hook in group["hooks"] if hook not in ours]
    return [group | {"hooks": others}] if others else []


def _changed_json(text: str, change: Callable[[Settings], None]) -> str:
    try:
        settings = json.loads(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        raise Unchangeable(f"is not valid JSON (line {error.lineno})") from None
    if not isinstance(settings, dict):
        raise Unchangeable("does not hold a JSON object")
    before = copy.deepcopy(settings)
    change(settings)
    if settings == before:
        return text
    indent = re.search(r"\n([ \t]+)\S", text)
    changed = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=False)
    changed += "\n" if text.endswith("\n") or not text else ""
    return changed.replace("\n", "\r\n") if "\r\n" in text else changed


def _parsed_toml(text: str) -> Settings:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"line [0-9]+", str(error))
        raise Unchangeable(f"is not valid TOML ({line[0] if line else 'at its end'})") from None


def _without_our_tables(text: str) -> str:
    starts = [0, *(header.start() for header in _TABLE_HEADER.finditer(text)), len(text)]
    kept = ""
    for table in (text[start:end] for start, end in pairwise(starts)):
        if _OUR_HEADER.match(table):
            # The blank line before it was ours; the comments after it belong to the next table.
            comments = _COMMENTS_AT_THE_END.search(table)
            kept = re.sub(r"(?<=\n)\r?\n\Z", "", kept) + (comments[0] if comments else "")
        else:
            kept += table
    return kept


def _has_our_table(settings: Settings) -> bool:
    return SERVER_NAME in settings.get("mcp_servers", {})


def _others(settings: Settings) -> Settings:
    servers = {name: entry for name, entry in settings.get("mcp_servers", {}).items() if name != SERVER_NAME}
    return settings | {"mcp_servers": servers}
