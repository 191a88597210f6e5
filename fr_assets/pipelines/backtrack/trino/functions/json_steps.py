"""What each step of an SQL/JSON path does. A step gives a list of items, or raises ValueError.

A predicate gives one item: true, false, or None for unknown.
"""

import math
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from decimal import ROUND_HALF_UP, Decimal
from itertools import count, product
from typing import Any

COMPARISONS = {
    "==": operator.eq,
    "<>": operator.ne,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
EXACT_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
NUMBER_METHODS: dict[str, Callable[[Any], Any]] = {
    "+": operator.pos,
    "-": operator.neg,
    "abs": abs,
    "double": float,
    "floor": lambda number: type(number)(math.floor(number)),
    "ceiling": lambda number: type(number)(math.ceil(number)),
}
KINDS = {type(None): "null", bool: "boolean", str: "string", list: "array", dict: "object"}


@dataclass(frozen=True)
class Context:
    # In lax mode, arrays are opened or made as needed, and what is missing is no error.
    lax: bool
    root: Any
    variables: dict[str, Any]
    # The item that a filter tests, and the last index of the array that has the subscript.
    current: Any = None
    last: int | None = None
    object_numbers: Iterator[int] = field(default_factory=count)


Path = Callable[[Context], list[Any]]


def _kind(item: Any) -> str:
    return KINDS.get(type(item), "number")


def _checked(item: Any, kind: str) -> Any:
    if _kind(item) != kind:
        raise ValueError(f"the JSON path found a value of type {_kind(item)} where it needs {kind}")
    return item


def _opened(path: Path, context: Context) -> list[Any]:
    items = path(context)
    return [each for item in items for each in (item if isinstance(item, list) else [item])] if context.lax else items


def _single_number(items: list[Any]) -> Any:
    if len(items) != 1:
        raise ValueError(f"the JSON path found {len(items)} items where it needs one number")
    return _checked(items[0], "number")


def from_context(name: str, context: Context) -> list[Any]:
    return [{"$": context.root, "@": context.current, "last": context.last}[name]]


def members(base: Path, key: str | None, context: Context) -> list[Any]:
    found = []
    for item in _opened(base, context):
        if isinstance(item, dict) and (key is None or key in item):
            found += list(item.values()) if key is None else [item[key]]
        elif not context.lax:
            raise ValueError(f"the JSON path found no member {key or '*'}")
    return found


def descendants(base: Path, key: str, context: Context) -> list[Any]:
    def within(item: Any) -> Iterator[Any]:
        if isinstance(item, dict) and key in item:
            yield item[key]
        for child in item.values() if isinstance(item, dict) else item if isinstance(item, list) else ():
            yield from within(child)

    return [each for item in base(context) for each in within(item)]


def elements(base: Path, ranges: list[tuple[Path, Path]], context: Context) -> list[Any]:
    found: list[Any] = []
    for item in base(context):
        array = [item] if context.lax and not isinstance(item, list) else _checked(item, "array")
        if not ranges:
            found += array
        for bounds in ranges:
            numbers = (_single_number(each(replace(context, last=len(array) - 1))) for each in bounds)
            first, last = (int(Decimal(each).to_integral_value(ROUND_HALF_UP)) for each in numbers)
            if not context.lax and not 0 <= first <= last < len(array):
                raise ValueError(f"the JSON path has the subscript {first} to {last} for {len(array)} items")
            found += array[max(first, 0) : max(last + 1, 0)]
    return found


def keep(base: Path, test: Path, context: Context) -> list[Any]:
    return [item for item in _opened(base, context) if test(replace(context, current=item)) == [True]]


def apply_method(name: str, base: Path, context: Context) -> list[Any]:
    if name == "type":
        return list(map(_kind, base(context)))
    if name == "size":
        return [1 if context.lax and _kind(each) != "array" else len(_checked(each, "array")) for each in base(context)]
    items = _opened(base, context)
    if name == "keyvalue":
        numbered = [(_checked(item, "object"), next(context.object_numbers)) for item in items]
        return [{"name": key, "value": each, "id": n} for item, n in numbered for key, each in item.items()]
    numbers = (float(each) if name == "double" and isinstance(each, str) else each for each in items)
    return [NUMBER_METHODS[name](_checked(each, "number")) for each in numbers]


def calculate(symbol: str, left: Path, right: Path, context: Context) -> list[Any]:
    a, b = (_single_number(_opened(side, context)) for side in (left, right))
    if isinstance(a, float) or isinstance(b, float):
        a, b = float(a), float(b)
    if symbol in EXACT_OPERATORS:
        return [EXACT_OPERATORS[symbol](a, b)]
    if isinstance(a, float):
        if symbol == "%":
            return [math.fmod(a, b) if b else math.nan]
        return [a / b if b else a * math.copysign(math.inf, b)]
    if not b:
        raise ValueError("Division by zero")
    # Decimal's // and % round towards zero, as SQL's do.
    one, other = Decimal(a), Decimal(b)
    if isinstance(a, int) and isinstance(b, int):
        return [int(one // other if symbol == "/" else one % other)]
    return [(one / other).quantize(one * 0 + other * 0, ROUND_HALF_UP) if symbol == "/" else one % other]


def compare(symbol: str, left: Path, right: Path, context: Context) -> list[Any]:
    """True if any pair of items fits. A pair that cannot be compared makes it unknown, unless lax mode has ended."""
    try:
        ones, others = _opened(left, context), _opened(right, context)
        outcomes = (_compared(symbol, *pair) for pair in product(ones, others))
        if symbol != "starts":
            for side, opposite in ((ones, others), (others, ones)):
                if any(isinstance(each, list | dict) for each in side) and any(each is not None for each in opposite):
                    return [None]
        return [any(outcomes if context.lax else list(outcomes))]
    except ValueError:
        return [None]


def _compared(symbol: str, one: Any, other: Any) -> bool:
    if symbol == "starts":
        return bool(_checked(one, "string").startswith(_checked(other, "string")))
    if one is None or other is None:
        return symbol in (("==", "<=", ">=") if one is other else ("<>", "!="))
    _checked(one, _kind(other))
    if isinstance(one, float) or isinstance(other, float):
        one, other = float(one), float(other)
    return bool(COMPARISONS[symbol](one, other))


def connect(symbol: str, left: Path, right: Path, context: Context) -> list[Any]:
    outcomes, deciding = left(context) + right(context), symbol == "||"
    return [deciding if deciding in outcomes else None if None in outcomes else not deciding]


def negate(test: Path, context: Context) -> list[Any]:
    return [None if each is None else not each for each in test(context)]


def is_unknown(test: Path, context: Context) -> list[Any]:
    return [test(context) == [None]]


def exists(path: Path, context: Context) -> list[Any]:
    try:
        return [bool(path(context))]
    except ValueError:
        return [None]
