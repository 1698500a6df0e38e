"""Dates as people and spreadsheets write them. One that could mean two days is refused."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time

_YEAR_LAST = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4})\b", re.ASCII)
_WITH_TIME = re.compile(r"(.*?)(?:(?:,? |T)(\d{1,2}:\d\d.*))?", re.DOTALL)
_DAYS = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_TIMES = ("%H:%M", "%H:%M:%S", "%I:%M%p", "%I:%M:%S%p")
_LONGEST = 60


class UnclearDate(ValueError):
    """Its message continues a sentence that begins with the column's name."""


def is_day_first(texts: Iterable[str]) -> bool | None:
    """What a file's own dates prove, as 31/01/2024 does. None if they prove nothing, or both."""
    found = filter(None, (_YEAR_LAST.match(text.strip()) for text in texts))
    proven = {int(day[1]) > 12 for day in found if day[2] != "." and (int(day[1]) > 12) != (int(day[3]) > 12)}
    return proven.pop() if len(proven) == 1 else None


def read_moment(text: str, *, day_first: bool | None = None) -> datetime:
    """In UTC unless it says otherwise."""
    text = " ".join(text.split())
    moment = None
    if len(text) <= _LONGEST and (parts := _WITH_TIME.fullmatch(text)):
        day, clock = _day(parts[1], day_first), _time(parts[2] or "00:00")
        if day and clock:
            moment = datetime.combine(day, clock, clock.tzinfo or UTC)
    if moment is None:
        raise UnclearDate("is not a date with a day, a month and a four-digit year. Write it as YYYY-MM-DD.")
    if not 1900 <= moment.year <= 9000:
        raise UnclearDate("must lie between the years 1900 and 9000. Leave it empty for no limit.")
    return moment.astimezone(UTC)


def _day(text: str, day_first: bool | None) -> date | None:
    if numbers := _YEAR_LAST.fullmatch(text):
        first, second = int(numbers[1]), int(numbers[3])
        # Nobody writes the month first with dots.
        if numbers[2] == "." or max(first, second) > 12 or first == second:
            day_first = numbers[2] == "." or first > 12
        if day_first is None:
            raise UnclearDate(f"is {text}, where the day or the month may be first. Write it as YYYY-MM-DD.")
        day, month = (first, second) if day_first else (second, first)
        text = f"{numbers[4]} {month} {day}"
    with suppress(ValueError):
        return date.fromisoformat(text)
    spaced = " ".join(re.sub(r"[-/.,]|(?<=\d)(?:st|nd|rd|th)\b", " ", text).split())
    for shape in _DAYS:
        with suppress(ValueError):
            return datetime.strptime(spaced, shape).replace(tzinfo=UTC).date()
    return None


def _time(text: str) -> time | None:
    text = text.upper().replace(" ", "").removesuffix("UTC")
    with suppress(ValueError):
        return time.fromisoformat(text)
    for shape in _TIMES:
        with suppress(ValueError):
            return datetime.strptime(text, shape).replace(tzinfo=UTC).time()
    return None
