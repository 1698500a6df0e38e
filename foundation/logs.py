"""Keeps people's text out of logs and job errors."""

import logging
import traceback
from typing import Any

from foundation.errors import CorpmemError


def describe(error: BaseException) -> str:
    """The cause of a failure. Only our own messages are shown: a library's may quote a row or a reply."""
    if isinstance(error, CorpmemError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    place = f" in {frames[-1].name}" if frames else ""
    return f"Unexpected {type(error).__name__}{place}."


class TextFreeFormatter(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        _, error, frames = ei
        return "".join(traceback.format_tb(frames)) + describe(error)
