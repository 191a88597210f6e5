"""Which files fill which tables, and how far they go."""

from collections.abc import Sequence
from datetime import date

import sqlalchemy as sa

from fr_assets.catalog import Catalog
from fr_assets.home import Home
from fr_assets.ingest.source import Source
from fr_assets.reports.reader import Row
from resources import ledger
from resources.table import Table


def sources_of(catalog: Catalog, tables: Sequence[Table]) -> list[Source]:
    """The kinds of file from which the tables are made; every kind, if no table is given."""
    wanted = {table.key for table in tables}
    return [
        source
        for source in catalog.sources
        if not wanted or wanted & catalog.with_descendants(table.key for table in source.outputs)
    ]


def days_with_data(home: Home, tables: Sequence[Table]) -> list[date]:
    """The first days of the partitions that have rows."""
    columns = ledger.partitions.c
    filled = columns.table_name.in_([table.name for table in tables]) & (columns.rows > 0)
    return sorted(row[0] for row in home.ledger.select(sa.select(columns.partition).distinct().where(filled)))


def freshness(home: Home, sources: Sequence[Source]) -> list[Row]:
    files = ledger.files.c
    query = (
        sa.select(
            files.source,
            sa.func.count().label("files"),
            sa.func.max(files.stamp).label("latest_stamp"),
            sa.func.max(files.loaded_at).label("last_loaded"),
        )
        .where(files.source.in_([source.name for source in sources]), files.state == ledger.FileState.LOADED)
        .group_by(files.source)
        .order_by(files.source)
    )
    return [row._asdict() for row in home.ledger.select(query)]
