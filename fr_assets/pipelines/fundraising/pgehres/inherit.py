"""The step that copies into the lake what an earlier loader (a predecessor) left in an adopted database.

It copies the names of that loader's files, and its counts.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

import sqlalchemy as sa

from fr_assets.graph.step import Request, Run, Step, Written
from fr_assets.home import Home
from fr_assets.ingest.pseudonyms import Pseudonyms
from fr_assets.ingest.raw_file import Refused, filename_of
from fr_assets.ingest.source import Source
from fr_assets.pipelines.fundraising.pgehres import schema, setup
from fr_assets.pipelines.fundraising.pgehres.batch import fetch, published_by_us, sql
from fr_assets.pipelines.fundraising.pgehres.forgetting import replace_in_others_rows
from fr_assets.pipelines.fundraising.pgehres.look_ups import CODES
from fr_assets.pipelines.fundraising.pgehres.stored import days_with_rows
from fr_assets.pipelines.fundraising.privacy.contact_ids import contact_ids
from fr_assets.pipelines.fundraising.settings import FundraisingSettings
from fr_assets.pipelines.fundraising.tables import INHERITED_BANNER_COUNTS, INHERITED_LANDING_COUNTS
from fr_assets.resources import duck
from fr_assets.resources.change import Change
from fr_assets.resources.errors import StoreError
from fr_assets.resources.ledger_schema import FileRecord, FileState
from fr_assets.resources.sql import fingerprint
from fr_assets.resources.table import Days, Table

COPIED_FROM = {
    INHERITED_BANNER_COUNTS: schema.bannerimpressions,
    INHERITED_LANDING_COUNTS: schema.landingpageimpression_raw,
}
# An empty sentinel partition. Its fingerprint records that all days of the table have been copied.
COMPLETE = date.min


class Inherit(Step):
    title = "the inherited history"
    outputs = tuple(COPIED_FROM)
    # Its result lists the files that a predecessor loaded, which ingest must skip.
    precedes_ingest = True

    def __init__(self, sources: Sequence[Source]) -> None:
        self._sources = sources

    def parents(self, table: Table) -> list[str]:
        return []

    def tables_for(self, work: Mapping[str, str]) -> list[Table]:
        """Includes the event tables, which lose the rows of any loaded file that turns out to be a predecessor's."""
        return [*self.outputs, *(table for source in self._sources for table in source.outputs)]

    def stale(self, home: Home, request: Request) -> Mapping[str, str]:
        inheritance = _inheritance(home)
        return {
            table.name: inheritance
            for table in self.outputs
            if inheritance
            and (
                request.days_to_redo(table)
                or home.ledger.damaged_partitions(table)
                or _copied(home, table).get(COMPLETE) != self._completion_fingerprint(inheritance)
            )
        }

    def _completion_fingerprint(self, inheritance: str) -> str:
        """Covers the file name patterns too, since a new pattern may match more of a predecessor's files."""
        return fingerprint(inheritance, [source.pattern for source in self._sources])

    def run(self, run: Run) -> Iterator[Written]:
        if run.request.purge:
            _expire_inherited_ids(run.home)
        work = self.stale(run.home, run.request)
        if not work:
            return
        with run.home.pgehres.connect() as connection:
            self._mark_files_inherited(run, connection)
            for table in (table for table in self.outputs if table.name in work):
                yield from _copy(run, connection, table, work[table.name])
                run.home.lake.commit(
                    Change(partitions={(table, COMPLETE): self._completion_fingerprint(work[table.name])})
                )

    def _mark_files_inherited(self, run: Run, connection: sa.Connection) -> None:
        """Marks a predecessor's files as inherited, so that they are not read, and drops any of their events."""
        known = run.home.ledger.files(source.name for source in self._sources)
        stored = sa.select(schema.files.c.filename).where(~published_by_us(schema.files.c.id))
        names = {filename_of(name) for name in connection.scalars(stored) if name}
        new = sorted(name for name in names if name not in known or known[name].state != FileState.INHERITED)
        if records := [record for name in new for record in self._as_inherited(name)]:
            run.home.lake.commit(Change(files=records))
            run.report.notices.append(f"Files that a predecessor loaded, and that stay as they are: {len(records):,}.")

    def _as_inherited(self, filename: str) -> list[FileRecord]:
        """The ledger record for an inherited file, or none if its name matches no source."""
        for source in self._sources:
            with suppress(Refused):
                if facts := source.read_name(filename):
                    unread: dict[str, Any] = dict.fromkeys(("path", "content", "rules", "version"), "")
                    unread |= {"lines": 0, "consumed": 0, "ignored": {}, "invalid": {}}
                    unread |= {"stamp": facts.stamp, "sample_rate": facts.sample_rate}
                    now = datetime.now(UTC).replace(tzinfo=None)
                    return [FileRecord(filename, source.name, FileState.INHERITED, loaded_at=now, **unread)]
        return []


def _expire_inherited_ids(home: Home) -> None:
    """Before ingest, so that the same run takes these donors' ids out of their later clicks in the lake."""
    pseudonyms = Pseudonyms(home, contact_ids(home.settings.section(FundraisingSettings)))
    if pseudonyms.is_due_to_expire() and _inheritance(home):
        pseudonyms.expire()
        with suppress(StoreError), home.pgehres.writing() as connection:  # publishing reports it
            replace_in_others_rows(pseudonyms, connection)


def _inheritance(home: Home) -> str | None:
    """A fingerprint of what was inherited, if anything. It changes if the old loader was left running for a while."""
    if home.pgehres.is_embedded:
        return None
    # If the database is down or not migrated, publishing reports it. It need not block the lake's tables.
    with suppress(StoreError), home.pgehres.connect() as connection:
        facts = setup.facts(connection)
        if setup.ADOPTED_FROM in facts and setup.is_ready(home.pgehres, connection):
            file_id = schema.files.c.id
            last_inherited_file = sa.select(file_id).where(~published_by_us(file_id)).order_by(file_id.desc()).limit(1)
            rules = [home.settings.first_day, *(sql(table.name).logic for table in COPIED_FROM)]
            return fingerprint(rules, facts.get(setup.ADOPTED_AT), connection.scalar(last_inherited_file))
    return None


def _copied(home: Home, table: Table) -> dict[date, str | None]:
    return {day: each.fingerprint for day, each in home.ledger.partitions(table).items()}


def _copy(run: Run, connection: sa.Connection, table: Table, wanted: str) -> Iterator[Written]:
    home, stored = run.home, COPIED_FROM[table]
    copied, redo = _copied(home, table), run.request.days_to_redo(table)
    again = home.ledger.damaged_partitions(table) | {day for day in copied.keys() - {COMPLETE} if redo and day in redo}
    tomorrow = datetime.now(UTC).date() + timedelta(days=1)
    for day in sorted({*again, *days_with_rows(connection, stored, Days(home.settings.first_day, tomorrow))}):
        if copied.get(day) == wanted and day not in again:
            continue
        run.progress(f"Copying {stored.name} of {day} into the lake")
        hours = [datetime.combine(day, time()) + timedelta(hours=hour) for hour in range(25)]
        spans = [(stored.c.timestamp >= hours[n]) & (stored.c.timestamp < hours[n + 1]) for n in range(24)]
        with home.lake.staging() as staging, home.duckdb.cursor() as cursor:
            cursor.register("history", fetch(connection, _history(stored), spans))
            duck.write(cursor, table, sql(table.name).text, {}, staging / "rows")
            pieces = duck.collect(cursor, table, staging / "rows")
            home.lake.commit(Change(pieces, partitions={(table, day): wanted}))
        connection.rollback()  # one snapshot for years of history would make the server keep all its undo records
        yield Written(table, day, sum(piece.rows for piece in pieces))


def _history(stored: sa.Table) -> "sa.Select[*tuple[Any, ...]]":
    rows: sa.FromClause = stored
    for name, code in CODES.items():
        rows = rows.outerjoin(code.table, code.table.c.id == stored.c[f"{name}_id"])
    query = sa.select(stored.c.timestamp, *(code.label(name) for name, code in CODES.items())).select_from(rows)
    if stored is schema.landingpageimpression_raw:
        texts = stored.c["landingpage", "utm_source", "utm_campaign", "utm_medium"]
        return query.add_columns(*texts).where(~published_by_us(stored.c.file_id))
    shares = schema.files_and_bannerimpressions
    ours = sa.select(sa.func.sum(shares.c.count)).where(
        shares.c.banner_imp_cell_id == stored.c.id, published_by_us(shares.c.file_id)
    )
    amount = sa.cast(stored.c.count - sa.func.coalesce(ours.scalar_subquery(), 0), sa.Integer)
    return query.add_columns(stored.c.banner, stored.c.campaign, amount.label("amount"))
