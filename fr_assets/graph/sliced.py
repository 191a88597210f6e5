"""A derived table whose join is too large for memory, and is made one range of its key at a time."""

import math
from collections.abc import Mapping, Sequence
from datetime import date
from itertools import pairwise
from pathlib import Path

import pyarrow as pa
from pydantic import ByteSize, TypeAdapter

from fr_assets.graph.by_key import ByKey
from fr_assets.home import Home
from fr_assets.resources import duck
from fr_assets.resources.engine import DuckDbEngine
from fr_assets.resources.sql import parameters_used, quote_name
from fr_assets.resources.table import Table

# A narrow row takes up to 90 bytes in a hash table. The rest is room for uneven ranges, and for reading.
BYTES_PER_ROW = 160
SAMPLE_ROWS = 100_000
# A Parquet row group.
ROWS_PER_BATCH = 122_880


class SlicedJoin(ByKey):
    """DuckDB holds the smaller side of a join in memory. If that does not fit, it writes both sides to disk.

    This runs the query once for each range of `key`, with ranges that fit. Only the result is filtered, so the rows
    are the same whatever the query does. DuckDB moves the filter to both sides, and skips the row groups outside it,
    so the larger side should be stored in order of `key`. Tables are joined in the order that the query names them.

    - `key`: an integer column of the result, never NULL there, on which the inputs that have it are joined.
    """

    def write(
        self,
        home: Home,
        parameters: Mapping[str, object],
        inputs: Mapping[Table, Sequence[Path]],
        folder: Path,
        only: date | None,
    ) -> None:
        # Spark divides a join by itself.
        if home.settings.engine != "duckdb":
            super().write(home, parameters, inputs, folder, only)
            return
        # A DuckDB of its own, since these settings are global, and the writer's threads must not hold up the join's.
        with duck.connect(home.settings.memory_limit, home.scratch / "sliced-join") as joiner:
            # A range misleads DuckDB into joining on the key alone first, which multiplies the rows.
            joiner.execute("SET disabled_optimizers = 'join_order'; SET streaming_buffer_size = '32MiB'")
            bounds = self._bounds(joiner, inputs, home.settings.memory_limit)
            if not bounds:
                DuckDbEngine(joiner).write(self.table, self.sql.text, parameters, inputs, folder, only)
                return
            for source, files in inputs.items():
                duck.attach(joiner, source, files)
            # One stream makes one file, where a file for each slice would have to be merged.
            with home.duckdb.cursor() as writer:
                writer.register("slices", self._slices(joiner, parameters, bounds))
                if only:
                    duck.write_partition(writer, self.table, "FROM slices", {}, folder, only)
                else:
                    duck.write(writer, self.table, "FROM slices", {}, folder)

    def _bounds(self, cursor: duck.Connection, inputs: Mapping[Table, Sequence[Path]], memory_limit: str) -> list[int]:
        """The keys that cut the side which DuckDB will hold into equal parts that fit. Empty if all of it fits."""

        def rows(table: Table, files: Sequence[Path]) -> int:
            return int(duck.execute(cursor, f"SELECT count(*) FROM ({duck.scan(table, files)})").fetchall()[0][0])

        # DuckDB takes a table's first file for typical.
        sides = [table for table in inputs if self.key in table.column_names]
        held = min(sides, key=lambda table: rows(table, inputs[table][:1]) * len(inputs[table]))
        memory = TypeAdapter(ByteSize).validate_python(memory_limit)
        slices = math.ceil(rows(held, inputs[held]) * BYTES_PER_ROW / memory)
        if slices <= 1:
            return []
        keys = f"SELECT {quote_name(self.key)} AS key FROM ({duck.scan(held, inputs[held])}) USING SAMPLE {SAMPLE_ROWS}"
        shares = [number / slices for number in range(1, slices)]
        [(bounds,)] = duck.execute(cursor, f"SELECT quantile_disc(key, {shares}) FROM ({keys})").fetchall()
        return sorted(set(bounds or ()))

    def _slices(
        self, joiner: duck.Connection, parameters: Mapping[str, object], bounds: Sequence[int]
    ) -> pa.RecordBatchReader:
        """A query for each range. As parts of one UNION, their hash tables would all be built at once."""

        def rows_where(condition: str) -> pa.RecordBatchReader:
            query = f"SELECT * FROM (\n{self.sql.text}\n) WHERE {condition}"
            return joiner.sql(query, params=parameters_used(query, parameters)).to_arrow_reader(ROWS_PER_BATCH)

        key = quote_name(self.key)
        between = [f"{key} >= {low} AND {key} < {high}" for low, high in pairwise(bounds)]
        ranges = [f"{key} < {bounds[0]}", *between, f"{key} >= {bounds[-1]}"]
        batches = (batch for each in ranges for batch in rows_where(each))
        return pa.RecordBatchReader.from_batches(rows_where("false").schema, batches)
