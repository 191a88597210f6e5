"""Writing stale files to pgehres, a batch of them to a transaction."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from itertools import count
from pathlib import Path

import sqlalchemy as sa

from fr_assets.graph.staleness import EMPTY
from fr_assets.graph.step import Run
from fr_assets.home import Home
from fr_assets.pipelines.fundraising.pgehres import look_ups, schema, setup, stored
from fr_assets.pipelines.fundraising.pgehres.banners import write_banners
from fr_assets.pipelines.fundraising.pgehres.batch import Batch, Changes
from fr_assets.pipelines.fundraising.pgehres.landings import write_landings
from fr_assets.pipelines.fundraising.pgehres.work import Work, clear_days, rows_on
from fr_assets.pipelines.fundraising.pgehres.write_count import count_write
from fr_assets.resources import duck
from fr_assets.resources.batching import in_batches
from fr_assets.resources.database import TransactionTooLargeError
from fr_assets.resources.ledger_schema import FileRecord

# These bound the work that a crash can lose, and that the server must be able to roll back.
EVENTS_PER_TRANSACTION = 1_000_000
FILES_PER_TRANSACTION = 500
# What Group Replication counts against its limit: a landing event takes about 350.
BYTES_PER_EVENT = 500


@dataclass
class Writer:
    run: Run
    # It must hold the database's write lock.
    connection: sa.Connection
    work: Work
    parameters: Mapping[str, object]
    # A file's `impressiontype`.
    type_of: Callable[[FileRecord], str]
    # How many rows each day has gained so far, for the tables of which that is known.
    gained: dict[sa.Table, Counter[date]] = field(default_factory=lambda: defaultdict(Counter))

    def write(self) -> None:
        database, work = self.run.home.pgehres, self.work

        def events_in(filename: str) -> int:
            return work.records[filename].consumed if filename in work.records else 0

        events = database.items_per_transaction(self.connection, EVENTS_PER_TRANSACTION, BYTES_PER_EVENT)
        batches = deque(in_batches(work.files, events_in, events, FILES_PER_TRANSACTION))
        while batches or work.to_clear:
            names = batches.popleft() if batches else []
            subject = f"the rows of {names[-1]}" if names else "the repair"
            self.run.progress(f"Writing {subject} to {database.description}")
            try:
                with database.transaction(self.connection, subject), self.run.home.duckdb.cursor() as cursor:
                    batch = self._new_batch(cursor, names)
                    changes = self._write_batch(batch)
            except TransactionTooLargeError:
                if len(names) < 2:
                    raise
                batches.extendleft([names[len(names) // 2 :], names[: len(names) // 2]])
                continue
            for table, each in changes.items():
                if each.gained is not None:
                    self.gained[table].update(each.gained)
            work.current, work.to_clear = batch.current, {}

    def _new_batch(self, cursor: duck.Connection, names: list[str]) -> Batch:
        home, work = self.run.home, self.work
        return Batch(
            *(home.pgehres, self.connection, cursor, home.lake, self.parameters),
            incoming=[name for name in names if work.files[name] != EMPTY],
            outgoing=[work.published[name][0] for name in names if name in work.published and name not in work.grown],
            current={**work.current},
            behind={*work.files, *work.waiting},
            grown={name: work.grown[name] for name in names if name in work.grown},
        )

    def _write_batch(self, batch: Batch) -> dict[sa.Table, Changes]:
        home, connection, work, shares = self.run.home, self.connection, self.work, stored.shares
        if work.to_clear:
            clear_days(home, connection, work)
        self._write_files(batch)
        share_rows = stored.share_rows(connection)
        changes = {stored.cells: write_banners(batch)}
        setup.record(connection, setup.SHARE_ROWS, share_rows + batch.inserted[shares] - batch.deleted[shares])
        changes |= write_landings(batch, rows_on(connection, stored.clicks, work.to_clear.get(stored.clicks, ())))
        # Skip adopted databases: a predecessor's look-up tables list codes that nothing uses yet.
        if batch.outgoing and not stored.is_adopted(connection):
            look_ups.drop_unused(connection)
        begin_writing(home, {table: each.minutes for table, each in changes.items()})
        count_write(home, connection)
        return changes

    def _write_files(self, batch: Batch) -> None:
        """A file that is replaced keeps its id."""
        marks, published = schema.published_files, self.work.published
        referring = [table.c.file_id for table in schema.metadata.tables.values() if "file_id" in table.c]
        new_ids = count(batch.last_id(schema.files.c.id, *referring) + 1)
        rewritten = [*batch.outgoing, *(published[name][0] for name in batch.grown)]
        batch.delete(schema.files.c.id, rewritten)
        batch.delete(marks.c.file_id, rewritten)
        for name in batch.incoming:
            record, file_id = self.work.records[name], published[name][0] if name in published else next(new_ids)
            row = {
                "id": file_id,
                "filename": name,
                "impressiontype": self.type_of(record),
                "timestamp": record.stamp or record.loaded_at,
                "directory": str(Path(record.path).parent)[:256],
                "sample_rate": record.sample_rate,
                "status": "consumed",
                "consumed_events": record.consumed,
                "ignored_events": sum(record.ignored.values()),
                "invalid_events": sum(record.invalid.values()),
            }
            self.connection.execute(schema.files.insert(), row)
            mark = {"file_id": file_id, "filename": name, "fingerprint": self.work.files[name]}
            self.connection.execute(marks.insert(), mark)
            batch.current[name] = file_id
        batch.register_files()


def begin_writing(home: Home, days: Mapping[sa.Table, Mapping[date, set[int] | None]]) -> None:
    """Marks these days, with their changed minutes if those are known, and every table that has no days."""
    home.health.begin_writing(
        {asset: days.get(table, ()) if table in schema.DAILY else [date.min] for table, asset in schema.ASSETS.items()},
        {
            (schema.ASSETS[table].key, day): minutes
            for table, of_table in days.items()
            for day, minutes in of_table.items()
            if minutes is not None
        },
    )
