"""Words with their places in a text, and which of them carry meaning."""

import re
from typing import NamedTuple

FUNCTION_WORDS = frozenset(
    """a about after all also always am an and any are as at be because been before being between both but by
    can could did do does doing done during each either else every for from get gets got had has have he her
    here him his how i if in instead into is it its itself just may me must my of on once one ones only onto
    or other our ours out over own per rather same shall she should since so some still such than that the
    their theirs them then there these they this those through to too under until up us use used uses very
    via was we were what when whenever where whether which while who whose why will with within would you
    your yours it's that's they're we're there's he's she's i'm i'll we'll we've thats theyre""".split()  # noqa: SIM905
)

_NEGATION = re.compile(
    r"\b(?:no|not|never|none|nobody|nothing|neither|nor|without|cannot|\w+n['’]t"
    r"|(?:do|does|did|is|are|was|ca|wo|should|must|has|have)nt)\b",
    re.I,
)
# Chinese and Japanese have no spaces, so their punctuation ends a word too. The bound cuts up pasted blobs.
_WORD = re.compile(r"[^\s、。，；：！？]{1,60}[、。，；：！？]*")
_TERM = re.compile(r"\d+(?:[.,:]\d+)*|[^\W\d_]+(?:['’][a-z]{1,2}\b)?")
_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_ENDING = re.compile(r"(?<=\w\w\w)(?:ations?|ation|ships?|ments?|ings?|ies|ied|ers?|als?|ed|es|ly|s|e|y)$")
_SENTENCE_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<=[.!?])\s+|(?<=[。！？])|\s*\n\s*")


class Word(NamedTuple):
    text: str
    start: int
    end: int
    opens_line: bool


def split_words(text: str) -> list[Word]:
    words: list[Word] = []
    for match in _WORD.finditer(text):
        opens_line = bool(words) and "\n" in text[words[-1].end : match.start()]
        words.append(Word(match[0], match.start(), match.end(), opens_line))
    return words


def split_sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text.strip()) if sentence]


def terms(text: str) -> list[str]:
    """Runs of letters and numbers, in lower case."""
    return _TERM.findall(text.lower().replace("’", "'"))


def stem(term: str) -> str:
    """A rough root, good enough to tell that "owner" and "owns" come from the same words."""
    if term[0].isdigit():
        return term
    root = _ENDING.sub("", _ENDING.sub("", term.removesuffix("'s")))
    return re.sub(r"(\w)\1$", r"\1", root)


def meaning(text: str) -> set[str]:
    """The roots of the words that say something, leaving out grammar and negation."""
    return {stem(term) for term in terms(text) if term not in FUNCTION_WORDS and not _NEGATION.match(term)}


def numbers(text: str) -> set[str]:
    return set(_NUMBER.findall(text))


def negations(text: str) -> set[str]:
    return {
        "not" if word.endswith("t") and word != "without" else word
        for word in _NEGATION.findall(text.lower())
    }


def is_negated(text: str) -> bool:
    return _NEGATION.search(text) is not None
