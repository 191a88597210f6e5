"""The SQL/JSON functions: what becomes of a path's results, and how values are written."""

import struct
from decimal import Decimal
from functools import reduce
from typing import Any

from fr_assets.pipelines.backtrack.trino.calls import Calls
from fr_assets.pipelines.backtrack.trino.functions.json_casts import as_json_text
from fr_assets.pipelines.backtrack.trino.functions.json_path import compile_path, number_of
from fr_assets.pipelines.backtrack.trino.functions.json_steps import Context
from fr_assets.pipelines.backtrack.trino.functions.json_text import read_first, scientific, utf16, write
from fr_assets.pipelines.backtrack.trino.types import INTEGERS, VARCHAR
from fr_assets.pipelines.backtrack.trino.values import Value, field_of

# Other types are written as strings.
JSON_SCALARS = ("boolean", "decimal", "real", "double", *INTEGERS)
NOTHING_FOUND = "the JSON path found no items"
FALLBACKS = {"NULL": None, "EMPTY ARRAY": "[]", "EMPTY OBJECT": "{}", "UNKNOWN": None, "TRUE": True, "FALSE": False}


def document(text: str | bytes) -> str:
    return write(read_first(text.decode() if isinstance(text, bytes) else text))


def item(calls: Calls, given: Value) -> str:
    return as_json_text(calls, given if given.type.name in JSON_SCALARS else calls.cast(given, VARCHAR))


def parameter(calls: Calls, given: Value) -> str:
    """A double gets an exponent, which tells it from a decimal."""
    return calls.cast(given, VARCHAR).sql if given.type.name in ("real", "double") else item(calls, given)


def _evaluate(text: str, path: str, passed: list[str | None]) -> list[Any] | ValueError:
    """An error in the path itself is raised. One in the input or in the evaluation is returned, for ON ERROR."""
    variables = {
        str(name): number_of(each) if each and each[0] in "-0123456789" else read_first(each or "null")
        for name, each in zip(passed[::2], passed[1::2], strict=True)
    }
    lax, evaluate = compile_path(path, frozenset(variables))
    try:
        return evaluate(Context(lax, read_first(text), variables))
    except (ValueError, ArithmeticError) as error:
        return ValueError(str(error))


def _fallback(choice: str, error: ValueError) -> Any:
    if choice == "ERROR":
        raise error
    return FALLBACKS[choice]


def exists(text: str, path: str, passed: list[str | None], on_error: str) -> Any:
    found = _evaluate(text, path, passed)
    return _fallback(on_error, found) if isinstance(found, ValueError) else bool(found)


def query(text: str, path: str, passed: list[str | None], *keywords: str) -> Any:
    wrapper, quotes, on_empty, on_error = keywords
    found = _evaluate(text, path, passed)
    if isinstance(found, ValueError):
        return _fallback(on_error, found)
    if not found:
        return _fallback(on_empty, ValueError(NOTHING_FOUND))
    is_one_structure = len(found) == 1 and isinstance(found[0], list | dict)
    if wrapper != "WITHOUT" and not (wrapper == "WITH CONDITIONAL" and is_one_structure):
        return write(found)
    if len(found) > 1:
        return _fallback(on_error, ValueError("the JSON path found more than one item"))
    return found[0] if quotes == "OMIT" and isinstance(found[0], str) else write(found[0])


def scalar(text: str, path: str, passed: list[str | None]) -> dict[str, str | None]:
    """The outcome, and either the value as JSON and as plain text, or a message."""
    match found := _evaluate(text, path, passed):
        case []:
            return {"outcome": "empty", "scalar": None, "plain": NOTHING_FOUND}
        case [None]:
            return {"outcome": "null", "scalar": None, "plain": None}
        case [str() | int() | float() | Decimal() as one]:
            plain = one if isinstance(one, str) else scientific(one) if isinstance(one, float) else write(one)
            return {"outcome": "found", "scalar": write(one), "plain": plain}
    message = str(found) if isinstance(found, ValueError) else "the JSON path did not find a single scalar"
    return {"outcome": "error", "scalar": None, "plain": message}


def value(calls: Calls, found: Value, model: Value, *clauses: Value) -> Value:
    empty_fails, if_empty, error_fails, if_error = clauses
    target, (outcome, as_json, plain) = model.type, (field_of(found, n) for n in range(3))
    cast = calls.cast(as_json if target.name in JSON_SCALARS else plain, target)
    message = f"CASE {outcome} WHEN 'found' THEN 'Cannot cast ' || {plain} || ' to {target}' ELSE {plain} END"
    on_empty = f"CASE WHEN {empty_fails} THEN trino_fail({plain}) ELSE {calls.cast(if_empty, target)} END"
    on_error = f"CASE WHEN {error_fails} THEN trino_fail({message}) ELSE {calls.cast(if_error, target)} END"
    cases = f"WHEN 'found' THEN if(TRY({cast}) IS NULL, {on_error}, TRY({cast})) WHEN 'empty' THEN {on_empty}"
    return Value(f"CAST(CASE {outcome} {cases} WHEN 'error' THEN {on_error} END AS {target.in_duckdb})", target)


def object_of(members: list[str | None], nulls: str) -> str:
    kept: dict[str, str] = {}
    for key, text in zip(members[::2], members[1::2], strict=True):
        if key is None:
            raise ValueError("a key of json_object is NULL")
        if text is not None or nulls == "NULL":
            if key in kept:
                raise ValueError(f"json_object has the key {key} twice")
            kept[key] = text or "null"
    # Trino writes the members in the order of Java's HashMap, which doubles in size when it is three quarters full.
    size = max(16, 1 << ((len(kept) * 4 - 1) // 3).bit_length())
    return (
        "{"
        + ",".join(f"{write(key)}:{kept[key]}" for key in sorted(kept, key=lambda key: _java_hash(key) % size))
        + "}"
    )


def _java_hash(key: str) -> int:
    code: int = reduce(lambda code, unit: (31 * code + unit[0]) % 2**32, struct.iter_unpack(">H", utf16(key)), 0)
    return code ^ (code >> 16)
