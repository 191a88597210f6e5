"""Comparing pgehres with the lake, row by row and both ways."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from fr_assets.graph.step import Difference
from fr_assets.home import Home
from fr_assets.pipelines.fundraising.pgehres import schema, stored
from fr_assets.pipelines.fundraising.pgehres.banners import key_shares, spell_shares
from fr_assets.pipelines.fundraising.pgehres.batch import Batch, published_by_us, sql
from fr_assets.pipelines.fundraising.pgehres.inherit import COMPLETE, COPIED_FROM
from fr_assets.pipelines.fundraising.pgehres.landings import compute_views, compute_winning_clicks
from fr_assets.pipelines.fundraising.pgehres.stored import cells, clicks, shares, views
from fr_assets.pipelines.fundraising.tables import BANNER_EVENTS, LANDING_EVENTS
from fr_assets.resources import duck
from fr_assets.resources.ledger_schema import FileRecord
from fr_assets.resources.table import Days, Table
from fr_assets.text.formats import plural
from fr_assets.text.sentences import listed

REMEDY = "`fr-assets verify --repair` writes it again."
COMPARED = {
    views: "timestamp utm_source utm_campaign utm_medium utm_key landingpage project_id language_id country_id file_id",
    clicks: "timestamp utm_source utm_campaign contact_id link_id file_id",
}


def differences(
    home: Home, batch: Batch, days: Days, records: Mapping[str, FileRecord], skipped: Mapping[Table, set[date]]
) -> Iterator[Difference]:
    """The batch has no files, and is never committed. `skipped` are the days of each event table that are in flux."""
    connection = batch.connection
    if wrong := sorted(files_with_wrong_counts(connection, records) & batch.current.keys()):
        yield Difference(schema.ASSETS[stored.files], date.min, f"The rows of {listed(wrong)} were altered. {REMEDY}")
    if stored.is_adopted(connection):
        days = Days(max(days.first, home.settings.first_day), days.last)
    has_clicks = not skipped[LANDING_EVENTS]
    if has_clicks:
        _compute_clicks(home, batch, days)
    for table, events in {cells: BANNER_EVENTS, views: LANDING_EVENTS, clicks: LANDING_EVENTS}.items():
        in_lake = [events, *(inherited for inherited, of in COPIED_FROM.items() if of is table)]
        found = {piece.partition for each in in_lake for piece in home.ledger.pieces(each, days)}
        found |= set(stored.days_with_rows(connection, table, days))
        uncompared = skipped[events] | (found if table is clicks and not has_clicks else set())
        yield from (Difference(schema.ASSETS[table], day, None) for day in uncompared)
        for day in sorted(found - uncompared):
            problem = _compare_cells(home, batch, day) if table is cells else _compare_rows(home, batch, table, day)
            if problem := problem or _compare_predecessors_part(home, connection, table, day):
                yield Difference(schema.ASSETS[table], day, problem)


def files_with_wrong_counts(connection: sa.Connection, records: Mapping[str, FileRecord]) -> set[str]:
    columns = stored.files.c["filename", "sample_rate", "consumed_events", "ignored_events", "invalid_events"]
    return {
        name
        for name, *held in connection.execute(sa.select(*columns).where(published_by_us(stored.files.c.id)))
        if (record := records.get(name))
        and held != [record.sample_rate, record.consumed, sum(record.ignored.values()), sum(record.invalid.values())]
    }


def predecessor_totals(home: Home, connection: sa.Connection, table: sa.Table, day: date) -> tuple[int, int | None]:
    """What a day holds beyond our files, and what it held when it was copied into the lake, if it has been."""
    on_day = stored.within(table, Days(day, day))
    if table is cells:
        ours = sa.select(sa.func.sum(shares.c.count)).join_from(
            cells, shares, shares.c.banner_imp_cell_id == cells.c.id
        )
        held = connection.scalar(sa.select(sa.func.sum(cells.c.count)).where(on_day)) or 0
        held -= connection.scalar(ours.where(on_day, published_by_us(shares.c.file_id))) or 0
    else:
        held = connection.scalar(sa.select(sa.func.count()).where(on_day, ~published_by_us(table.c.file_id))) or 0
    (inherited,) = (each for each, of in COPIED_FROM.items() if of is table)
    if COMPLETE not in home.ledger.partitions(inherited) or day in home.ledger.damaged_partitions(inherited):
        return int(held), None
    rows = duck.scan(inherited, home.lake.files(inherited, Days(day, day)))
    with home.duckdb.cursor() as cursor:
        [(copied,)] = cursor.execute(f"SELECT sum({inherited.columns[-1].name}) FROM ({rows})").fetchall()
    return int(held), copied or 0


def _compare_predecessors_part(home: Home, connection: sa.Connection, table: sa.Table, day: date) -> str | None:
    if table is clicks or not stored.is_adopted(connection):
        return None
    held, copied = predecessor_totals(home, connection, table, day)
    if copied in (None, held):
        return None
    if table is cells and not copied:
        return f"It has {held:,} impressions that no file explains. {REMEDY}"
    return (
        f"A predecessor's part is {held:,}, and was {copied:,} when it was adopted. Restore the day from a backup or, "
        "to accept it as it is, backfill it with --select 'inherited_*'."
    )


def _hours(table: sa.Table, day: date) -> Iterator[sa.ColumnElement[bool]]:
    for hour in range(24):
        start = datetime.combine(day, time(hour))
        yield (table.c.timestamp >= start) & (table.c.timestamp < start + timedelta(hours=1))


def _compare_cells(home: Home, batch: Batch, day: date) -> str | None:
    midnight = datetime.combine(day, time())
    batch.fetch("stored_cells", sa.select(cells), _hours(cells, day))
    ours = sa.select(shares).join_from(cells, shares, shares.c.banner_imp_cell_id == cells.c.id)
    batch.fetch("stored_shares", ours.where(published_by_us(shares.c.file_id)), _hours(cells, day))
    spell_shares(batch, [midnight + timedelta(minutes=minute) for minute in range(24 * 60)])
    key_shares(batch)
    parameters = {"adopted": stored.is_adopted(batch.connection)}
    [(wrong, held, wanted)] = duck.execute(batch.cursor, sql("differing_cells").text, parameters).fetchall()
    totals = f", so it has {held:,} impressions and the lake {wanted:,}" if held != wanted else ""
    return f"It differs from the lake in {plural(wrong, 'cell')}{totals}. {REMEDY}" if wrong else None


def _incoming(home: Home, batch: Batch, days: Days) -> Batch:
    owners = {piece.owner for piece in home.ledger.pieces(LANDING_EVENTS, days)}
    with_files = replace(batch, incoming=sorted(owners & batch.current.keys()))
    with_files.register_files()
    return with_files


def _compute_clicks(home: Home, batch: Batch, days: Days) -> None:
    batch.cursor.register("outgoing_clicks", pa.table({"contact_id": pa.array([], pa.string())}))
    inherited = ~published_by_us(clicks.c.file_id) if stored.is_adopted(batch.connection) else sa.false()
    compute_winning_clicks(_incoming(home, batch, days), home.ledger.pieces(LANDING_EVENTS), inherited)


def _compare_rows(home: Home, batch: Batch, table: sa.Table, day: date) -> str | None:
    if table is views:
        duck.attach(batch.cursor, LANDING_EVENTS, home.lake.files(LANDING_EVENTS, Days(day, day)))
        compute_views(_incoming(home, batch, Days(day, day)))
    names = COMPARED[table].split()
    query: sa.Select[*tuple[Any, ...]] = sa.select(*table.c[tuple(names)])
    if stored.is_adopted(batch.connection):
        query = query.where(published_by_us(table.c.file_id))
    batch.fetch("stored_rows", query, _hours(table, day))
    columns, computed = ", ".join(names), "new_views" if table is views else "winning_clicks"
    held, wanted = (
        f"SELECT {columns} FROM stored_rows",
        f"SELECT {columns} FROM {computed} WHERE timestamp::DATE = '{day}'",
    )
    lacking, surplus = (
        batch.values(f"SELECT count(*) FROM ({one} EXCEPT ALL {other})")[0]
        for one, other in ((wanted, held), (held, wanted))
    )
    if not lacking and not surplus:
        return None
    return f"It lacks {lacking:,} of the lake's rows, and has {surplus:,} that the lake has not. {REMEDY}"
