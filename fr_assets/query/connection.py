"""Connections to the lake: a lasting one for notebooks, and a short one that sees a single moment."""

import os
import re
import warnings
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import duckdb

from fr_assets.catalog.catalog import Catalog
from fr_assets.discovery import home_folder
from fr_assets.home import Home
from fr_assets.query.views import view_statements, write_views
from fr_assets.resources import duck
from fr_assets.resources.errors import UsageError
from fr_assets.settings import SETTINGS_FILE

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
        with opened_home.lake.reading():
            for failure in write_views(file, list(view_statements(opened_home, catalog, live=True))):
                warnings.warn(failure, stacklevel=2)
        connection = duck.connect_read_only(file, opened_home.settings.memory_limit, opened_home.scratch / "spill")
        # The scratch folder must last for as long as the connection may spill into it.
        weakref.finalize(connection, opened.pop_all().close)
    return connection


@contextmanager
def snapshot(home: Home, catalog: Catalog, query: str) -> Iterator[duck.Connection]:
    """A connection for one query, on which the lake does not change. Commits wait until it is closed."""
    lists_tables = LISTS_TABLES.search(query) is not None

    def wanted(name: str) -> bool:
        return lists_tables or name in query.lower()

    with home.lake.reading(), duck.connect(home.settings.memory_limit, home.scratch / "spill") as connection:
        for statement in view_statements(home, catalog, live=False, wanted=wanted):
            connection.execute(statement)
        yield connection
