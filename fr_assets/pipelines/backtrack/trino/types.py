"""Trino's types: their names, how DuckDB holds them, and which of them widen to which."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache

from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.resources.sql import quote_name

# The decimal digits of each integer type, from the narrowest to the widest.
INTEGERS = {"tinyint": 3, "smallint": 5, "integer": 10, "bigint": 19}
MAX_DIGITS = 38
# A type widens to those after it.
LADDERS = ((*INTEGERS, "decimal", "real", "double"), ("date", "timestamp", "timestamptz"), ("time", "timetz"))
SHORT_NAMES = {
    "interval day to second": "interval_day",
    "interval year to month": "interval_month",
    "timestamp with time zone": "timestamptz",
    "time with time zone": "timetz",
}
LONG_NAMES = {short: name for name, short in SHORT_NAMES.items()}
WITH_FRACTION = ("time", "timetz", "timestamp", "timestamptz")
IN_DUCKDB = {
    **{name: name.upper() for name in (*INTEGERS, "boolean", "double", "varchar", "json", "uuid")},
    **{name: name.upper() for name in ("date", "time", "timetz", "timestamp")},
    "unknown": '"NULL"',
    "real": "FLOAT",
    "varbinary": "BLOB",
    "interval_day": "INTERVAL",
    "interval_month": "INTERVAL",
    # DuckDB's own TIMESTAMPTZ keeps no zone.
    "timestamptz": "STRUCT(utc TIMESTAMP, zone VARCHAR)",
    # A sketch holds all of its values.
    "hyperloglog": "VARCHAR[]",
    "tdigest": "STRUCT(x DOUBLE, weight DOUBLE)[]",
}
FROM_DUCKDB = {
    **{held.lower(): name for name, held in IN_DUCKDB.items()},
    **dict.fromkeys(("hugeint", "uhugeint", "uinteger"), "bigint"),
    **dict.fromkeys(("usmallint", "utinyint"), "integer"),
    **dict.fromkeys(("timestamp_s", "timestamp_ms", "timestamp_ns", "timestamptz"), "timestamp"),
    **dict.fromkeys(("struct", "tuple"), "row"),
    "interval": "interval_day",
    "enum": "varchar",
}
TOKEN = re.compile(r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|\[\d*\]|\w+|\S""")


@dataclass(frozen=True)
class Type:
    name: str
    # The types inside an array, a map, a row or a function. A function's last is its result.
    items: tuple["Type", ...] = ()
    # A row's field names, empty where a field has none.
    fields: tuple[str, ...] = ()
    # A decimal's digits, a time's digits after the second, or the length in a cast to varchar(n).
    precision: int | None = None
    scale: int = 0
    # For JSON from a table: the table, the column and the path within it, from which `objects.py` learns its shape.
    origin: tuple[str, ...] = field(default=(), compare=False)

    def __str__(self) -> str:
        """As Trino writes it."""
        if self.items:
            named = zip(self.fields or [""] * len(self.items), self.items, strict=True)
            return f"{self.name}({', '.join(f'{name} {item}'.lstrip() for name, item in named)})"
        first, *rest = LONG_NAMES.get(self.name, self.name).split()
        numbers = f"{self.precision},{self.scale}" if self.name == "decimal" else self.precision
        return " ".join([first if self.precision is None else f"{first}({numbers})", *rest])

    @property
    def in_duckdb(self) -> str:
        items = [item.in_duckdb for item in self.items]
        match self.name:
            case "array":
                return f"{items[0]}[]"
            case "map":
                return f"MAP({', '.join(items)})"
            case "row" if all(self.fields):
                return f"STRUCT({', '.join(f'{quote_name(a)} {b}' for a, b in zip(self.fields, items, strict=True))})"
            case "row":
                return f"TUPLE({', '.join(items)})"
            case "decimal":
                return f"DECIMAL({self.precision},{self.scale})"
        if self.name not in IN_DUCKDB:
            raise TaskError(f"the type {self} is not supported" + ": use varchar" * (self.name == "char"))
        return IN_DUCKDB[self.name]

    def walk(self) -> Iterator["Type"]:
        yield self
        for item in self.items:
            yield from item.walk()


UNKNOWN, BOOLEAN, INTEGER, BIGINT, DOUBLE, VARCHAR, JSON = map(
    Type, ("unknown", "boolean", "integer", "bigint", "double", "varchar", "json")
)


def array_of(item: Type) -> Type:
    return Type("array", (item,))


def row_of(items: Iterable[Type]) -> Type:
    held = tuple(items)
    return Type("row", held, ("",) * len(held))


@cache
def parse_type(text: str) -> Type:
    """Reads Trino's spelling or DuckDB's. A single capital letter is a type variable, and keeps its case."""
    text = re.sub(r"(?i)(time(?:stamp)?)(\(\d+\))? with time zone", r"\1tz\2", text)
    text = re.sub(r"(?i)interval \w+ to \w+", lambda found: SHORT_NAMES.get(found[0].lower(), found[0]), text)
    return _read(TOKEN.findall(text)[::-1])


def _read(tokens: list[str]) -> Type:
    """Takes one type from the end of the list, which holds the tokens in reverse."""
    name = tokens.pop()
    fields, items, numbers = [], [], []
    if tokens and tokens[-1] == "(":
        while tokens.pop() != ")":
            if tokens[-1].isdigit():
                numbers.append(int(tokens.pop()))
                continue
            named = tokens[-2][0] not in "(),["
            fields.append(tokens.pop().removeprefix('"').removesuffix('"').replace('""', '"') if named else "")
            items.append(_read(tokens))
    name = name if len(name) == 1 else name.lower()
    precision, scale = numbers[0] if numbers else None, numbers[1] if numbers[1:] else 0
    found = Type(name, tuple(items), tuple(fields) if name in ("row", "struct", "tuple") else (), precision, scale)
    while tokens and tokens[-1].startswith("["):
        tokens.pop()
        found = array_of(found)
    return found


def from_duckdb(text: str) -> Type:
    if text == "UBIGINT":
        return Type("decimal", precision=20)

    def renamed(held: Type) -> Type:
        items = () if held.name == "enum" else tuple(map(renamed, held.items))
        return replace(held, name=FROM_DUCKDB.get(held.name, held.name), items=items)

    return with_defaults(renamed(parse_type(text)))


def with_defaults(written: Type) -> Type:
    """`decimal` is `decimal(38,0)`, and `timestamp` is `timestamp(3)`."""
    default = MAX_DIGITS if written.name == "decimal" else 3 if written.name in WITH_FRACTION else None
    precision = default if written.precision is None else written.precision
    return replace(written, items=tuple(map(with_defaults, written.items)), precision=precision)


def widened(narrow: Type, name: str) -> Type | None:
    """The type called `name` that Trino takes a value to by itself, or None if that needs a cast."""
    if narrow.name == name:
        return narrow
    if narrow == UNKNOWN:
        return Type(name, precision=1 if name == "decimal" else 0 if name in WITH_FRACTION else None)
    if not any(narrow.name in ladder and name in ladder[ladder.index(narrow.name) :] for ladder in LADDERS):
        return None
    if name == "decimal":
        return Type(name, precision=INTEGERS[narrow.name])
    return Type(name, precision=(narrow.precision or 0) if name in WITH_FRACTION else None)


def common_type(types: Iterable[Type]) -> Type | None:
    """The narrowest type to which all of them widen, if there is one."""
    found: Type | None = UNKNOWN
    for each in types:
        found = found and _common(found, each)
    return found


def _common(one: Type, other: Type) -> Type | None:
    if UNKNOWN in (one, other):
        return other if one == UNKNOWN else one
    if one == other:
        return one if one.origin == other.origin else replace(one, origin=())
    one, other = widened(one, other.name) or one, widened(other, one.name) or other
    if one.name != other.name or len(one.items) != len(other.items):
        return None
    if one.items:
        items = [item for pair in zip(one.items, other.items, strict=True) if (item := _common(*pair))]
        fields = tuple(a if a.lower() == b.lower() else "" for a, b in zip(one.fields, other.fields, strict=True))
        return Type(one.name, tuple(items), fields) if len(items) == len(one.items) else None
    if one.precision is None or other.precision is None:
        return one
    scale = max(one.scale, other.scale)
    before_point = max(one.precision - one.scale, other.precision - other.scale)
    return Type(one.name, precision=min(before_point + scale, MAX_DIGITS), scale=scale)
