"""Reads a time from text, row by row, by the rules of the Joda library that Trino uses. Also names zones."""

import re
from calendar import isleap
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, timedelta
from itertools import product
from typing import Any
from zoneinfo import ZoneInfo

from fr_assets.pipelines.backtrack.trino.functions.time_patterns import Field, Piece, pieces_of

MONTHS = "January February March April May June July August September October November December".split()
DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
NAMES = {
    "M": {name: number for number, month in enumerate(MONTHS, 1) for name in (month, month[:3])},
    "E": {name: number for number, day in enumerate(DAYS, 1) for name in (day, day[:3])},
    "a": {"AM": 0, "PM": 1},
    "G": {"AD": 1},
}
ABBREVIATIONS = {
    **dict.fromkeys(("UTC", "UT", "GMT"), "UTC"),
    **{
        f"{initial}{season}T": f"America/{city}"
        for initial, city in zip("ECMP", ("New_York", "Chicago", "Denver", "Los_Angeles"), strict=True)
        for season in "SD"
    },
}
OFFSET = r"[Zz]|[+-]\d\d(?::?[0-5]\d)?"
ISO_DATE = r"(?P<y>\+?\d{1,9})(?:-(?P<D>\d{3})|-(?P<M>\d\d?)(?:-(?P<d>\d\d?))?|-W(?P<w>\d\d?)(?:-(?P<e>\d))?)?"
ISO_TIME = r"(?P<H>\d\d?)(?::(?P<m>\d\d?)(?::(?P<s>\d\d?))?)?(?:[.,](?P<fraction>\d{1,9}))?"
ISO_TIMESTAMP = rf"(?=.)(?:{ISO_DATE})?(?:T(?:{ISO_TIME})?(?P<zone>{OFFSET})?)?"


def _within(value: int, least: int, most: int) -> int:
    if not least <= value <= most:
        raise ValueError(f"{value} is not between {least} and {most}")
    return value


def _in_week(t: datetime, year: int = 0, week: int = 0, day: int = 0) -> datetime:
    old = t.isocalendar()
    return datetime.combine(date.fromisocalendar(year or old.year, week or old.week, day or old.weekday), t.time())


# How each field is set, in Joda's order. So a later one overrules an earlier: a weekday moves the date within its week.
SETTERS: dict[str, Callable[[datetime, int], datetime]] = {
    "x": lambda t, n: _in_week(t, year=_within(n, 1, 9999)),
    "y": lambda t, n: t.replace(year=n),
    "M": lambda t, n: t.replace(month=n),
    "w": lambda t, n: _in_week(t, week=_within(n, 1, 53)),
    "D": lambda t, n: t.replace(month=1, day=1) + timedelta(_within(n, 1, 365 + isleap(t.year)) - 1),
    "d": lambda t, n: t.replace(day=n),
    "e": lambda t, n: _in_week(t, day=_within(n, 1, 7)),
    "a": lambda t, n: t.replace(hour=t.hour % 12 + 12 * n),
    "H": lambda t, n: t.replace(hour=n),
    "k": lambda t, n: t.replace(hour=_within(n, 1, 24) % 24),
    "h": lambda t, n: t.replace(hour=t.hour // 12 * 12 + _within(n, 1, 12) % 12),
    "K": lambda t, n: t.replace(hour=t.hour // 12 * 12 + _within(n, 0, 11)),
    "m": lambda t, n: t.replace(minute=n),
    "s": lambda t, n: t.replace(second=n),
    "S": lambda t, n: t.replace(microsecond=1000 * n),
}


def _clock(fields: dict[str, int]) -> datetime:
    """Joda sets the fields twice. A week or its year moves the date to its start, in the first round or if last."""
    if not fields.keys() & set("xy") and fields.keys() & set("MwDde"):
        fields = {"y": 2000, **fields}
    clock, letters = datetime(1970, 1, 1), [letter for letter in SETTERS if letter in fields]
    for first_round, letter in product((True, False), letters):
        clock = SETTERS[letter](clock, fields[letter])
        if letter in "xw" and (first_round or letter == letters[-1]):
            clock = _in_week(clock, week=int(letter == "x"), day=1)
    return clock


def _shape(piece: Piece) -> str:
    match piece:
        case str():
            return f"(?i:{re.escape(piece)})"
        case Field("Z", count):
            return OFFSET if count < 3 else r"[A-Z][\w/+-]*"
        case Field("z"):
            return "|".join(sorted(ABBREVIATIONS, key=len, reverse=True))
        case Field(letter, _, 0):
            spellings = (each for name in NAMES[letter] for each in (name, name.lower(), name.upper()))
            return "|".join(sorted(spellings, key=len, reverse=True))
        case Field(digits=2) if piece.is_short_year:
            return r"\d\d"
    return r"\+?" * (piece.letter in "xy") + rf"\d{{1,{piece.digits}}}"


def _number(field: Field, text: str) -> int:
    if not field.digits:
        return next(number for name, number in NAMES[field.letter].items() if name.lower() == text.lower())
    if field.letter == "S":
        return int(text[:3].ljust(3, "0"))
    if field.is_short_year and len(text) == 2:
        start = field.century_start or datetime.now(UTC).year - 80
        return start + (int(text) - start) % 100
    return int(text)


def _read(text: str, pieces: Sequence[Piece]) -> tuple[datetime, str]:
    # Each piece takes all that it can, and gives nothing back.
    if not (found := re.fullmatch("".join(f"((?>{_shape(each)}))" for each in pieces), text, re.ASCII)):
        raise ValueError("it has another shape")
    fields, zone = {}, "UTC"
    for piece, part in zip(pieces, found.groups(), strict=True):
        match piece:
            case Field("z"):
                zone = ABBREVIATIONS[part]
            case Field("Z"):
                zone = "UTC" if part == "z" else part
            case Field(letter):
                fields[letter.replace("Y", "y").replace("E", "e")] = _number(piece, part)
    if "C" in fields:
        fields["y"] = 100 * fields["C"] + fields.get("y", 0) % 100
    clock = _clock(fields)
    if "/" in zone and _is_skipped(clock, zone):
        raise ValueError("daylight saving skips that time")
    return clock, zone


def _is_skipped(clock: datetime, zone: str) -> bool:
    region = ZoneInfo(zone)
    return clock.replace(tzinfo=region).astimezone(UTC).astimezone(region).replace(tzinfo=None) != clock


def by_pattern(text: str, pattern: str, dialect: str, tried: bool) -> dict[str, object] | None:
    pieces = pieces_of(pattern, dialect)
    try:
        clock, zone = _read(text, pieces)
    except (ValueError, OverflowError, KeyError) as error:
        if tried:
            return None
        raise ValueError(f"'{text}' is not a time of the pattern '{pattern}': {error.args[0]}") from None
    return {"clock": clock, "zone": zone}


def _iso(text: str, shape: str) -> tuple[datetime, str]:
    if not (found := re.fullmatch(shape, text, re.ASCII | re.IGNORECASE)):
        raise ValueError(f"'{text}' is not in the form of ISO 8601")
    parts = {name: part for name, part in found.groupdict().items() if part}
    fields = {letter: int(part) for letter, part in parts.items() if letter in SETTERS}
    if "w" in fields:
        fields["x"] = fields.pop("y")
    # The fraction is of the last unit.
    unit = 1000 if "s" in fields else 60_000 if "m" in fields else 3_600_000
    milliseconds = int(parts.get("fraction", "").ljust(9, "0")) * unit // 10**9
    try:
        return _clock(fields) + timedelta(milliseconds=milliseconds), parts.get("zone", "UTC").upper()
    except (ValueError, OverflowError) as error:
        raise ValueError(f"'{text}' is not a valid date or time: {error}") from None


def iso_timestamp(text: str) -> dict[str, object]:
    clock, zone = _iso(text, ISO_TIMESTAMP)
    return {"clock": clock, "zone": zone}


def iso_date(text: str) -> date:
    return _iso(text, ISO_DATE)[0].date()


def zone_name(time: dict[str, Any], letters: int) -> str:
    from babel.dates import get_timezone_name

    if time["zone"][0] in "+-":
        return str(time["zone"])
    local = time["utc"].replace(tzinfo=UTC).astimezone(ZoneInfo(time["zone"]))
    if letters > 3:
        return get_timezone_name(local, locale="en_US")
    return str(local.tzname())
