"""Writing a batch of files into `bannerimpressions`.

A row ("cell") is the sum of each file's count ("share"), plus any count from an earlier loader ("predecessor"). Only
changed cells are written.
"""

from datetime import date, datetime

import pyarrow as pa
import sqlalchemy as sa

from fr_assets.pipelines.fundraising.pgehres.batch import Batch, published_by_us
from fr_assets.pipelines.fundraising.pgehres.look_ups import look_up
from fr_assets.pipelines.fundraising.pgehres.schema import bannerimpressions as cells
from fr_assets.pipelines.fundraising.pgehres.schema import files_and_bannerimpressions as shares
from fr_assets.pipelines.fundraising.tables import BANNER_EVENTS
from fr_assets.resources import duck
from fr_assets.resources.batching import chunks


def write_banners(batch: Batch) -> set[date]:
    """Returns the days that changed."""
    minutes = _minutes_touched(batch)
    days = {minute.date() for minute in minutes}
    if minutes:
        _fetch_stored_cells(batch, minutes)
        compute_shares(batch, minutes)
        batch.compute("merged_cells", last_id=batch.last_id(cells.c.id, shares.c.banner_imp_cell_id))
    batch.delete(shares.c.file_id, batch.outgoing)
    if minutes:
        # Changed cells are deleted and reinserted with the same id: one bulk load is far faster than many updates.
        batch.delete(cells.c.id, batch.values("SELECT id FROM merged_cells WHERE was_stored AND changed ORDER BY id"))
        columns = ", ".join(cells.columns.keys())
        batch.insert(cells, f"SELECT {columns} FROM merged_cells WHERE changed AND count > 0 ORDER BY id")
        batch.compute("new_shares")
        batch.insert(shares, "FROM new_shares ORDER BY file_id, banner_imp_cell_id")
    return days


def compute_shares(batch: Batch, minutes: list[datetime]) -> None:
    """Makes `keyed_shares` in DuckDB, which must have the `stored_cells` of these minutes."""
    batch.cursor.register("minutes", pa.table({"minute": pa.array(minutes, pa.timestamp("s"))}))
    duck.attach(batch.cursor, BANNER_EVENTS, batch.lake.files_in(BANNER_EVENTS, {each.date() for each in minutes}))
    batch.compute("spelled_shares", first_minute=minutes[0], last_minute=minutes[-1])
    look_up(batch, "spelled_shares")
    names = "SELECT DISTINCT unnest([banner, campaign]) FROM (FROM spelled_shares UNION ALL BY NAME FROM stored_cells)"
    batch.fetch_text_keys(batch.values(names))
    batch.compute("keyed_shares")


def _minutes_touched(batch: Batch) -> list[datetime]:
    duck.attach(batch.cursor, BANNER_EVENTS, batch.lake.files(BANNER_EVENTS, owners=batch.incoming))
    incoming = batch.values("SELECT DISTINCT date_trunc('minute', event_time) FROM banner_events WHERE shown")
    linked = cells.join(shares, shares.c.banner_imp_cell_id == cells.c.id)
    outgoing = sa.select(cells.c.timestamp).distinct().select_from(linked).where(shares.c.file_id.in_(batch.outgoing))
    return sorted({*incoming, *batch.connection.scalars(outgoing)})


def _fetch_stored_cells(batch: Batch, minutes: list[datetime]) -> None:
    def share_sum(condition: sa.ColumnElement[bool], name: str) -> sa.Label[int]:
        total = sa.select(sa.func.sum(shares.c.count)).where(shares.c.banner_imp_cell_id == cells.c.id, condition)
        return sa.cast(sa.func.coalesce(total.scalar_subquery(), 0), sa.Integer).label(name)

    # A retracted file's row in `fr_assets_files` is already deleted, so match outgoing files by id too.
    ours = published_by_us(shares.c.file_id) | shares.c.file_id.in_(batch.outgoing)
    query = sa.select(
        cells, share_sum(ours, "ours"), share_sum(ours & shares.c.file_id.not_in(batch.outgoing), "staying")
    )
    batch.fetch("stored_cells", query, (cells.c.timestamp.in_(chunk) for chunk in chunks(minutes, 60)))
