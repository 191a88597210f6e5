"""Writing a batch of files into `bannerimpressions`.

A row ("cell") is the sum of each file's count ("share"), plus any count from an earlier loader ("predecessor"). Only
changed cells are written.
"""

from datetime import datetime

import pyarrow as pa
import sqlalchemy as sa

from fr_assets.pipelines.fundraising.pgehres.batch import Batch, Changes, published_by_us, sql
from fr_assets.pipelines.fundraising.pgehres.look_ups import look_up
from fr_assets.pipelines.fundraising.pgehres.schema import bannerimpressions as cells
from fr_assets.pipelines.fundraising.pgehres.schema import files_and_bannerimpressions as shares
from fr_assets.pipelines.fundraising.tables import BANNER_EVENTS
from fr_assets.resources.batching import chunks
from fr_assets.resources.minutes import by_day, spans_at

# A place is a minute, wiki, language and country. Beyond these limits, fetching whole minutes is as fast.
MOST_PLACES = 5000
FEWEST_SHARES_PER_PLACE = 10


def write_banners(batch: Batch) -> Changes:
    """A file that has only grown keeps its shares, except in the minutes that the batch touches."""
    minutes, grown = _minutes_touched(batch), [batch.current[name] for name in batch.grown]
    if not minutes:
        batch.delete(shares.c.file_id, batch.outgoing)
        return Changes()
    spell_shares(batch, minutes)
    _fetch_stored_cells(batch, _cells_to_fetch(batch, minutes), [*batch.outgoing, *grown])
    key_shares(batch)
    batch.compute("merged_cells", last_id=batch.last_id(cells.c.id, shares.c.banner_imp_cell_id))
    batch.delete(shares.c.file_id, batch.outgoing)
    if grown:
        shared = batch.values("SELECT id FROM stored_cells WHERE ours > staying ORDER BY id")
        batch.delete(shares.c.banner_imp_cell_id, shared, shares.c.file_id.in_(grown))
    # Changed cells are deleted and reinserted with the same id: one bulk load is far faster than many updates.
    batch.delete(cells.c.id, batch.values("SELECT id FROM merged_cells WHERE was_stored AND changed ORDER BY id"))
    columns = ", ".join(cells.columns.keys())
    batch.insert(cells, f"SELECT {columns} FROM merged_cells WHERE changed AND count > 0 ORDER BY id")
    batch.compute("new_shares")
    batch.insert(shares, "FROM new_shares ORDER BY file_id, banner_imp_cell_id")
    gained = (
        "SELECT timestamp::DATE, sum((count > 0)::INT - was_stored::INT) FROM merged_cells WHERE changed GROUP BY 1"
    )
    return Changes(by_day(minutes), dict(batch.cursor.execute(gained).fetchall()))


def spell_shares(batch: Batch, minutes: list[datetime]) -> None:
    """Makes `spelled_shares` in DuckDB."""
    batch.cursor.register("minutes", pa.table({"minute": pa.array(minutes, pa.timestamp("s"))}))
    batch.attach_events(BANNER_EVENTS, batch.lake.pieces_during(BANNER_EVENTS, spans_at(minutes)))
    batch.compute("spelled_shares", first_minute=minutes[0], last_minute=minutes[-1])
    look_up(batch, "spelled_shares")


def key_shares(batch: Batch) -> None:
    """Makes `keyed_shares` in DuckDB, which must have `spelled_shares` and the same minutes' `stored_cells`."""
    names = "SELECT DISTINCT unnest([banner, campaign]) FROM (FROM spelled_shares UNION ALL BY NAME FROM stored_cells)"
    batch.fetch_text_keys(batch.values(names))
    batch.compute("keyed_shares")


def _minutes_touched(batch: Batch) -> list[datetime]:
    batch.attach_new_events(BANNER_EVENTS)
    incoming = batch.values("SELECT DISTINCT date_trunc('minute', event_time) FROM banner_events WHERE shown")
    linked = cells.join(shares, shares.c.banner_imp_cell_id == cells.c.id)
    outgoing = sa.select(cells.c.timestamp).distinct().select_from(linked).where(shares.c.file_id.in_(batch.outgoing))
    return sorted({*incoming, *batch.connection.scalars(outgoing)})


def _cells_to_fetch(batch: Batch, minutes: list[datetime]) -> list[sa.ColumnElement[bool]]:
    """A few new events in busy minutes need only the cells of their own wikis, languages and countries."""
    if not batch.outgoing and not batch.grown:
        batch.compute("incoming_places")
        [(places, shares_in_lake)] = batch.cursor.execute(
            "SELECT (SELECT count(*) FROM incoming_places), count(*) FROM spelled_shares"
        ).fetchall()
        if places <= MOST_PLACES and places * FEWEST_SHARES_PER_PLACE < shares_in_lake:
            batch.cursor.execute(sql("drop_other_places").text)
            by_minute = "SELECT timestamp, list((project_id, language_id, country_id)) FROM incoming_places GROUP BY 1"
            place = sa.tuple_(*cells.c["project_id", "language_id", "country_id"])
            return [
                (cells.c.timestamp == minute) & place.in_(some)
                for minute, found in batch.cursor.execute(by_minute).fetchall()
                for some in chunks(found, 300)
            ]
    return [cells.c.timestamp.in_(some) for some in chunks(minutes, 60)]


def _fetch_stored_cells(batch: Batch, conditions: list[sa.ColumnElement[bool]], rewritten: list[int]) -> None:
    def share_sum(condition: sa.ColumnElement[bool], name: str) -> sa.Label[int]:
        total = sa.select(sa.func.sum(shares.c.count)).where(shares.c.banner_imp_cell_id == cells.c.id, condition)
        return sa.cast(sa.func.coalesce(total.scalar_subquery(), 0), sa.Integer).label(name)

    # A retracted file's row in `fr_assets_files` is already deleted, so match outgoing files by id too.
    ours = published_by_us(shares.c.file_id) | shares.c.file_id.in_(batch.outgoing)
    query = sa.select(cells, share_sum(ours, "ours"), share_sum(ours & shares.c.file_id.not_in(rewritten), "staying"))
    batch.fetch("stored_cells", query, conditions)
