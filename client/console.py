"""Talking to the person. Text from transcripts and servers may hold a terminal's escape sequences."""

import sys


def say(message: str = "") -> None:
    print(_printable(message), flush=True)


def note(message: str) -> None:
    print(_printable(message), file=sys.stderr, flush=True)


def has_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)
