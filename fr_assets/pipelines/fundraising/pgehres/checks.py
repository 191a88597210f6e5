"""Checks that read pgehres back and compare it with the lake."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from datetime import date
from functools import partial
from itertools import groupby
from typing import Any

import sqlalchemy as sa

from fr_assets.graph.step import Check
from fr_assets.home import Home
from fr_assets.pipelines.fundraising.pgehres import schema, setup, stored
from fr_assets.pipelines.fundraising.pgehres.batch import sql
from fr_assets.pipelines.fundraising.pgehres.publish import PublishPgehres
from fr_assets.pipelines.fundraising.settings import FundraisingSettings
from fr_assets.pipelines.fundraising.tables import BANNER_EVENTS, LANDING_EVENTS
from fr_assets.resources import duck
from fr_assets.resources.batching import chunks
from fr_assets.resources.minutes import Span, any_of
from fr_assets.resources.table import Days, Table
from fr_assets.text.sentences import listed

cells, shares = schema.bannerimpressions, schema.files_and_bannerimpressions
views, marks = schema.landingpageimpression_raw, schema.published_files

# The server scans the whole table for a day that holds a tenth of it, so many days share one query.
DAYS_PER_QUERY = 100
# A table of up to so many rows is always searched whole for orphans.
FEW_ROWS = 1000

REMEDY = "`fr-assets verify --repair` writes the day again."

Comparison = Callable[[Home, list[Span]], str | None]


def pgehres_checks(publish: PublishPgehres, settings: FundraisingSettings) -> Iterator[Check]:
    description = (
        "For each day and each of our files, the database's total equals the lake's. "
        "On a busy day, just the minutes that changed are compared."
    )
    for table, events, compare in (
        (cells, BANNER_EVENTS, partial(_banner_totals, settings.model_dump())),
        (views, LANDING_EVENTS, _landing_totals),
    ):
        whole_days, passes_in = partial(_compare_days, compare), partial(_passes_in, compare, events)
        yield Check(schema.ASSETS[table], "totals_match_lake", description, whole_days, passes_in=passes_in)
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


def _compare_days(compare: Comparison, home: Home, days: list[date]) -> str | None:
    return compare(home, [Span(day) for day in days])


def _passes_in(compare: Comparison, events: Table, home: Home, spans: list[Span]) -> bool:
    """A quiet day is compared whole, which also finds what someone else has done to it."""
    held = home.ledger.partitions(events, Days(spans[0].day, spans[0].day)).values()
    return sum(each.rows for each in held) > stored.BUSY_DAY_ROWS and not compare(home, spans)


def _lake_totals(
    home: Home, events: Table, query: str, parameters: Mapping[str, object], spans: list[Span]
) -> list[tuple[Any, ...]]:
    """The query's rows for each day, each prefixed with the day."""
    totals = []
    with home.duckdb.cursor() as cursor:
        for day, group in groupby(spans, key=lambda span: span.day):
            of_day = list(group)
            files = home.lake.paths(home.lake.pieces_during(events, of_day))
            duck.attach(cursor, events, files, where=any_of(of_day, events))
            totals += [(day, *row) for row in duck.execute(cursor, sql(query).text, parameters).fetchall()]
    return totals


def _stored_totals(
    connection: sa.Connection, table: sa.Table, query: "sa.Select[*tuple[Any, ...]]", spans: list[Span]
) -> Iterator[tuple[Any, ...]]:
    """The query's rows within the time spans, grouped by day and prefixed with the day."""
    day = sa.func.date(table.c.timestamp, type_=sa.Date)
    by_day = query.with_only_columns(day, *query.selected_columns).group_by(day)
    for some in chunks(spans, DAYS_PER_QUERY):
        during = ((table.c.timestamp >= span.times[0]) & (table.c.timestamp < span.times[1]) for span in some)
        yield from map(tuple, connection.execute(by_day.where(sa.or_(*during))))


def _banner_totals(parameters: Mapping[str, object], home: Home, spans: list[Span]) -> str | None:
    shares_by_file = (
        sa.select(shares.c.file_id, sa.func.sum(shares.c.count), sa.func.count())
        .join_from(cells, shares, shares.c.banner_imp_cell_id == cells.c.id)
        .group_by(shares.c.file_id)
    )
    in_lake = _lake_totals(home, BANNER_EVENTS, "banner_totals", parameters, spans)
    with home.pgehres.connect() as connection:
        by_file = list(_stored_totals(connection, cells, shares_by_file, spans))
        names, adopted = _names_of(connection, {row[1] for row in by_file}), stored.is_adopted(connection)
        held_shares = {
            (day, names[file_id]): (int(total or 0), share_count)
            for day, file_id, total, share_count in by_file
            if file_id in names
        }
        cell_sums = sa.select(sa.func.sum(cells.c.count))
        in_cells = {day: total or 0 for day, total in _stored_totals(connection, cells, cell_sums, spans)}
    wrong = []
    for day, filename, weight, rounded in in_lake:
        total, share_count = held_shares.get((day, filename), (0, 0))
        if abs(total - weight) > (share_count / 2 if rounded else 0) + 1e-3:
            wrong.append(f"{filename} has {total:,} on {day}, the lake {weight:,.0f}")
    in_shares = Counter[date]()
    for (day, _), (total, _) in held_shares.items():
        in_shares[day] += total
    for day in sorted({span.day for span in spans}):
        held = in_cells.get(day, 0)
        if held < in_shares[day] or (held > in_shares[day] and not adopted):
            wrong.append(f"the cells of {day} hold {held:,}, their files {in_shares[day]:,}")
    return f"The totals differ: {listed(wrong)}. {REMEDY}" if wrong else None


def _landing_totals(home: Home, spans: list[Span]) -> str | None:
    # Grouping by the bare column may make the server scan that column's index, through the rows of every day.
    file_id = (views.c.file_id + sa.literal_column("0")).label("file")
    rows_by_file = sa.select(file_id, sa.func.count()).group_by(file_id)
    in_lake = _lake_totals(home, LANDING_EVENTS, "landing_totals", {}, spans)
    with home.pgehres.connect() as connection:
        by_file = list(_stored_totals(connection, views, rows_by_file, spans))
        names = _names_of(connection, {row[1] for row in by_file})
    held = {(day, names.get(file_id)): rows for day, file_id, rows in by_file}
    wrong = [
        f"{filename} has {rows:,} on {day}, the lake {wanted:,}"
        for day, filename, wanted in in_lake
        if (rows := held.get((day, filename), 0)) != wanted
    ]
    return f"The totals differ: {listed(wrong)}. {REMEDY}" if wrong else None


def _orphans(
    publish: PublishPgehres, parent: sa.Table, columns: list[sa.Column[int]], home: Home, _: list[date]
) -> str | None:
    with home.pgehres.connect() as connection:
        used: set[int] = set()
        for column in columns:
            query = sa.select(column).where(column.is_not(None))
            # Adding rows cannot orphan the others. The sum keeps the server from going through the column's index.
            if (last_id := publish.ids_before.get(column.table, 0)) > FEW_ROWS:
                query = query.with_only_columns(column + sa.literal_column("0")).where(column.table.c.id > last_id)
            used.update(connection.scalars(query.distinct()))
        known = (sa.select(parent.c.id).where(parent.c.id.in_(some)) for some in chunks(sorted(used), 999))
        lacking = used.difference(*(connection.scalars(query).all() for query in known))
        # DjangoBannerStats' clean-ups removed junk codes and left the rows that refer to them.
        last_inherited = int(setup.facts(connection).get(setup.last_inherited_id(parent), 0))
        lacking = {value for value in lacking if value > last_inherited}
    return f"Rows refer to ids that {parent.name} lacks: {listed(sorted(lacking))}." if lacking else None


def _names_of(connection: sa.Connection, file_ids: set[int | None]) -> dict[int, str]:
    """Of those of the files that fr-assets wrote."""
    query = sa.select(marks.c.file_id, marks.c.filename)
    return {
        file_id: filename
        for some in chunks(list(filter(None, file_ids)), 999)
        for file_id, filename in connection.execute(query.where(marks.c.file_id.in_(some)))
    }
