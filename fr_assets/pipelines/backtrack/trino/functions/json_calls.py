"""SQL for the JSON functions: DuckDB's own for the usual rows, and `json_text.py` for the others."""

from collections.abc import Callable

from fr_assets.pipelines.backtrack.trino.calls import Calls
from fr_assets.pipelines.backtrack.trino.functions.json_text import index_of, steps_of
from fr_assets.pipelines.backtrack.trino.types import BOOLEAN, JSON
from fr_assets.pipelines.backtrack.trino.values import Value, literal


def scalar_at(calls: Calls, text: Value, path: Value) -> str | None:
    slow = calls("read json scalar", text, path)
    return _at(text, path, lambda pointer: f"trino_json_scalar({text}, {pointer})", slow)


def value_at(calls: Calls, text: Value, path: Value) -> str | None:
    slow = calls("read json value", text, path)
    return _at(text, path, lambda pointer: respelled(calls, f"json_extract({text}, {pointer})"), slow)


def size_at(calls: Calls, text: Value, path: Value) -> str | None:
    slow = calls("read json size", text, path)
    return _at(text, path, lambda pointer: f"trino_json_size(json_extract({text}, {pointer}))", slow)


def _at(text: Value, path: Value, quick: Callable[[Value], str], slow: Value) -> str | None:
    """Passes on a path that is invalid, or that has an index such as 01, which a JSON Pointer cannot express."""
    try:
        steps = steps_of(str(path.constant))
    except ValueError:
        return None
    if any(index_of(step) is not None and str(index_of(step)) != step for step in steps):
        return None
    pointer = literal("".join("/" + step.replace("~", "~0").replace("/", "~1") for step in steps))
    may_hold_it = f"trino_opens_json({text})" if steps else "true"
    return f"CASE WHEN trino_is_json({text}) THEN {quick(pointer)} WHEN {may_hold_it} THEN {slow} END"


def array_length(calls: Calls, text: Value) -> str:
    return _of_array(text, f"json_array_length({text})", calls("read json size", text, literal("$")))


def array_contains(calls: Calls, text: Value, item: Value) -> str:
    # DuckDB spells equal values of one type alike, and 1 is not 1.0 to Trino either.
    quick = f"list_contains(json_extract({text}, '$[*]'), to_json({item}))"
    return _of_array(text, quick, calls("read json array for", text, item))


def _of_array(text: Value, quick: str, slow: Value) -> str:
    is_array = rf"regexp_matches({text}, '^\s*\[')"
    return f"CASE WHEN {is_array} THEN CASE WHEN trino_is_json({text}) THEN {quick} ELSE {slow} END END"


def try_parse(calls: Calls, text: Value) -> str:
    return parse(calls, text, "read json or null")


def parse(calls: Calls, text: Value, otherwise: str = "read json") -> str:
    # A VARIANT rounds integers beyond 64 bits, and puts keys with emoji in another order.
    unusual = rf"regexp_matches({text}, '(^|[:,\[])\s*[\d-]\d{{19}}|\\u[dD][89a-fA-F]') OR trino_has_emoji({text})"
    quick = respelled(calls, f"trino_sorted_json({text})")
    return f"CASE WHEN trino_is_json({text}) AND NOT ({unusual}) THEN {quick} ELSE {calls(otherwise, text)} END"


def respelled(calls: Calls, written: str, escape_emoji: bool = True) -> str:
    """JSON that DuckDB wrote, as Trino writes it."""
    with calls.nested() as item:
        differs = f"trino_has_exponent({item})" + f" OR trino_has_emoji({item})" * escape_emoji
        slow = calls("respell json", Value(item, JSON), Value(str(escape_emoji), BOOLEAN))
    return f"list_transform([{written}], lambda {item}: CASE WHEN {differs} THEN {slow} ELSE {item} END)[1]"
