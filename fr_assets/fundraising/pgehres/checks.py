"""Checks that read pgehres back and compare it with the lake."""

from collections.abc import Iterator, Mapping
from datetime import date
from functools import partial

import sqlalchemy as sa

from fr_assets.fundraising.pgehres import schema, setup
from fr_assets.fundraising.pgehres.batch import sql
from fr_assets.fundraising.pgehres.publish import on_day
from fr_assets.fundraising.settings import FundraisingSettings
from fr_assets.fundraising.tables import BANNER_EVENTS, LANDING_EVENTS
from fr_assets.graph.checks import listed
from fr_assets.graph.step import Check
from fr_assets.home import Home
from resources import duck
from resources.table import Days

cells, shares = schema.bannerimpressions, schema.files_and_bannerimpressions
views, marks = schema.landingpageimpression_raw, schema.published_files


def pgehres_checks(settings: FundraisingSettings) -> Iterator[Check]:
    description = "For each day and each of our files, the database's total equals the lake's."
    banner_totals = partial(_banner_totals, settings.model_dump())
    yield Check(schema.ASSETS[cells], "totals_match_lake", description, banner_totals)
    yield Check(schema.ASSETS[views], "totals_match_lake", description, _landing_totals)
    references = {
        schema.files: [marks.c.file_id, views.c.file_id],
        shares: [shares.c.file_id],
        schema.donatewiki_unique: [schema.donatewiki_unique.c.file_id],
    }
    for table, columns in references.items():
        description = "Every file that rows refer to is in `files`."
        yield Check(schema.ASSETS[table], "no_orphans", description, partial(_orphans, schema.files, columns))
    for table in (schema.project, schema.language, schema.country):
        columns = [user.c[f"{table.name}_id"] for user in (cells, views)]
        description = f"Every {table.name} that impressions refer to is here."
        yield Check(schema.ASSETS[table], "no_orphans", description, partial(_orphans, table, columns))


def _banner_totals(parameters: Mapping[str, object], home: Home, days: list[date]) -> str | None:
    shares_by_file = (
        sa.select(shares.c.file_id, sa.func.sum(shares.c.count), sa.func.count())
        .join_from(cells, shares, shares.c.banner_imp_cell_id == cells.c.id)
        .group_by(shares.c.file_id)
    )
    wrong = []
    with home.pgehres.connect() as connection, home.duckdb.cursor() as cursor:
        ids = _our_files(connection)
        adopted = setup.ADOPTED_FROM in setup.facts(connection)
        for day in days:
            duck.attach(cursor, BANNER_EVENTS, home.lake.files(BANNER_EVENTS, Days(day, day)))
            in_lake = duck.execute(cursor, sql("banner_totals").text, parameters).fetchall()
            stored = {
                row[0]: (int(row[1]), row[2]) for row in connection.execute(shares_by_file.where(on_day(cells, day)))
            }
            for filename, weight, rounded in in_lake:
                total, share_count = stored.get(ids.get(filename), (0, 0))
                if abs(total - weight) > (share_count / 2 if rounded else 0) + 1e-3:
                    wrong.append(f"{filename} has {total:,} on {day}, the lake {weight:,.0f}")
            in_cells = connection.scalar(sa.select(sa.func.sum(cells.c.count)).where(on_day(cells, day))) or 0
            in_shares = sum(total for total, _ in stored.values())
            if in_cells < in_shares or (in_cells > in_shares and not adopted):
                wrong.append(f"the cells of {day} hold {in_cells:,}, their files {in_shares:,}")
    return f"The totals differ: {listed(wrong)}." if wrong else None


def _landing_totals(home: Home, days: list[date]) -> str | None:
    rows_by_file = sa.select(views.c.file_id, sa.func.count()).group_by(views.c.file_id)
    wrong = []
    with home.pgehres.connect() as connection:
        ids = _our_files(connection)
        for day in days:
            stored = {file_id: rows for file_id, rows in connection.execute(rows_by_file.where(on_day(views, day)))}
            for piece in home.ledger.pieces(LANDING_EVENTS, Days(day, day)):
                if (rows := stored.get(ids.get(piece.owner), 0)) != piece.rows:
                    wrong.append(f"{piece.owner} has {rows:,} on {day}, the lake {piece.rows:,}")
    return f"The totals differ: {listed(wrong)}." if wrong else None


def _orphans(parent: sa.Table, columns: list[sa.Column[int]], home: Home, _: list[date]) -> str | None:
    with home.pgehres.connect() as connection:
        used = {value for column in columns for value in connection.scalars(sa.select(column).distinct())}
        lacking = used - {None, *connection.scalars(sa.select(parent.c.id))}
    return f"Rows refer to ids that {parent.name} lacks: {listed(sorted(lacking))}." if lacking else None


def _our_files(connection: sa.Connection) -> dict[str, int]:
    return {filename: file_id for filename, file_id in connection.execute(sa.select(marks.c.filename, marks.c.file_id))}
