"""The geometry of a chart of days, in percent, so that it fills any width without stretching its text."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date

BAR_SHARE = 0.72
LEAST_HEIGHT = 1.5
# A limit further above the highest bar than this is not drawn, since it would flatten them all.
LIMIT_IN_SIGHT = 4


@dataclass(frozen=True, kw_only=True)
class Bar:
    day: date
    text: str
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True, kw_only=True)
class DayChart:
    bars: list[Bar]
    top: str
    today: str
    total: str
    is_empty: bool
    limit_y: float | None


def day_chart(
    values: Mapping[date, float], show: Callable[[float], str], limit: float | None = None
) -> DayChart:
    highest = max(values.values())
    drawn_limit = limit if limit and limit <= highest * LIMIT_IN_SIGHT else 0
    top, slot = max(highest, drawn_limit), 100 / len(values)
    bars = []
    for position, (day, value) in enumerate(values.items()):
        height = max(100 * value / top, LEAST_HEIGHT) if value else 0
        x = slot * (position + (1 - BAR_SHARE) / 2)
        bars.append(
            Bar(day=day, text=show(value), x=x, y=100 - height, width=slot * BAR_SHARE, height=height)
        )
    return DayChart(
        bars=bars,
        top=show(top),
        today=bars[-1].text,
        total=show(sum(values.values())),
        is_empty=not highest,
        limit_y=100 * (1 - drawn_limit / top) if drawn_limit else None,
    )
