"""Publishing a lake table to Cassandra, or to its embedded stand-in.

Cassandra cannot delete a period across its partitions, so the keys to delete come from a receipt: a copy of the
published file. Only a receipt with the fingerprint that the store has for the period is trusted.
"""

import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from pathlib import Path

import pyarrow as pa

from fr_assets.graph.publisher import ROWS_PER_BATCH, PeriodRows, Publisher
from fr_assets.graph.staleness import EMPTY
from fr_assets.graph.step import Check, Run
from fr_assets.home import Home
from fr_assets.resources import duck
from fr_assets.resources.folders import sync
from fr_assets.resources.serving import ServingTable
from fr_assets.resources.sql import fingerprint, quote_name
from fr_assets.resources.table import Days, Table
from fr_assets.text.sentences import listed

# While a period is being written, its mark is this prefix plus its previous fingerprint.
WRITING = "writing after "
ROWS_READ_BACK = 20
# The days that every driver can spell.
EARLIEST, LATEST = date(1970, 1, 1), date(9999, 1, 1)


class ToCassandra(Publisher):
    # The API and the pages read from it, and only the rows that changed are sent.
    is_slow = False

    def __init__(
        self,
        table: Table,
        served: ServingTable,
        keyspace: Sequence[ServingTable],
        constants: Mapping[str, str] | None = None,
    ) -> None:
        """`constants` are the column values that distinguish this table's rows from others in the served table."""
        super().__init__(table, "cassandra")
        self.served, self.keyspace, self.constants = served, keyspace, dict(constants or {})
        self.outputs = (replace(self.outputs[0], description=f"In Cassandra, as `{served.name}`. {table.description}"),)

    def place(self, home: Home) -> str:
        return f"{self.served.name} in {home.serving.description}"

    def _period(self, partition: date) -> str:
        return "/".join([*self.constants.values(), partition.isoformat()])

    def fingerprints(self, home: Home) -> dict[date, str]:
        marks = home.serving.marks(self.served).items()
        by_day = ((date.fromisoformat(period.rpartition("/")[2]), period, mark) for period, mark in marks)
        return {partition: mark for partition, period, mark in by_day if period == self._period(partition)}

    def prepare(self, run: Run) -> None:
        run.home.serving.prepare(self.keyspace)

    @contextmanager
    def writing(self, run: Run, stored: Mapping[date, str], doubted: Collection[date]) -> Iterator[None]:
        # Without a receipt, or where it is doubted, only the store can say which keys it has.
        unsure = {day for day, mark in stored.items() if day in doubted or not self._has_receipt(run.home, day, mark)}
        if altered := unsure - set(doubted):
            run.report.notices.append(
                f"This home has no record of what {self.served.name} holds for {self.labels(altered)}, as after a "
                "restore from a backup. It is set to what the lake has."
            )
        with run.home.duckdb.cursor() as self._cursor:
            if unsure:
                run.progress(f"Reading {self.place(run.home)}")
                days = Days(min(unsure), self.table.grain.last_day(max(unsure)))
                duck.collect_batches(self._cursor, "found", self._as_served, self._scan(run.home, days))
            self._stored, self._read_back = stored, unsure
            yield

    def replace(self, home: Home, periods: Sequence[PeriodRows]) -> None:
        for period in periods:
            self._replace(home, self._cursor, period)

    def _replace(self, home: Home, cursor: duck.Connection, new: PeriodRows) -> None:
        partition, mark, was_read_back = new.first_day, self._stored[new.first_day], new.first_day in self._read_back
        store, period, folder = home.serving, self._period(partition), self._receipts_folder(home, partition)
        folder.mkdir(parents=True, exist_ok=True)
        before = mark.removeprefix(WRITING)
        # An interrupted write may have left some of its rows in the store. Its receipt is among these.
        receipts = sorted(folder.glob("*.parquet"))
        if new.files:
            (piece,) = new.files
            shutil.copyfile(piece, folder / "new")
            sync(folder / "new", [folder / "new"])
            (folder / "new").replace(folder / f"{new.fingerprint}.parquet")
            sync(home.folder, [folder])
        store.mark(self.served, period, WRITING + before, has_rows=False)

        key, columns = (", ".join(map(quote_name, names)) for names in (self.served.primary_key, self.served.columns))
        duck.attach(cursor, self.table, new.files, "new")
        if was_read_back:
            cursor.execute(
                f"CREATE OR REPLACE TEMP VIEW sent AS FROM found WHERE {self._partition_of_row} = '{partition}'"
            )
        else:
            duck.attach(cursor, self.table, receipts, "sent")
        if receipts or was_read_back:
            store.delete(self.served, self._batches(cursor, f"SELECT {key} FROM sent EXCEPT SELECT {key} FROM new"))
        certain = [folder / f"{before}.parquet"] if mark == before != EMPTY and not was_read_back else []
        duck.attach(cursor, self.table, certain, "stored")
        changed = f"SELECT {columns} FROM new EXCEPT SELECT {columns} FROM stored"
        store.upsert(self.served, self._batches(cursor, changed))

        store.mark(self.served, period, new.fingerprint, has_rows=bool(new.files))
        for receipt in receipts:
            if receipt.stem != new.fingerprint:
                receipt.unlink()

    def _batches(self, cursor: duck.Connection, query: str) -> Iterator[pa.RecordBatch]:
        """Sorted, so that the rows of one of Cassandra's partitions are sent together."""
        return duck.batches(cursor, f"FROM ({query}) ORDER BY {self.served.partition_key[0]}", ROWS_PER_BATCH)

    def _receipts_folder(self, home: Home, partition: date) -> Path:
        """Each store has its own receipts, since a home may be pointed at another store and back."""
        store = fingerprint(home.serving.description)[:12]
        return home.folder / "published" / store / self.table.name / f"{self.table.partition_column}={partition}"

    def _has_receipt(self, home: Home, partition: date, mark: str) -> bool:
        """False also if a receipt cannot be read."""
        import pyarrow.parquet

        folder, before = self._receipts_folder(home, partition), mark.removeprefix(WRITING)
        if before != EMPTY and not (folder / f"{before}.parquet").exists():
            return False
        try:
            for receipt in folder.glob("*.parquet"):
                pyarrow.parquet.read_metadata(receipt)
        except (OSError, pa.ArrowException):
            return False
        return True

    def read(self, home: Home, first_day: date) -> Iterator[pa.RecordBatch]:
        return self._scan(home, Days(first_day, self.table.grain.last_day(first_day)))

    def _scan(self, home: Home, days: Days) -> Iterator[pa.RecordBatch]:
        """It is slow: a scan of the whole table."""
        return home.serving.scan(self.served, self.constants, max(days.first, EARLIEST), min(days.last, LATEST))

    def compare(
        self, home: Home, days: Days, stored: Mapping[date, str], skipped: Collection[date]
    ) -> Iterator[tuple[date, int, int]]:
        """In one scan, which also finds rows of periods that have no mark."""
        pieces = [piece for piece in home.ledger.pieces(self.table, days) if piece.partition not in skipped]
        columns = ", ".join(map(quote_name, self.served.columns))
        with home.duckdb.cursor() as cursor:
            duck.collect_batches(cursor, "found", self._as_served, self._scan(home, days))
            duck.attach(cursor, self.table, home.lake.paths(pieces), "new")
            lacking, surplus = (
                dict(
                    cursor.execute(
                        f"SELECT {self._partition_of_row}, count(*) "
                        f"FROM (SELECT {columns} FROM {one} EXCEPT SELECT {columns} FROM {other}) GROUP BY 1"
                    ).fetchall()
                )
                for one, other in (("new", "found"), ("found", "new"))
            )
        for day in sorted({*lacking, *surplus}.difference(skipped)):
            yield day, lacking.get(day, 0), surplus.get(day, 0)

    @property
    def _as_served(self) -> Table:
        return replace(self.table, columns=[each for each in self.table.columns if each.name in self.served.columns])

    @property
    def _partition_of_row(self) -> str:
        return f"CAST(date_trunc('{self.table.grain.value}', {quote_name(self.served.time_column)}) AS DATE)"

    def check(self) -> Check:
        description = f"{ROWS_READ_BACK} rows of the periods written, read back, equal the lake's."
        return Check(self.outputs[0], "rows_read_back", description, self._compare_sample)

    def _compare_sample(self, home: Home, partitions: list[date]) -> str | None:
        files = home.lake.files_in(self.table, partitions)
        with home.duckdb.cursor() as cursor:
            # The same rows each time, so that a failure does not pass by chance.
            sample = f"FROM ({duck.scan(self.table, files)}) ORDER BY hash(*COLUMNS(*)) LIMIT {ROWS_READ_BACK}"
            rows = [row for batch in duck.batches(cursor, sample, ROWS_READ_BACK) for row in batch.to_pylist()]
        wrong = []
        for row in rows:
            day, key = row[self.served.time_column], {name: row[name] for name in self.served.partition_key}
            if row not in home.serving.read(self.served, key, day, day):
                wrong.append(f"{self.served.partition_key[0]} {row[self.served.partition_key[0]]} on {day}")
        return (
            f"The store differs from the lake for {listed(wrong)}: use `fr-assets verify --repair`." if wrong else None
        )
