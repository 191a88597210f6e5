"""Which sources feed which tables, and how complete and fresh their data is."""

from collections.abc import Sequence
from datetime import date

import sqlalchemy as sa

from fr_assets.catalog.catalog import Catalog
from fr_assets.health.totals import totals_by_source
from fr_assets.home import Home
from fr_assets.ingest.source import Source
from fr_assets.resources import ledger_schema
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
    """The first days of the partitions that have rows. A table without days counts only if all are such."""
    tables = [table for table in tables if table.grain is not Grain.WHOLE] or tables
    columns = ledger_schema.partitions.c
    filled = columns.table_name.in_([table.name for table in tables]) & (columns.rows > 0)
    return sorted(row[0] for row in home.ledger.select(sa.select(columns.partition).distinct().where(filled)))


def late_files(home: Home, sources: Sequence[Source]) -> list[Row]:
    """Files of time-slotted sources that have events from a day that ended two slots or more before their stamp."""
    files, pieces, delays = ledger_schema.files.c, ledger_schema.pieces.c, ledger_schema.late_files.c
    late = []
    for source in sources:
        table = next(iter(source.outputs))
        if source.slot and table.grain is Grain.DAY:
            seconds = round(2 * source.slot.total_seconds())
            query = (
                sa.select(
                    files.filename,
                    sa.func.min(pieces.partition).label("earliest_day"),
                    sa.func.sum(pieces.rows).label("events"),
                )
                .join_from(ledger_schema.late_files, ledger_schema.files, files.filename == delays.filename)
                .join(ledger_schema.pieces, pieces.owner == files.filename)
                .where(delays.table_name == table.name, delays.seconds >= seconds)
                # A plus keeps SQLite from starting with all files of the source, or all pieces of the table.
                .where(
                    sa.literal_column("+source") == source.name, sa.literal_column("+pieces.table_name") == table.name
                )
                .where(pieces.partition < sa.func.date(files.stamp, f"-{seconds} seconds"))
                .group_by(sa.literal_column("+files.filename"))
            )
            late += [row._asdict() for row in home.ledger.select(query)]
    return sorted(late, key=lambda row: (row["earliest_day"], row["filename"]), reverse=True)


def freshness(home: Home, sources: Sequence[Source]) -> list[Row]:
    names = {source.name for source in sources}
    return [row for row in totals_by_source(home.ledger) if row["source"] in names]
