"""Arithmetic on decimals. Trino's rules for a result's precision and scale are not DuckDB's."""

import re
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context, Decimal

from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.trino.calls import Calls
from fr_assets.pipelines.backtrack.trino.types import MAX_DIGITS, Type
from fr_assets.pipelines.backtrack.trino.values import Value, literal

# DuckDB holds a decimal of up to this many digits in 64 bits.
SHORT_DIGITS = 18
# Wide enough for any quotient. It cuts off the rest, so that a result is rounded only once.
WIDE = Context(prec=4 * MAX_DIGITS, rounding=ROUND_DOWN)


def decimal(precision: int, scale: int = 0) -> Type:
    return Type("decimal", precision=min(max(precision, 1), MAX_DIGITS), scale=scale)


def from_literal(_calls: Calls, text: Value) -> Value:
    parts = re.fullmatch(r"[+-]?(?=\.?\d)0*(\d*)\.?(\d*)", str(text.constant), re.ASCII)
    if not parts or len(parts[1] + parts[2]) > MAX_DIGITS:
        raise TaskError(f"{text} is not a valid decimal literal")
    return _typed(text.sql, decimal(len(parts[1] + parts[2]), len(parts[2])))


def add(_calls: Calls, a: Value, b: Value) -> Value:
    return _typed(f"{a} + {b}", _covering(a, b, spare=1))


def subtract(_calls: Calls, a: Value, b: Value) -> Value:
    return _typed(f"{a} - {b}", _covering(a, b, spare=1))


def multiply(_calls: Calls, a: Value, b: Value) -> Value:
    precision, scale = _digits(a) + _digits(b), a.type.scale + b.type.scale
    if scale > MAX_DIGITS:
        raise TaskError(f"the product of {a.type} and {b.type} has more than {MAX_DIGITS} digits after the point")
    # DuckDB would keep the product of two short decimals short, and overflow.
    widened = _typed(a.sql, decimal(precision, a.type.scale)) if precision > SHORT_DIGITS else a
    return _typed(f"{widened} * {b}", decimal(precision, scale))


def divide(calls: Calls, a: Value, b: Value) -> Value:
    """DuckDB's division gives a double, so this divides the digits as integers, and rounds halves away from zero."""
    scale = max(a.type.scale, b.type.scale)
    shift = scale + b.type.scale
    result = decimal(_whole_digits(a) + shift, scale)
    # The digits that each argument needs beyond those before its point, while it is made an integer.
    needs = [(a, a.type.scale + shift), (b, 2 * b.type.scale)]
    limits = [(value, MAX_DIGITS - extra) for value, extra in needs if _whole_digits(value) + extra > MAX_DIGITS]
    quick = ""
    if all(digits > 0 for _, digits in limits):
        dividend, divisor = _shifted(a, shift), _shifted(b, b.type.scale)
        quotient = f"({dividend} + sign({a}) * (abs({divisor}) // 2)) // {divisor}"
        unit = _typed(f"'{Decimal(1).scaleb(-scale):f}'", decimal(scale, scale))
        quick = f"{multiply(calls, _typed(quotient, decimal(result.precision or 0)), unit)}"
    if not limits:
        return _typed(quick, result)
    slow = _typed(calls("long division", a, b, literal(scale)).sql, result)
    too_long = " OR ".join(f"abs(CAST({value} AS DOUBLE)) >= 1e{digits}" for value, digits in limits)
    return _typed(f"CASE WHEN {too_long} THEN {slow} ELSE {_typed(quick, result)} END", result) if quick else slow


def long_division(a: Decimal, b: Decimal, scale: int) -> str:
    if not b:
        raise ValueError("Division by zero")
    return to_places(WIDE.divide(a, b), scale, ROUND_HALF_UP)


def remainder(_calls: Calls, a: Value, b: Value) -> Value:
    common = _covering(a, b)
    result = decimal(min(_whole_digits(a), _whole_digits(b)) + common.scale, common.scale)
    return _typed(f"{_typed(a.sql, common)} % {_typed(b.sql, common)}", result)


def ceiling(_calls: Calls, x: Value) -> Value:
    return _typed(f"ceil({x})", _rounded_to_whole(x))


def floor(_calls: Calls, x: Value) -> Value:
    return _typed(f"floor({x})", _rounded_to_whole(x))


def round_to_whole(_calls: Calls, x: Value) -> Value:
    return _typed(f"round({x})", _rounded_to_whole(x))


def truncate_to_whole(_calls: Calls, x: Value) -> Value:
    return _typed(f"trunc({x})", decimal(_whole_digits(x)))


def round_to_places(calls: Calls, x: Value, places: Value) -> Value:
    widened = _typed(x.sql, decimal(_digits(x) + 1, x.type.scale))
    return _with_places(calls, widened, places, "round", ROUND_HALF_UP)


def truncate_to_places(calls: Calls, x: Value, places: Value) -> Value:
    return _with_places(calls, x, places, "trunc", ROUND_DOWN)


def to_places(x: Decimal, places: int, rounding: str) -> str:
    unit = Decimal(1).scaleb(-max(min(places, MAX_DIGITS), -MAX_DIGITS - 1))
    return f"{x.quantize(unit, rounding, WIDE):f}"


def _with_places(calls: Calls, x: Value, places: Value, function: str, rounding: str) -> Value:
    """DuckDB takes only a constant number of places."""
    if places.constant is None:
        return _typed(calls("decimal to places", x, places, literal(rounding)).sql, x.type)
    return _typed(f"{function}({x}, {places})", x.type)


def _shifted(x: Value, places: int) -> str:
    """As an integer, with the point moved to the right by at least the scale."""
    digits = _whole_digits(x) + places
    held = "BIGINT" if digits <= SHORT_DIGITS else "HUGEINT"
    if scale := x.type.scale:
        widened = _typed(x.sql, decimal(_digits(x) + scale, scale))
        return f"(CAST({widened} * {_typed(str(10**scale), decimal(scale + 1))} AS {held}) * {10 ** (places - scale)})"
    return f"(CAST({x} AS {held}) * {10**places})"


def _covering(a: Value, b: Value, spare: int = 0) -> Type:
    scale = max(a.type.scale, b.type.scale)
    return decimal(max(_whole_digits(a), _whole_digits(b)) + scale + spare, scale)


def _rounded_to_whole(x: Value) -> Type:
    return decimal(_whole_digits(x) + min(x.type.scale, 1))


def _digits(x: Value) -> int:
    return x.type.precision or MAX_DIGITS


def _whole_digits(x: Value) -> int:
    return _digits(x) - x.type.scale


def _typed(sql: str, result: Type) -> Value:
    return Value(f"CAST({sql} AS {result.in_duckdb})", result)
