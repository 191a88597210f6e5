"""Checks that read pgehres back and compare it with the lake."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import date, datetime, time, timedelta
from functools import partial
from typing import Any

import sqlalchemy as sa

from fr_assets.graph.step import Check
from fr_assets.home import Home
from fr_assets.pipelines.fundraising.pgehres import schema, setup
from fr_assets.pipelines.fundraising.pgehres.batch import sql
from fr_assets.pipelines.fundraising.pgehres.publish import PublishPgehres
from fr_assets.pipelines.fundraising.settings import FundraisingSettings
from fr_assets.pipelines.fundraising.tables import BANNER_EVENTS, LANDING_EVENTS
from fr_assets.resources import duck
from fr_assets.resources.batching import chunks
from fr_assets.resources.table import Days, Table
from fr_assets.text.sentences import listed

cells, shares = schema.bannerimpressions, schema.files_and_bannerimpressions
views, marks = schema.landingpageimpression_raw, schema.published_files

# Reading back a busy day whole after each new file would take far longer than writing the file.
BUSY_DAY_EVENTS = 100_000
# The server scans the whole table for a day that holds a tenth of it, so many days share one query.
DAYS_PER_QUERY = 100

REMEDY = "`fr-assets verify --repair` writes the day again."

# A `start` and an `end` within one day.
Span = dict[str, datetime]


def pgehres_checks(publish: PublishPgehres, settings: FundraisingSettings) -> Iterator[Check]:
    description = (
        "For each day and each of our files, the database's total equals the lake's. "
        "Where a run only added files to a busy day, just their minutes are compared."
    )
    banner_totals = partial(_banner_totals, publish, settings.model_dump())
    yield Check(schema.ASSETS[cells], "totals_match_lake", description, banner_totals)
    yield Check(schema.ASSETS[views], "totals_match_lake", description, partial(_landing_totals, publish))
    references = {
        schema.files: [marks.c.file_id, views.c.file_id],
        shares: [shares.c.file_id],
        schema.donatewiki_unique: [schema.donatewiki_unique.c.file_id],
    }
    for table, columns in references.items():
        description = "Every file that our rows refer to is in `files`."
        yield Check(schema.ASSETS[table], "no_orphans", description, partial(_orphans, publish, schema.files, columns))
    for table in (schema.project, schema.language, schema.country):
        columns = [user.c[f"{table.name}_id"] for user in (cells, views)]
        description = f"Every {table.name} that our impressions refer to is here."
        yield Check(schema.ASSETS[table], "no_orphans", description, partial(_orphans, publish, table, columns))


def _attach_span(home: Home, cursor: duck.Connection, events: Table, day: date, added: set[str]) -> Span:
    """Attaches a day's events to the cursor, and returns the time span to compare."""
    pieces = home.ledger.pieces(events, Days(day, day))
    new = home.lake.paths(piece for piece in pieces if piece.owner in added)
    first = datetime.combine(day, time())
    last = first + timedelta(days=1, minutes=-1)
    if new and sum(piece.rows for piece in pieces) > BUSY_DAY_EVENTS:
        times = "date_trunc('minute', min(event_time)), date_trunc('minute', max(event_time))"
        first, last = cursor.execute(f"SELECT {times} FROM ({duck.scan(events, new)})").fetchall()[0]
    duck.attach(cursor, events, home.lake.paths(pieces))
    return {"start": first, "end": last + timedelta(minutes=1)}


def _lake_totals(
    home: Home, events: Table, query: str, parameters: Mapping[str, object], days: list[date], added: set[str]
) -> tuple[list[Span], list[tuple[Any, ...]]]:
    """The time spans to compare, and the query's rows for each day, each prefixed with the day."""
    spans, totals = [], []
    with home.duckdb.cursor() as cursor:
        for day in days:
            spans.append(_attach_span(home, cursor, events, day, added))
            rows = duck.execute(cursor, sql(query).text, {**parameters, **spans[-1]}).fetchall()
            totals += [(day, *row) for row in rows]
    return spans, totals


def _stored_totals(
    connection: sa.Connection, table: sa.Table, query: "sa.Select[*tuple[Any, ...]]", spans: list[Span]
) -> Iterator[tuple[Any, ...]]:
    """The query's rows within the time spans, grouped by day and prefixed with the day."""
    day = sa.func.date(table.c.timestamp, type_=sa.Date)
    by_day = query.with_only_columns(day, *query.selected_columns).group_by(day)
    for some in chunks(spans, DAYS_PER_QUERY):
        during = ((table.c.timestamp >= span["start"]) & (table.c.timestamp < span["end"]) for span in some)
        yield from map(tuple, connection.execute(by_day.where(sa.or_(*during))))


def _banner_totals(
    publish: PublishPgehres, parameters: Mapping[str, object], home: Home, days: list[date]
) -> str | None:
    shares_by_file = (
        sa.select(shares.c.file_id, sa.func.sum(shares.c.count), sa.func.count())
        .join_from(cells, shares, shares.c.banner_imp_cell_id == cells.c.id)
        .group_by(shares.c.file_id)
    )
    spans, in_lake = _lake_totals(home, BANNER_EVENTS, "banner_totals", parameters, days, publish.only_added)
    with home.pgehres.connect() as connection:
        names = {file_id: filename for filename, file_id in _published_file_ids(connection).items()}
        adopted = setup.ADOPTED_FROM in setup.facts(connection)
        stored = {
            (day, names[file_id]): (int(total or 0), share_count)
            for day, file_id, total, share_count in _stored_totals(connection, cells, shares_by_file, spans)
            if file_id in names
        }
        cell_sums = sa.select(sa.func.sum(cells.c.count))
        in_cells = {day: total or 0 for day, total in _stored_totals(connection, cells, cell_sums, spans)}
    wrong = []
    for day, filename, weight, rounded in in_lake:
        total, share_count = stored.get((day, filename), (0, 0))
        if abs(total - weight) > (share_count / 2 if rounded else 0) + 1e-3:
            wrong.append(f"{filename} has {total:,} on {day}, the lake {weight:,.0f}")
    in_shares = Counter[date]()
    for (day, _), (total, _) in stored.items():
        in_shares[day] += total
    for day in days:
        held = in_cells.get(day, 0)
        if held < in_shares[day] or (held > in_shares[day] and not adopted):
            wrong.append(f"the cells of {day} hold {held:,}, their files {in_shares[day]:,}")
    return f"The totals differ: {listed(wrong)}. {REMEDY}" if wrong else None


def _landing_totals(publish: PublishPgehres, home: Home, days: list[date]) -> str | None:
    # Grouping by the bare column may make the server scan that column's index, through the rows of every day.
    file_id = (views.c.file_id + sa.literal_column("0")).label("file")
    rows_by_file = sa.select(file_id, sa.func.count()).group_by(file_id)
    spans, in_lake = _lake_totals(home, LANDING_EVENTS, "landing_totals", {}, days, publish.only_added)
    with home.pgehres.connect() as connection:
        names = {file_id: filename for filename, file_id in _published_file_ids(connection).items()}
        stored = {
            (day, names.get(file_id)): rows
            for day, file_id, rows in _stored_totals(connection, views, rows_by_file, spans)
        }
    wrong = [
        f"{filename} has {rows:,} on {day}, the lake {wanted:,}"
        for day, filename, wanted in in_lake
        if (rows := stored.get((day, filename), 0)) != wanted
    ]
    return f"The totals differ: {listed(wrong)}. {REMEDY}" if wrong else None


def _orphans(
    publish: PublishPgehres, parent: sa.Table, columns: list[sa.Column[int]], home: Home, _: list[date]
) -> str | None:
    with home.pgehres.connect() as connection:
        ids = _published_file_ids(connection)
        added = [ids[filename] for filename in publish.only_added & ids.keys()]
        used: set[int] = set()
        for column in columns:
            query = sa.select(column).distinct().where(column.is_not(None))
            # If a few files were added among many, check only their rows: adding cannot orphan the others.
            if 0 < len(added) <= len(ids) / 10:
                if column.table is cells:
                    query = query.join_from(cells, shares, shares.c.banner_imp_cell_id == cells.c.id)
                query = query.where((shares if column.table is cells else column.table).c.file_id.in_(added))
            used.update(connection.scalars(query))
        lacking = used - set(connection.scalars(sa.select(parent.c.id)))
        # DjangoBannerStats' clean-ups removed junk codes and left the rows that refer to them.
        last_inherited = int(setup.facts(connection).get(setup.last_inherited_id(parent), 0))
        lacking = {value for value in lacking if value > last_inherited}
    return f"Rows refer to ids that {parent.name} lacks: {listed(sorted(lacking))}." if lacking else None


def _published_file_ids(connection: sa.Connection) -> dict[str, int]:
    return {filename: file_id for filename, file_id in connection.execute(sa.select(marks.c.filename, marks.c.file_id))}
