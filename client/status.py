"""`status`: checks each link of the chain."""

from collections.abc import Iterator
from pathlib import Path

from client import assistants, connection, files, places, pushing
from client.connection import Connection
from client.console import note, say
from client.errors import ClientError
from client.server import Server

Check = tuple[bool, str]


def status() -> int:
    link, known = connection.current(), connection.saved()
    checks = [_server_check(link)]
    if known and known.url == link.url:
        checks += _laptop_checks(known)
    else:
        checks.append((True, "CORPMEM_URL and CORPMEM_TOKEN are in use, so no hooks are looked for."))
    for works, finding in checks:
        say(f"{'ok     ' if works else 'PROBLEM'}  {finding}")
    if problems := [finding for works, finding in checks if not works]:
        note(f"Not everything works. {problems[0]}")
    return 1 if problems else 0


def _server_check(link: Connection) -> Check:
    try:
        owner = Server(link.url, link.token, timeout=10).whose_token()
    except ClientError as error:
        return False, str(error)
    return True, f"Signed in to {link.url} as {owner['email']}{', read-only' if owner['read_only'] else ''}."


def _laptop_checks(link: Connection) -> Iterator[Check]:
    yield True, f"Projects included: {link.choice}."
    for edit in assistants.edits(link, adding=True):
        try:
            if edit.is_needed():
                yield False, f"{edit.subject}: missing or changed in {edit.path}. Run `connect {link.url}`."
            else:
                yield True, f"{edit.subject}: in {edit.path}."
        except ClientError as error:
            yield False, str(error)
    for path in (Path(link.python), places.program()) if link.python else ():
        if not path.exists():
            yield False, f"The hooks run {path}, which is gone. Run `connect {link.url}`."
    uploads = files.read_record(places.own_folder() / pushing.STATE_FILE)
    if uploads.get("problem"):
        yield False, f"The last upload failed; `push` tries again. {uploads['problem']}"
    for fault in uploads.get("faults", []):
        yield True, f"The last upload skipped {fault}"
