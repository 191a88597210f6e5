"""Object properties. ThinkingData has them as rows and arrays of rows, with typed fields; here they are JSON.

So a field that is taken from one gets the type that its stored values have.
"""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from fr_assets.pipelines.backtrack.trino.types import BOOLEAN, DOUBLE, JSON, UNKNOWN, VARCHAR, Type, array_of
from fr_assets.pipelines.backtrack.trino.values import Value, composed
from fr_assets.resources.sql import quote_name

# In a type's `origin`, the step from an array to its items.
ITEM = "[]"
# By DuckDB's names. Numbers are doubles, as in all properties, and a field that no row has is a bare NULL.
SCALARS = {"VARCHAR": VARCHAR, "BOOLEAN": BOOLEAN, "NULL": UNKNOWN} | dict.fromkeys(
    ("DOUBLE", "BIGINT", "UBIGINT"), DOUBLE
)


class Objects:
    def __init__(self, execute: Callable[[str], Any]) -> None:
        self._execute = execute
        self._shapes: dict[tuple[str, str], Any] = {}

    def shape(self, held: Type) -> Any:
        """A dict for an object, a list for an array, else the name of a type. Reads the column the first time."""
        table, column, *path = held.origin
        if (table, column) not in self._shapes:
            ((text,),) = self._execute(f"SELECT json_group_structure({quote_name(column)}) FROM ta.{quote_name(table)}")
            self._shapes[table, column] = json.loads(text or '"NULL"')
        shape = self._shapes[table, column]
        for step in path:
            inside = {ITEM: shape[0]} if isinstance(shape, list) else shape
            # The shape of values of several kinds is "JSON", and so is that of all inside them.
            shape = inside.get(step, "NULL") if isinstance(inside, dict) else "JSON" if shape == "JSON" else "NULL"
        return shape

    def key(self, held: Type, name: str) -> str:
        """The field's name as it is stored, whose case a query need not follow."""
        keys = shape if isinstance(shape := self.shape(held), dict) else {}
        return name if name in keys else next((each for each in keys if each.lower() == name.lower()), name)

    def typed(self, part: Value, whole: Type, step: str) -> Value:
        """`part` is the JSON at that step within a value of the type `whole`."""
        held = replace(JSON, origin=(*whole.origin, step))
        shape = self.shape(held)
        if isinstance(shape, list) and (item := SCALARS.get(str(shape[0]))) not in (None, UNKNOWN):
            text, result = f"json_extract_string({part}, '$[*]')", array_of(item or UNKNOWN)
        elif scalar := SCALARS.get(str(shape)):
            text, result = "NULL" if scalar == UNKNOWN else f"json_extract_string({part}, '$')", scalar
        else:
            return replace(part, type=held)
        return composed(f"CAST({text} AS {result.in_duckdb})", result, [part])

    def as_array(self, value: Value) -> Value:
        """An array of objects as an array. Any other value stays as it is."""
        if not value.type.origin or not (isinstance(shape := self.shape(value.type), list) or shape == "NULL"):
            return value
        items = array_of(replace(JSON, origin=(*value.type.origin, ITEM)))
        return composed(f"json_extract({value}, '$[*]')", items, [value])
