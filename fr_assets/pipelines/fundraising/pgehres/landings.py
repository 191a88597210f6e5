"""Writing a batch of files into `landingpageimpression_raw` and `donatewiki_unique`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date, datetime

import sqlalchemy as sa

from fr_assets.pipelines.fundraising.pgehres.batch import Batch, Changes, published_by_us
from fr_assets.pipelines.fundraising.pgehres.look_ups import look_up
from fr_assets.pipelines.fundraising.pgehres.schema import donatewiki_unique as clicks
from fr_assets.pipelines.fundraising.pgehres.schema import landingpageimpression_raw as views
from fr_assets.pipelines.fundraising.pgehres.stored import is_empty
from fr_assets.pipelines.fundraising.tables import LANDING_EVENTS
from fr_assets.resources.batching import chunks
from fr_assets.resources.ledger_schema import Piece
from fr_assets.resources.minutes import Span, by_day, spans_at

CLICK_COLUMNS = clicks.c["id", "timestamp", "utm_source", "contact_id"]


def write_landings(batch: Batch, cleared_clicks: sa.ColumnElement[bool]) -> dict[sa.Table, Changes]:
    """The clicks are worked out while the server is busy with the views."""
    new_views: dict[datetime, int] = {}
    if batch.attach_new_events(LANDING_EVENTS):
        by_minute = "SELECT date_trunc('minute', event_time), count(*) FROM landing_events GROUP BY 1"
        new_views = dict(batch.cursor.execute(by_minute).fetchall())
    leaving = clicks.c.file_id.in_(batch.outgoing) | cleared_clicks
    if not new_views and not batch.outgoing and is_empty(batch.connection, clicks, cleared_clicks):
        return {}
    with batch.cursor.cursor() as cursor:
        clicks_batch = replace(batch, cursor=cursor, current={**batch.current})
        with ThreadPoolExecutor(1) as executor:
            writing = executor.submit(_write_views, batch, new_views)
            try:
                with batch.database.second_connection() as reader:
                    _choose_clicks(replace(clicks_batch, connection=reader), spans_at(new_views), leaving)
            finally:
                changed_views = writing.result()
        return {views: changed_views, clicks: Changes(dict.fromkeys(_write_clicks(clicks_batch)))}


def _write_views(batch: Batch, new_views: Mapping[datetime, int]) -> Changes:
    """The cursor must have the new events, of which `new_views` gives the number in each minute."""
    by_second = sa.select(views.c.timestamp, sa.func.count()).group_by(views.c.timestamp)
    gone = batch.connection.execute(by_second.where(views.c.file_id.in_(batch.outgoing))).all()
    batch.delete(views.c.file_id, batch.outgoing)
    if new_views:
        compute_views(batch)
        batch.insert(views, "SELECT * EXCLUDE (line_number) FROM new_views ORDER BY file_id, line_number")
    signed, gained = [*new_views.items(), *((moment, -count) for moment, count in gone)], Counter[date]()
    for moment, count in signed:
        gained[moment.date()] += count
    return Changes(by_day(moment for moment, _ in signed), gained)


def compute_views(batch: Batch) -> None:
    """Makes `new_views` in DuckDB, from the landing events that the cursor has."""
    look_up(batch, "(SELECT project, lower(language) AS language, country FROM landing_events)")
    batch.compute("new_views")


def _choose_clicks(batch: Batch, new_spans: list[Span], leaving: sa.ColumnElement[bool]) -> None:
    """Makes `outgoing_clicks` and `winning_clicks` in DuckDB, from the database as it was before this batch."""
    batch.fetch("outgoing_clicks", sa.select(*CLICK_COLUMNS), [leaving])

    # A deleted click's replacement may be on any day. A new click need only be compared with clicks of its own minute,
    # since the stored click is the earliest of the rest.
    if batch.values("FROM outgoing_clicks LIMIT 1"):
        pieces = batch.lake.ledger.pieces(LANDING_EVENTS)
    else:
        pieces = batch.lake.pieces_during(LANDING_EVENTS, new_spans)
    compute_winning_clicks(batch, pieces, leaving.is_not(sa.true()))


def compute_winning_clicks(batch: Batch, pieces: Sequence[Piece], staying: sa.ColumnElement[bool]) -> None:
    """Makes `winning_clicks` in DuckDB, from these events and the stored clicks that are `staying`."""
    batch.attach_new_events(LANDING_EVENTS)
    batch.compute("changed_donors")
    batch.attach_events(LANDING_EVENTS, pieces)
    batch.compute("candidate_clicks")

    donors = batch.cursor.execute(
        "SELECT utm_source, list(DISTINCT contact_id) FROM candidate_clicks GROUP BY 1"
    ).fetchall()
    sources = [source for source, _ in donors]
    if is_empty(batch.connection, clicks):
        donors = []
    # A new line may beat a click of its own file, which `winning_clicks.sql` would take for the same click.
    grown = clicks.c.file_id.in_([batch.current[name] for name in batch.grown])
    file_id = sa.cast(sa.case((grown, 0), else_=clicks.c.file_id), sa.Integer).label("file_id")
    stored = sa.select(*CLICK_COLUMNS, file_id, sa.case((published_by_us(clicks.c.file_id), 1), else_=0).label("ours"))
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
