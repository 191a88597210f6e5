"""Which sources feed which tables, and how complete and fresh their data is."""

from collections.abc import Sequence
from datetime import date

import sqlalchemy as sa

from fr_assets.catalog.catalog import Catalog
from fr_assets.home import Home
from fr_assets.ingest.source import Source
from fr_assets.resources import ledger
from fr_assets.resources.table import Grain, Table
from fr_assets.web.reader import Row


def sources_of(catalog: Catalog, tables: Sequence[Table]) -> list[Source]:
    """The sources that feed these tables, directly or not. All sources if no table is given."""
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


def late_files(home: Home, sources: Sequence[Source]) -> list[Row]:
    """Files of time-slotted sources that have events from a day that ended two slots or more before their stamp."""
    files, pieces = ledger.files.c, ledger.pieces.c
    late = []
    for source in sources:
        table = next(iter(source.outputs))
        if source.slot and table.grain is Grain.DAY:
            on_time = sa.func.date(files.stamp, f"-{2 * source.slot.total_seconds():.0f} seconds")
            query = (
                sa.select(
                    files.filename,
                    sa.func.min(pieces.partition).label("earliest_day"),
                    sa.func.sum(pieces.rows).label("events"),
                )
                .join_from(ledger.files, ledger.pieces, pieces.owner == files.filename)
                .where(files.source == source.name, pieces.table_name == table.name, pieces.partition < on_time)
                .group_by(files.filename)
            )
            late += [row._asdict() for row in home.ledger.select(query)]
    return sorted(late, key=lambda row: (row["earliest_day"], row["filename"]), reverse=True)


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
