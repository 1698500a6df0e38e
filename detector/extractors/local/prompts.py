"""What the writer reads, and which tokens it may write. Training and extraction share it."""

import re
from dataclasses import dataclass

from detector.extractors.base import DetectionType
from detector.extractors.local.t5 import END, UNKNOWN, T5Files
from detector.extractors.local.words import meaning, split_sentences

TITLE_MARK = "Title:"
ASSISTANT_CHARACTERS = 300
MAX_TOKENS = 256

_TASKS = {
    "correction": "Corrected fact",
    "confirmation": "Confirmed fact",
    "unprompted_definition": "Stated fact",
}
_MARKUP = re.compile(r"`|\*\*")
_CODE = re.compile(r"`([^`\n]+)`")


@dataclass(frozen=True, slots=True, kw_only=True)
class Exchange:
    """A quote, with the words around it that an item may draw on."""

    detection_type: DetectionType
    quote: str
    lead: str = ""
    """What the person typed before the quote, in the same turn."""
    assistant: str = ""
    user_before: str = ""

    @property
    def context(self) -> str:
        return f"{self.user_before}\n{self.assistant}\n{self.lead}"


def exchange_around(
    detection_type: DetectionType, text: str, start: int, end: int, *, assistant: str, user_before: str
) -> Exchange:
    return Exchange(
        detection_type=detection_type,
        quote=text[start:end],
        lead=_tail(text[:start], 160),
        assistant=_relevant(assistant, text[start:end]),
        user_before=_tail(user_before, 120),
    )


class Prompt:
    def __init__(self, files: T5Files, exchange: Exchange) -> None:
        self._files = files
        parts = {"Earlier": exchange.user_before, "Assistant": exchange.assistant, "User": exchange.lead}
        parts[_TASKS[exchange.detection_type]] = exchange.quote
        self._text = " ".join(f"{label}: {part}" for label, part in parts.items() if part)
        self.ids = [*self.encoded(self._text)[-MAX_TOKENS:], END]

    def encoded(self, text: str) -> list[int]:
        ids = self._files.token_ids(" ".join(_MARKUP.sub("", text).split()))
        return [token for token in ids if token != UNKNOWN]

    def before_title(self, content: str) -> list[int]:
        """The output is the content and then the title, so that any content can be given a title."""
        return [*self.encoded(content)[:MAX_TOKENS], END, *self.encoded(TITLE_MARK)]

    def own_tokens(self) -> set[int]:
        """Those of the exchange's words, in either case, with and without a plural or a verb's ending."""
        words = set(re.findall(r"[^\W_]+", self._text)) | set(self._text.split())
        words |= {form for word in words for form in (word.removesuffix("s"), f"{word}s") if word.isalpha()}
        words |= {form for word in words for form in (word.lower(), word.capitalize())}
        return {*self.ids, *self.encoded(" ".join([TITLE_MARK, *sorted(words)]))}

    def restored(self, ids: list[int]) -> str:
        """The text of those tokens, with the characters that the model lacks put back: ~, {, ñ and so on."""
        text = self._files.text(ids).strip()
        for word in {word.strip(".,;:!?()\"'") for word in _MARKUP.sub("", self._text).split()}:
            seen = self._files.text(self.encoded(word)).strip()
            if seen and seen != word and not re.search(rf"(?<![^\s(]){re.escape(seen)}(?!\w)", self._text):
                text = re.sub(rf"(?<![^\s(]){re.escape(seen)}(?!\w)", word.replace("\\", r"\\"), text)
        return text

    def with_code_marks(self, text: str) -> str:
        for code in sorted(set(_CODE.findall(self._text)), key=len, reverse=True):
            outside_marks = r"(?=[^`]*(?:`[^`]*`[^`]*)*$)"
            pattern = rf"(?<![^\s(]){re.escape(code)}(?=[.,;:)]*(?:\s|$)){outside_marks}"
            text = re.sub(pattern, f"`{code}`".replace("\\", r"\\"), text, count=1, flags=re.I)
        return text


def _relevant(assistant: str, quote: str) -> str:
    """Of a long turn: the last sentences, and an earlier one if it shares more words with the quote."""
    if len(assistant) <= ASSISTANT_CHARACTERS:
        return assistant.strip()
    sentences = [_tail(sentence, ASSISTANT_CHARACTERS) for sentence in split_sentences(assistant[-2000:])]
    said = meaning(quote)
    ranked = sorted(
        range(len(sentences)), key=lambda at: (len(said & meaning(sentences[at])), at), reverse=True
    )
    kept: set[int] = set()
    for at in [*ranked[:1], *reversed(range(len(sentences)))]:
        if len(kept) > 1 and sum(len(sentences[index]) for index in {*kept, at}) > ASSISTANT_CHARACTERS:
            break
        kept.add(at)
    return " ".join(sentences[at] for at in sorted(kept))


def _tail(text: str, characters: int) -> str:
    return (text if len(text) <= characters else text[-characters:].partition(" ")[2]).strip()
