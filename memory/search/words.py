"""How well a text's words cover a question's. Plain functions, over the short list alone."""

import re
from collections.abc import Sequence

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

MAX_TERMS = 24
MIN_TYPO_LENGTH = 5
TYPO_LIKENESS = 0.79

WORD = re.compile(r"[^\W_]+")
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ments?|ings?|ies|ied|ers?|ed|es|ly|al|[sey])$")
# Words that shape a question without saying what it is about.
_FILLER = re.compile(
    r"a|about|an|and|any|are|as|at|be|been|by|can|could|did|do|does|for|from|get|gets|has|have|how|i|if|in|is|it"
    r"|its|many|me|much|my|need|of|on|or|our|s|should|so|t|that|the|their|there|they|this|to|us|was|we|were"
    r"|what|when|where|which|who|whom|whose|why|will|with|would|you|your"
)


def terms(text: str) -> list[str]:
    """Its words, once each, without the fillers."""
    return [word for word in dict.fromkeys(WORD.findall(text.casefold())) if not _FILLER.fullmatch(word)]


def stem(word: str) -> str:
    return _ENDING.sub("", word)


def likeness(asked: Sequence[str], texts: Sequence[str]) -> np.ndarray:
    """For each text and asked term: 1 if the text has the term in any form, a little less for a typo, else 0."""
    found = np.zeros((len(texts), len(asked)))
    words_of = [terms(text) for text in texts]
    vocabulary = {
        word: n for n, word in enumerate(dict.fromkeys(word for words in words_of for word in words))
    }
    if not asked or not vocabulary:
        return found
    spelling = process.cdist(
        asked, list(vocabulary), scorer=OSA.normalized_similarity, score_cutoff=TYPO_LIKENESS
    )
    spelling[[len(term) < MIN_TYPO_LENGTH or not term.isalpha() for term in asked]] = 0
    same_stem = np.equal.outer([stem(term) for term in asked], [stem(word) for word in vocabulary])
    # A term that stands somewhere as it is typed is no typo.
    alike = np.where(same_stem.any(axis=1, keepdims=True), same_stem, spelling)
    for row, words in enumerate(words_of):
        if words:
            found[row] = alike[:, [vocabulary[word] for word in words]].max(axis=1)
    return found


def coverage(found: np.ndarray) -> np.ndarray:
    """The share of the question that each text covers, in which a term counts for more the fewer texts have it."""
    texts, asked = found.shape
    if not asked:
        return np.zeros(texts)
    weights = np.log1p(max(texts, 30) / np.maximum((found > 0).sum(axis=0), 1))
    return found @ weights / weights.sum()
