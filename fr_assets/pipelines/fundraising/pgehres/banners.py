"""Writing a batch of files into `bannerimpressions`.

A row ("cell") is the sum of each file's count ("share"), plus any count from an earlier loader ("predecessor"). Only
changed cells are written.
"""

from datetime import datetime

import pyarrow as pa
import sqlalchemy as sa

from fr_assets.pipelines.fundraising.pgehres.batch import Batch, Changes, published_by_us
from fr_assets.pipelines.fundraising.pgehres.look_ups import look_up
from fr_assets.pipelines.fundraising.pgehres.schema import bannerimpressions as cells
from fr_assets.pipelines.fundraising.pgehres.schema import files_and_bannerimpressions as shares
from fr_assets.pipelines.fundraising.tables import BANNER_EVENTS
from fr_assets.resources.batching import chunks
from fr_assets.resources.minutes import by_day, spans_at


def write_banners(batch: Batch) -> Changes:
    """A file that has only grown keeps its shares, except in the minutes that the batch touches."""
    minutes, grown = _minutes_touched(batch), [batch.current[name] for name in batch.grown]
    if not minutes:
        batch.delete(shares.c.file_id, batch.outgoing)
        return Changes()
    _fetch_stored_cells(batch, minutes, [*batch.outgoing, *grown])
    compute_shares(batch, minutes)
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


def compute_shares(batch: Batch, minutes: list[datetime]) -> None:
    """Makes `keyed_shares` in DuckDB, which must have the `stored_cells` of these minutes."""
    batch.cursor.register("minutes", pa.table({"minute": pa.array(minutes, pa.timestamp("s"))}))
    batch.attach_events(BANNER_EVENTS, batch.lake.pieces_during(BANNER_EVENTS, spans_at(minutes)))
    batch.compute("spelled_shares", first_minute=minutes[0], last_minute=minutes[-1])
    look_up(batch, "spelled_shares")
    names = "SELECT DISTINCT unnest([banner, campaign]) FROM (FROM spelled_shares UNION ALL BY NAME FROM stored_cells)"
    batch.fetch_text_keys(batch.values(names))
    batch.compute("keyed_shares")


def _minutes_touched(batch: Batch) -> list[datetime]:
    batch.attach_new_events(BANNER_EVENTS)
    incoming = batch.values("SELECT DISTINCT date_trunc('minute', event_time) FROM banner_events WHERE shown")
    linked = cells.join(shares, shares.c.banner_imp_cell_id == cells.c.id)
    outgoing = sa.select(cells.c.timestamp).distinct().select_from(linked).where(shares.c.file_id.in_(batch.outgoing))
    return sorted({*incoming, *batch.connection.scalars(outgoing)})


def _fetch_stored_cells(batch: Batch, minutes: list[datetime], rewritten: list[int]) -> None:
    def share_sum(condition: sa.ColumnElement[bool], name: str) -> sa.Label[int]:
        total = sa.select(sa.func.sum(shares.c.count)).where(shares.c.banner_imp_cell_id == cells.c.id, condition)
        return sa.cast(sa.func.coalesce(total.scalar_subquery(), 0), sa.Integer).label(name)

    # A retracted file's row in `fr_assets_files` is already deleted, so match outgoing files by id too.
    ours = published_by_us(shares.c.file_id) | shares.c.file_id.in_(batch.outgoing)
    query = sa.select(cells, share_sum(ours, "ours"), share_sum(ours & shares.c.file_id.not_in(rewritten), "staying"))
    batch.fetch("stored_cells", query, (cells.c.timestamp.in_(chunk) for chunk in chunks(minutes, 60)))
