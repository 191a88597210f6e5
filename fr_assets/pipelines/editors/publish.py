"""The step that keeps a Cassandra table in sync with a lake table, period by period.

Cassandra cannot delete a period across editors, so the keys to delete come from a receipt: a copy of the published
file. The store marks each period with the fingerprint of its rows, and only a receipt with that fingerprint is trusted.
"""

import shutil
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date

import pyarrow as pa

from fr_assets.graph.staleness import EMPTY, in_days, label, stale
from fr_assets.graph.step import Check, Request, Run, Step, Written
from fr_assets.home import Home
from fr_assets.pipelines.editors.serving import SERVED
from fr_assets.resources import duck
from fr_assets.resources.serving import ServingTable
from fr_assets.resources.sql import fingerprint, quote_name
from fr_assets.resources.table import Days, Table
from fr_assets.text.sentences import listed

# While a period is being written, its mark is this prefix plus its previous fingerprint.
WRITING = "writing after "
ROWS_PER_BATCH = 50_000
ROWS_READ_BACK = 20


class Serve(Step):
    def __init__(self, table: Table, served: ServingTable, constants: Mapping[str, str] | None = None) -> None:
        """`constants` are the column values that distinguish this table's rows from others in the served table."""
        self.table, self.served, self.constants = table, served, dict(constants or {})
        description = f"{table.description} Served from the table `{served.name}`."
        self.outputs = (replace(table, store="cassandra", description=description),)

    def parents(self, table: Table) -> list[str]:
        return [self.table.key]

    def stale(self, home: Home, request: Request) -> Mapping[str, str]:
        work = self._stale(home, request, home.serving.marks(self.served)) if home.ledger.partitions(self.table) else {}
        return {label(partition, self.table.grain): value for partition, value in work.items()}

    def _period(self, partition: date) -> str:
        return "/".join([*self.constants.values(), partition.isoformat()])

    def _stale(self, home: Home, request: Request, marks: Mapping[str, str]) -> dict[date, str]:
        held = home.ledger.partitions(self.table)
        wanted = {partition: fingerprint(each.digests) if each.rows else EMPTY for partition, each in held.items()}
        recorded = {partition: marks.get(self._period(partition), EMPTY) for partition in wanted}
        return stale(wanted, recorded, in_days(request.days_to_redo(*self.outputs), self.table.grain))

    def run(self, run: Run) -> Iterator[Written]:
        home = run.home
        if not self.stale(home, run.request):
            return
        home.serving.prepare(SERVED)
        marks, held = home.serving.marks(self.served), home.ledger.partitions(self.table)
        redo = in_days(run.request.days_to_redo(*self.outputs), self.table.grain)
        for partition, wanted in self._stale(home, run.request, marks).items():
            run.progress(
                f"Writing {self.table.name} for {label(partition, self.table.grain)} to {home.serving.description}"
            )
            self._publish(home, partition, wanted, marks.get(self._period(partition), EMPTY), redo(partition))
            yield Written(self.outputs[0], partition, held[partition].rows)

    def _publish(self, home: Home, partition: date, wanted: str, mark: str, redo: bool) -> None:
        store, period = home.serving, self._period(partition)
        # Each store has its own receipts, since a home may be pointed at another store and back.
        folder = home.folder / "published" / fingerprint(store.description)[:12] / self.table.name
        folder /= f"{self.table.partition_column}={partition}"
        folder.mkdir(parents=True, exist_ok=True)
        files = home.lake.files(self.table, Days(partition, partition))
        before = mark.removeprefix(WRITING)
        # An interrupted write may have left some of its rows in the store. Its receipt is among these.
        receipts = sorted(folder.glob("*.parquet"))
        has_receipt = before == EMPTY or folder / f"{before}.parquet" in receipts
        if files and not (folder / f"{wanted}.parquet").exists():
            shutil.copyfile(files[0], folder / "new")
            (folder / "new").replace(folder / f"{wanted}.parquet")
        store.mark(self.served, period, WRITING + before, has_rows=False)

        key, columns = (", ".join(map(quote_name, names)) for names in (self.served.primary_key, self.served.columns))
        with home.duckdb.cursor() as cursor:
            duck.attach(cursor, self.table, files, "new")
            duck.attach(cursor, self.table, receipts, "sent")
            if not has_receipt:
                self._read_back_period(home, cursor, partition)
            if receipts or not has_receipt:
                store.delete(self.served, _batches(cursor, f"SELECT {key} FROM sent EXCEPT SELECT {key} FROM new"))
            certain = [folder / f"{before}.parquet"] if has_receipt and mark == before != EMPTY and not redo else []
            duck.attach(cursor, self.table, certain, "stored")
            store.upsert(
                self.served, _batches(cursor, f"SELECT {columns} FROM new EXCEPT SELECT {columns} FROM stored")
            )

        store.mark(self.served, period, wanted, has_rows=bool(files))
        for receipt in receipts:
            if receipt.stem != wanted:
                receipt.unlink()

    def _read_back_period(self, home: Home, cursor: duck.Connection, partition: date) -> None:
        """Slow, as it scans the whole table; needed only after a store or a home was restored from a backup."""
        cursor.execute("CREATE TEMP TABLE found AS FROM sent; CREATE OR REPLACE TEMP VIEW sent AS FROM found")
        for rows in home.serving.scan(self.served, self.constants, partition, self.table.grain.last_day(partition)):
            cursor.register("scanned", pa.Table.from_batches([rows]))
            cursor.execute("INSERT INTO found BY NAME FROM scanned")

    def check(self) -> Check:
        description = f"{ROWS_READ_BACK} rows of the periods just written, read back, equal the lake's."
        return Check(self.outputs[0], "rows_read_back", description, self._compare_sample)

    def _compare_sample(self, home: Home, partitions: list[date]) -> str | None:
        files = home.lake.files_in(self.table, partitions)
        with home.duckdb.cursor() as cursor:
            sample = f"FROM ({duck.scan(self.table, files)}) USING SAMPLE {ROWS_READ_BACK} ROWS"
            rows = [row for batch in duck.batches(cursor, sample, ROWS_READ_BACK) for row in batch.to_pylist()]
        wrong = []
        for row in rows:
            day, editor = row[self.served.time_column], {name: row[name] for name in self.served.partition_key}
            if row not in home.serving.read(self.served, editor, day, day):
                wrong.append(f"editor {row['user_central_id']} on {day}")
        return f"The store differs from the lake for {listed(wrong)}: backfill those days." if wrong else None


def _batches(cursor: duck.Connection, query: str) -> Iterator[pa.RecordBatch]:
    """Sorted by editor, so that an editor's rows are sent together."""
    return duck.batches(cursor, f"FROM ({query}) ORDER BY user_central_id", ROWS_PER_BATCH)
