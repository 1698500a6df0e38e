"""Finds the quantities in a sentence, so that "two weeks" can be compared with "14 days"."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from detector.judges.local import units


@dataclass(frozen=True, slots=True)
class Quantity:
    dimension: str
    value: float
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def equals(self, other: "Quantity") -> bool:
        if self.dimension != other.dimension:
            return False
        return (
            math.isclose(self.value, other.value)
            or math.isclose(self._loose_value(), other.value)
            or math.isclose(self.value, other._loose_value())
        )

    def _loose_value(self) -> float:
        """People write 1 GB for 1024 MB, and a month for 30 days."""
        if self.dimension == "data" and self.value % 1e6 == 0 and len(re.sub(r"\D", "", self.text)) < 4:
            return self.value * 1.024
        if (
            self.dimension == "duration"
            and re.search("month|quarter", self.text)
            and self.value < 12 * units.MONTH
        ):
            return self.value / units.MONTH * 30 * units.DAY
        return self.value


def _any_of(words: Iterable[str]) -> str:
    return "(?:" + "|".join(word.replace(" ", "[ -]") for word in sorted(words, key=len, reverse=True)) + ")"


_DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,5}(?!\d)(?:\.\d{1,9})?|\d{1,18}(?:[.,]\d{1,9})?)"
_SCALE = _any_of(units.SCALES)
_BELOW_100 = (
    rf"(?:{_any_of(units.TENS)}(?:[ -]{_any_of(units.SMALL_NUMBERS)})?|{_any_of(units.SMALL_NUMBERS)})\b"
)
_NUMBER = (
    rf"(?:(?:{_DIGITS}|{_BELOW_100}|(?:half )?a(?= {_SCALE}\b))"
    rf"(?:[ -]{_SCALE}\b(?: (?:and )?{_BELOW_100})?){{0,3}}(?: and a half)?)"
)
_UNIT = rf"(?P<unit>{_any_of(units.UNITS)})s?(?!\w)"
_TIME_UNIT = (
    rf"(?P<unit>{_any_of(name for name, (kind, _) in units.UNITS.items() if kind == 'duration')})s?\b"
)
_SUFFIX = rf"(?P<suffix>{_any_of(units.SCALE_SUFFIXES)}\b)?"


def _number(text: str) -> float:
    text, half, _ = text.partition(" and a half")
    total = group = 0.0
    for word in re.split("[ -]", text):
        if word in units.SCALES:
            group = (group or 1) * units.SCALES[word]
            if units.SCALES[word] >= 1000:
                total, group = total + group, 0
        elif word[0].isdigit():
            group += float(re.sub(r",(?=\d{3}(?!\d))", "", word).replace(",", "."))
        else:
            group += units.SMALL_NUMBERS.get(word) or units.TENS.get(word) or (0.5 if word == "half" else 0)
    return total + group + (0.5 if half else 0)


def _unit(found: re.Match[str]) -> tuple[str, float]:
    return units.UNITS[found["unit"].replace("-", " ")]


def _amount(found: re.Match[str]) -> float:
    return _number(found["number"]) * units.SCALE_SUFFIXES.get(found["suffix"], 1)


def _clock(found: re.Match[str]) -> tuple[str, float]:
    hour = _number(found["hour"])
    if found["half"]:
        hour = hour % 12 + (0 if found["half"].startswith("a") or "morning" in found["half"] else 12)
    return "clock", (hour * 60 + int(found["minute"] or 0)) % 1440


def _measure(found: re.Match[str]) -> tuple[str, float]:
    dimension, size = _unit(found)
    return dimension, _amount(found) * size


def _times(found: re.Match[str]) -> tuple[str, float]:
    return "duration", _unit(found)[1] / (units.TIMES.get(found["times"]) or _number(found["number"]) or 1)


def _every(found: re.Match[str]) -> tuple[str, float]:
    return "duration", _unit(found)[1] * (2 if found["other"] else _number(found["number"] or "1"))


def _part_of_unit(found: re.Match[str]) -> tuple[str, float]:
    dimension, size = _unit(found)
    return dimension, size * _number(found["number"] or "1") / units.PARTS[found["part"]]


_PART = rf"(?:(?P<number>{_BELOW_100})[ -]|an? )?(?P<part>{_any_of(units.PARTS)})s?"
_HALF_OF_DAY = r"[ap]\.m\.|[ap]m\b|in the (?:morning|afternoon|evening)"

# Where two forms overlap, the earlier one counts.
_FORMS: list[tuple[str, Callable[[re.Match[str]], tuple[str, float]]]] = [
    (r"\d{4}-\d\d-\d\d\b", lambda found: ("date", int(found[0].replace("-", "")))),
    (rf"(?P<hour>\d\d?|{_BELOW_100})(?:[:.](?P<minute>\d\d))? ?(?P<half>{_HALF_OF_DAY})", _clock),
    (r"(?P<hour>[0-2]?\d):(?P<minute>[0-5]\d)\b(?P<half>)", _clock),
    (r"(?:noon|midday|midnight)\b", lambda found: ("clock", 0 if found[0] == "midnight" else 720)),
    (
        rf"(?P<sign>[$€£¥]) ?(?P<number>{_NUMBER}){_SUFFIX}",
        lambda found: (units.CURRENCY_SIGNS[found["sign"]], _amount(found)),
    ),
    (rf"(?P<unit>usd|eur|gbp|jpy) ?(?P<number>{_NUMBER}){_SUFFIX}", _measure),
    (rf"(?:(?P<times>{_any_of(units.TIMES)})|(?P<number>{_NUMBER}) times) (?:an?|per) {_TIME_UNIT}", _times),
    (rf"(?:once )?every (?:(?P<other>other |second )|(?P<number>{_NUMBER}) ?)?{_TIME_UNIT}", _every),
    (rf"{_any_of(units.PERIODS)}\b", lambda found: ("duration", units.PERIODS[found[0].replace("-", " ")])),
    (rf"(?P<number>{_NUMBER}) nines\b", lambda found: ("share", 1 - 0.1 ** _number(found["number"]))),
    (
        rf"(?P<number>{_NUMBER}) ?(?:° ?|degrees? )(?P<scale>c|f|celsius|fahrenheit)\b",
        lambda found: (f"degrees {found['scale'][0]}", _number(found["number"])),
    ),
    (rf"{_PART}(?: of)? an? {_UNIT}", _part_of_unit),
    (rf"an? {_TIME_UNIT} and a half", lambda found: ("duration", 1.5 * _unit(found)[1])),
    (rf"(?P<number>{_NUMBER})(?P<suffix>k\b)?[ -]?(?:full |whole )?{_UNIT}", _measure),
    (
        rf"(?P<number>{_NUMBER}){_SUFFIX}(?: [a-z]+){{0,2}}?(?: per | an? | each |/){_TIME_UNIT}",
        lambda found: ("rate", _amount(found) / _unit(found)[1]),
    ),
    (
        rf"(?=half\b|(?:{_BELOW_100}|an?)[ -]){_PART}(?= of\b)",
        lambda found: ("share", _number(found["number"] or "1") / units.PARTS[found["part"]]),
    ),
    (
        rf"(?P<number>{_NUMBER}) (?:in|out of) (?:every )?(?P<whole>{_NUMBER})\b",
        lambda found: ("share", _number(found["number"]) / (_number(found["whole"]) or 1)),
    ),
    (rf"(?:an?|another) (?:full |whole |single )?(?!second|quarter|night)(?=[a-z]{{3}}){_UNIT}", _unit),
    (r"(?P<number>\d{1,3})(?:st|nd|rd|th)\b", lambda found: ("ordinal", int(found["number"]))),
    (
        rf"(?:(?P<tens>{_any_of(units.TENS)})[ -])?(?P<ordinal>{_any_of(units.ORDINALS)})(?![\w-])",
        lambda found: ("ordinal", units.TENS.get(found["tens"], 0) + units.ORDINALS[found["ordinal"]]),
    ),
    (rf"(?P<number>{_NUMBER}){_SUFFIX}(?!\w|\.\d)", lambda found: ("count", _amount(found))),
]
# Digits inside a name ("p95", "eu-west-1", "3.11.2") are no quantity.
_PATTERNS = [(re.compile(rf"(?<![\w.])(?<![a-z]-){form}", re.ASCII), read) for form, read in _FORMS]
_MINUS = re.compile(r"(?<![^\s(])[-−]\Z")
_ASCII_LOWER = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}


def quantities_in(text: str) -> list[Quantity]:
    """In the order of the text."""
    # str.lower may change the length, and with it every position.
    unread = text.translate(_ASCII_LOWER)
    quantities = []
    for pattern, read in _PATTERNS:
        for found in pattern.finditer(unread):
            start, end = found.span()
            dimension, value = read(found)
            if minus := _MINUS.search(text[:start]):
                start, value = minus.start(), -value
            quantities.append(Quantity(dimension, value, text[start:end], start))
            unread = unread[:start] + "\0" * (end - start) + unread[end:]
    return _with_parts_added(sorted(quantities, key=lambda quantity: quantity.start), text)


def _with_parts_added(quantities: list[Quantity], text: str) -> list[Quantity]:
    """Reads "1 hour and 30 minutes" as one duration."""
    whole: list[Quantity] = []
    for part in quantities:
        last = whole[-1] if whole else None
        if (
            last
            and last.dimension == part.dimension == "duration"
            and last.value > part.value
            and text[last.end : part.start] in {" ", " and "}
            and not re.search("ly$|^every", part.text)
        ):
            whole[-1] = Quantity("duration", last.value + part.value, text[last.start : part.end], last.start)
        else:
            whole.append(part)
    return whole
