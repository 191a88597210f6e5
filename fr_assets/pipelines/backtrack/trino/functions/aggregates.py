"""Aggregates that are built from other aggregates, or whose SQL depends on a type."""

import struct
from datetime import date, datetime, timedelta
from typing import Any

from xxhash import xxh64_intdigest

from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.trino import templates
from fr_assets.pipelines.backtrack.trino.calls import Calls
from fr_assets.pipelines.backtrack.trino.functions.decimals import SHORT_DIGITS, decimal
from fr_assets.pipelines.backtrack.trino.types import DOUBLE, INTEGERS, MAX_DIGITS, Type, array_of, parse_type
from fr_assets.pipelines.backtrack.trino.values import Clauses, Value, literal

# Trino multiplies each value's hash by this, and counts a NULL as 1.
CHECKSUM_PRIME = 0x9E3779B185EBCA87
EPOCH = datetime(1970, 1, 1)
HASHED = {*INTEGERS, "unknown", "boolean", "real", "double", "decimal", "varchar", "varbinary", "date", "timestamp"}


def aggregate(calls: Calls, template: str, result: Type, clauses: Clauses, **arguments: Value) -> Value:
    sql = templates.fill(template, arguments, clauses, calls.depth)
    return Value(f"CAST({sql} AS {result.in_duckdb})", result, opaque=True)


def sum_of_decimals(calls: Calls, x: Value, clauses: Clauses) -> Value:
    return aggregate(calls, "@sum($x)", decimal(MAX_DIGITS, x.type.scale), clauses, x=x)


def average_of_decimals(calls: Calls, x: Value, clauses: Clauses) -> Value:
    return calls.cast(calls("/", calls("sum", x, clauses=clauses), calls("count", x, clauses=clauses)), x.type)


def largest(calls: Calls, x: Value, n: Value, clauses: Clauses) -> Value:
    return calls("max_by", x, x, n, clauses=clauses)


def skewness(calls: Calls, x: Value, clauses: Clauses) -> Value:
    return _from_moments(calls, x, clauses, 3, "$moment / pow($variance, 1.5)")


def kurtosis(calls: Calls, x: Value, clauses: Clauses) -> Value:
    formula = "($n - 1) * (($n + 1) * $moment / pow($variance, 2) - 3 * ($n - 1)) / ($n - 2) / ($n - 3)"
    return _from_moments(calls, x, clauses, 4, formula)


def _from_moments(calls: Calls, x: Value, clauses: Clauses, power: int, formula: str) -> Value:
    numbers = aggregate(calls, "@list($x)", array_of(DOUBLE), clauses, x=x)
    variance, moment = (calls("central moment", numbers, literal(each)) for each in (2, power))
    template = f"CASE WHEN $n >= {power} THEN {formula} END"
    n = calls("count", x, clauses=clauses)
    return aggregate(calls, template, DOUBLE, clauses, n=n, variance=variance, moment=moment)


def checksum(calls: Calls, x: Value, clauses: Clauses) -> Value:
    for part in x.type.walk():
        if part.name not in (*HASHED, "array", "row") or (part.precision or 0) > _most_digits(part):
            raise TaskError(f"checksum of {part} is not supported: cast the value to varchar")
    return calls("checksum of", calls("array_agg", x, clauses=clauses), literal(str(x.type)))


def _most_digits(kind: Type) -> int:
    """With more, Trino holds the value in two numbers, and hashes it another way."""
    return SHORT_DIGITS if kind.name == "decimal" else 6


def checksum_of(items: list[Any], type_name: str) -> bytes:
    kind = parse_type(type_name)
    total = sum(1 if item is None else _hash(item, kind) for item in items)
    return (total * CHECKSUM_PRIME % 2**64).to_bytes(8, "little")


def _hash(value: Any, kind: Type) -> int:
    if value is None:
        return 0
    if not kind.items:
        return xxh64_intdigest(_as_bytes(value, kind))
    items = value.values() if isinstance(value, dict) else value
    total, kinds = (1, kind.items) if kind.name == "row" else (0, kind.items * len(items))
    for item, item_kind in zip(items, kinds, strict=True):
        total = (31 * total + _hash(item, item_kind)) % 2**64
    return total


def _as_bytes(value: Any, kind: Type) -> bytes:
    """As Trino holds the value."""
    match value:
        case bytes():
            return value
        case str():
            return value.encode()
        case float() if kind == DOUBLE:
            return struct.pack("<d", value or 0)
        case float():
            number = struct.unpack("<i", struct.pack("<f", value or 0))[0]
        case datetime():
            number = (value - EPOCH) // timedelta(microseconds=1)
        case date():
            number = (value - EPOCH.date()).days
        case _:
            number = int(value * 10**kind.scale)
    return struct.pack("<q", number)
