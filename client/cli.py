"""The client's command line. A command is imported only when it runs, so that a hook starts quickly."""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path

from client.console import note, say
from client.errors import ClientError

SUMMARIES = {
    "connect": "Sign this machine in, and set up Claude Code and Codex.",
    "push": "Send the redacted turns that the server lacks.",
    "pull": "Write a project's approved knowledge where assistants read it.",
    "status": "Say whether this machine's connection works.",
    "disconnect": "Undo `connect`, and revoke the token.",
}


def main(arguments: Sequence[str], prog: str = "client.pyz") -> int:
    if arguments and arguments[0] in ("hook", "hook-pull", "hook-push"):
        from client import hooks

        return hooks.run_quietly(arguments[0])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    options = _parser(prog).parse_args(arguments)
    try:
        return _run(options)
    except ClientError as error:
        note(str(error))
    except BrokenPipeError:
        sys.stdout = io.StringIO()  # Python would otherwise fail again as it flushes on exit.
    except OSError as error:
        note(
            f"{error.filename or 'A file'} cannot be used ({error.strerror}). Check the path and its permissions."
        )
    except (KeyboardInterrupt, EOFError):
        note("\nStopped.")
    return 1


def _run(options: argparse.Namespace) -> int:
    from client import connecting, connection, pulling, pushing, status

    if options.command == "connect":
        return connecting.connect(
            options.url,
            projects=options.project,
            all_projects=options.all_projects,
            yes=options.yes,
            open_browser=not options.no_browser,
        )
    if options.command == "push":
        return pushing.push(
            options.paths,
            projects=options.project,
            all_projects=options.all_projects,
            dry_run=options.dry_run,
        )
    if options.command == "pull":
        pull = pulling.Pull(connection.current(), options.dir, token_budget=options.token_budget)
        say("\n".join(pull.run(agents_md=options.agents_md)))
        return 0
    return status.status() if options.command == "status" else connecting.disconnect()


def _parser(prog: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=prog, description="Connects this machine to Corporate Memory.")
    commands = parser.add_subparsers(dest="command", required=True)
    connect, push, pull, _, disconnect = (
        commands.add_parser(name, help=summary, description=summary) for name, summary in SUMMARIES.items()
    )
    connect.add_argument("url", metavar="URL", help="the server's address")
    connect.add_argument("-y", "--yes", action="store_true", help="change the settings without asking")
    connect.add_argument("--no-browser", action="store_true", help="only print the link that signs in")
    push.add_argument(
        "paths", metavar="PATH", nargs="*", type=Path, help="sent whatever projects were chosen"
    )
    push.add_argument("--dry-run", action="store_true", help="print each turn that would leave, as JSON")
    for command in (connect, push):
        choice = command.add_mutually_exclusive_group()
        choice.add_argument("--project", metavar="NAME", action="append", default=[], help="may be repeated")
        choice.add_argument("--all-projects", action="store_true", help="include every project")
    pull.add_argument("--dir", type=Path, default=Path(), help="the project's folder (default: this one)")
    pull.add_argument("--agents-md", action="store_true", help="write to a marked block of AGENTS.md")
    pull.add_argument("--token-budget", metavar="N", type=int, help="how much to write")
    # It asks nothing, but a script may pass the same flag to both commands.
    disconnect.add_argument("-y", "--yes", action="store_true", help=argparse.SUPPRESS)
    return parser
