"""The lake's tables as DuckDB views, and the file of such views that the home keeps for BI tools."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import duckdb
from filelock import FileLock

from fr_assets.catalog.catalog import Catalog
from fr_assets.home import Home
from fr_assets.resources import duck
from fr_assets.resources.errors import StoreError
from fr_assets.resources.sql import fingerprint, quote_name

VIEWS_FILE = "views.duckdb"


def view_statements(
    home: Home,
    catalog: Catalog,
    *,
    live: bool,
    private: bool = True,
    wanted: Callable[[str], bool] = lambda _: True,
) -> Iterator[str]:
    """Statements that create a view for each table, and one over the parts of a table. Hold `lake.reading()`.

    A `live` view finds the files anew at each query and needs no lock. Any other lists the ledger's files, and is
    good for as long as they are pinned. A view whose name is not `wanted` is left out, unless it is live and cheap.
    """
    parts = defaultdict(list)
    for table in catalog.queryable_tables:
        if (private or not table.private) and (live or wanted(table.name) or wanted(table.top_folder)):
            rows = duck.scan_folder(table, home.lake.root) if live else duck.scan(table, home.lake.files(table))
            yield f"CREATE OR REPLACE VIEW {quote_name(table.name)} AS {rows}"
            if table.location:
                parts[table.top_folder].append(f"FROM {quote_name(table.name)}")
    for name, queries in parts.items():
        if live or wanted(name):
            yield f"CREATE OR REPLACE VIEW {quote_name(name)} AS {' UNION ALL '.join(queries)}"
    for hooks in catalog.hooks:
        yield from hooks.views(home, live, wanted)


def write_views(file: Path, statements: Sequence[str]) -> list[str]:
    """Returns a sentence for each view that cannot be made, as of a damaged file. The others are made."""
    failures = []
    try:
        with duckdb.connect(file) as database:
            for statement in statements:
                try:
                    database.execute(statement)
                except duckdb.Error as error:
                    failures.append(f"A view of the lake is missing ({str(error).splitlines()[0]}).")
    except duckdb.Error as error:
        raise StoreError(f"Cannot make views of the lake ({str(error).splitlines()[0]}).") from None
    return failures


def update_outside_access(home: Home, catalog: Catalog) -> list[str]:
    """Gives other programs views of the public tables, and shuts them out of the private. Returns what failed."""
    try:
        home.lake.restrict(catalog.lake_tables)
        return _update_views_file(home, catalog)
    except (StoreError, OSError) as error:
        return [f"Cannot update {VIEWS_FILE} and the rights of private tables: {error}"]


def _update_views_file(home: Home, catalog: Catalog) -> list[str]:
    """The file is replaced and never opened, so a program that holds it open is not in the way.

    Its views are live, so it is replaced only when tables or columns change, or the home has moved.
    """
    file, written = home.folder / VIEWS_FILE, home.folder / ".views.fingerprint"
    with FileLock(home.folder / ".views.lock"):
        with home.lake.reading():
            statements = list(view_statements(home, catalog, live=True, private=False))
        if file.exists() and written.exists() and written.read_text() == fingerprint(statements):
            return []
        new = home.scratch / VIEWS_FILE
        new.unlink(missing_ok=True)
        failures = write_views(new, statements)
        written.unlink(missing_ok=True)
        new.replace(file)
        if not failures:
            written.write_text(fingerprint(statements))
    return failures
