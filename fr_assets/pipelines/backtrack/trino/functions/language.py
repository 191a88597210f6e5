"""SQL for rows, and for casts of arrays, maps and rows, which go by the types inside them."""

from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.trino.calls import Calls
from fr_assets.pipelines.backtrack.trino.types import Type, array_of, row_of
from fr_assets.pipelines.backtrack.trino.values import Value, field_of, literal


def entries_of(entries: Value) -> Value:
    return Value(f"map_entries({entries})", array_of(row_of(entries.type.items)))


def row(_calls: Calls, *fields: Value) -> Value:
    return Value(f"row({', '.join(map(str, fields))})", row_of(each.type for each in fields))


def field_at(_calls: Calls, fields: Value, position: Value) -> Value:
    if not isinstance(position.constant, int) or not 1 <= position.constant <= len(fields.type.items):
        raise TaskError(f"{fields.type} has no field {position.constant}")
    return field_of(fields, position.constant - 1)


def null_if(calls: Calls, value: Value, other: Value) -> Value:
    one, another = calls.comparable([value, other])
    return Value(f"(CASE WHEN {one} = {another} THEN NULL ELSE {value} END)", value.type)


def grouping(_calls: Calls, *keys: Value) -> Value:
    return Value(f"CAST(grouping({', '.join(map(str, keys))}) AS INTEGER)", Type("integer"), opaque=True)


def name_of_type(_calls: Calls, value: Value) -> Value:
    return literal(str(value.type))


def cast_array(calls: Calls, items: Value, target: Type) -> str:
    return calls.transformed(items, lambda item: calls.cast(item, target.items[0])).sql


def cast_map(calls: Calls, entries: Value, target: Type) -> str:
    return f"map_from_entries({calls.cast(entries_of(entries), array_of(row_of(target.items)))})"


def cast_row(calls: Calls, fields: Value, target: Type) -> str:
    if len(fields.type.items) != len(target.items):
        raise TaskError(f"{fields.type} cannot be cast to {target}")
    cast = (calls.cast(field_of(fields, position), item) for position, item in enumerate(target.items))
    return f"CASE WHEN {fields} IS NOT NULL THEN {row(calls, *cast)} END"
