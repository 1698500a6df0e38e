"""`connect` and `disconnect`."""

import os
import re
import shutil
import sys
from collections import Counter
from dataclasses import replace

from client import assistants, connection, files, packing, places, pulling, pushing, sessions
from client.connection import Connection
from client.console import counted, has_terminal, note, say
from client.errors import ClientError, Refused
from client.server import CONNECTION_ROUTE, Server, is_loopback
from client.signing_in import sign_in


def connect(url: str, *, projects: list[str], all_projects: bool, yes: bool, open_browser: bool) -> int:
    link, may_send = _signed_in(connection.checked_url(url), open_browser)
    if projects or all_projects:
        link = link.choosing(projects, all_projects)
    elif has_terminal() and not yes:
        link = _asked_for_projects(link)
    link = replace(link, python=sys.executable)
    say(f"Projects included: {link.choice}.")

    needed, faults = _shown_edits(link)
    if (needed or link != connection.saved()) and not yes:
        if not has_terminal():
            raise ClientError(
                "No settings were changed, since there is no terminal to ask on. "
                "Run it again with --yes, and with --project NAME or --all-projects."
            )
        if input("Go ahead? [y/N] ").strip().lower() not in ("y", "yes"):
            raise ClientError("No settings were changed. `disconnect` revokes the token that was saved.")

    created = {str(edit.path) for edit in needed if not os.path.lexists(edit.path)}
    link = replace(link, created_files=sorted({*link.created_files, *created}))
    link.save()
    files.replace(places.program(), packing.packed())
    for edit in needed:
        try:
            edit.apply()
        except ClientError as error:
            note(str(error))
            faults += 1
    if may_send:
        pushing.report_alive(link)
    if faults:
        raise ClientError(f"Connected only in part: {counted(faults, 'settings file')} had to be left alone.")
    say("Connected." if needed else "Connected; the assistants' settings were right already.")
    if any(edit.path.name == "hooks.json" for edit in needed):
        say("Codex runs new hooks only once you have trusted them: type /hooks there.")
    if not (link.projects or link.all_projects):
        say("No conversation is sent until you run `connect` with --project NAME or --all-projects.")
    return 0


def disconnect() -> int:
    link = connection.saved() or connection.current()
    faults = pulling.take_back()
    for edit in assistants.edits(link, adding=False):
        try:
            if edit.apply(remove_if_empty=str(edit.path) in link.created_files):
                say(f"Removed the {edit.subject} from {edit.path}.")
        except ClientError as error:
            faults.append(str(error))
    # An assistant that is still running has read its hooks already.
    places.program().unlink(missing_ok=True)
    try:
        Server(link.url, link.token).call("DELETE", CONNECTION_ROUTE)
        say("Revoked the token.")
    except ClientError as error:
        if not isinstance(error, Refused) or error.status != 401:
            faults.append(f"{error} The token still works: revoke it at {link.url}/account.")
    if faults:
        raise ClientError("\n".join([*faults, "Run `disconnect` again to finish."]))
    shutil.rmtree(places.own_folder(), ignore_errors=True)
    say("Disconnected.")
    return 0


def _signed_in(url: str, open_browser: bool) -> tuple[Connection, bool]:
    """The saved connection, and whether its token may send."""
    link = connection.saved() or Connection(url=url, token="", machine=connection.machine_name())
    if link.url != url:
        raise ClientError(
            f"This machine is connected to {link.url}. Run `disconnect` first; "
            f"if that server is gone for good, then delete {places.own_folder()}."
        )
    if url.startswith("http:") and not is_loopback(url):
        note("Warning: without https, the token and your turns cross the network unencrypted.")
    token = (
        connection.given_token()
        or _if_it_works(link)
        or sign_in(url, link.machine, open_browser=open_browser)
    )
    owner = Server(url, token).whose_token()
    link = replace(link, token=token)
    link.save()
    say(f"Signed in to {url} as {owner['email']}.")
    if owner["read_only"]:
        note("The token is read-only, so this machine can pull and search, but not push.")
    return link, not owner["read_only"]


def _if_it_works(link: Connection) -> str:
    try:
        if link.token:
            Server(link.url, link.token).whose_token()
    except Refused:
        return ""
    return link.token


def _asked_for_projects(link: Connection) -> Connection:
    found = Counter(origin.project for origin in map(sessions.origin, sessions.session_files()) if origin)
    numbered = {str(number): name for number, name in enumerate(found, 1)}
    say("\nWhat you type in an included project is sent, also from its past conversations.")
    if not found:
        say("No conversations were found here yet. A project's name is that of its folder.")
    for number, name in numbered.items():
        say(f"  {number:>3}  {name} ({counted(found[name], 'conversation')})")
    while True:
        answer = input(
            f"Include which? Numbers or names with commas between, all, or none [{link.choice}]: "
        ).strip()
        if answer.lower() in ("all", "none"):
            return replace(link, projects=[], all_projects=answer.lower() == "all")
        separator = r"[,\s]+" if re.fullmatch(r"[0-9,\s]+", answer) else r"\s*,\s*"
        words = [word for word in re.split(separator, answer) if word]
        unknown = [word for word in words if word.isdigit() and word not in numbered]
        if not unknown:
            return link.choosing([numbered.get(word, word) for word in words], all_projects=False)
        say(f"There is no number {unknown[0]} in the list.")


def _shown_edits(link: Connection) -> tuple[list[assistants.Edit], int]:
    """Those that are needed, and the number of files that cannot be changed."""
    needed, faults = [], 0
    for edit in assistants.edits(link, adding=True):
        try:
            if not edit.is_needed():
                continue
        except ClientError as error:
            note(str(error))
            faults += 1
            continue
        needed.append(edit)
        say(f"\nTo add to {edit.path}\n  {edit.subject}: {edit.detail}")
        if edit.exposes_token():
            say("  Others can read this file, or it is a link. Keep it private, and out of any repository.")
    return needed, faults
