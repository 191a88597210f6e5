"""Time macros: `@[{yyyy-MM-dd}]` and `@[{yyyyMMddHH}-{2hour}]`, with Java's date patterns."""

import calendar
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from fr_assets.pipelines.backtrack.errors import TaskError

# `@[` alone is not a macro, since regular expressions for e-mail addresses contain it.
OPENING = re.compile(r"@\[\s*+(?:\{|yy|YY)|@\{(?:yy|YY)")
OFFSET = re.compile(r"\s*+([+-])\s*+\{\s*+([+-]?[0-9]{1,9})\s*+(minute|hour|day|week|month)s?\s*+\}", re.IGNORECASE)
MACRO = re.compile(rf"@\[\s*+\{{([^{{}}]{{1,200}})\}}((?:{OFFSET.pattern}){{0,10}})\s*+\]", re.IGNORECASE)
PATTERN_PART = re.compile(r"''|'(?:[^']|'')*+'|([A-Za-z])\1*|[^A-Za-z']+")

# Java's pattern letters, each with the most repetitions that mean the same in Babel.
LETTERS = dict.fromkeys("yYwWDdFuHkKhmsS", 200) | {"M": 4, "L": 4, "E": 4, "G": 1, "a": 1, "z": 1, "Z": 1, "X": 3}


def shifted(moment: datetime, count: int, unit: str) -> datetime:
    """Months are clamped to their last day. Raises `ValueError` or `OverflowError` outside the calendar."""
    if unit != "month":
        return moment + timedelta(**{f"{unit}s": count})
    year, month = divmod(moment.year * 12 + moment.month - 1 + count, 12)
    return moment.replace(year, month + 1, min(moment.day, calendar.monthrange(year, month + 1)[1]))


@dataclass(frozen=True)
class Macro:
    text: str
    parts: tuple[str, ...]
    offsets: tuple[tuple[int, str], ...]

    def value(self, reference: datetime) -> str:
        try:
            for count, unit in self.offsets:
                reference = shifted(reference, count, unit)
            return "".join(_formatted(part, reference) for part in self.parts)
        except (ValueError, OverflowError):
            raise TaskError(f"the time macro {self.text} gives a time outside the years 1 to 9999") from None


def expand(text: str, reference: datetime) -> str:
    return substitute(text, lambda macro: macro.value(reference))


def substitute(text: str, replacement: Callable[[Macro], str]) -> str:
    pieces, position = [], 0
    while opening := OPENING.search(text, position):
        match = MACRO.match(text, opening.start())
        if not match:
            start, bracket, _ = text[opening.start() : opening.start() + 60].partition("]")
            raise TaskError(
                f"the time macro {start}{bracket} is malformed: write it like @[{{yyyy-MM-dd}}] or "
                "@[{yyyyMMdd}-{1day}], with minute, hour, day, week or month"
            )
        pieces += [text[position : match.start()], replacement(_parse(match))]
        position = match.end()
    return "".join(pieces) + text[position:]


def _parse(match: re.Match[str]) -> Macro:
    parts = [each[0] for each in PATTERN_PART.finditer(match[1])]
    if "".join(parts) != match[1]:
        raise TaskError(f"the time macro {match[0]} has a quote that is not closed")
    for letter in (part[0] for part in parts):
        if letter.isascii() and letter.isalpha() and letter not in LETTERS:
            raise TaskError(f"the time macro {match[0]} has the unknown pattern letter {letter}: write '{letter}'")
    offsets = [(int(n) * (-1 if sign == "-" else 1), unit.casefold()) for sign, n, unit in OFFSET.findall(match[2])]
    if not all(unit.isascii() for _, unit in offsets):
        raise TaskError(f"the time macro {match[0]} has an unknown unit")
    return Macro(match[0], tuple(parts), tuple(offsets))


def _formatted(part: str, moment: datetime) -> str:
    from babel.dates import DateTimeFormat

    letter = part[0]
    if letter == "'":
        return "'" if part == "''" else part[1:-1].replace("''", "'")
    if letter not in LETTERS:
        return part
    # Babel reads S as a fraction of a second and u as a year, unlike Java.
    if letter in "Su":
        return str(moment.microsecond // 1000 if letter == "S" else moment.isoweekday()).zfill(len(part))
    if letter == "Y":
        # Java's weeks start on Sunday, and belong to the year of their Saturday.
        moment, part = moment + timedelta((5 - moment.weekday()) % 7), part.lower()
    return DateTimeFormat(moment.replace(tzinfo=UTC), "en_US")[part[: LETTERS[letter]]]
