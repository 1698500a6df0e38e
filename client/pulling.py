"""`pull`: puts a project's bundle where its assistants read it."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from client import files, places, repository, rules, sessions
from client.connection import Connection
from client.console import counted
from client.errors import ClientError, Refused, Unreachable
from client.server import Server
from transcripts.conversations import digest
from transcripts.delivered import BEGIN, END

RULES_BUDGET = 6000
# Codex stops reading at 32 KiB, and the file's own text needs room too.
AGENTS_BUDGET = 4000
TIMEOUT_SECONDS = 5

# The marks count only on lines of their own, the first of which may follow a byte-order mark.
_OPENING = re.compile(rb"(?:^|(?<=\xef\xbb\xbf))%b[ \t]*\r?$" % BEGIN.encode(), re.MULTILINE)
_BLOCK = re.compile(rb"%b.*?^%b" % (_OPENING.pattern, END.encode()), re.DOTALL | re.MULTILINE)
_RECORDS = "pulled"


class Pull:
    def __init__(self, link: Connection, folder: Path, *, token_budget: int | None = None) -> None:
        if not folder.is_dir():
            raise ClientError(f"{folder} is not a folder. Give a project's folder to --dir.")
        self.folder, self._budget = folder.resolve(), token_budget
        self._server = Server(link.url, link.token, timeout=TIMEOUT_SECONDS)
        # The readers give one folder two names if its repository is called otherwise.
        names = (sessions.project_name(str(self.folder), url) for url in ("", repository.remote_url(folder)))
        self.projects = list(dict.fromkeys(names))
        self._record_path = places.own_folder() / _RECORDS / f"{digest(str(self.folder))[:32]}.json"
        self.has_run_before = self._record_path.exists()
        self._record = files.read_record(self._record_path)
        self._record["folder"] = str(self.folder)
        self._scope = digest(link.url, link.token)
        self._bundles: dict[str, Any] = {}

    def run(self, *, agents_md: bool = False) -> list[str]:
        """Writes the file that was asked for, and renews the other if an earlier pull made it."""
        rules_file, agents_file = _rules_file(self.folder), self.folder / "AGENTS.md"
        reports = []
        try:
            if not agents_md or rules_file.exists():
                reports.append(self._write_rules(rules_file))
            if agents_md or _OPENING.search(_content(agents_file)):
                reports.append(self._write_block(agents_file))
                self._record["has_block"] = agents_md or self._record.get("has_block", False)
        except Refused as error:
            # Without access, nothing would ever take a revoked item out of the file.
            if error.status == 401:
                _remove_rules(rules_file)
            raise
        finally:
            # Also after a failure, since `disconnect` must find whatever was written before it.
            places.made_own_folder()
            files.write_record(self._record_path, self._record | {"bundles": self._bundles})
        return reports

    def _write_rules(self, path: Path) -> str:
        if path.is_symlink() or (path.exists() and not _is_ours(path)):
            raise ClientError(f"{path} was not written by `pull`, and is left alone. Give it another name.")
        is_private = repository.keep_out(path)
        bundle = self._bundle(self._budget or RULES_BUDGET, shareable=not is_private)
        files.replace(path, f"{rules.render(bundle)}\n".encode())
        warning = (
            "" if is_private else " Git does not ignore it, so items for a limited audience are left out."
        )
        return _report(path, bundle) + warning

    def _write_block(self, path: Path) -> str:
        bundle = self._bundle(self._budget or AGENTS_BUDGET, shareable=True)
        before = _content(path)
        if b"\0" in before:
            raise ClientError(f"{path} is not UTF-8 text, and is left alone. Save it as UTF-8.")
        newline = b"\r\n" if b"\r\n" in before else b"\n"
        block = rules.render(bundle).encode().replace(b"\n", newline)
        blocks = _BLOCK.findall(before)
        if len(blocks) != len(_OPENING.findall(before)):
            raise ClientError(
                f"{path} has {BEGIN} without {END}, and is left alone. Mend or delete the block."
            )
        if blocks:
            after = _BLOCK.sub(lambda _: block, before)
        else:
            gap = b"" if not before else newline if before.endswith(b"\n") else newline * 2
            after = before + gap + block + newline
        files.replace(path, after, new_mode=files.ORDINARY)
        return _report(path, bundle)

    def _bundle(self, token_budget: int, *, shareable: bool) -> dict[str, Any]:
        parts = [self._fetch(project, token_budget, shareable) for project in self.projects]
        merged: dict[str, Any] = {
            name: list({item["id"]: item for part in parts for item in part[name]}.values())
            for name in ("mandatory", "approved")
        }
        return merged | {"left_out": max(part["left_out"] for part in parts)}

    def _fetch(self, project: str, token_budget: int, shareable: bool) -> dict[str, Any]:
        query = urlencode(
            {"project": project, "token_budget": token_budget, "shareable": str(shareable).lower()}
        )
        name = digest(self._scope, query)
        known = self._record.get("bundles", {}).get(name, {})
        fields = ("mandatory", "approved", "left_out")
        answer = self._server.call(
            "GET", f"/api/memory/bundle?{query}", expect=fields, etag=known.get("etag", "")
        )
        if answer.status != 304:
            try:
                known = {"etag": answer.etag, "left_out": int(answer.body["left_out"])}
                for kind in fields[:2]:
                    known[kind] = [
                        {k: str(i[k]) for k in ("id", "title", "content")} for i in answer.body[kind]
                    ]
            except (KeyError, TypeError, ValueError):
                raise Unreachable(
                    "The server's bundle has an unknown shape. Download /client.pyz again."
                ) from None
        self._bundles[name] = known
        return dict(known)


def take_back() -> list[str]:
    """Removes what was pulled on this machine. Returns what could not be."""
    faults = []
    for path in (places.own_folder() / _RECORDS).glob("*.json"):
        record = files.read_record(path)
        try:
            if folder := record.get("folder"):
                _remove_rules(_rules_file(Path(folder)))
                if record.get("has_block"):
                    _remove_block(Path(folder, "AGENTS.md"))
        except OSError as error:
            faults.append(
                f"{error.filename} could not be changed ({error.strerror}). Remove our text by hand."
            )
    return faults


def _rules_file(folder: Path) -> Path:
    return (folder / ".claude" / "rules").resolve() / "corpmem.md"


def _content(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def _is_ours(path: Path) -> bool:
    return BEGIN.encode() in _content(path)


def _remove_rules(path: Path) -> None:
    if _is_ours(path):
        path.unlink()
    if path.parent.is_dir():
        repository.undo_keeping_out(path)
    if path.parent.match(".claude/rules"):
        with suppress(OSError):  # they hold other files
            path.parent.rmdir()
            path.parent.parent.rmdir()


def _remove_block(path: Path) -> None:
    before = _content(path)
    found = _BLOCK.search(before)
    if not found or len(_OPENING.findall(found[0])) > 1:
        return
    head = re.sub(rb"(?<=\n)\r?\n\Z", b"", before[: found.start()])
    after = head + re.sub(rb"\A\r?\n", b"", before[found.end() :])
    if after or path.is_symlink():
        files.replace(path, after)
    else:
        path.unlink()


def _report(path: Path, bundle: dict[str, Any]) -> str:
    left_out = f", and {bundle['left_out']:,} did not fit" if bundle["left_out"] else ""
    return f"{path} has {counted(len(bundle['mandatory']) + len(bundle['approved']), 'item')}{left_out}."
