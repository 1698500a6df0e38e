"""Reads one file: finds out its format, and feeds its records to that format's reader."""

from itertools import islice
from typing import IO

from transcripts import limits
from transcripts.bookmarks import Bookmark
from transcripts.conversations import TurnLog
from transcripts.errors import StaleBookmarkError
from transcripts.formats import READERS, Reader
from transcripts.formats.claude_local_md import is_notes_file, read_notes
from transcripts.json_documents import JsonDocument
from transcripts.json_lines import JsonLines, is_line_based
from transcripts.streams import Allowance, text_chunks
from transcripts.turns import Transcript


def read_file(
    file: IO[bytes], name: str, allowance: Allowance, bookmark: Bookmark | None = None
) -> Transcript:
    head, chunks = text_chunks(file, allowance)
    if is_notes_file(name):
        return read_notes(chunks, name)

    source = JsonLines(chunks) if is_line_based(head) else JsonDocument(chunks)
    records = source.records()
    if bookmark:
        log, reader = _resume(source, bookmark)
    else:
        for record in islice(records, limits.RECORDS_BEFORE_A_KNOWN_ONE):
            if kind := next((kind for kind in READERS.values() if kind.recognises(record)), None):
                break
        else:
            raise source.refusal()
        log = TurnLog(kind.format, source.place)
        reader = kind(log)
        reader.feed(record)
    for record in records:
        reader.feed(record)
    reader.flush()
    return log.transcript(source.warnings())


def _resume(source: JsonLines | JsonDocument, bookmark: Bookmark) -> tuple[TurnLog, Reader]:
    if not isinstance(source, JsonLines) or bookmark.format not in READERS:
        raise StaleBookmarkError
    log = TurnLog(bookmark.format, source.place)
    reader = READERS[bookmark.format](log)
    for record in source.replay(bookmark):
        reader.feed(record)
    reader.flush()
    log.resume(bookmark)
    return log, reader
