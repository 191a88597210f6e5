"""Keeping a data source of Druid's equal to a lake table. A task replaces each period's chunk of time whole."""

import secrets
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from fr_assets.connectors.druid.client import TASK_PREFIX, Druid, wait_until
from fr_assets.connectors.druid.task_input import MOST_ROWS_INLINE, fetch_address, input_source
from fr_assets.graph.publisher import ROWS_PER_BATCH, UNKNOWN, PeriodRows, Publisher
from fr_assets.graph.staleness import EMPTY
from fr_assets.graph.step import Run
from fr_assets.home import Home
from fr_assets.resources import duck
from fr_assets.resources.batching import in_batches
from fr_assets.resources.errors import DeclarationError, StoreError
from fr_assets.resources.sql import Sql, fingerprint, quote_name, quote_text
from fr_assets.resources.table import Column, Grain, Table
from fr_assets.settings import Settings

# A dimension of every row, whose value is its period's fingerprint. Its name says whose the data source is, and in
# which format.
MARK = "fr_assets_v1"
# Druid's coordinator acts once a minute by default.
LOAD_SECONDS = 600
RESTART_SECONDS = 120
INTEGERS = {"TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT", "UTINYINT", "USMALLINT", "UINTEGER", "UBIGINT"}


class ToDruid(Publisher):
    """A step that keeps a data source of Druid's equal to a daily or monthly table, if `druid_url` is set.

    - `time_column`: becomes `__time`. It must lie in its row's partition.
    - `sums`: the columns that become metrics. All others become dimensions, as text.
    - `data_source`: by default, the name of the table.
    - `sql`, `result`: a query that reads one partition of the table, and the declaration of the rows that it gives.
      Those are then published in the table's place.

    No column may be `personal`, since Druid keeps what was replaced.
    """

    periods_at_once = 366

    def __init__(
        self,
        table: Table,
        time_column: str,
        sums: Sequence[str],
        data_source: str | None = None,
        sql: Sql | None = None,
        result: Table | None = None,
    ) -> None:
        super().__init__(table, "druid")
        shown = result or table
        if table.grain is Grain.WHOLE or table.private:
            raise DeclarationError(f"{table.name} cannot go to Druid, which takes only public tables of days or months")
        if unknown := [name for name in (time_column, *sums) if name not in shown.column_names]:
            raise DeclarationError(f"{shown.name} has no column {unknown[0]}")
        if personal := [each.name for each in shown.columns if each.personal]:
            raise DeclarationError(f"{shown.name} cannot go to Druid with its personal column {personal[0]}")
        self.time_column, self.sums, self.data_source, self._sql = time_column, sums, data_source or shown.name, sql
        columns = [replace(each, type=self._stored_type(each)) for each in shown.columns]
        description = f"In Druid, as `{self.data_source}`. {shown.description}"
        self.outputs = (replace(self.outputs[0], name=shown.name, description=description, columns=columns),)
        time = quote_name(time_column)
        timed = f"SELECT * REPLACE (date_trunc('millisecond', CAST({time} AS TIMESTAMP)) AS {time}) FROM"
        self.query = f"{timed} (\n{sql.text}\n)" if sql else f"{timed} {quote_name(table.name)}"
        self.rules = fingerprint(self.outputs[0].layout, sql and sql.logic)

    def _stored_type(self, column: Column) -> str:
        if column.name in self.sums:
            return "BIGINT" if str(duckdb.sqltype(column.type)) in INTEGERS else "DOUBLE"
        return "TIMESTAMP" if column.name == self.time_column else "VARCHAR"

    @property
    def rule_files(self) -> list[Path]:
        return [self._sql.path] if self._sql else []

    def is_set_up(self, settings: Settings) -> bool:
        return settings.druid_url is not None

    def place(self, home: Home) -> str:
        return f"{self.data_source} in Druid"

    def destination(self, home: Home) -> str:
        return f"{self.title} {home.client(Druid).address.url} {self.data_source}"

    def fingerprints(self, home: Home) -> dict[date, str]:
        """Of what queries see. A period is unknown while Druid loads or drops a segment of it."""
        served, unsettled = self._segments(home.client(Druid))
        found: dict[date, set[str]] = defaultdict(set)
        for name in served.keys() | unsettled:
            found[self._period_of(name)].update([UNKNOWN] if name in unsettled else served[name])
        return {day: values.pop() if len(values) == 1 else UNKNOWN for day, values in found.items()}

    def _segments(self, druid: Druid) -> tuple[dict[str, tuple[str, ...]], set[str]]:
        """The marks in each segment that queries see, and the segments that Druid has yet to load or drop."""
        used, served = druid.used_segments(self.data_source), druid.served_segments(self.data_source, MARK)
        # A replaced segment counts as used for a while longer.
        newest = {self._period_of(name): self._version_of(name) for name in sorted(used, key=self._version_of)}
        loading = {name for name in used if self._version_of(name) == newest[self._period_of(name)]} - served.keys()
        is_foreign = () in served.values()
        for each in druid.used_segments(self.data_source, described=True) if loading else ():
            if each["shardSpec"]["type"] == "tombstone":
                loading.discard(each["identifier"])
            elif each["identifier"] in loading:
                is_foreign |= MARK not in each["dimensions"].split(",")
        if is_foreign:
            raise StoreError(
                f"Druid's data source {self.data_source} has data that this release of fr-assets did not write, so it "
                "is left alone. Give ours another name, in the settings under [druid]."
            )
        return served, loading | (served.keys() - used)

    def _period_of(self, segment: str) -> date:
        """A segment's id is DATA_SOURCE_START_END_VERSION, and perhaps a number."""
        return self.table.grain.partition_of(date.fromisoformat(segment.removeprefix(f"{self.data_source}_")[:10]))

    def _version_of(self, segment: str) -> str:
        return segment.removeprefix(f"{self.data_source}_").split("_")[2]

    def prepare(self, run: Run) -> None:
        druid = run.home.client(Druid)
        if self.data_source in druid.ask("GET", "/druid/indexer/v1/supervisor"):
            raise StoreError(f"A stream feeds Druid's data source {self.data_source}, so it is left alone.")

        def left_by_a_crash() -> list[str]:
            return [task for task in druid.unfinished_tasks(self.data_source) if task.startswith(TASK_PREFIX)]

        for task in left_by_a_crash():
            druid.stop_task(task)
        # A server that has just restarted will soon serve its segments again, which spares sending them.
        run.progress("Waiting for Druid")
        wait_until(lambda: not left_by_a_crash() and not self._segments(druid)[1], RESTART_SECONDS)

    def replace(self, home: Home, periods: Sequence[PeriodRows]) -> None:
        druid, filled = home.client(Druid), [each for each in periods if each.rows]
        address = fetch_address(home.settings.druid.fetch_address, druid.address.host)
        rows_per_task = self.rows_at_once if address else MOST_ROWS_INLINE
        for some in in_batches(filled, lambda each: each.rows, rows_per_task, self.periods_at_once):
            with tempfile.TemporaryDirectory(dir=home.scratch) as folder:
                files = [self._as_json(home, each, Path(folder)) for each in some]
                with input_source(files, sum(each.rows for each in some), address) as source:
                    druid.run_task(self._task(some, source))
        for each in periods:
            if not each.rows:
                druid.drop(self.data_source, _interval(each))
        if not wait_until(lambda: self._is_served(home, periods), LOAD_SECONDS):
            raise StoreError(
                f"Druid took rows for {self.data_source}, and does not serve them. Check that its historicals have "
                "room, and that no retention rule drops them."
            )

    def _is_served(self, home: Home, periods: Sequence[PeriodRows]) -> bool:
        held, filled = self.fingerprints(home), [each for each in periods if each.rows]
        if any(held.get(each.first_day, EMPTY) != each.fingerprint for each in periods):
            return False
        # SQL learns of a new data source or column a little later.
        with suppress(StoreError):
            return not filled or bool(home.client(Druid).sql(f"{self._select(filled[0].first_day)} LIMIT 1"))
        return False

    def _as_json(self, home: Home, period: PeriodRows, folder: Path) -> Path:
        file, time = folder / f"{period.first_day}.json.gz", quote_name(self.time_column)
        inside = f"CAST({time} AS DATE) BETWEEN '{period.first_day}' AND '{period.last_day}'"
        with home.duckdb.cursor() as cursor:
            if cursor.execute(f"FROM ({period.query}) WHERE {inside} IS NOT true LIMIT 1").fetchall():
                raise StoreError(
                    f"{self.table.name} has a {self.time_column} outside its partition {period.first_day}."
                )
            rows = f"* REPLACE (epoch_ms({time}) AS {time}), {quote_text(period.fingerprint)} AS {MARK}"
            # In the order of time, Druid has the fewest rows to merge.
            ordered = f"SELECT {rows} FROM ({period.query}) ORDER BY {time}"
            cursor.execute(f"COPY ({ordered}) TO {quote_text(file)} (FORMAT json, COMPRESSION gzip)")
        return file

    def _task(self, periods: Sequence[PeriodRows], source: dict[str, Any]) -> dict[str, Any]:
        kinds = {each.name: each.type for each in self.outputs[0].columns if each.name != self.time_column}
        metrics = [
            {"type": "longSum" if kinds[name] == "BIGINT" else "doubleSum", "name": name, "fieldName": name}
            for name in self.sums
        ]
        schema = {
            "dataSource": self.data_source,
            "timestampSpec": {"column": self.time_column, "format": "millis"},
            "dimensionsSpec": {"dimensions": [*(name for name in kinds if name not in self.sums), MARK]},
            "metricsSpec": metrics,
            "granularitySpec": {
                "segmentGranularity": self.table.grain.name,
                "rollup": False,
                "intervals": list(map(_interval, periods)),
            },
        }
        kind = {"type": "index_parallel"}
        io = kind | {"inputSource": source, "inputFormat": {"type": "json"}}
        spec = {"dataSchema": schema, "ioConfig": io, "tuningConfig": kind | {"maxParseExceptions": 0}}
        return kind | {"id": f"{TASK_PREFIX}{self.data_source}_{secrets.token_hex(6)}", "spec": spec}

    def _select(self, first_day: date) -> str:
        columns = [
            f"TIMESTAMP_TO_MILLIS(__time) AS {quote_name(name)}" if name == self.time_column else quote_name(name)
            for name in self.outputs[0].column_names
        ]
        end = self.table.grain.last_day(first_day) + timedelta(days=1)
        return (
            f"SELECT {', '.join(columns)} FROM {quote_name(self.data_source)} "
            f"WHERE __time >= TIMESTAMP '{first_day} 00:00:00' AND __time < TIMESTAMP '{end} 00:00:00'"
        )

    def read(self, home: Home, first_day: date) -> Iterator[pa.RecordBatch]:
        kinds = {each.name: each.type for each in self.outputs[0].columns} | {self.time_column: "BIGINT"}
        columns = ", ".join(f"{quote_text(name)}: {quote_text(kind)}" for name, kind in kinds.items())
        time = quote_name(self.time_column)
        with tempfile.TemporaryDirectory(dir=home.scratch) as folder, home.duckdb.cursor() as cursor:
            home.client(Druid).sql_to_file(self._select(first_day), file := Path(folder, "rows.json"))
            rows = f"read_json({quote_text(file)}, format = 'newline_delimited', columns = {{{columns}}})"
            yield from duck.batches(
                cursor, f"SELECT * REPLACE (epoch_ms({time}) AS {time}) FROM {rows}", ROWS_PER_BATCH
            )


def _interval(period: PeriodRows) -> str:
    return f"{period.first_day}/{period.last_day + timedelta(days=1)}"
