"""The client as one file, made from the code that is running: a checkout, a wheel or that file itself."""

import io
import zipfile
from collections.abc import Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable

# An old Python must be able to parse this, to say that it is too old.
_MAIN = """\
import sys

if sys.version_info < (3, 11):
    sys.exit("This needs Python 3.11 or later. Install one, and run the file with that.")

from client.cli import main

sys.exit(main(sys.argv[1:]))
"""


def packed() -> bytes:
    """The same code always gives the same bytes."""
    members = {"__main__.py": _MAIN.encode()}
    for package in ("client", "transcripts"):
        members.update(_sources(files(package), package))
    content = io.BytesIO()
    content.write(b"#!/usr/bin/env python3\n")
    with zipfile.ZipFile(content, "w") as archive:
        for name, source in sorted(members.items()):
            archive.writestr(zipfile.ZipInfo(name), source, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def _sources(folder: Traversable, path: str) -> Iterator[tuple[str, bytes]]:
    for entry in folder.iterdir():
        if entry.is_dir():
            yield from _sources(entry, f"{path}/{entry.name}")
        elif entry.name.endswith(".py"):
            yield f"{path}/{entry.name}", entry.read_bytes()
