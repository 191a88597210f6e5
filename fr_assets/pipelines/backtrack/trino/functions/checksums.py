"""The aggregate `checksum`, byte for byte as in Trino, so that a stored checksum can be compared with a new one."""

import struct
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any

from xxhash import xxh64_intdigest

from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.trino.calls import Calls
from fr_assets.pipelines.backtrack.trino.types import DOUBLE, INTEGERS, Type, parse_type
from fr_assets.pipelines.backtrack.trino.values import Clauses, Value, literal

# The first two primes of xxHash64.
PRIME_1, PRIME_2 = 0x9E3779B185EBCA87, 0xC2B2AE3D27D4EB4F
MODULUS = 2**64
EPOCH = datetime(1970, 1, 1)
PLAIN_TYPES = {*INTEGERS, "unknown", "boolean", "real", "double", "varchar", "varbinary", "date", "array", "row"}
# With more digits, Trino holds a value in two numbers, and hashes it another way.
MOST_DIGITS = {"decimal": 18, "timestamp": 6}


def checksum(calls: Calls, x: Value, clauses: Clauses) -> Value:
    for part in x.type.walk():
        if part.name not in PLAIN_TYPES and (part.precision or 0) > MOST_DIGITS.get(part.name, -1):
            raise TaskError(f"checksum of {part} is not supported: cast the value to varchar")
    return calls("checksum of", calls("array_agg", x, clauses=clauses), literal(str(_unnamed(x.type))))


def _unnamed(kind: Type) -> Type:
    return replace(kind, items=tuple(map(_unnamed, kind.items)), fields=("",) * len(kind.fields))


def checksum_of(items: list[Any], type_name: str) -> bytes:
    kind = parse_type(type_name)
    total = sum(1 if item is None else _hash(item, kind, in_row=False) for item in items)
    return (total * PRIME_1 % MODULUS).to_bytes(8, "little")


def _hash(value: Any, kind: Type, in_row: bool) -> int:
    if value is None:
        return 0
    if isinstance(value, str | bytes):
        return xxh64_intdigest(value.encode() if isinstance(value, str) else value)
    if not kind.items:
        number = _as_long(value, kind)
        return _field_hash(number) if in_row and kind.name != "boolean" else xxh64_intdigest(struct.pack("<q", number))
    items = value.values() if isinstance(value, dict) else value
    total, kinds = (1, kind.items) if kind.name == "row" else (0, kind.items * len(items))
    for item, item_kind in zip(items, kinds, strict=True):
        total = (31 * total + _hash(item, item_kind, in_row or kind.name == "row")) % MODULUS
    return total


def _field_hash(number: int) -> int:
    """Within a row, Trino uses the cheaper hash of its hash tables."""
    mixed = number * PRIME_2 % MODULUS
    return (mixed << 31 | mixed >> 33) * PRIME_1


def _as_long(value: Any, kind: Type) -> int:
    """As Trino holds the value."""
    match value:
        case float():
            return int.from_bytes(struct.pack("<d" if kind == DOUBLE else "<f", value or 0), "little", signed=True)
        case datetime():
            return (value - EPOCH) // timedelta(microseconds=1)
        case date():
            return (value - EPOCH.date()).days
    return int(value * 10**kind.scale)
