"""What `connect` saved, and the environment variables that stand in for it."""

import os
import platform
import re
from dataclasses import asdict, dataclass, field, replace
from urllib.parse import urlsplit

from client import files, places
from client.errors import ClientError

_FILE_NAME = "connection.json"


@dataclass(frozen=True, kw_only=True)
class Connection:
    url: str
    token: str = field(repr=False)
    machine: str = ""
    """Empty unless `connect` was run for this server."""
    python: str = ""
    """The interpreter that the hooks run."""
    projects: list[str] = field(default_factory=list)
    all_projects: bool = False
    created_files: list[str] = field(default_factory=list)
    """Settings files that did not exist before, and so go again if nothing else is in them."""

    def includes(self, project: str) -> bool:
        return self.all_projects or project in self.projects

    def choosing(self, projects: list[str], all_projects: bool) -> "Connection":
        """With neither, the choice stays as it was."""
        if not projects and not all_projects:
            return self
        return replace(
            self, projects=[] if all_projects else sorted(set(projects)), all_projects=all_projects
        )

    @property
    def choice(self) -> str:
        return "all, also future ones" if self.all_projects else ", ".join(self.projects) or "none"

    def save(self) -> None:
        files.write_record(places.made_own_folder() / _FILE_NAME, asdict(self))


def saved() -> Connection | None:
    try:
        return Connection(**files.read_record(places.own_folder() / _FILE_NAME))
    except TypeError:
        return None


def current() -> Connection:
    """The saved token and choice of projects hold only for the server that they were saved for."""
    known, url, token = saved(), os.environ.get("CORPMEM_URL", ""), given_token()
    if known and (not url or checked_url(url) == known.url):
        return replace(known, token=token or known.token)
    if not url:
        raise ClientError(
            "This machine is not connected. Run `connect URL`, or set CORPMEM_URL and CORPMEM_TOKEN."
        )
    if not token:
        raise ClientError("No token is saved for CORPMEM_URL. Set CORPMEM_TOKEN too, or run `connect URL`.")
    return Connection(url=checked_url(url), token=token)


def given_token() -> str:
    token = os.environ.get("CORPMEM_TOKEN", "").strip()
    if token and not is_token(token):
        raise ClientError("CORPMEM_TOKEN holds characters that no token has. Copy it again.")
    return token


def is_token(text: object) -> bool:
    return isinstance(text, str) and bool(re.fullmatch(r"[\w.~+/=-]+", text, re.ASCII))


def checked_url(url: str) -> str:
    url = url.strip().rstrip("/")
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or not re.fullmatch(r"[\w.:/~%\[\]-]+", url, re.ASCII):
        raise ClientError(
            "The server's address must look like https://memory.example.com, with no password or query in it."
        )
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path}"


def machine_name() -> str:
    return "".join(filter(str.isprintable, platform.node())).strip()[:100] or "Laptop"
