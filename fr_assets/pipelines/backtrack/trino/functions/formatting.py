"""Numbers and values as text, and sizes from text."""

import math
import re
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.trino.calls import Calls
from fr_assets.pipelines.backtrack.trino.functions.java_format import Specifier, parts_of
from fr_assets.pipelines.backtrack.trino.functions.strings import UnsupportedError
from fr_assets.pipelines.backtrack.trino.types import INTEGERS, MAX_DIGITS, VARCHAR
from fr_assets.pipelines.backtrack.trino.values import Value, literal

SIZE_UNITS = ("B", "kB", "MB", "GB", "TB", "PB", "EB", "ZB", "YB")
# A double keeps 15 digits, so a number below the limit passes through one with this many after the point.
MAX_PLACES_IN_SQL, LIMIT_IN_SQL = 6, 10**9


def format_call(calls: Calls, template: Value, *values: Value) -> str:
    """In SQL if the template is a literal with only everyday specifiers. Python gets the rows where that is NULL."""
    if unfit := [each.type for each in values if each.type.items or each.type.name == "varbinary"]:
        raise TaskError(f"format does not take the type {unfit[0]}")
    texts = calls("array", *(_as_text(calls, each) for each in values))
    slow = calls("format in Python", template, literal(" ".join(each.type.name for each in values)), texts)
    try:
        parts = [_in_sql(part, values) for part in parts_of(str(template.constant or ""))]
    except UnsupportedError as error:
        raise TaskError(str(error)) from None
    except (ValueError, IndexError):
        # Python raises the error again, when TRY can catch it.
        return slow.sql
    return f"coalesce({' || '.join(map(str, parts))}, {slow})" if parts and all(parts) else slow.sql


def _as_text(calls: Calls, value: Value) -> Value:
    match value.type.name:
        case "interval_day" | "interval_month" | "timetz":
            return calls.cast(value, VARCHAR)
        case "timestamptz":
            return Value(f"(struct_extract({value}, 'utc') || '|' || struct_extract({value}, 'zone'))", VARCHAR)
        case "real":
            return Value(f"CAST(CAST({value} AS DOUBLE) AS VARCHAR)", VARCHAR)
    return Value(f"CAST({value} AS VARCHAR)", VARCHAR)


def _in_sql(part: str | Specifier, values: Sequence[Value]) -> str | None:
    if isinstance(part, str):
        return literal(part).sql
    value = values[part.position]
    kind, flags, width, places = value.type.name, part.flags, part.width or "", part.precision
    if part.conversion == "s" and kind in ("varchar", "boolean", "date", *INTEGERS) and not (width or flags):
        return f"coalesce(CAST({value} AS VARCHAR), 'null')" if places is None else None
    if flags not in ("", ",") and not (flags == "0" and width):
        return None
    if part.conversion == "d" and kind in INTEGERS and places is None:
        return f"printf('%{flags}{width}d', {value})"
    if part.conversion == "f" and kind in ("double", "decimal") and 0 < (places or 0) <= MAX_PLACES_IN_SQL:
        # Java rounds the number's shortest digits, not its bits, and halves go up.
        rounded = f"CAST(CAST(CAST({value} AS VARCHAR) AS DECIMAL(18, {places})) AS DOUBLE)"
        # A negative number that rounds to zero keeps its sign.
        signed = f"abs({rounded}) * if(signbit(CAST({value} AS DOUBLE)), -1, 1)"
        return f"CASE WHEN abs({value}) < {LIMIT_IN_SQL} THEN printf('%{flags}{width}.{places}f', {signed}) END"
    return None


def format_number(number: float) -> str:
    count, unit = 0 if math.isnan(number) else float(int(max(min(number, 2**63), -(2**63)))), ""
    for larger in "KMBTQ":
        if abs(count) >= 1000:
            count, unit = count / 1000, larger
    step = Decimal("0.01" if count < 10 else "0.1" if count < 100 else "1")
    return f"{Decimal(count).quantize(step, ROUND_HALF_UP).normalize():f}{unit}"


def parse_data_size(text: str) -> Decimal:
    found = re.fullmatch(rf"([0-9]+\.?[0-9]*|\.[0-9]+)({'|'.join(SIZE_UNITS)})", text)
    if not found or (size := int(Fraction(found[1]) * 1024 ** SIZE_UNITS.index(found[2]))) >= 10**MAX_DIGITS:
        raise ValueError(f"Invalid data size: '{text}'")
    return Decimal(size)
