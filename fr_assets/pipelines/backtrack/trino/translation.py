"""A task's query as DuckDB's SQL."""

from dataclasses import dataclass
from datetime import datetime
from functools import partial

from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.sandbox import Execute, run_command
from fr_assets.pipelines.backtrack.trino.calls import Calls
from fr_assets.pipelines.backtrack.trino.definitions import Signature
from fr_assets.pipelines.backtrack.trino.parsing import TOO_DEEP, as_duckdb, parse
from fr_assets.pipelines.backtrack.trino.queries import Queries, converted
from fr_assets.pipelines.backtrack.trino.scope import Column, Scope
from fr_assets.pipelines.backtrack.trino.support import macros_for
from fr_assets.resources import duck


@dataclass(frozen=True)
class Translation:
    sql: str
    columns: list[Column]
    # The functions and casts that run by DuckDB's rules, since no signature fits them.
    uncovered: list[str]
    signatures_used: set[Signature]


def translate(sql: str, reference: datetime, execute: Execute, keep_zones: bool = False) -> Translation:
    """Also prepares the connection, which has the tables in the schema `ta`, for the translated query.

    A time with a zone comes out as that instant in UTC, unless `keep_zones` is given.
    """
    calls = Calls(reference, execute)
    try:
        query, columns = Queries(calls).translate(parse(sql), Scope())
        if not keep_zones and any(part.name == "timestamptz" for each in columns for part in each.type.walk()):
            translated = converted(query, columns, lambda _, value: calls.for_duckdb(value))
        else:
            translated = as_duckdb(query)
    except RecursionError:
        raise TaskError(TOO_DEEP) from None
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        # SQLGlot reads far more than Trino's SQL, into trees of other shapes.
        raise TaskError(f"the query cannot be translated ({type(error).__name__}: {str(error)[:200]})") from None
    for statement in macros_for(translated):
        execute(statement)
    for register in calls.row_functions:
        execute(register)
    return Translation(translated, columns, sorted(calls.uncovered), calls.signatures_used)


def translate_on(connection: duck.Connection, sql: str, reference: datetime) -> Translation:
    """For the child process, whose limits on time and memory then hold for translating too."""
    return translate(sql, reference, partial(run_command, connection))
