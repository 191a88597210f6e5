"""The step that keeps pgehres in sync with the lake, file by file."""

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from itertools import count
from pathlib import Path

import sqlalchemy as sa

from fr_assets.graph.built_in_checks import MATCHES_LAKE
from fr_assets.graph.checkpoints import checkpoint, files_changed_since, latest_revision
from fr_assets.graph.staleness import EMPTY, LOST_ROWS
from fr_assets.graph.step import Difference, Request, Run, Step, Written
from fr_assets.home import Home
from fr_assets.ingest.growth import earlier_versions
from fr_assets.ingest.source import Source
from fr_assets.pipelines.fundraising.pgehres import look_ups, schema, setup, stored
from fr_assets.pipelines.fundraising.pgehres.banners import write_banners
from fr_assets.pipelines.fundraising.pgehres.batch import Batch, Changes, sql
from fr_assets.pipelines.fundraising.pgehres.differences import differences
from fr_assets.pipelines.fundraising.pgehres.inherit import COPIED_FROM
from fr_assets.pipelines.fundraising.pgehres.landings import write_landings
from fr_assets.pipelines.fundraising.pgehres.set_back import note_files_set_back
from fr_assets.pipelines.fundraising.pgehres.work import (
    EVENTS_OF,
    MADE_FROM,
    Work,
    clear_days,
    find_recent_work,
    find_work,
    rows_on,
)
from fr_assets.pipelines.fundraising.pgehres.write_count import count_write
from fr_assets.pipelines.fundraising.settings import FundraisingSettings
from fr_assets.pipelines.fundraising.tables import BANNER_EVENTS, LANDING_EVENTS
from fr_assets.resources import duck, ledger
from fr_assets.resources.batching import in_batches
from fr_assets.resources.database import TransactionTooLargeError
from fr_assets.resources.health_record import StoredFinding, Topic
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


class PublishPgehres(Step):
    """One step for all tables, since a file's rows in all of them commit together. Its unit of work is a file."""

    title = "pgehres"

    def __init__(self, sources: Sequence[Source], settings: FundraisingSettings) -> None:
        self.outputs = tuple(schema.ASSETS.values())
        self._events_of = {s.name: table for s in sources for table in IMPRESSION_TYPES if table in s.outputs}
        # If the last run only added rows, the highest id that each table had before. Lets the checks skip the rest.
        self.ids_before: dict[sa.Table, int] = {}
        self._has_published_ahead = False
        self._parameters = settings.model_dump()
        logic = {events: " ".join(sql(name).logic for name in names) for events, names in RULE_FILES.items()}
        self._rules = {key: fingerprint(text, parameters_used(text, self._parameters)) for key, text in logic.items()}

    def parents(self, table: Table) -> list[str]:
        return [events.key for events in MADE_FROM[schema.metadata.tables[table.name]]]

    def code_version(self, table: Table) -> str:
        return fingerprint([self._rules[events] for events in MADE_FROM[schema.metadata.tables[table.name]]])

    def stale(self, home: Home, request: Request) -> Mapping[str, str]:
        with home.pgehres.connect() as connection:
            if not setup.is_ready(home.pgehres, connection):
                loaded = {name: value for name, each in self._records(home).items() if (value := self._wanted(each))}
                return loaded or {"the empty database": "set up"}
            work = self._find_work(home, request, connection)
        days: dict[str, str] = {}
        for table, cleared in work.to_clear.items():
            # A run that is under way may have emptied a day for good reason.
            lost = work.lost.get(table, set()) - home.health.uncounted(schema.ASSETS[table])
            days |= {f"{table.name} on {day}": LOST_ROWS if day in lost else "" for day in sorted(cleared)}
        return days | work.files

    def _find_work(self, home: Home, request: Request, connection: sa.Connection, has_written: bool = False) -> Work:
        is_plain = not request.redo and not request.repair
        if is_plain and (changed := self._changed_since_checkpoint(home, connection)) is not None:
            records = {
                name: record
                for name, record in home.ledger.files_named(changed).items()
                if record.source in self._events_of and record.state != FileState.INHERITED
            }
            if work := find_recent_work(home, connection, records, self._wanted):
                return work
        return find_work(home, request, connection, self._records(home), self._wanted, has_written)

    def _checkpoint_rules(self, home: Home, connection: sa.Connection) -> str:
        """A checkpoint holds only for as long as nothing has been done to the database's lists of files."""
        sources = {name: self._rules[events] for name, events in self._events_of.items()}
        return fingerprint(sources, home.pgehres.description, stored.state_of_lists(connection))

    def _changed_since_checkpoint(self, home: Home, connection: sa.Connection) -> set[str] | None:
        return files_changed_since(home, self.title, self._checkpoint_rules(home, connection))

    def _records(self, home: Home) -> dict[str, FileRecord]:
        """All files but the inherited ones, of which there may be a million."""
        ours = [state for state in FileState if state != FileState.INHERITED]
        return home.ledger.files(self._events_of, ledger.files.c.state.in_(ours))

    def _wanted(self, record: FileRecord) -> str:
        rules = self._rules[self._events_of[record.source]]
        return fingerprint(rules, record.version) if record.state == FileState.LOADED else EMPTY

    def surplus(self, home: Home) -> tuple[Table, str] | None:
        with home.pgehres.connect() as connection:
            # There is no checkpoint while the database holds a file that this home never loaded.
            if (
                not setup.is_ready(home.pgehres, connection)
                or self._changed_since_checkpoint(home, connection) is not None
            ):
                return None
            names = stored.stored_files(connection, ())[0].keys()
        unknown = sorted(names - home.ledger.files_named(names).keys())
        return (schema.ASSETS[schema.files], f"the rows of {listed(unknown)}") if unknown else None

    def differences(self, home: Home, days: Days) -> list[Difference]:
        records = self._records(home)
        with home.pgehres.writing() as connection, home.duckdb.cursor() as cursor:
            if not setup.is_ready(home.pgehres, connection):
                return []
            work = find_work(home, Request(), connection, records, self._wanted)
            behind = {*work.files, *work.waiting}
            if behind or _has_foreign_files(work):
                # A row of the lists of files may have been edited, which a checkpoint would hide.
                home.health.note(Topic.CHECKPOINTS, {self.title: None})
            ids = [work.published[name][0] for name in behind if name in work.published]
            skipped = {events: home.ledger.damaged_partitions(events) for events in IMPRESSION_TYPES}
            for table, events in EVENTS_OF.items():
                skipped[events] |= {piece.partition for piece in home.ledger.pieces(events, owners=behind)}
                skipped[events] |= stored.days_of(connection, table, ids)
            batch = Batch(home.pgehres, connection, cursor, home.lake, self._parameters, [], [], work.current, behind)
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
            self._publish(run, connection, self._prepare(run, connection))
        self._has_published_ahead = True

    def run(self, run: Run) -> Iterator[Written]:
        home, self.ids_before = run.home, {}
        revision = latest_revision(home, ledger.file_changes)
        doubtful = home.health.unchecked_assets() | {each.asset for each in home.health.findings()}
        with home.pgehres.writing(progress=run.progress) as connection:
            work = self._prepare(run, connection)
            self._has_published_ahead = False
            # Then the ledger's counts are true so far, and what was there has passed its checks.
            is_routine = work.is_since_checkpoint and doubtful.isdisjoint(table.key for table in self.outputs)
            grown = self._grown(home, work)
            ids = (
                stored.last_ids(connection) if is_routine and work.published.keys() & work.files <= grown.keys() else {}
            )
            gained = self._publish(run, connection, work, grown)
            if not work.waiting and not _has_foreign_files(work):
                value = checkpoint(self._checkpoint_rules(home, connection), revision)
                home.health.note(Topic.CHECKPOINTS, {self.title: value})
        self.ids_before = ids
        for table in self.outputs:
            yield from self._written(home, table, gained.get(table) if is_routine else None)

    def _written(self, home: Home, table: Table, gained: Mapping[date, int] | None) -> Iterator[Written]:
        """Counting a busy day would take longer than adding a file to it."""
        uncounted = home.health.states(table, ledger.states.c.rows.is_(None))
        rows = {
            each.partition: each.rows_before + gained.get(each.partition, 0)
            for each in uncounted
            if gained is not None and each.rows_before and each.rows_before > stored.BUSY_DAY_ROWS
        }
        if others := {each.partition for each in uncounted} - rows.keys():
            rows |= self.count_rows(home, table, others)
        return (Written(table, *each) for each in rows.items())

    def _prepare(self, run: Run, connection: sa.Connection) -> Work:
        database = run.home.pgehres
        if not setup.is_ready(database, connection):
            setup.set_up(connection)
        work = self._find_work(run.home, run.request, connection, self._has_published_ahead)
        note_files_set_back(run, connection, work)
        if work.foreign:
            run.report.notices.append(
                f"Removing from {database.description} the rows of files that this home never loaded: "
                f"{listed(work.foreign, most=20)}."
            )
        if work.to_clear:
            self._report_clearing(run, connection, work)
        return work

    def _grown(self, home: Home, work: Work) -> dict[str, int]:
        """The stale files that have only grown since they were written, each with the last line of then."""
        return {
            name: last_line
            for name in (work.files.keys() & work.published if work.is_since_checkpoint else ())
            for version, last_line in earlier_versions(home, work.records[name]).items()
            if self._wanted(replace(work.records[name], version=version)) == work.published[name][1]
        }

    def _publish(
        self, run: Run, connection: sa.Connection, work: Work, grown: Mapping[str, int] | None = None
    ) -> dict[Table, Counter[date]]:
        """Returns how many rows each day has gained, for the tables of which that is known."""
        database, gained = run.home.pgehres, defaultdict[Table, Counter[date]](Counter)

        def events_in(filename: str) -> int:
            return work.records[filename].consumed if filename in work.records else 0

        events = database.items_per_transaction(connection, EVENTS_PER_TRANSACTION, BYTES_PER_EVENT)
        batches = deque(in_batches(work.files, events_in, events, FILES_PER_TRANSACTION))
        while batches or work.to_clear:
            names = batches.popleft() if batches else []
            subject = f"the rows of {names[-1]}" if names else "the repair"
            run.progress(f"Writing {subject} to {database.description}")
            try:
                with database.transaction(connection, subject), run.home.duckdb.cursor() as cursor:
                    batch = self._new_batch(run.home, connection, cursor, work, names, grown or {})
                    changes = self._write_batch(run.home, batch, work)
            except TransactionTooLargeError:
                if len(names) < 2:
                    raise
                batches.extendleft([names[len(names) // 2 :], names[: len(names) // 2]])
                continue
            for table, each in changes.items():
                if each.gained is not None:
                    gained[schema.ASSETS[table]].update(each.gained)
            work.current, work.to_clear = batch.current, {}
        return gained

    def _new_batch(
        self,
        home: Home,
        connection: sa.Connection,
        cursor: duck.Connection,
        work: Work,
        names: list[str],
        grown: Mapping[str, int],
    ) -> Batch:
        return Batch(
            *(home.pgehres, connection, cursor, home.lake, self._parameters),
            incoming=[name for name in names if work.files[name] != EMPTY],
            outgoing=[work.published[name][0] for name in names if name in work.published and name not in grown],
            current={**work.current},
            behind={*work.files, *work.waiting},
            grown={name: grown[name] for name in names if name in grown},
        )

    def _write_batch(self, home: Home, batch: Batch, work: Work) -> dict[sa.Table, Changes]:
        connection, shares = batch.connection, stored.shares
        if work.to_clear:
            clear_days(home, connection, work)
        self._write_files(batch, [work.records[name] for name in batch.incoming], work.published)
        share_rows = _share_rows(connection)
        changes = {stored.cells: write_banners(batch)}
        setup.record(connection, setup.SHARE_ROWS, share_rows + batch.inserted[shares] - batch.deleted[shares])
        changes |= write_landings(batch, rows_on(connection, stored.clicks, work.to_clear.get(stored.clicks, ())))
        # Skip adopted databases: a predecessor's look-up tables list codes that nothing uses yet.
        if batch.outgoing and not stored.is_adopted(connection):
            look_ups.drop_unused(connection)
        _begin_writing(home, {table: each.minutes for table, each in changes.items()})
        count_write(home, connection)
        return changes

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
        _begin_writing(home, {table: dict.fromkeys(days) for table, days in work.to_clear.items()})

    def _write_files(self, batch: Batch, files: list[FileRecord], published: Mapping[str, tuple[int, str]]) -> None:
        """A file that is replaced keeps its id."""
        marks = schema.published_files
        referring = [table.c.file_id for table in schema.metadata.tables.values() if "file_id" in table.c]
        new_ids = count(batch.last_id(schema.files.c.id, *referring) + 1)
        rewritten = [*batch.outgoing, *(published[name][0] for name in batch.grown)]
        batch.delete(schema.files.c.id, rewritten)
        batch.delete(marks.c.file_id, rewritten)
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


def _has_foreign_files(work: Work) -> bool:
    """True if the database holds files that this home never loaded, and that stay."""
    return bool(work.published.keys() - work.records.keys() - work.files.keys())


def _begin_writing(home: Home, days: Mapping[sa.Table, Mapping[date, set[int] | None]]) -> None:
    home.health.begin_writing(
        {asset: days.get(table, ()) if table in schema.DAILY else [date.min] for table, asset in schema.ASSETS.items()},
        {
            (schema.ASSETS[table].key, day): minutes
            for table, of_table in days.items()
            for day, minutes in of_table.items()
            if minutes is not None
        },
    )


def _share_rows(connection: sa.Connection) -> int:
    """A running count, since this table has no days and is too large to count after each file."""
    known = setup.facts(connection).get(setup.SHARE_ROWS)
    rows = sa.select(sa.func.count()).select_from(schema.files_and_bannerimpressions)
    return int(known) if known else connection.execute(rows).scalar_one()
