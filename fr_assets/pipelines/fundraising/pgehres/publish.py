"""The step that keeps pgehres in sync with the lake, file by file."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from itertools import count
from operator import attrgetter
from pathlib import Path

import sqlalchemy as sa

from fr_assets.graph.staleness import EMPTY, stale
from fr_assets.graph.step import Request, Run, Step, Written
from fr_assets.home import Home
from fr_assets.ingest.raw_file import COMPRESSION_SUFFIXES, filename_of
from fr_assets.ingest.source import Source
from fr_assets.pipelines.fundraising.pgehres import look_ups, schema, setup
from fr_assets.pipelines.fundraising.pgehres.banners import write_banners
from fr_assets.pipelines.fundraising.pgehres.batch import Batch, sql
from fr_assets.pipelines.fundraising.pgehres.landings import write_landings
from fr_assets.pipelines.fundraising.settings import FundraisingSettings
from fr_assets.pipelines.fundraising.tables import BANNER_EVENTS, LANDING_EVENTS
from fr_assets.resources import ledger
from fr_assets.resources.batching import chunks, in_batches
from fr_assets.resources.ledger import FileRecord, FileState
from fr_assets.resources.sql import fingerprint, parameters_used
from fr_assets.resources.table import Table

# These bound the work that a crash can lose, and that the server must be able to roll back.
EVENTS_PER_TRANSACTION = 1_000_000
FILES_PER_TRANSACTION = 500
# Ingest is blocked while a batch is published early, so that waits only briefly for another writer's lock.
AHEAD_WAIT_SECONDS = 2

IMPRESSION_TYPES = {BANNER_EVENTS: "banner", LANDING_EVENTS: "landingpage"}
MADE_FROM = {
    schema.bannerimpressions: [BANNER_EVENTS],
    schema.files_and_bannerimpressions: [BANNER_EVENTS],
    schema.landingpageimpression_raw: [LANDING_EVENTS],
    schema.donatewiki_unique: [LANDING_EVENTS],
}
# Changing one of these SQL files republishes every file. The other SQL only computes differences from the stored rows.
RULE_FILES = {BANNER_EVENTS: ("spelled_shares", "keyed_shares"), LANDING_EVENTS: ("new_views", "winning_clicks")}


@dataclass
class Done:
    """Work that is committed but not yet reported."""

    filenames: set[str] = field(default_factory=set)
    took_out: bool = False
    days: dict[sa.Table, set[date]] = field(default_factory=lambda: {table: set() for table in schema.DAILY})


class PublishPgehres(Step):
    """One step for all tables, since a file's rows in all of them commit together. Its unit of work is a file."""

    title = "pgehres"

    def __init__(self, sources: Sequence[Source], settings: FundraisingSettings) -> None:
        self.outputs = tuple(schema.ASSETS.values())
        self._events_of = {s.name: table for s in sources for table in IMPRESSION_TYPES if table in s.outputs}
        # The files that the last run added, or empty if it also removed any. Lets the checks cover only their minutes.
        self.only_added: set[str] = set()
        self._done = Done()
        self._parameters = settings.model_dump()
        logic = {events: " ".join(sql(name).logic for name in names) for events, names in RULE_FILES.items()}
        self._rules = {key: fingerprint(text, parameters_used(text, self._parameters)) for key, text in logic.items()}

    def parents(self, table: Table) -> list[str]:
        return [events.key for events in MADE_FROM.get(schema.metadata.tables[table.name], IMPRESSION_TYPES)]

    def stale(self, home: Home, request: Request) -> Mapping[str, str]:
        records = self._records(home)
        with home.pgehres.connect() as connection:
            ready = setup.is_ready(home.pgehres, connection)
            published, inherited = _stored_files(connection, records) if ready else ({}, set())
        work = self._stale(home, request, records, published, inherited)
        return work if ready or work else {"the empty database": "set up"}

    def _records(self, home: Home) -> dict[str, FileRecord]:
        """The loaded and retracted files. Inherited files are left out, since there may be a million."""
        return home.ledger.files(self._events_of, ledger.files.c.state.in_([FileState.LOADED, FileState.RETRACTED]))

    def _wanted(self, record: FileRecord) -> str:
        rules = self._rules[self._events_of[record.source]]
        return fingerprint(rules, record.version) if record.state == FileState.LOADED else EMPTY

    def _stale(
        self,
        home: Home,
        request: Request,
        records: Mapping[str, FileRecord],
        published: Mapping[str, tuple[int, str]],
        inherited: set[str],
    ) -> dict[str, str]:
        redo = set()
        for events in IMPRESSION_TYPES:
            made = [schema.ASSETS[table] for table in schema.ASSETS if events in MADE_FROM.get(table, IMPRESSION_TYPES)]
            if days := request.days_to_redo(*made):
                redo |= {piece.owner for piece in home.ledger.pieces(events, days)}
        # Files that are not in this ledger belong to another home, and are left alone.
        wanted = {name: self._wanted(record) for name, record in records.items() if name not in inherited}
        return stale(wanted, {name: value for name, (_, value) in published.items()}, redo.__contains__)

    def publish_ahead(self, run: Run) -> None:
        with run.home.pgehres.writing(AHEAD_WAIT_SECONDS) as connection:
            self._publish(run, connection)

    def run(self, run: Run) -> Iterator[Written]:
        with run.home.pgehres.writing() as connection:
            self._publish(run, connection)
            done, self._done = self._done, Done()
            self.only_added = set() if done.took_out else done.filenames
            if done.filenames:
                yield from _row_counts(connection, done.days)

    def _publish(self, run: Run, connection: sa.Connection) -> None:
        home, done, database = run.home, self._done, run.home.pgehres
        records = self._records(home)
        if not setup.is_ready(database, connection):
            setup.set_up(connection)
        published, inherited = _stored_files(connection, records)
        wanted = self._stale(home, run.request, records, published, inherited)
        current = {name: published[name][0] for name in published.keys() & records.keys() - wanted.keys()}
        changing = [records[name] for name in wanted]
        for files in in_batches(changing, attrgetter("consumed"), EVENTS_PER_TRANSACTION, FILES_PER_TRANSACTION):
            run.progress(f"Writing {files[-1].filename} to {database.description}")
            with home.duckdb.cursor() as cursor:
                incoming = [each.filename for each in files if wanted[each.filename] != EMPTY]
                outgoing = [published[each.filename][0] for each in files if each.filename in published]
                batch = Batch(database, connection, cursor, home.lake, self._parameters, incoming, outgoing, current)
                self._write_files(batch, files, published)
                share_rows = _share_rows(connection) - _shares_of(connection, outgoing)
                days = {schema.bannerimpressions: write_banners(batch)}
                share_rows += batch.inserted[schema.files_and_bannerimpressions]
                setup.record(connection, setup.SHARE_ROWS, share_rows)
                days |= write_landings(batch)
            # Skip adopted databases: a predecessor's look-up tables list codes that nothing uses yet.
            if outgoing and setup.ADOPTED_FROM not in setup.facts(connection):
                look_ups.drop_unused(connection)
            connection.commit()
            done.filenames |= {each.filename for each in files}
            done.took_out |= bool(outgoing)
            done.days = {table: known | days.get(table, set()) for table, known in done.days.items()}

    def _write_files(self, batch: Batch, files: list[FileRecord], published: Mapping[str, tuple[int, str]]) -> None:
        """A file that is replaced keeps its id."""
        marks = schema.published_files
        referring = [table.c.file_id for table in schema.metadata.tables.values() if "file_id" in table.c]
        new_ids = count(batch.last_id(schema.files.c.id, *referring) + 1)
        batch.delete(schema.files.c.id, batch.outgoing)
        batch.delete(marks.c.file_id, batch.outgoing)
        for record in files:
            if record.state != FileState.LOADED:
                continue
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


def _stored_files(connection: sa.Connection, filenames: Iterable[str]) -> tuple[dict[str, tuple[int, str]], set[str]]:
    """The id and fingerprint of each file that fr-assets wrote, and which of `filenames` a predecessor loaded."""
    marks, files = schema.published_files, schema.files
    marked = sa.select(marks.c.file_id, marks.c.filename, marks.c.fingerprint, files.c.filename)
    published = {
        # If someone deleted the row in `files`, the file's other rows may remain. Republishing clears them.
        name: (file_id, value if stored else "deleted")
        for file_id, name, value, stored in connection.execute(marked.outerjoin(files, files.c.id == marks.c.file_id))
        if stored in (None, name)
    }
    spellings = [name + suffix for name in filenames if name not in published for suffix in ("", *COMPRESSION_SUFFIXES)]
    unmarked = {
        filename_of(name): (file_id, "unknown")
        for some in chunks(spellings, 999)
        for file_id, name in connection.execute(
            sa.select(files.c.id, files.c.filename).where(files.c.filename.in_(some))
        )
    }
    # Unless the database was adopted, a file missing from `fr_assets_files` was still written by fr-assets.
    return (
        (published, set(unmarked)) if setup.ADOPTED_FROM in setup.facts(connection) else (unmarked | published, set())
    )


def _row_counts(connection: sa.Connection, changed: Mapping[sa.Table, set[date]]) -> Iterator[Written]:
    for table, asset in schema.ASSETS.items():
        rows = sa.select(sa.func.count()).select_from(table)
        for day in sorted(changed.get(table, ())):
            yield Written(asset, day, connection.execute(rows.where(_on_day(table, day))).scalar_one())
        if table is schema.files_and_bannerimpressions:
            yield Written(asset, date.min, _share_rows(connection))
        elif table not in changed:
            yield Written(asset, date.min, connection.execute(rows).scalar_one())


def _share_rows(connection: sa.Connection) -> int:
    """A running count, since this table has no days and is too large to count after each file."""
    known = setup.facts(connection).get(setup.SHARE_ROWS)
    rows = sa.select(sa.func.count()).select_from(schema.files_and_bannerimpressions)
    return int(known) if known else connection.execute(rows).scalar_one()


def _shares_of(connection: sa.Connection, file_ids: list[int]) -> int:
    of_files = schema.files_and_bannerimpressions.c.file_id.in_(file_ids)
    return connection.execute(sa.select(sa.func.count()).where(of_files)).scalar_one()


def _on_day(table: sa.Table, day: date) -> sa.ColumnElement[bool]:
    midnight = datetime.combine(day, time())
    return (table.c.timestamp >= midnight) & (table.c.timestamp < midnight + timedelta(days=1))
