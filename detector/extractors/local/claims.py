"""Finds the claim that a "yes" affirms in the assistant's turn, and the ways to state it."""

import re

from detector.extractors.local.words import meaning, split_sentences

MAX_SUBJECT_WORDS = 9

_HEDGE = re.compile(
    r"""\b(?:to\ (?:confirm|check|be\ sure|clarify)(?=[,:]|\ that|\ ?[-–—])(?:\ that)?
        |(?:can|could)\ you\ confirm(?:\ that|\ whether)?
        |(?:am\ i|is\ it)\ (?:right|correct|true)(?:\ in\ thinking|\ to\ assume)?\ that
        |(?:should|can|may)\ i\ assume(?:\ that)?
        |i(?:['’]m|\ am|['’]ll)?\ (?:assum\w+|guess\w*|understand|take\ it)(?:\ that|\ it)?
        |my\ understanding\ is(?:\ that)?|it\ (?:looks|seems|appears)\ (?:like|that|as\ if|as\ though)
    )[\s,:–—-]+(?=\w|`)""",
    re.I | re.X,
)
_QUESTION_TAG = re.compile(r"(?:[,;]|\s?[-–—])\s*(?:is that (?:right|correct)|right|correct|yes)\?$", re.I)
_NO_CLAIM = re.compile(
    r"(?:is|does|would) (?:that|this)\b|(?:have|did|do) i\b|(?:can|could) you confirm\W*$"
    r"|(?:shall|want|would you)\b|if so"
    r"|i['’](?:ve|ll)\b|i (?:have|can|haven['’]t)\b|here['’]?s\b|here (?:is|are)\b|let me\b",
    re.I,
)
_SEEMING = re.compile(r"\b(?:seem|appear)(?P<singular>s)? to (?P<verb>\w+)")
_AUXILIARY = r"(?:is|are|was|were|has|have|can|must|should|will|do|does)"
_PREAMBLE = re.compile(
    rf"^(?:(?:so|and|ok|okay),? |[^:]{{0,70}}: |[^,]{{0,50}}(?:,| [-–—]) (?={_AUXILIARY} ))", re.I
)
_INVERTED = re.compile(rf"(?P<auxiliary>{_AUXILIARY}) (?P<rest>.+)", re.I)


def affirmed_claim(assistant: str, answer: str) -> str:
    """Without "just to confirm" and ", right?". It still ends in "?" if it is asked with its verb first."""
    sentences = [
        sentence
        for sentence in split_sentences(assistant.replace("**", ""))[-4:]
        if len(meaning(sentence)) > 1 and (_HEDGE.search(sentence) or not _NO_CLAIM.match(sentence))
    ]
    if not sentences:
        return ""
    claim = _QUESTION_TAG.sub("", max(reversed(sentences), key=lambda sentence: _appeal(sentence, answer)))
    claim = _SEEMING.sub(_plain_verb, claim)
    if hedges := list(_HEDGE.finditer(claim)):
        claim = claim[hedges[-1].end() :]
    claim = _PREAMBLE.sub("", claim).strip("¿?？. ")
    return f"{claim}?" if _INVERTED.match(claim) else claim


def as_statements(claim: str) -> list[str]:
    """A rule cannot tell where a question's subject ends, so there is a statement for each place."""
    question = _INVERTED.fullmatch(claim.removesuffix("?"))
    if not question:
        return [claim]
    auxiliary, words = question["auxiliary"].lower(), question["rest"].split()
    if words[0] == "I":
        return [" ".join(words[1:])]
    words = [{"you": "we", "your": "our"}.get(word, word) for word in words]
    if auxiliary == "do":
        return [" ".join(words)]
    return [
        " ".join([*words[:at], *_verb(auxiliary, words[at]), *words[at + 1 :]])
        for at in range(1, min(len(words), MAX_SUBJECT_WORDS + 1))
    ] or [claim]


def _verb(auxiliary: str, following: str) -> list[str]:
    if auxiliary != "does":
        return [auxiliary, following]
    if following == "have":
        return ["has"]
    return [re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(s|sh|ch|x|o)$", r"\1e", following)) + "s"]


def _appeal(sentence: str, answer: str) -> float:
    """How much the sentence looks like the one that is being answered."""
    is_tentative = sentence.endswith(("?", "？")) or _HEDGE.search(sentence) or _SEEMING.search(sentence)
    return bool(is_tentative) + 0.4 * len(meaning(sentence) & meaning(answer))


def _plain_verb(seeming: re.Match[str]) -> str:
    verb = seeming["verb"]
    if seeming["singular"]:
        return "is" if verb == "be" else _verb("does", verb)[0]
    return "are" if verb == "be" else verb
