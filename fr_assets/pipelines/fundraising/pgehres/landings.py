"""Writing a batch of files into `landingpageimpression_raw` and `donatewiki_unique`."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date
from pathlib import Path

import sqlalchemy as sa

from fr_assets.pipelines.fundraising.pgehres.batch import Batch, published_by_us
from fr_assets.pipelines.fundraising.pgehres.look_ups import look_up
from fr_assets.pipelines.fundraising.pgehres.schema import donatewiki_unique as clicks
from fr_assets.pipelines.fundraising.pgehres.schema import landingpageimpression_raw as views
from fr_assets.pipelines.fundraising.pgehres.stored import is_empty
from fr_assets.pipelines.fundraising.tables import LANDING_EVENTS
from fr_assets.resources import duck
from fr_assets.resources.batching import chunks
from fr_assets.resources.table import Days

CLICK_COLUMNS = clicks.c["id", "timestamp", "utm_source", "contact_id"]


def write_landings(batch: Batch, cleared_clicks: sa.ColumnElement[bool]) -> dict[sa.Table, set[date]]:
    """Returns the days that changed. The clicks are worked out while the server is busy with the views."""
    new_days = {piece.partition for piece in batch.lake.ledger.pieces(LANDING_EVENTS, owners=batch.incoming)}
    leaving = clicks.c.file_id.in_(batch.outgoing) | cleared_clicks
    if not new_days and not batch.outgoing and is_empty(batch.connection, clicks, cleared_clicks):
        return {}
    with batch.cursor.cursor() as cursor:
        clicks_batch = replace(batch, cursor=cursor)
        clicks_batch.register_files()
        with ThreadPoolExecutor(1) as executor:
            writing = executor.submit(_write_views, batch)
            try:
                with batch.database.second_connection() as reader:
                    _choose_clicks(replace(clicks_batch, connection=reader), new_days, leaving)
            finally:
                view_days = writing.result()
        return {views: view_days, clicks: _write_clicks(clicks_batch)}


def _write_views(batch: Batch) -> set[date]:
    stored_days = sa.select(sa.func.date(views.c.timestamp, type_=sa.Date)).distinct()
    days = set(batch.connection.scalars(stored_days.where(views.c.file_id.in_(batch.outgoing))))
    batch.delete(views.c.file_id, batch.outgoing)
    if pieces := batch.lake.ledger.pieces(LANDING_EVENTS, owners=batch.incoming):
        compute_views(batch, batch.lake.paths(pieces))
        batch.insert(views, "SELECT * EXCLUDE (line_number) FROM new_views ORDER BY file_id, line_number")
    return days | {piece.partition for piece in pieces}


def compute_views(batch: Batch, files: list[Path]) -> None:
    """Makes `new_views` in DuckDB."""
    duck.attach(batch.cursor, LANDING_EVENTS, files)
    look_up(batch, "(SELECT project, lower(language) AS language, country FROM landing_events)")
    batch.compute("new_views")


def _choose_clicks(batch: Batch, new_days: set[date], leaving: sa.ColumnElement[bool]) -> None:
    """Makes `outgoing_clicks` and `winning_clicks` in DuckDB, from the database as it was before this batch."""
    batch.fetch("outgoing_clicks", sa.select(*CLICK_COLUMNS), [leaving])

    # A deleted click's replacement may be on any day. A new click need only be compared with clicks of its own day,
    # since the stored click is the earliest of the rest.
    spans = [Days()] if batch.values("FROM outgoing_clicks LIMIT 1") else [Days(day, day) for day in new_days]
    compute_winning_clicks(batch, spans, leaving.is_not(sa.true()))


def compute_winning_clicks(batch: Batch, spans: list[Days], staying: sa.ColumnElement[bool]) -> None:
    """Makes `winning_clicks` in DuckDB, from the events of these days and the stored clicks that are `staying`."""
    duck.attach(
        batch.cursor, LANDING_EVENTS, [file for span in spans for file in batch.lake.files(LANDING_EVENTS, span)]
    )
    batch.compute("candidate_clicks")

    donors = batch.cursor.execute(
        "SELECT utm_source, list(DISTINCT contact_id) FROM candidate_clicks GROUP BY 1"
    ).fetchall()
    sources = [source for source, _ in donors]
    if is_empty(batch.connection, clicks):
        donors = []
    stored = sa.select(
        *CLICK_COLUMNS, clicks.c.file_id, sa.case((published_by_us(clicks.c.file_id), 1), else_=0).label("ours")
    )
    # MariaDB turns an IN list of 1,000 values into a subquery, and may then read all of the e-mail's clicks.
    conditions = (
        batch.database.text_in(clicks.c.utm_source, [source]) & clicks.c.contact_id.in_(some)
        for source, contacts in donors
        for some in chunks(contacts, 999)
    )
    batch.fetch("fetched_clicks", stored.where(staying), conditions)
    batch.fetch_text_keys(sources + batch.values("SELECT DISTINCT utm_source FROM fetched_clicks"))
    batch.compute("winning_clicks")


def _write_clicks(batch: Batch) -> set[date]:
    batch.delete(clicks.c.id, batch.values("SELECT id FROM outgoing_clicks ORDER BY id"))
    batch.delete(clicks.c.id, batch.values("SELECT beaten_id FROM winning_clicks WHERE beaten_id IS NOT NULL"))
    batch.insert(clicks, "SELECT * EXCLUDE (beaten_id, beaten_day) FROM winning_clicks ORDER BY utm_source, contact_id")
    changed = batch.values("SELECT DISTINCT unnest([timestamp::DATE, beaten_day]) FROM winning_clicks")
    return {*batch.values("SELECT DISTINCT timestamp::DATE FROM outgoing_clicks"), *filter(None, changed)}
