"""Installs the macros and Python look-up functions that the SQL for request logs calls."""

import ast
import importlib.metadata
import inspect
import threading
from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import Any, get_type_hints
from uuid import uuid4

import pyarrow as pa

from fr_assets.pipelines.traffic import agents, hosts, referers
from fr_assets.resources import duck, geoip
from fr_assets.resources.sql import fingerprint, sql_beside

MACROS = tuple(map(sql_beside(__file__), ("macros", "page_view", "own_sites")))
LIBRARIES = ("ua-parser-builtins", "publicsuffixlist")
CACHED_ADDRESSES = 500_000
# Without this lock, DuckDB's threads would each load a library's data, and then just contend for the GIL.
_look_up_lock = threading.Lock()


@cache
def rules() -> str:
    """A fingerprint of the macros, the look-up code (without `#` comments), and the versions of its data libraries."""
    code = [ast.unparse(ast.parse(inspect.getsource(module))) for module in (agents, hosts, referers)]
    versions = [importlib.metadata.version(name) for name in LIBRARIES]
    return fingerprint([each.logic for each in MACROS], code, versions)


def prepare(countries: geoip.GeoIp | None, cursor: duck.Connection) -> None:
    for macros in MACROS:
        cursor.execute(macros.text)
    # The rows are wide and nearly in order of time, so sorting them in small batches is faster and takes less memory.
    cursor.execute("SET SESSION partitioned_write_flush_threshold = 20000")
    origins = (referers.describe_origin, referers.describe_outside_origin, referers.describe_app)
    for function in (agents.describe_agent, hosts.describe_site, *origins):
        fields = get_type_hints(get_type_hints(function)["return"])
        result = pa.struct({name: pa.bool_() if kind is bool else pa.string() for name, kind in fields.items()})
        _register(cursor, function.__name__, function, result)
    _register(cursor, "is_spider", agents.is_spider, pa.bool_())
    if countries:
        country_of = lru_cache(CACHED_ADDRESSES)(partial(geoip.country_of, countries.open()))
        _register(cursor, "country_of", country_of, pa.string())
    else:
        cursor.execute("CREATE TEMP MACRO country_of(address) AS NULL::VARCHAR")


def _register(cursor: duck.Connection, name: str, function: Callable[[str], object], result: pa.DataType) -> None:
    def for_each(values: pa.ChunkedArray) -> pa.Array:
        with _look_up_lock:
            return pa.array([None if value is None else function(value) for value in values.to_pylist()], result)

    # A function's name is reserved for the life of the database, while a temporary macro ends with the cursor.
    unique = f"{name}_{uuid4().hex}"
    returns = cursor.from_arrow(pa.table({"result": pa.nulls(0, result)})).types[0]
    options: dict[str, Any] = {"type": "arrow", "null_handling": "special"}
    cursor.create_function(unique, for_each, [cursor.type("VARCHAR")], returns, **options)
    cursor.execute(f"CREATE TEMP MACRO {name}(value) AS {unique}(value)")
