"""Cuts a turn into the inputs that the tagger reads. Training and extraction share it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from detector.extractors.local.words import Word, split_words
from foundation.providers.local.checkpoint import Checkpoint, Tokens

CONTEXT_TOKENS = 80
PASSAGE_TOKENS = 192
OPENING_WORDS = 12
TOKENS_PER_WORD = 10
# What a person types around a long paste comes before it or after it.
READ_FROM_START, READ_FROM_END = 3000, 1000
MAX_PASSAGES = 6
LINE_BREAK = "¶"


@dataclass(frozen=True, slots=True)
class Passage:
    """The end of the assistant's turn, then some words of the person's."""

    tokens: Tokens
    words: list[Word]
    places: list[range]
    """The positions in `tokens` of each word."""

    def pooling(self) -> np.ndarray:
        """The [words, tokens] matrix that averages the tokens of each word."""
        matrix = np.zeros((len(self.words), len(self.tokens)), dtype=np.float32)
        for row, place in zip(matrix, self.places, strict=True):
            row[place] = 1 / len(place)
        return matrix


def passages(checkpoint: Checkpoint, assistant: str, text: str) -> list[Passage]:
    """One for an ordinary turn. The later ones of a long turn repeat its opening, which says what was pasted."""
    context = _tail(checkpoint, assistant, CONTEXT_TOKENS)
    pieces = [(word, ids) for word in _readable_words(text) if (ids := _word_ids(checkpoint, word))]
    opening = [token for _, ids in pieces[:OPENING_WORDS] for token in ids][: 2 * OPENING_WORDS]
    line_break = checkpoint.token_ids(LINE_BREAK)[-1:]
    result: list[Passage] = []
    for group in _groups(pieces):
        body, places = (opening + line_break if result else []), []
        for word, ids in group:
            body += line_break * word.opens_line
            start = len(context) + 2 + len(body)
            places.append(range(start, start + len(ids)))
            body += ids
        result.append(Passage(checkpoint.join(context, body), [word for word, _ in group], places))
    return result if len(result) <= MAX_PASSAGES else [*result[: MAX_PASSAGES - 2], *result[-2:]]


def follow_up(checkpoint: Checkpoint, assistant: str, text: str, next_text: str) -> Tokens:
    """The input that asks whether the next turn takes this one back."""
    said = _tail(checkpoint, f"{assistant[-500:]} {LINE_BREAK} {text[-500:]}", 48)
    return checkpoint.join(said, checkpoint.token_ids(next_text[:500])[:48])


def _tail(checkpoint: Checkpoint, text: str, tokens: int) -> list[int]:
    return checkpoint.token_ids(text[-8 * tokens :])[-tokens:]


def _word_ids(checkpoint: Checkpoint, word: Word) -> list[int]:
    """The tail of a hash or an address says nothing, but a "word" of Japanese is a whole clause."""
    ids = checkpoint.token_ids(word.text)
    return (
        ids
        if len(ids) <= TOKENS_PER_WORD or not word.text.isascii()
        else [*ids[: TOKENS_PER_WORD - 1], ids[-1]]
    )


def _readable_words(text: str) -> list[Word]:
    if (skipped := len(text) - READ_FROM_START - READ_FROM_END) > 0:
        text = text[:READ_FROM_START] + "\n" * skipped + text[-READ_FROM_END:]
    blocks = text.split("```")
    blocks[1::2] = [block if len(block) < 200 else "\n" * len(block) for block in blocks[1::2]]
    return split_words("```".join(blocks))


def _groups(pieces: list[tuple[Word, list[int]]]) -> Iterator[list[tuple[Word, list[int]]]]:
    """Runs of words that fit a passage, ending with a sentence where they can."""
    start = sentence_start = size = 0
    for index, (word, ids) in enumerate(pieces):
        if index and (word.opens_line or pieces[index - 1][0].text.endswith((".", "!", "?", "。"))):
            sentence_start = index
        size += len(ids) + word.opens_line
        if size > PASSAGE_TOKENS and index > start:
            end = sentence_start if sentence_start > start else index
            yield pieces[start:end]
            start, size = end, sum(len(ids) + word.opens_line for word, ids in pieces[end : index + 1])
    if pieces:
        yield pieces[start:]
