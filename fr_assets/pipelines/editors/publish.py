"""The step that keeps a Cassandra table in sync with a lake table, period by period.

Cassandra cannot delete a period across editors, so the keys to delete come from a receipt: a copy of the published
file. The store marks each period with the fingerprint of its rows, and only a receipt with that fingerprint is trusted.
"""

import shutil
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path

import pyarrow as pa

from fr_assets.graph.built_in_checks import MATCHES_LAKE
from fr_assets.graph.staleness import EMPTY, in_days, label, stale
from fr_assets.graph.step import Check, Difference, Request, Run, Step, Written
from fr_assets.home import Home
from fr_assets.pipelines.editors.serving import SERVED
from fr_assets.resources import duck
from fr_assets.resources.folders import sync
from fr_assets.resources.serving import ServingTable
from fr_assets.resources.sql import fingerprint, quote_name
from fr_assets.resources.table import Days, Table
from fr_assets.text.sentences import listed

# While a period is being written, its mark is this prefix plus its previous fingerprint.
WRITING = "writing after "
ROWS_PER_BATCH = 50_000
ROWS_READ_BACK = 20
# The days that every driver can spell.
EARLIEST, LATEST = date(1970, 1, 1), date(9999, 1, 1)


class Serve(Step):
    def __init__(self, table: Table, served: ServingTable, constants: Mapping[str, str] | None = None) -> None:
        """`constants` are the column values that distinguish this table's rows from others in the served table."""
        self.table, self.served, self.constants = table, served, dict(constants or {})
        description = f"In Cassandra, as `{served.name}`. {table.description}"
        self.outputs = (replace(table, store="cassandra", description=description),)

    def parents(self, table: Table) -> list[str]:
        return [self.table.key]

    def stale(self, home: Home, request: Request) -> Mapping[str, str]:
        asked = request.repair or request.days_to_redo(*self.outputs)
        work = self._stale(home, request, self._marks(home)) if asked or home.ledger.partitions(self.table) else {}
        return {label(partition, self.table.grain): value for partition, value in work.items()}

    def _period(self, partition: date) -> str:
        return "/".join([*self.constants.values(), partition.isoformat()])

    def _marks(self, home: Home) -> dict[date, str]:
        marks = home.serving.marks(self.served).items()
        by_day = ((date.fromisoformat(period.rpartition("/")[2]), period, mark) for period, mark in marks)
        return {partition: mark for partition, period, mark in by_day if period == self._period(partition)}

    def _to_redo(self, home: Home, request: Request, marks: Mapping[date, str]) -> set[date]:
        """A period that the lake never had may be another home's, so only a backfill or a repair takes it out."""
        known = {*self._foreign(home, marks), *home.ledger.partitions(self.table)}
        differing = {each.partition for each in home.health.findings(self.outputs[0], MATCHES_LAKE)}
        in_backfill = in_days(request.days_to_redo(*self.outputs), self.table.grain)
        in_repair = in_days(request.repair, self.table.grain)
        return {*filter(in_backfill, known | differing), *filter(in_repair, differing | self._foreign(home, marks))}

    def _foreign(self, home: Home, marks: Mapping[date, str]) -> set[date]:
        return {day for day, mark in marks.items() if mark != EMPTY} - home.ledger.partitions(self.table).keys()

    def _stale(self, home: Home, request: Request, marks: Mapping[date, str]) -> dict[date, str]:
        held, redo = home.ledger.partitions(self.table), self._to_redo(home, request, marks)
        wanted = dict.fromkeys(redo, EMPTY)
        wanted |= {partition: fingerprint(each.digests) if each.rows else EMPTY for partition, each in held.items()}
        damaged = home.ledger.damaged_partitions(self.table)
        return stale({day: wanted[day] for day in sorted(wanted.keys() - damaged)}, marks, redo.__contains__)

    def surplus(self, home: Home) -> tuple[Table, str] | None:
        periods = [label(each, self.table.grain) for each in sorted(self._foreign(home, self._marks(home)))]
        return (self.outputs[0], f"rows of {listed(periods)}") if periods else None

    def count_rows(self, home: Home, table: Table, partitions: Collection[date]) -> dict[date, int]:
        return super().count_rows(home, self.table, partitions)

    def differences(self, home: Home, days: Days) -> list[Difference]:
        days = days.widened_to(self.table.grain)
        skipped = {*self._stale(home, Request(), self._marks(home)), *home.ledger.damaged_partitions(self.table)}
        pieces = [piece for piece in home.ledger.pieces(self.table, days) if piece.partition not in skipped]
        columns = ", ".join(map(quote_name, self.served.columns))
        with home.duckdb.cursor() as cursor:
            self._read_back(home, cursor, days)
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
        return [Difference(self.outputs[0], day, None) for day in skipped] + [
            Difference(
                self.outputs[0],
                day,
                f"It lacks {lacking.get(day, 0):,} of the lake's rows, and has {surplus.get(day, 0):,} that the lake "
                "has not. `fr-assets verify --repair` writes it again.",
            )
            for day in sorted({*lacking, *surplus} - skipped)
        ]

    @property
    def _partition_of_row(self) -> str:
        return f"CAST(date_trunc('{self.table.grain.value}', {quote_name(self.served.time_column)}) AS DATE)"

    def run(self, run: Run) -> Iterator[Written]:
        home = run.home
        if not self.stale(home, run.request):
            return
        home.serving.prepare(SERVED)
        marks = self._marks(home)
        work, redo = self._stale(home, run.request, marks), self._to_redo(home, run.request, marks)
        # Without a receipt, or where it is doubted, only the store can say which keys it has.
        unsure = {day for day in work if day in redo or not self._has_receipt(home, day, marks.get(day, EMPTY))}
        if foreign := [label(day, self.table.grain) for day in sorted(self._foreign(home, marks) & work.keys())]:
            run.report.notices.append(
                f"Removing from {self.served.name} in {home.serving.description} what this home never loaded: "
                f"{listed(foreign, most=20)}."
            )
        if altered := [label(day, self.table.grain) for day in sorted(unsure - redo)]:
            run.report.notices.append(
                f"This home has no record of what {self.served.name} holds for {listed(altered)}, as after a restore "
                "from a backup. It is set to what the lake has."
            )
        rows = self.count_rows(home, self.table, work)
        home.health.begin_writing({self.outputs[0]: work})
        with home.duckdb.cursor() as cursor:
            if unsure:
                run.progress(f"Reading {self.served.name} back from {home.serving.description}")
                self._read_back(home, cursor, Days(min(unsure), self.table.grain.last_day(max(unsure))))
            for partition, wanted in work.items():
                period = label(partition, self.table.grain)
                run.progress(f"Writing {self.table.name} for {period} to {home.serving.description}")
                self._publish(home, cursor, partition, wanted, marks.get(partition, EMPTY), partition in unsure)
                yield Written(self.outputs[0], partition, rows[partition])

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

    def _publish(
        self, home: Home, cursor: duck.Connection, partition: date, wanted: str, mark: str, was_read_back: bool
    ) -> None:
        store, period, folder = home.serving, self._period(partition), self._receipts_folder(home, partition)
        folder.mkdir(parents=True, exist_ok=True)
        files, before = home.lake.files(self.table, Days(partition, partition)), mark.removeprefix(WRITING)
        # An interrupted write may have left some of its rows in the store. Its receipt is among these.
        receipts = sorted(folder.glob("*.parquet"))
        if files:
            (piece,) = files
            shutil.copyfile(piece, folder / "new")
            sync(folder / "new", [folder / "new"])
            (folder / "new").replace(folder / f"{wanted}.parquet")
            sync(home.folder, [folder])
        store.mark(self.served, period, WRITING + before, has_rows=False)

        key, columns = (", ".join(map(quote_name, names)) for names in (self.served.primary_key, self.served.columns))
        duck.attach(cursor, self.table, files, "new")
        if was_read_back:
            cursor.execute(
                f"CREATE OR REPLACE TEMP VIEW sent AS FROM found WHERE {self._partition_of_row} = '{partition}'"
            )
        else:
            duck.attach(cursor, self.table, receipts, "sent")
        if receipts or was_read_back:
            store.delete(self.served, _batches(cursor, f"SELECT {key} FROM sent EXCEPT SELECT {key} FROM new"))
        certain = [folder / f"{before}.parquet"] if mark == before != EMPTY and not was_read_back else []
        duck.attach(cursor, self.table, certain, "stored")
        store.upsert(self.served, _batches(cursor, f"SELECT {columns} FROM new EXCEPT SELECT {columns} FROM stored"))

        store.mark(self.served, period, wanted, has_rows=bool(files))
        for receipt in receipts:
            if receipt.stem != wanted:
                receipt.unlink()

    def _read_back(self, home: Home, cursor: duck.Connection, days: Days) -> None:
        """Copies the store's rows of these days into the table `found`. It is slow: a scan of the whole table."""
        cursor.execute(f"CREATE TEMP TABLE found AS {duck.scan(self.table, [])}")
        first, last = max(days.first, EARLIEST), min(days.last, LATEST)
        for rows in home.serving.scan(self.served, self.constants, first, last):
            cursor.register("scanned", pa.Table.from_batches([rows]))
            cursor.execute("INSERT INTO found BY NAME FROM scanned")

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
            day, editor = row[self.served.time_column], {name: row[name] for name in self.served.partition_key}
            if row not in home.serving.read(self.served, editor, day, day):
                wrong.append(f"editor {row['user_central_id']} on {day}")
        return (
            f"The store differs from the lake for {listed(wrong)}: use `fr-assets verify --repair`." if wrong else None
        )


def _batches(cursor: duck.Connection, query: str) -> Iterator[pa.RecordBatch]:
    """Sorted by editor, so that an editor's rows are sent together."""
    return duck.batches(cursor, f"FROM ({query}) ORDER BY user_central_id", ROWS_PER_BATCH)
