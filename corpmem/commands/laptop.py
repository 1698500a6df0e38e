"""The client's commands. It parses their arguments itself, since it must also run without click."""

import click

from client import cli


def _passed_on(name: str) -> click.Command:
    settings = {"ignore_unknown_options": True}

    @click.command(name, help=cli.SUMMARIES[name], add_help_option=False, context_settings=settings)
    @click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
    def command(arguments: tuple[str, ...]) -> None:
        raise SystemExit(cli.main([name, *arguments], prog="corpmem"))

    return command


connect, push, pull, status, disconnect = map(_passed_on, ("connect", "push", "pull", "status", "disconnect"))
