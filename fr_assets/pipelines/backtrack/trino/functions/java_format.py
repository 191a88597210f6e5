"""Java's `String.format`, which is what Trino's `format` calls."""

import math
import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from functools import lru_cache
from zoneinfo import ZoneInfo

from fr_assets.pipelines.backtrack.trino.functions.strings import UnsupportedError
from fr_assets.pipelines.backtrack.trino.types import INTEGERS

PART = re.compile(
    r"[^%]+|%(?:(?P<index>\d+)\$)?(?P<flags>[-#+ 0,(<]*)(?P<width>\d+)?(?:\.(?P<precision>\d+))?"
    r"(?P<conversion>[tT]?[a-zA-Z%])?",
    re.ASCII,
)
# The flags that each conversion allows. Those in capitals allow the same.
FLAGS = {
    **dict.fromkeys("sbct", "-"),
    **dict.fromkeys("ox", "-#0"),
    **dict.fromkeys("dg", "-+ 0,("),
    "e": "-#+ 0(",
    "f": "-#+ 0,(",
}
# What follows %t, as `strftime` writes it.
OF_DATE = {"F": "%Y-%m-%d", "D": "%m/%d/%y", "e": "%-d", "h": "%b", **{each: f"%{each}" for each in "YyCmdjBbAa"}}
OF_TIME = {"T": "%H:%M:%S", "R": "%H:%M", "r": "%I:%M:%S %p", "k": "%-H", "l": "%-I", "N": "%f000"} | {
    **{each: f"%{each}" for each in "HIMS"},
    **{"L": "%f", "p": "%p"},
}
OF_INSTANT = {"z": "%z", "Z": "%Z", "c": "%a %b %d %H:%M:%S %Z %Y"}


@dataclass(frozen=True)
class Specifier:
    written: str
    # Of its value, from 0.
    position: int
    flags: str
    width: int
    precision: int | None
    conversion: str


@lru_cache(maxsize=256)
def parts_of(template: str) -> list[str | Specifier]:
    parts: list[str | Specifier] = []
    position, following = -1, 0
    for found in PART.finditer(template):
        if not found[0].startswith("%") or found[0] in ("%%", "%n"):
            parts.append({"%%": "%", "%n": "\n"}.get(found[0], found[0]))
            continue
        if "<" not in found["flags"]:
            position = int(found["index"]) - 1 if found["index"] else following
            following += not found["index"]
        precision = None if found["precision"] is None else int(found["precision"])
        flags, width = found["flags"].replace("<", ""), int(found["width"] or 0)
        parts.append(_checked(Specifier(found[0], position, flags, width, precision, found["conversion"] or "?")))
    return parts


def _checked(part: Specifier) -> Specifier:
    letter, flags = part.conversion[0].lower(), set(part.flags)
    if letter in "ha%":
        raise UnsupportedError(f"{part.written} in a format is not supported")
    if (
        letter not in FLAGS
        or part.conversion in ("D", "F", "O")
        or part.position < 0
        or len(flags & set(FLAGS[letter])) < len(part.flags)
        or (flags & {"-", "0"} and not part.width)
        or flags >= {"-", "0"}
        or flags >= {"+", " "}
        or (part.precision is not None and letter in "cdoxt")
    ):
        raise ValueError(f"{part.written} is not valid in a format")
    return part


def format_values(template: str, kinds: str, texts: list[str | None]) -> str:
    values = list(zip(kinds.split(), texts, strict=True))
    pieces = []
    for part in parts_of(template):
        if isinstance(part, str):
            pieces.append(part)
            continue
        if part.position >= len(values):
            raise ValueError(f"format has no value for {part.written}")
        text = _converted(part, *values[part.position])
        text = text.upper() if part.conversion[0].isupper() else text
        padding = " " * (part.width - len(text.encode("utf-16-le")) // 2)
        pieces.append(text + padding if "-" in part.flags else padding + text)
    return "".join(pieces)


def _converted(part: Specifier, kind: str, text: str | None) -> str:
    letter = part.conversion[0].lower()
    if letter == "b":
        return ("false" if text is None else text if kind == "boolean" else "true")[: part.precision]
    if text is None:
        return "null"[: part.precision]
    if letter == "s":
        return _to_string(kind, text)[: part.precision]
    if letter == "d" and kind in INTEGERS:
        return _signed(part, text.startswith("-"), f"{abs(int(text)):{',' * (',' in part.flags)}}")
    if letter in "ox" and kind in INTEGERS:
        prefix = {"o": "0", "x": "0x"}[letter] * ("#" in part.flags)
        return prefix + format(int(text) % 2**64, letter).zfill((part.width - len(prefix)) * ("0" in part.flags))
    if letter in "efg" and kind in ("real", "double", "decimal"):
        return _fractional(part, Decimal(text))
    if letter == "t" and (written := _of_moment(part.conversion[1:], kind, text)):
        return written
    raise ValueError(f"{part.written} in a format does not take the type {kind}")


def _signed(part: Specifier, negative: bool, digits: str) -> str:
    before, after = "".join(each for each in part.flags if each in "+ "), ""
    if negative:
        before, after = ("(", ")") if "(" in part.flags else ("-", "")
    zeros = "0" in part.flags and digits[0].isdigit()
    return before + digits.zfill((part.width - len(before + after)) * zeros) + after


def _fractional(part: Specifier, number: Decimal) -> str:
    if not number.is_finite():
        return "NaN" if number.is_nan() else _signed(part, number < 0, "Infinity")
    letter, size = part.conversion.lower(), number.copy_abs()
    places = 6 if part.precision is None else part.precision
    with localcontext(rounding=ROUND_HALF_UP):
        if letter == "g":
            places = max(places, 1) - 1
            exponent = Decimal(f"{size:.{places}e}").adjusted() if size else 0
            letter, places = ("f", places - exponent) if -4 <= exponent <= places else ("e", places)
        digits, _, power = f"{size:{',' * (',' in part.flags)}.{places}{letter}}".partition("e")
    digits += "." * ("#" in part.flags and not places)
    return _signed(part, number.is_signed(), f"{digits}e{int(power) if size else 0:+03}" if power else digits)


def _to_string(kind: str, text: str) -> str:
    match kind:
        case "double" | "real":
            return _number_to_string(float(text), kind)
        case "decimal":
            return str(Decimal(text))
        case "time":
            return _iso_clock(time.fromisoformat(text))
        case "timestamp" | "timestamptz":
            moment, zone = _moment(kind, text), text.partition("|")[2]
            offset = moment.isoformat(timespec="seconds")[19:].replace("+00:00", "Z")
            return f"{moment.date()}T{_iso_clock(moment.time())}{offset}" + f"[{zone}]" * zone[:1].isalpha()
    return text


def _number_to_string(number: float, kind: str) -> str:
    import numpy as np

    if not math.isfinite(number):
        return str(Decimal(number))
    value = np.float32(number) if kind == "real" else number
    if not number or 1e-3 <= abs(number) < 1e7:
        return np.format_float_positional(value, trim="0")
    return np.format_float_scientific(value, trim="0", exp_digits=1).replace("+", "").upper()


def _iso_clock(clock: time) -> str:
    """Java leaves out seconds that are zero, and writes a fraction in threes."""
    return clock.isoformat().removesuffix("000") if clock.second or clock.microsecond else clock.isoformat("minutes")


def _moment(kind: str, text: str) -> datetime:
    if kind == "time":
        return datetime.combine(date.min, time.fromisoformat(text))
    clock, _, zone = text.partition("|")
    if not zone:
        return datetime.fromisoformat(clock)
    offset = ZoneInfo(zone) if zone[0].isalpha() else time.fromisoformat(f"00:00{zone}").tzinfo
    return datetime.fromisoformat(clock).replace(tzinfo=UTC).astimezone(offset)


def _of_moment(letter: str, kind: str, text: str) -> str | None:
    if kind in INTEGERS:
        kind, text = "timestamptz", f"{datetime(1970, 1, 1) + timedelta(milliseconds=int(text))}|UTC"
    if kind == "timestamptz" and letter in ("s", "Q"):
        since = _moment(kind, text) - datetime.fromtimestamp(0, UTC)
        return str(since // timedelta(milliseconds=1000 if letter == "s" else 1))
    allowed = {
        "date": OF_DATE,
        "time": OF_TIME,
        "timestamp": OF_DATE | OF_TIME,
        "timestamptz": OF_DATE | OF_TIME | OF_INSTANT,
    }
    if not (layout := allowed.get(kind, {}).get(letter)):
        return None
    written = _moment(kind, text).strftime(layout)
    return written[:3] if letter == "L" else written.lower() if letter == "p" else written
