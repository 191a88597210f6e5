"""Running one read-only statement of a user's on the lake or on pgehres."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import sqlalchemy as sa
import sqlglot
from sqlglot import TokenType

from fr_assets.catalog.catalog import Catalog
from fr_assets.home import Home
from fr_assets.query.connection import snapshot
from fr_assets.resources import duck
from fr_assets.resources.errors import StoreError, UsageError

ROWS_PER_FRAME = 10_000
READING_WORDS = {"SELECT", "WITH", "SHOW", "DESCRIBE", "DESC", "EXPLAIN", "VALUES", "("}
MISSING_TABLE = re.compile(r"Table with name \"?(\w+)\"? does not exist")
ONE_QUERY = "Give one statement that only reads, such as a SELECT."


def query_frames(home: Home, catalog: Catalog, query: str, database: str) -> Iterator[pd.DataFrame]:
    """The result in parts; at least one, so that there are column names. Values are Python's own, never rounded."""
    return _query_lake(home, catalog, query) if database == "lake" else _query_pgehres(home, catalog, query)


def write_parquet(home: Home, catalog: Catalog, query: str, database: str) -> Path:
    """Returns a file in the home's scratch folder."""
    file = home.scratch / "result" / "rows.parquet"
    file.parent.mkdir(exist_ok=True)
    if database == "lake":
        with _lake_for(home, catalog, query, file.parent) as connection:
            connection.sql(query).write_parquet(str(file))
        return file
    try:
        parts = [pa.Table.from_pandas(each, preserve_index=False) for each in _query_pgehres(home, catalog, query)]
        rows = pa.concat_tables(parts, promote_options="permissive")
    except pa.ArrowException as error:
        raise UsageError(f"A column holds values of several types ({error.args[0]}): CAST it to one.") from None
    pyarrow.parquet.write_table(rows.replace_schema_metadata(), file)
    return file


@contextmanager
def _lake_for(home: Home, catalog: Catalog, query: str, *more_folders: Path) -> Iterator[duck.Connection]:
    try:
        with snapshot(home, catalog, query) as connection:
            statements = connection.extract_statements(query)
            if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
                raise UsageError(ONE_QUERY)
            duck.confine(connection, [home.lake.root, *more_folders])
            yield connection
    except duckdb.IOException as error:
        raise StoreError(f"Cannot read the lake: {error}") from None
    except duckdb.Error as error:
        missing = MISSING_TABLE.search(str(error))
        if missing and any(missing[1].lower() in hooks.mysql_names for hooks in catalog.hooks):
            raise UsageError(f"{missing[1]} is in the pgehres database, not in the lake: add --db pgehres.") from None
        raise UsageError(f"The query failed: {error}") from None


def _query_lake(home: Home, catalog: Catalog, query: str) -> Iterator[pd.DataFrame]:
    with _lake_for(home, catalog, query) as connection:
        connection.execute(query)
        yield from _frames([column[0] for column in connection.description], connection.fetchmany)


def _query_pgehres(home: Home, catalog: Catalog, query: str) -> Iterator[pd.DataFrame]:
    _check_only_reads(query, "sqlite" if home.pgehres.is_embedded else "mysql")
    for hooks in catalog.hooks:
        hooks.prepare_mysql_query(home)
    with home.pgehres.connect() as connection:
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
