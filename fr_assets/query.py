"""Read-only queries of the lake and of pgehres."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import duckdb
import pandas as pd
import sqlalchemy as sa
import sqlglot
from sqlglot import TokenType

from fr_assets.backtrack.views import attach_projects
from fr_assets.fundraising.pgehres import setup
from fr_assets.graph.graph import Graph
from fr_assets.home import Home
from resources import duck
from resources.errors import StoreError, UsageError
from resources.sql import quote_name
from resources.table import Table

ROWS_PER_FRAME = 10_000
READING_WORDS = {"SELECT", "WITH", "SHOW", "DESCRIBE", "DESC", "EXPLAIN", "VALUES", "("}
LISTS_TABLES = re.compile(r"\b(show|describe|information_schema|duckdb_\w+|sqlite_\w+)\b", re.IGNORECASE)
MISSING_TABLE = re.compile(r"Table with name \"?(\w+)\"? does not exist")
ONE_QUERY = "Give one statement that only reads, such as a SELECT."


def query_frames(home: Home, graph: Graph, query: str, database: str) -> Iterator[pd.DataFrame]:
    """The result in parts; at least one, so that there are column names. Values are Python's own, never rounded."""
    return _query_lake(home, graph, query) if database == "lake" else _query_pgehres(home, query)


def attach_lake(cursor: duck.Connection, home: Home, tables: Iterable[Table]) -> None:
    """Makes whole tables readable by name, and the parts of one table also as one. Hold `lake.reading()`."""
    wholes = defaultdict(list)
    for table in tables:
        duck.attach(cursor, table, home.lake.files(table))
        if table.location:
            wholes[table.location.partition("/")[0]].append(f"FROM {quote_name(table.name)}")
    for name, parts in wholes.items():
        cursor.execute(f"CREATE OR REPLACE TEMP VIEW {quote_name(name)} AS {' UNION ALL '.join(parts)}")


def _query_lake(home: Home, graph: Graph, query: str) -> Iterator[pd.DataFrame]:
    try:
        with home.lake.reading(), duck.connect(home.settings.memory_limit, home.scratch / "spill") as connection:
            statements = connection.extract_statements(query)
            if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
                raise UsageError(ONE_QUERY)
            attach_lake(connection, home, graph.lake_tables)
            # A project's view opens each file of its tasks, which a query of other tables need not wait for.
            lists_tables = LISTS_TABLES.search(query) is not None
            attach_projects(connection, home, lambda name: lists_tables or name in query.lower())
            duck.confine(connection, [home.lake.root])
            connection.execute(query)
            yield from _frames([column[0] for column in connection.description], connection.fetchmany)
    except duckdb.IOException as error:
        raise StoreError(f"Cannot read the lake: {error}") from None
    except duckdb.Error as error:
        if (missing := MISSING_TABLE.search(str(error))) and missing[1].lower() in setup.OURS:
            raise UsageError(f"{missing[1]} is in the pgehres database, not in the lake: add --db pgehres.") from None
        raise UsageError(f"The query failed: {error}") from None


def _query_pgehres(home: Home, query: str) -> Iterator[pd.DataFrame]:
    _check_only_reads(query, "sqlite" if home.pgehres.is_embedded else "mysql")
    with home.pgehres.connect() as connection:
        if home.pgehres.is_embedded and not setup.is_ready(home.pgehres, connection):
            setup.set_up(connection)
        home.pgehres.forbid_writes(connection)
        try:
            result = connection.exec_driver_sql(query, execution_options={"no_parameters": True})
            if not result.returns_rows:
                raise UsageError(ONE_QUERY)
            yield from _frames(list(result.keys()), result.fetchmany)
        except sa.exc.DBAPIError as error:
            raise UsageError(f"The query failed: {getattr(error.orig, 'msg', error.orig)}") from None


def _check_only_reads(query: str, dialect: str) -> None:
    """A read-only session does not stop a second statement, nor one that writes a file on the server."""
    try:
        tokens = sqlglot.tokenize(query.strip().rstrip(";"), dialect)
    except sqlglot.errors.TokenError:
        raise UsageError("The query has a quote or a comment that is not closed.") from None
    forbidden = any(token.token_type in (TokenType.SEMICOLON, TokenType.INTO) for token in tokens)
    # MySQL and MariaDB run what stands in /*! these comments */.
    if not tokens or tokens[0].text.upper() not in READING_WORDS or forbidden or re.search(r"/\*M?!", query):
        raise UsageError(ONE_QUERY)


def _frames(columns: list[str], fetch: Callable[[int], Sequence[Any]]) -> Iterator[pd.DataFrame]:
    # JSON objects cannot hold a name twice.
    names = [f"{name}_{columns[:n].count(name) + 1}" if name in columns[:n] else name for n, name in enumerate(columns)]
    while True:
        rows = fetch(ROWS_PER_FRAME)
        yield pd.DataFrame([tuple(row) for row in rows], columns=names, dtype=object)
        if len(rows) < ROWS_PER_FRAME:
            return
