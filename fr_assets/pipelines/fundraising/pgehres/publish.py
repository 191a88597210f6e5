"""The step that keeps pgehres in sync with the lake, file by file."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date

import sqlalchemy as sa

from fr_assets.graph.built_in_checks import MATCHES_LAKE
from fr_assets.graph.checkpoints import checkpoint, files_changed_since, latest_revision
from fr_assets.graph.staleness import EMPTY, LOST_ROWS
from fr_assets.graph.step import Difference, Request, Run, Step, Written
from fr_assets.home import Home
from fr_assets.ingest.forgetting import is_met
from fr_assets.ingest.pseudonyms import Pseudonyms
from fr_assets.ingest.source import Source
from fr_assets.pipelines.fundraising.own_sites import ACCESS_LOGS
from fr_assets.pipelines.fundraising.pgehres import forgetting, schema, setup, stored
from fr_assets.pipelines.fundraising.pgehres.batch import Batch, sql
from fr_assets.pipelines.fundraising.pgehres.differences import differences
from fr_assets.pipelines.fundraising.pgehres.inherit import COPIED_FROM
from fr_assets.pipelines.fundraising.pgehres.set_back import note_files_set_back
from fr_assets.pipelines.fundraising.pgehres.work import EVENTS_OF, MADE_FROM, Work, find_recent_work, find_work
from fr_assets.pipelines.fundraising.pgehres.writer import Writer, begin_writing
from fr_assets.pipelines.fundraising.privacy.contact_ids import contact_ids
from fr_assets.pipelines.fundraising.settings import FundraisingSettings
from fr_assets.pipelines.fundraising.tables import BANNER_EVENTS, LANDING_EVENTS
from fr_assets.resources import ledger_schema
from fr_assets.resources.health_record import StoredFinding, Topic
from fr_assets.resources.ledger_schema import FileRecord, FileState
from fr_assets.resources.sql import fingerprint, parameters_used
from fr_assets.resources.table import Days, Table
from fr_assets.text.sentences import listed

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
        events_of = {s.name: table for s in sources for table in IMPRESSION_TYPES if table in s.outputs}
        self._type_of = {name: IMPRESSION_TYPES[events] for name, events in events_of.items()}
        self._type_of |= dict.fromkeys(ACCESS_LOGS, "access")
        # If the last run only added rows, the highest id that each table had before. Lets the checks skip the rest.
        self.ids_before: dict[sa.Table, int] = {}
        self._has_published_ahead = False
        self._parameters = settings.model_dump()
        self._contact_ids = contact_ids(settings)
        logic = {events: " ".join(sql(name).logic for name in names) for events, names in RULE_FILES.items()}
        self._rules = {key: fingerprint(text, parameters_used(text, self._parameters)) for key, text in logic.items()}
        self._rules_of_source = {name: self._rules[events] for name, events in events_of.items()}
        self._rules_of_source |= dict.fromkeys(ACCESS_LOGS, fingerprint(*self._rules.values()))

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
            pseudonyms = Pseudonyms(home, self._contact_ids)
            ids = {"pseudonyms": str(pseudonyms.demand())} if forgetting.is_owed(pseudonyms, connection) else {}
        days: dict[str, str] = {}
        for table, cleared in work.to_clear.items():
            # A run that is under way may have emptied a day for good reason.
            lost = work.lost.get(table, set()) - home.health.uncounted(schema.ASSETS[table])
            days |= {f"{table.name} on {day}": LOST_ROWS if day in lost else "" for day in sorted(cleared)}
        return days | work.files | ids

    def _find_work(self, home: Home, request: Request, connection: sa.Connection, has_written: bool = False) -> Work:
        is_plain = not request.redo and not request.repair
        if is_plain and (changed := self._changed_since_checkpoint(home, connection)) is not None:
            records = {
                name: record
                for name, record in home.ledger.files_named(changed).items()
                if record.source in self._type_of and record.state != FileState.INHERITED
            }
            if work := find_recent_work(home, connection, _with_events(home, records), self._wanted):
                return work
        return find_work(home, request, connection, self._records(home), self._wanted, has_written)

    def _checkpoint_rules(self, home: Home, connection: sa.Connection) -> str:
        """A checkpoint holds only for as long as nothing has been done to the database's lists of files."""
        return fingerprint(self._rules_of_source, home.pgehres.description, stored.state_of_lists(connection))

    def _changed_since_checkpoint(self, home: Home, connection: sa.Connection) -> set[str] | None:
        return files_changed_since(home, self.title, self._checkpoint_rules(home, connection))

    def _records(self, home: Home) -> dict[str, FileRecord]:
        """All files but the inherited ones, of which there may be a million."""
        ours = [state for state in FileState if state != FileState.INHERITED]
        return _with_events(home, home.ledger.files(self._type_of, ledger_schema.files.c.state.in_(ours)))

    def _wanted(self, record: FileRecord) -> str:
        rules = self._rules_of_source[record.source]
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
            if behind or work.leaves_foreign_files:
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
            return {date.min: stored.share_rows(connection) if is_shares else connection.execute(rows).scalar_one()}

    def publish_ahead(self, run: Run) -> None:
        with run.home.pgehres.writing(AHEAD_WAIT_SECONDS) as connection:
            self._write(run, connection, self._prepare(run, connection, Pseudonyms(run.home, self._contact_ids)))
        self._has_published_ahead = True

    def run(self, run: Run) -> Iterator[Written]:
        home, self.ids_before = run.home, {}
        revision = latest_revision(home, ledger_schema.file_changes)
        doubtful = home.health.unchecked_assets() | {each.asset for each in home.health.findings()}
        with home.pgehres.writing(progress=run.progress) as connection:
            pseudonyms = Pseudonyms(home, self._contact_ids)
            work = self._prepare(run, connection, pseudonyms)
            self._has_published_ahead = False
            # Then the ledger's counts are true so far, and what was there has passed its checks.
            is_routine = work.is_since_checkpoint and doubtful.isdisjoint(table.key for table in self.outputs)
            ids = stored.last_ids(connection) if is_routine and work.only_adds else {}
            gained = self._write(run, connection, work)
            if forgetting.is_owed(pseudonyms, connection) and is_met(pseudonyms, LANDING_EVENTS) and not work.waiting:
                forgetting.record_demand_met(pseudonyms, connection)
            if not work.waiting and not work.leaves_foreign_files:
                value = checkpoint(self._checkpoint_rules(home, connection), revision)
                home.health.note(Topic.CHECKPOINTS, {self.title: value})
        self.ids_before = ids
        for table, asset in schema.ASSETS.items():
            yield from self._written(home, asset, gained.get(table) if is_routine else None)

    def _written(self, home: Home, table: Table, gained: Mapping[date, int] | None) -> Iterator[Written]:
        """Counting a busy day would take longer than adding a file to it."""
        uncounted = home.health.states(table, ledger_schema.states.c.rows.is_(None))
        rows = {
            each.partition: each.rows_before + gained.get(each.partition, 0)
            for each in uncounted
            if gained is not None and each.rows_before and each.rows_before > stored.BUSY_DAY_ROWS
        }
        if others := {each.partition for each in uncounted} - rows.keys():
            rows |= self.count_rows(home, table, others)
        return (Written(table, *each) for each in rows.items())

    def _prepare(self, run: Run, connection: sa.Connection, pseudonyms: Pseudonyms) -> Work:
        database = run.home.pgehres
        if not setup.is_ready(database, connection):
            setup.set_up(connection)
        work = self._find_work(run.home, run.request, connection, self._has_published_ahead)
        note_files_set_back(run, connection, work)
        foreign = [work.published[name][0] for name in work.published.keys() - work.records.keys()]
        forgetting.replace_in_others_rows(pseudonyms, connection, foreign)
        if work.foreign:
            run.report.notices.append(
                f"Removing from {database.description} the rows of files that this home never loaded: "
                f"{listed(work.foreign, most=20)}."
            )
        if work.to_clear:
            self._report_clearing(run, connection, work)
        return work

    def _write(self, run: Run, connection: sa.Connection, work: Work) -> Mapping[sa.Table, Mapping[date, int]]:
        writer = Writer(run, connection, work, self._parameters, lambda record: self._type_of[record.source])
        writer.write()
        return writer.gained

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
        begin_writing(home, {table: dict.fromkeys(days) for table, days in work.to_clear.items()})


def _with_events(home: Home, records: dict[str, FileRecord]) -> dict[str, FileRecord]:
    """To pgehres, an access log without impressions and landings is as good as retracted."""
    logs = {name for name, record in records.items() if record.source in ACCESS_LOGS}
    owners = {piece.owner for table in IMPRESSION_TYPES if logs for piece in home.ledger.pieces(table, owners=logs)}
    return records | {name: replace(records[name], state=FileState.RETRACTED) for name in logs - owners}
