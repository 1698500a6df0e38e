"""New rows made from the labelled ones, so that neither style nor length gives the label away."""

import random
import re
from dataclasses import replace

import yaml

from detector.extractors.local.statements import as_sentence, capitalised, substance
from detector.extractors.local.words import split_sentences
from training.extractor.rows import DATA, Fact, Row

PHRASES: dict[str, list[str]] = yaml.safe_load((DATA / "phrases.yaml").read_text(encoding="utf-8"))

_AUXILIARIES = ("is", "are", "must", "can", "should", "may")
_VERBS = (
    "mean|count|run|need|use|start|close|include|exclude|own|require|stand|live|come|expire|take|belong|hold"
    "|cover|approve|maintain|end|last|refer|store|contain|mark|sign|handle|get|keep|report|happen|sit"
)
_CLAIM = re.compile(
    r"(?P<subject>(?!Never|Always|Do|Use|We|There|In|For|When|If|On|At|Only|No|Every|All)[^\s,;:]+(?: [^\s,;:]+){0,5}?)"
    rf" (?P<verb>{'|'.join(_AUXILIARIES)}|(?:{_VERBS})s) (?P<rest>(?:(?!\. )[^;])+)\."
)
_AMOUNT = re.compile(
    r"(?<!\S)(?:the (?=\d+th))?[$€£]?(?P<number>\d+)(?:th|%|k|:\d\d|,\d{3})?"
    r"(?: (?:working |business )?(?:day|week|month|year|hour|minute|second)s)?(?=[ .,](?!\d))"
)


def phrase(kind: str) -> str:
    return random.choice(PHRASES[kind])


def standalone_facts(rows: list[Row]) -> list[Fact]:
    return [
        fact
        for row in rows
        for fact in row.facts
        if row.english and fact.type != "confirmation" and not row.leans(fact)
    ]


def spliced(host: Row, fact: Fact) -> Row:
    """The fact as an aside in a turn that has none."""
    quote = substance(fact.quote) or fact.quote
    fact = replace(fact, quote=quote, type=fact.type and "unprompted_definition")
    aside = (phrase("introductions") if fact.type else "") + quote
    return replace(host, text=_inserted(host.text, aside), facts=(fact,))


def spliced_negative(host: Row, guest: Row) -> Row:
    return replace(
        host, text=_inserted(host.text, phrase("introductions").replace("Remember: ", "") + guest.text)
    )


def stated(fact: Fact) -> Row:
    """The fact alone, as a plain correction or a plain statement, with or without a turn before."""
    corrects = random.random() < 0.55
    quote = random.choice([substance(fact.quote) or fact.quote, fact.content.removesuffix(".")])
    lead_in = phrase("denials" if corrects else "introductions")
    quote = _uncapitalised(quote) if lead_in and not lead_in.endswith(". ") else quote
    return Row(
        before=random.choice(["", "", phrase("remarks")]),
        text=lead_in + quote + random.choice(["", ".", ".", f". {phrase('requests')}"]),
        facts=(replace(fact, quote=quote, type="correction" if corrects else "unprompted_definition"),),
    )


def withdrawn(row: Row) -> Row:
    """Stated and taken back in one turn."""
    return replace(
        row, text=f"{row.text.rstrip('.')}{random.choice(['. ', '... '])}{phrase('retractions')}", facts=()
    )


def joined(first: Row, fact: Fact) -> Row:
    """A second fact after the turn's own."""
    quote = substance(fact.quote) or fact.quote
    link = random.choice(
        [". Also, ", ". ", ". And ", ", and ", "; ", "\n", "\n- ", ". Oh and ", ". Separately, "]
    )
    second = replace(fact, quote=quote, type="unprompted_definition")
    text = first.text.rstrip(".") + link + quote
    facts = [replace(own, quote=own.quote.rstrip(".")) for own in first.facts]
    return replace(first, text=text, facts=(*facts, second))


def padded(row: Row, filler: str) -> Row:
    """Assistants say more than the written rows make them say."""
    if not row.before:
        return row
    offers = (
        row.facts and row.facts[0].type != "confirmation" and "?" not in row.before and random.random() < 0.5
    )
    return replace(row, before=f"{filler} {row.before}" + (f" {phrase('offers')}" if offers else ""))


def leaning(fact: Fact, other: Fact) -> Row | None:
    """An exchange in which the person leaves the subject, or the whole claim, to the assistant's turn.

    `other` lends its words to a wrong claim.
    """
    parts = _CLAIM.fullmatch(fact.content)
    claim = _uncapitalised(fact.content.removesuffix("."))
    amounts = list(_AMOUNT.finditer(fact.content))
    if len(amounts) == 1 and amounts[0].start() > 15 and random.random() < 0.7:
        right, number = amounts[0][0], amounts[0]["number"]
        wrong = right.replace(number, str(int(number) + random.choice([1, 2, 5, 10, 15, 30])), 1)
        before = phrase("wrong_claims").format(claim=claim.replace(right, wrong))
        quote = phrase("new_values").format(right=right, wrong=wrong)
        return _exchange(before, phrase("denials"), replace(fact, quote=quote, type="correction"))
    if not parts:
        return None
    subject, verb, rest = _uncapitalised(parts["subject"]), parts["verb"], parts["rest"]
    if random.random() < 0.5 and verb.endswith(("s", "are")):
        quote = f"{'they' if verb == 'are' else 'it'} {verb} {rest}"
        quote = random.choice([quote, re.sub("^it is", random.choice(["it's", "its", "that's"]), quote)])
        if borrowed := _CLAIM.fullmatch(other.content):
            wrong_verb = (
                verb if borrowed["verb"] in ("is", "are") and verb in ("is", "are") else borrowed["verb"]
            )
            before = phrase("wrong_claims").format(claim=f"{subject} {wrong_verb} {borrowed['rest']}")
            return _exchange(before, phrase("denials"), replace(fact, quote=quote, type="correction"))
        before = phrase("mentions").format(subject=subject)
        return _exchange(
            before, phrase("introductions"), replace(fact, quote=quote, type="unprompted_definition")
        )
    question = f"{verb} {subject} {rest}" if verb in _AUXILIARIES else f"does {subject} {verb[:-1]} {rest}"
    before = phrase("checks").format(claim=claim, question=question)
    return _exchange(before, "", replace(fact, quote=phrase("assents"), type="confirmation"))


def _exchange(before: str, lead_in: str, fact: Fact) -> Row:
    request = f". {phrase('requests')}" if random.random() < 0.3 else ""
    opening = f"{phrase('remarks')} " if random.random() < 0.5 else ""
    quote = fact.quote.rstrip(".") if request else fact.quote
    fact = replace(fact, quote=quote, content=as_sentence(fact.content))
    return Row(before=opening + capitalised(before), text=lead_in + quote + request, facts=(fact,))


def _inserted(text: str, aside: str) -> str:
    sentences = split_sentences(text[:300])
    sentences.insert(random.randint(0, len(sentences)), aside)
    return " ".join(part if part[-1] in ".?!:" else part + random.choice("..,") for part in sentences).rstrip(
        ","
    )


def _uncapitalised(text: str) -> str:
    return text[0].lower() + text[1:] if text[1:2].islower() or text.startswith("A ") else text
