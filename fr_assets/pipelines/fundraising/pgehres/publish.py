"""The step that keeps pgehres in sync with the lake, file by file."""

from collections import deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import count
from pathlib import Path

import sqlalchemy as sa

from fr_assets.graph.built_in_checks import MATCHES_LAKE
from fr_assets.graph.staleness import EMPTY, LOST_ROWS
from fr_assets.graph.step import Difference, Request, Run, Step, Written
from fr_assets.home import Home
from fr_assets.ingest.source import Source
from fr_assets.pipelines.fundraising.pgehres import look_ups, schema, setup, stored
from fr_assets.pipelines.fundraising.pgehres.banners import write_banners
from fr_assets.pipelines.fundraising.pgehres.batch import Batch, sql
from fr_assets.pipelines.fundraising.pgehres.differences import differences
from fr_assets.pipelines.fundraising.pgehres.inherit import COPIED_FROM
from fr_assets.pipelines.fundraising.pgehres.landings import write_landings
from fr_assets.pipelines.fundraising.pgehres.set_back import note_files_set_back
from fr_assets.pipelines.fundraising.pgehres.work import EVENTS_OF, MADE_FROM, Work, clear_days, find_work, rows_on
from fr_assets.pipelines.fundraising.pgehres.write_count import count_write
from fr_assets.pipelines.fundraising.settings import FundraisingSettings
from fr_assets.pipelines.fundraising.tables import BANNER_EVENTS, LANDING_EVENTS
from fr_assets.resources import ledger
from fr_assets.resources.batching import in_batches
from fr_assets.resources.database import TransactionTooLargeError
from fr_assets.resources.health_record import StoredFinding
from fr_assets.resources.ledger import FileRecord, FileState
from fr_assets.resources.sql import fingerprint, parameters_used
from fr_assets.resources.table import Days, Table
from fr_assets.text.sentences import listed

# These bound the work that a crash can lose, and that the server must be able to roll back.
EVENTS_PER_TRANSACTION = 1_000_000
FILES_PER_TRANSACTION = 500
# What Group Replication counts against its limit: a landing event takes about 350.
BYTES_PER_EVENT = 500
# Ingest is blocked while a batch is published early, so that waits only briefly for another writer's lock.
AHEAD_WAIT_SECONDS = 2

IMPRESSION_TYPES = {BANNER_EVENTS: "banner", LANDING_EVENTS: "landingpage"}
# Changing one of these SQL files republishes every file. The other SQL only computes differences from the stored rows.
RULE_FILES = {BANNER_EVENTS: ("spelled_shares", "keyed_shares"), LANDING_EVENTS: ("new_views", "winning_clicks")}


@dataclass
class Done:
    """What this run has committed."""

    filenames: set[str] = field(default_factory=set)
    # False if it also removed rows, or if an earlier run left a check that failed or never ran.
    only_added: bool = True


class PublishPgehres(Step):
    """One step for all tables, since a file's rows in all of them commit together. Its unit of work is a file."""

    title = "pgehres"

    def __init__(self, sources: Sequence[Source], settings: FundraisingSettings) -> None:
        self.outputs = tuple(schema.ASSETS.values())
        self._events_of = {s.name: table for s in sources for table in IMPRESSION_TYPES if table in s.outputs}
        # The files that the last run added, if it did nothing else. Lets the checks cover only their minutes.
        self.only_added: set[str] = set()
        self._done = Done()
        self._parameters = settings.model_dump()
        logic = {events: " ".join(sql(name).logic for name in names) for events, names in RULE_FILES.items()}
        self._rules = {key: fingerprint(text, parameters_used(text, self._parameters)) for key, text in logic.items()}

    def parents(self, table: Table) -> list[str]:
        return [events.key for events in MADE_FROM[schema.metadata.tables[table.name]]]

    def code_version(self, table: Table) -> str:
        return fingerprint([self._rules[events] for events in MADE_FROM[schema.metadata.tables[table.name]]])

    def stale(self, home: Home, request: Request) -> Mapping[str, str]:
        records = self._records(home)
        with home.pgehres.connect() as connection:
            if not setup.is_ready(home.pgehres, connection):
                loaded = {name: value for name, record in records.items() if (value := self._wanted(record))}
                return loaded or {"the empty database": "set up"}
            work = find_work(home, request, connection, records, self._wanted)
        days: dict[str, str] = {}
        for table, cleared in work.to_clear.items():
            # A run that is under way may have emptied a day for good reason.
            lost = work.lost.get(table, set()) - home.health.uncounted(schema.ASSETS[table])
            days |= {f"{table.name} on {day}": LOST_ROWS if day in lost else "" for day in sorted(cleared)}
        return days | work.files

    def _records(self, home: Home) -> dict[str, FileRecord]:
        """All files but the inherited ones, of which there may be a million."""
        ours = [state for state in FileState if state != FileState.INHERITED]
        return home.ledger.files(self._events_of, ledger.files.c.state.in_(ours))

    def _wanted(self, record: FileRecord) -> str:
        rules = self._rules[self._events_of[record.source]]
        return fingerprint(rules, record.version) if record.state == FileState.LOADED else EMPTY

    def surplus(self, home: Home) -> tuple[Table, str] | None:
        with home.pgehres.connect() as connection:
            ready = setup.is_ready(home.pgehres, connection)
            names = stored.stored_files(connection, ())[0].keys() if ready else set()
        unknown = sorted(names - home.ledger.files_named(names).keys())
        return (schema.ASSETS[schema.files], f"the rows of {listed(unknown)}") if unknown else None

    def differences(self, home: Home, days: Days) -> list[Difference]:
        records = self._records(home)
        with home.pgehres.writing() as connection, home.duckdb.cursor() as cursor:
            if not setup.is_ready(home.pgehres, connection):
                return []
            work = find_work(home, Request(), connection, records, self._wanted)
            behind = {*work.files, *work.waiting}
            ids = [work.published[name][0] for name in behind if name in work.published]
            skipped = {events: home.ledger.damaged_partitions(events) for events in IMPRESSION_TYPES}
            for table, events in EVENTS_OF.items():
                skipped[events] |= {piece.partition for piece in home.ledger.pieces(events, owners=behind)}
                skipped[events] |= stored.days_of(connection, table, ids)
            batch = Batch(home.pgehres, connection, cursor, home.lake, self._parameters, [], [], work.current)
            return list(differences(home, batch, days, records, skipped))

    def count_rows(self, home: Home, table: Table, partitions: Collection[date]) -> dict[date, int]:
        counted = schema.metadata.tables[table.name]
        rows = sa.select(sa.func.count()).select_from(counted)
        with home.pgehres.connect() as connection:
            if counted in schema.DAILY:
                queries = {day: rows.where(stored.within(counted, Days(day, day))) for day in sorted(partitions)}
                return {day: connection.execute(query).scalar_one() for day, query in queries.items()}
            is_shares = counted is schema.files_and_bannerimpressions
            return {date.min: _share_rows(connection) if is_shares else connection.execute(rows).scalar_one()}

    def publish_ahead(self, run: Run) -> None:
        with run.home.pgehres.writing(AHEAD_WAIT_SECONDS) as connection:
            self._publish(run, connection)

    def run(self, run: Run) -> Iterator[Written]:
        with run.home.pgehres.writing(progress=run.progress) as connection:
            self._publish(run, connection)
        done, self._done = self._done, Done()
        self.only_added = done.filenames if done.only_added else set()
        for table in self.outputs:
            if partitions := run.home.health.uncounted(table):
                yield from (Written(table, *each) for each in self.count_rows(run.home, table, partitions).items())

    def _publish(self, run: Run, connection: sa.Connection) -> None:
        home, done, database = run.home, self._done, run.home.pgehres
        records = self._records(home)
        if not setup.is_ready(database, connection):
            setup.set_up(connection)
        if not done.filenames:
            doubtful = home.health.unchecked_assets() | {each.asset for each in home.health.findings()}
            done.only_added = doubtful.isdisjoint(table.key for table in self.outputs)
        work = find_work(home, run.request, connection, records, self._wanted, bool(done.filenames))
        note_files_set_back(run, connection, work)
        if work.foreign:
            run.report.notices.append(
                f"Removing from {database.description} the rows of files that this home never loaded: "
                f"{listed(work.foreign, most=20)}."
            )
        if work.to_clear:
            self._report_clearing(run, connection, work)

        def events_in(filename: str) -> int:
            return records[filename].consumed if filename in records else 0

        events = database.items_per_transaction(connection, EVENTS_PER_TRANSACTION, BYTES_PER_EVENT)
        batches = deque(in_batches(work.files, events_in, events, FILES_PER_TRANSACTION))
        while batches or work.to_clear:
            names = batches.popleft() if batches else []
            subject = f"the rows of {names[-1]}" if names else "the repair"
            run.progress(f"Writing {subject} to {database.description}")
            try:
                with database.transaction(connection, subject):
                    current = self._write_batch(home, connection, work, names, records)
            except TransactionTooLargeError:
                if len(names) < 2:
                    raise
                batches.extendleft([names[len(names) // 2 :], names[: len(names) // 2]])
                continue
            done.filenames.update(names)
            done.only_added &= not work.to_clear and work.published.keys().isdisjoint(names)
            work.current, work.to_clear = current, {}

    def _write_batch(
        self, home: Home, connection: sa.Connection, work: Work, names: list[str], records: Mapping[str, FileRecord]
    ) -> dict[str, int]:
        """Returns the id of each file that is up to date once this commits."""
        if work.to_clear:
            clear_days(home, connection, work)
        incoming = [name for name in names if work.files[name] != EMPTY]
        outgoing = [work.published[name][0] for name in names if name in work.published]
        with home.duckdb.cursor() as cursor:
            batch = Batch(
                home.pgehres, connection, cursor, home.lake, self._parameters, incoming, outgoing, {**work.current}
            )
            self._write_files(batch, [records[name] for name in incoming], work.published)
            share_rows = _share_rows(connection) - _shares_of(connection, outgoing)
            days = {schema.bannerimpressions: write_banners(batch)}
            share_rows += batch.inserted[schema.files_and_bannerimpressions]
            setup.record(connection, setup.SHARE_ROWS, share_rows)
            cleared_clicks = rows_on(connection, stored.clicks, work.to_clear.get(stored.clicks, ()))
            days |= write_landings(batch, cleared_clicks)
        # Skip adopted databases: a predecessor's look-up tables list codes that nothing uses yet.
        if outgoing and not stored.is_adopted(connection):
            look_ups.drop_unused(connection)
        _begin_writing(home, days)
        count_write(home, connection)
        return batch.current

    def _report_clearing(self, run: Run, connection: sa.Connection, work: Work) -> None:
        home = run.home
        for table, days in work.lost.items():
            run.report.notices.append(
                f"{table.name} had lost rows of {listed(sorted(days))}, so they are written again."
            )
            for inherited in (each for each, of in COPIED_FROM.items() if of is table):
                filled = {day for day, each in home.ledger.partitions(inherited).items() if each.rows}
                gone = filled - set(stored.days_with_rows(connection, table, Days()))
                message = "It has lost a predecessor's rows: restore them from a backup, and use `fr-assets verify`."
                found = [StoredFinding(schema.ASSETS[table].key, MATCHES_LAKE, day, message) for day in gone]
                home.health.replace_findings([], found)
        _begin_writing(home, work.to_clear)

    def _write_files(self, batch: Batch, files: list[FileRecord], published: Mapping[str, tuple[int, str]]) -> None:
        """A file that is replaced keeps its id."""
        marks = schema.published_files
        referring = [table.c.file_id for table in schema.metadata.tables.values() if "file_id" in table.c]
        new_ids = count(batch.last_id(schema.files.c.id, *referring) + 1)
        batch.delete(schema.files.c.id, batch.outgoing)
        batch.delete(marks.c.file_id, batch.outgoing)
        for record in files:
            file_id = published[record.filename][0] if record.filename in published else next(new_ids)
            row = {
                "id": file_id,
                "filename": record.filename,
                "impressiontype": IMPRESSION_TYPES[self._events_of[record.source]],
                "timestamp": record.stamp or record.loaded_at,
                "directory": str(Path(record.path).parent)[:256],
                "sample_rate": record.sample_rate,
                "status": "consumed",
                "consumed_events": record.consumed,
                "ignored_events": sum(record.ignored.values()),
                "invalid_events": sum(record.invalid.values()),
            }
            batch.connection.execute(schema.files.insert(), row)
            mark = {"file_id": file_id, "filename": record.filename, "fingerprint": self._wanted(record)}
            batch.connection.execute(marks.insert(), mark)
            batch.current[record.filename] = file_id
        batch.register_files()


def _begin_writing(home: Home, days: Mapping[sa.Table, set[date]]) -> None:
    home.health.begin_writing(
        {asset: days.get(table, ()) if table in schema.DAILY else [date.min] for table, asset in schema.ASSETS.items()}
    )


def _share_rows(connection: sa.Connection) -> int:
    """A running count, since this table has no days and is too large to count after each file."""
    known = setup.facts(connection).get(setup.SHARE_ROWS)
    rows = sa.select(sa.func.count()).select_from(schema.files_and_bannerimpressions)
    return int(known) if known else connection.execute(rows).scalar_one()


def _shares_of(connection: sa.Connection, file_ids: list[int]) -> int:
    of_files = schema.files_and_bannerimpressions.c.file_id.in_(file_ids)
    return connection.execute(sa.select(sa.func.count()).where(of_files)).scalar_one()
