"""SQL for literals, casts and operators of dates and times, whose precision depends on the text or on the operands."""

import re
from dataclasses import replace

from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.trino.calls import Calls
from fr_assets.pipelines.backtrack.trino.types import BIGINT, VARCHAR, Type
from fr_assets.pipelines.backtrack.trino.values import Value, literal

MAX_PRECISION = 12
TIME = r"(?P<time>(?:[01]?\d|2[0-3]):\d\d?(?::\d\d?(?:\.(?P<fraction>\d{1,12}))?)?)"
TIMESTAMP_LITERAL = re.compile(rf"\+?(?P<date>-?\d{{4,}}-\d\d?-\d\d?)(?: {TIME}?\s*(?P<zone>[A-Z+-].*)?)?", re.ASCII)
TIME_LITERAL = re.compile(rf"{TIME}\s*(?P<zone>[+-](?:(?:0\d|1[0-3]):[0-5]\d|14:00))?", re.ASCII)
# For each kind of interval, its units from the largest: their size, and what stands before them in a literal.
MONTHS = {"year": (12, ""), "quarter": (3, ""), "month": (1, "-")}
MILLISECONDS = {
    "week": (604_800_000, ""),
    "day": (86_400_000, ""),
    "hour": (3_600_000, " "),
    "minute": (60_000, ":"),
    "second": (1000, ":"),
    "millisecond": (1, ""),
}


def timestamp_literal(calls: Calls, text: Value) -> Value:
    found = _parts(text, "timestamp", TIMESTAMP_LITERAL)
    kind = Type("timestamp", precision=len(found["fraction"] or ""))
    clock = Value(f"TIMESTAMP '{found['date']} {found['time'] or '0:0'}'", kind)
    return calls("clock in zone", clock, literal(found["zone"])) if found["zone"] else clock


def time_literal(_calls: Calls, text: Value) -> Value:
    found = _parts(text, "time", TIME_LITERAL)
    kind = Type("timetz" if found["zone"] else "time", precision=len(found["fraction"] or ""))
    offset = found["zone"] or ""
    return Value(f"CAST(CAST(TIME '{found['time']}' AS VARCHAR) || '{offset}' AS {kind.in_duckdb})", kind)


def _parts(text: Value, name: str, shape: re.Pattern[str]) -> re.Match[str]:
    if not (found := shape.fullmatch(str(text.constant))):
        raise TaskError(f"{text} is not a valid {name} literal")
    return found


def interval_literal(calls: Calls, amount: Value, first: Value, last: Value) -> Value:
    """Beyond Trino's units, it takes weeks, quarters, milliseconds and plurals, and a number in place of the text."""
    start, end = (str(each.constant).removesuffix("s") for each in (first, last))
    if amount.constant is None:
        return calls("*", interval_literal(calls, literal("1"), first, last), calls.cast(amount, BIGINT))
    units = MONTHS if start in MONTHS else MILLISECONDS
    if (total := _interval_length(str(amount.constant), units, start, end)) is None:
        written = start if start == end else f"{start} to {end}"
        raise TaskError(f"interval {amount} {written} is not a valid literal")
    if units is MONTHS:
        return Value(f"to_months({total})", Type("interval_month"))
    return Value(f"to_microseconds({total * 1000})", Type("interval_day"))


def _interval_length(text: str, units: dict[str, tuple[int, str]], start: str, end: str) -> int | None:
    if start not in units or end not in units or units[start] < units[end]:
        return None
    later = [unit for unit, (size, before) in units.items() if before and units[end][0] <= size < units[start][0]]
    # Each unit may be left out, with those after it.
    shape = r"(?:\.(?P<fraction>\d{1,9}))?" * (end == "second")
    for unit in reversed(later):
        shape = rf"(?:{units[unit][1]}(?P<{unit}>\d{{1,10}}){shape})?"
    if not (found := re.fullmatch(rf"(?P<sign>[+-]?)(?P<{start}>\d{{1,10}}){shape}", text or "0")):
        return None
    parts = found.groupdict("0")
    total = sum(int(parts[unit]) * units[unit][0] for unit in (start, *later))
    total += int(parts.get("fraction", "").ljust(3, "0")[:3])
    return -total if found["sign"] == "-" else total


def cast(calls: Calls, time: Value, target: Type) -> str:
    if _precision(target) > MAX_PRECISION:
        raise TaskError(f"the precision of {target} must be at most {MAX_PRECISION}")
    if time.type.name != target.name:
        time = calls(f"as {target.name}", time)
    if _precision(time.type) > _precision(target):
        time = calls("rounded time", time, literal(_precision(target)))
    return time.sql


def as_date(calls: Calls, value: Value) -> Value:
    return calls.cast(value, Type("date"))


def as_text(calls: Calls, time: Value, _target: Type = VARCHAR) -> Value:
    return calls("time as text", time, literal(_precision(time.type)))


def as_iso_text(calls: Calls, time: Value) -> Value:
    return calls("time as ISO text", time, literal(_precision(time.type)))


def plus(calls: Calls, time: Value, span: Value) -> Value:
    if span.type.name == "interval_day" and time.type.name != "date":
        # The interval has milliseconds.
        time = replace(time, type=replace(time.type, precision=max(_precision(time.type), 3)))
    return calls("plus interval", time, span)


def plus_time(calls: Calls, span: Value, time: Value) -> Value:
    return plus(calls, time, span)


def minus(calls: Calls, time: Value, span: Value) -> Value:
    return plus(calls, time, calls("negate", span))


def times_interval(calls: Calls, factor: Value, span: Value) -> Value:
    return calls("*", span, factor)


def current_timestamp(calls: Calls, digits: Value) -> Value:
    return _now_as(calls, "timestamptz", digits)


def local_timestamp(calls: Calls, digits: Value) -> Value:
    return _now_as(calls, "timestamp", digits)


def current_time(calls: Calls, digits: Value) -> Value:
    return _now_as(calls, "timetz", digits)


def local_time(calls: Calls, digits: Value) -> Value:
    return _now_as(calls, "time", digits)


def _now_as(calls: Calls, name: str, digits: Value) -> Value:
    return calls.cast(calls("localtimestamp"), Type(name, precision=int(digits.constant or 0)))


def _precision(kind: Type) -> int:
    return kind.precision or 0
