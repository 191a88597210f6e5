"""Array and map functions whose SQL depends on the types of the items, or on the number of arguments."""

import itertools
import math

from fr_assets.pipelines.backtrack.trino.calls import Calls
from fr_assets.pipelines.backtrack.trino.types import UNKNOWN, VARCHAR, array_of, common_type, row_of
from fr_assets.pipelines.backtrack.trino.values import Value

MAX_COMBINATION_SIZE = 5
MAX_COMBINED_ITEMS = 100_000


def concat(calls: Calls, *parts: Value) -> Value | None:
    """Joins arrays, or an array and one item. It leaves other types to the other signatures."""
    if all(each.type.name != "array" for each in parts):
        return None
    choices = [list(parts)]
    if len(parts) == 2:
        one, other = parts
        choices += [[one, _alone(other)], [_alone(one), other]]
    for lists in choices:
        if common := common_type(each.type for each in lists):
            joined = " || ".join(calls.cast(each, common).sql for each in lists)
            return Value(f"CAST({joined} AS {common.in_duckdb})", common)
    return None


def _alone(item: Value) -> Value:
    """An array of one item. Joining a NULL to an array gives NULL."""
    return Value(f"(CASE WHEN {item} IS NOT NULL THEN [{item}] END)", array_of(item.type))


def concat_maps(_calls: Calls, *maps: Value) -> str:
    """Trino puts the keys of later maps first. DuckDB keeps a key's first place and its last value."""
    given = " AND ".join(f"{each} IS NOT NULL" for each in maps)
    return f"CASE WHEN {given} THEN map_concat({', '.join(map(str, [*reversed(maps), *maps[1:]]))}) END"


def zipped(_calls: Calls, *lists: Value) -> Value:
    result = array_of(row_of(each.type.items[0] if each.type.items else UNKNOWN for each in lists))
    given = " AND ".join(f"{each} IS NOT NULL" for each in lists)
    rows = f"list_zip({', '.join(map(str, lists))})"
    return Value(f"CAST(CASE WHEN {given} THEN {rows} END AS {result.in_duckdb})", result)


def largest_number(_calls: Calls, items: Value) -> Value | None:
    if (item := items.type.items[0]).name not in ("real", "double"):
        return None
    negated = f"list_transform({items}, lambda __number: -__number)"
    return Value(f"(CASE WHEN NOT trino_has_null({items}) THEN -list_min({negated}) END)", item)


def joined(calls: Calls, items: Value, separator: Value, for_null: Value | None = None) -> Value:
    texts = calls.cast(items, array_of(VARCHAR))
    if for_null:
        filled = calls.transformed(texts, lambda text: calls("coalesce", text, for_null))
        texts = Value(f"(CASE WHEN {for_null} IS NOT NULL THEN {filled} END)", texts.type)
    return calls("join texts", texts, separator)


def combinations(calls: Calls, items: Value, size: Value) -> str:
    positions = calls("combinations of positions", calls("cardinality", items), size)
    return calls.transformed(positions, lambda chosen: Value(f"list_select({items}, {chosen})", items.type)).sql


def combinations_of_positions(length: int, size: int) -> list[list[int]]:
    if not 0 <= size <= MAX_COMBINATION_SIZE:
        raise ValueError(f"the size of a combination must be from 0 to {MAX_COMBINATION_SIZE}")
    if math.comb(length, size) * size > MAX_COMBINED_ITEMS:
        raise ValueError(f"the combinations would have more than {MAX_COMBINED_ITEMS} items")
    # Trino orders them by their last item first.
    return sorted(map(list, itertools.combinations(range(1, length + 1), size)), key=lambda each: each[::-1])
