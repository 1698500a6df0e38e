"""English number words, and units with their size in their dimension's base unit."""

MINUTE, HOUR, DAY = 60, 3600, 86400
MONTH = 365 * DAY / 12


def _counted(words: str, *, start: int, step: int = 1) -> dict[str, int]:
    return {word: start + index * step for index, word in enumerate(words.split())}


SMALL_NUMBERS = _counted(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen",
    start=0,
)
TENS = _counted("twenty thirty forty fifty sixty seventy eighty ninety", start=20, step=10)
ORDINALS = _counted(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
    start=1,
) | {"thirtieth": 30}
SCALES = {"dozen": 12, "hundred": 100, "thousand": 1e3, "million": 1e6, "billion": 1e9}
SCALE_SUFFIXES = {"k": 1e3, "m": 1e6, "mm": 1e6, "bn": 1e9, "b": 1e9}
PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "eighth": 8, "tenth": 10}
TIMES = {"once": 1, "twice": 2, "thrice": 3}
CURRENCY_SIGNS = {"$": "dollar", "€": "euro", "£": "pound", "¥": "yen"}

PERIODS = {
    "half hourly": HOUR / 2,
    "hourly": HOUR,
    "daily": DAY,
    "nightly": DAY,
    "weekly": 7 * DAY,
    "fortnightly": 14 * DAY,
    "monthly": MONTH,
    "quarterly": 3 * MONTH,
    "half yearly": 6 * MONTH,
    "semiannually": 6 * MONTH,
    "semi annually": 6 * MONTH,
    "yearly": 12 * MONTH,
    "annually": 12 * MONTH,
}

_UNITS_BY_DIMENSION: dict[str, dict[str, float]] = {
    "duration": {
        "ms|millisecond": 0.001,
        "s|sec|second": 1,
        "min|minute": MINUTE,
        "h|hr|hour": HOUR,
        "d|day|calendar day|night": DAY,
        "wk|week": 7 * DAY,
        "fortnight": 14 * DAY,
        "month|calendar month": MONTH,
        "quarter": 3 * MONTH,
        "yr|year|calendar year": 12 * MONTH,
        "decade": 120 * MONTH,
    },
    "working time": {"business day|working day|workday|weekday": 1, "business week|working week": 5},
    "share": {"%|percent|per cent|pct|percentage point": 0.01, "bp|basis point": 0.0001},
    "data": {
        "byte": 1,
        "kb|kilobyte": 1e3,
        "mb|megabyte": 1e6,
        "gb|gigabyte": 1e9,
        "tb|terabyte": 1e12,
        "kib|kibibyte": 2**10,
        "mib|mebibyte": 2**20,
        "gib|gibibyte": 2**30,
        "tib|tebibyte": 2**40,
    },
    "length": {
        "mm|millimetre|millimeter": 0.001,
        "cm|centimetre|centimeter": 0.01,
        "m|metre|meter": 1,
        "km|kilometre|kilometer": 1000,
        "inch|inches": 0.0254,
        "ft|foot|feet": 0.3048,
        "mile": 1609.344,
    },
    "mass": {"mg|milligram": 0.001, "g|gram": 1, "kg|kilo|kilogram": 1e3, "tonne|ton|metric ton": 1e6},
    "volume": {"ml|millilitre|milliliter": 0.001, "l|litre|liter": 1},
    "power": {"watt": 1, "kw|kilowatt": 1e3, "mw|megawatt": 1e6, "gw|gigawatt": 1e9},
    "energy": {"kwh|kilowatt hour": 1, "mwh|megawatt hour": 1e3, "gwh|gigawatt hour": 1e6},
    "speed": {"m/s": 3.6, "km/h|kph": 1, "mph": 1.609344},
    "dollar": {"dollar|usd": 1, "cent": 0.01},
    "euro": {"euro|eur": 1},
    "pound": {"pound|gbp": 1, "pence": 0.01},
    "yen": {"yen|jpy": 1},
}
UNITS = {
    name: (dimension, size)
    for dimension, units in _UNITS_BY_DIMENSION.items()
    for names, size in units.items()
    for name in names.split("|")
}
