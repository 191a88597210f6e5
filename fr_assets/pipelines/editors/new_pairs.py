"""The step that writes `user_edited_pages`."""

from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path

import pyarrow as pa

from fr_assets.graph.by_key import ByKey
from fr_assets.home import Home
from fr_assets.pipelines.editors.pair_index import seen_before
from fr_assets.pipelines.editors.tables import EDITS_PER_PAGE
from fr_assets.resources.piece_files import partition_folder
from fr_assets.resources.table import Table

# Reading this many earlier rows for each of the month's own costs as much as using the index.
INDEX_PAYS_FROM = 10
# Before any edit.
LONG_AGO = date(2000, 1, 1)


class NewPairs(ByKey):
    """For the latest month, the query is given only those earlier pairs that the month repeats."""

    def write(
        self,
        home: Home,
        parameters: Mapping[str, object],
        inputs: Mapping[Table, Sequence[Path]],
        folder: Path,
        only: date | None,
    ) -> None:
        *earlier, latest = home.ledger.pieces(EDITS_PER_PAGE)
        # An earlier month is written too seldom to repay an index of its own past.
        pays = only == latest.partition and sum(each.rows for each in earlier) > INDEX_PAYS_FROM * latest.rows
        with home.lake.staging() as staging:
            if pays and (seen := seen_before(home, latest, earlier)) is not None:
                inputs = {EDITS_PER_PAGE: [*home.lake.paths([latest]), _as_earliest_edits(seen, staging)]}
            # So that each slice of the join with a day's views reads only its part of a file.
            by_page = f"SELECT * FROM (\n{self.sql.text}\n) AS pairs ORDER BY page_id"
            home.engine.write(self.table, by_page, parameters, inputs, folder, only)


def _as_earliest_edits(pairs: pa.Table, folder: Path) -> Path:
    """A file like those of the edits, in which each pair was edited before any real day."""
    import pyarrow.parquet as pq

    file = folder / partition_folder(EDITS_PER_PAGE, LONG_AGO) / "data.parquet"
    file.parent.mkdir(parents=True)
    for name, value in {"day": LONG_AGO, "edit_count": 1, "is_content_page": False, "is_bot": False}.items():
        pairs = pairs.append_column(name, pa.repeat(value, len(pairs)))
    pq.write_table(pairs.select(EDITS_PER_PAGE.column_names), file, compression="none", use_dictionary=["wiki_id"])
    return file
