"""The records of a JSON document: the elements of an array, one at a time, or a single object."""

import codecs
import json
import re
from collections.abc import Iterator

from transcripts import limits
from transcripts.errors import TranscriptError, UnknownFormatError
from transcripts.fields import Record
from transcripts.streams import NOT_UTF8, Chunks, repair

# Not strict, so that a raw tab or NUL inside a string does not cost the record.
DECODER = json.JSONDecoder(strict=False)

_CLOSING = re.compile(r"[\]}]")
_CONTENT = re.compile(r"[^ \t\r\n\0\x1a\ufeff]")
# A value that stops this near the end of what was read may only lack its rest, as in `fal` or `\ud83d\ude`.
_LONGEST_TOKEN = 16


def cut_off() -> TranscriptError:
    return TranscriptError("The file is cut off in the middle of its JSON; export or copy it again.")


def too_deep() -> TranscriptError:
    return TranscriptError(
        "The file's JSON is nested too deeply; give the transcript as its program wrote it."
    )


def record_too_large() -> TranscriptError:
    return TranscriptError(
        f"A line or conversation is larger than the limit of {limits.RECORD_BYTES // limits.MIB} MiB; "
        "remove it from the file."
    )


def too_many_records() -> TranscriptError:
    return TranscriptError(
        f"The file has more than {limits.RECORDS:,} lines or records; split it into smaller files."
    )


class JsonDocument:
    def __init__(self, chunks: Chunks) -> None:
        self._chunks = chunks
        self._decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        self._text = ""
        self._position = 0
        self._lines_dropped = 0
        self._count = 0
        self._strays = 0
        self._repaired = False

    def place(self) -> None:
        """A document is rewritten as a whole, so there is no place to go on from."""

    def records(self) -> Iterator[Record]:
        for value in self._values():
            self._count += 1
            if self._count > limits.RECORDS:
                raise too_many_records()
            if isinstance(value, dict):
                yield value
                continue
            self._strays += 1
            if self._strays == self._count > limits.RECORDS_BEFORE_A_KNOWN_ONE:
                raise UnknownFormatError

    def warnings(self) -> list[str]:
        warnings = [NOT_UTF8] if self._repaired else []
        if self._strays:
            warnings.append(f"Entries that are not JSON objects were skipped ({self._strays}).")
        return warnings

    def refusal(self) -> TranscriptError:
        """Why the file gave no record of a known format."""
        if self._count:
            return UnknownFormatError()
        return TranscriptError("The file is an empty list with no conversations; export it again.")

    def _values(self) -> Iterator[object]:
        while opening := self._peek():
            if opening != "[":
                yield self._value()
                continue
            self._position += 1
            while self._peek() != "]":
                yield self._value()
                separator = self._peek()
                if separator == ",":
                    self._position += 1
                elif separator != "]":
                    raise self._damaged(self._position) if separator else cut_off()
            self._position += 1

    def _peek(self) -> str:
        """Move to the next character that is not white space, and return it; empty at the end."""
        while not (found := _CONTENT.search(self._text, self._position)):
            self._position = len(self._text)
            if not self._read_more():
                return ""
        self._position = found.start()
        return found[0]

    def _value(self) -> object:
        while True:
            try:
                value, end = DECODER.raw_decode(self._text, self._position)
            except RecursionError:
                raise too_deep() from None
            except json.JSONDecodeError as error:
                if error.pos < len(self._text) - _LONGEST_TOKEN and not error.msg.startswith("Unterminated"):
                    raise self._damaged(error.pos) from None
                if not self._read_more():
                    goes_on = not error.msg.startswith("Unterminated") and _CLOSING.search(
                        self._text, error.pos
                    )
                    raise (self._damaged(error.pos) if goes_on else cut_off()) from None
            except ValueError:
                raise self._damaged(self._position) from None
            else:
                if end < len(self._text) - _LONGEST_TOKEN or not self._read_more():
                    self._position = end
                    return value

    def _read_more(self) -> bool:
        """Double what is unparsed, so that a large value is parsed only a few times over."""
        unparsed = len(self._text) - self._position
        if unparsed > limits.RECORD_BYTES:
            raise record_too_large()
        pieces, size = [], 0
        for chunk in self._chunks:
            piece = self._decoder.decode(chunk)
            repaired = repair(piece)
            self._repaired |= repaired is not None
            pieces.append(repaired or piece)
            size += len(piece)
            if size > min(unparsed, limits.RECORD_BYTES - unparsed):
                break
        if size:
            self._lines_dropped += self._text.count("\n", 0, self._position)
            self._text, self._position = "".join([self._text[self._position :], *pieces]), 0
        return size > 0

    def _damaged(self, position: int) -> TranscriptError:
        line = self._lines_dropped + self._text.count("\n", 0, position) + 1
        return TranscriptError(f"The file is not valid JSON at line {line}; export or copy it again.")
