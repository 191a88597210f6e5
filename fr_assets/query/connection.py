"""Connections to the lake: a lasting one for notebooks, and a short one that sees a single moment."""

import os
import re
import warnings
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import duckdb

from fr_assets.catalog.catalog import Catalog
from fr_assets.discovery import home_folder
from fr_assets.graph.inspection import inspect_lake
from fr_assets.home import Home
from fr_assets.query.views import view_statements, write_views
from fr_assets.resources import duck
from fr_assets.resources.errors import UsageError
from fr_assets.settings import SETTINGS_FILE
from fr_assets.text.sentences import listed

LISTS_TABLES = re.compile(r"\b(show|describe|information_schema|duckdb_\w+|sqlite_\w+)\b", re.IGNORECASE)


def connect(home: str | os.PathLike[str] | None = None) -> duckdb.DuckDBPyConnection:
    """A read-only DuckDB connection, also a context manager, with a view for each table that `fr-assets sql` knows.

    `home` defaults to `FR_HOME`. Each query sees the rows that are loaded by then, and never holds up a run.
    """
    folder = home_folder(home)
    if not any((folder / name).exists() for name in (SETTINGS_FILE, "lake")):
        raise UsageError(f"{folder} is not a home of fr-assets: give its folder to connect(), or set FR_HOME.")
    with ExitStack() as opened:
        opened_home = opened.enter_context(Home(folder))
        catalog, file = Catalog(opened_home.settings, folder), opened_home.scratch / "fr_assets.duckdb"
        inspect_lake(opened_home, catalog.lake_tables)
        with opened_home.lake.reading():
            statements = list(view_statements(opened_home, catalog, live=True))
        damaged = [piece.path for piece in opened_home.ledger.damaged_pieces(*catalog.lake_tables)]
        failures = [f"Missing or damaged: {listed(damaged)}. See `fr-assets status`."] if damaged else []
        for failure in failures + write_views(file, statements):
            warnings.warn(failure, stacklevel=2)
        connection = duck.connect_read_only(file, opened_home.settings.memory_limit, opened_home.scratch / "spill")
        # The scratch folder must last for as long as the connection may spill into it.
        weakref.finalize(connection, opened.pop_all().close)
    return connection


@contextmanager
def snapshot(home: Home, catalog: Catalog, query: str) -> Iterator[duck.Connection]:
    """A connection for one query, on which the lake does not change. It holds up no run."""
    words = set(re.findall(r"\w+", query.lower()))
    lists_tables = LISTS_TABLES.search(query) is not None
    inspect_lake(home, [table for table in catalog.lake_tables if {table.name, table.top_folder} & words])
    with home.lake.pinning(), duck.connect(home.settings.memory_limit, home.scratch / "spill") as connection:
        with home.lake.reading():
            others = list(view_statements(home, catalog, live=True, wanted=lambda _: lists_tables))
            named = list(view_statements(home, catalog, live=False, wanted=words.__contains__))
        for statement in others:
            with suppress(duckdb.Error):  # a damaged file of another table is no reason to fail this query
                connection.execute(statement)
        for statement in named:
            connection.execute(statement)
        yield connection
