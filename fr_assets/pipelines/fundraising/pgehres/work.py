"""Deciding what to write to pgehres: which files, and which days must first be cleared of wrong rows."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import date

import sqlalchemy as sa

from fr_assets.graph.built_in_checks import MATCHES_LAKE
from fr_assets.graph.staleness import EMPTY, stale
from fr_assets.graph.step import Request
from fr_assets.home import Home
from fr_assets.ingest.growth import earlier_versions
from fr_assets.pipelines.fundraising.pgehres import schema, setup, stored
from fr_assets.pipelines.fundraising.pgehres.batch import published_by_us
from fr_assets.pipelines.fundraising.pgehres.differences import files_with_wrong_counts, predecessor_totals
from fr_assets.pipelines.fundraising.pgehres.stored import DaysByTable, cells, clicks, views
from fr_assets.pipelines.fundraising.pgehres.write_count import home_wrote_last
from fr_assets.pipelines.fundraising.tables import BANNER_EVENTS, LANDING_EVENTS
from fr_assets.resources.batching import chunks
from fr_assets.resources.ledger_schema import FileRecord
from fr_assets.resources.table import Days, Table

EVENTS_OF = {cells: BANNER_EVENTS, views: LANDING_EVENTS, clicks: LANDING_EVENTS}
MADE_FROM = {
    table: [EVENTS_OF[table]] if table in EVENTS_OF else [BANNER_EVENTS, LANDING_EVENTS] for table in schema.ASSETS
} | {stored.shares: [BANNER_EVENTS]}


@dataclass
class Work:
    # The files to write or take out, each with the fingerprint that it should get.
    files: dict[str, str]
    # The ledger's files that were compared with the database: all, or else only those that changed since a checkpoint.
    records: Mapping[str, FileRecord]
    is_since_checkpoint: bool = False
    # The id and fingerprint of each file that fr-assets wrote.
    published: dict[str, tuple[int, str]] = field(default_factory=dict)
    # The id of each of the `records` that is up to date.
    current: dict[str, int] = field(default_factory=dict)
    # Stale files that must wait until the lake is mended.
    waiting: set[str] = field(default_factory=set)
    # Those of `files` that this home never loaded.
    foreign: list[str] = field(default_factory=list)
    # Days whose rows have vanished, and all that are to be cleared and written afresh.
    lost: DaysByTable = field(default_factory=dict)
    to_clear: DaysByTable = field(default_factory=dict)
    # Those of `files` that have only grown since they were written, each with its last line of then.
    grown: dict[str, int] = field(default_factory=dict)

    @property
    def only_adds(self) -> bool:
        return not self.to_clear and self.published.keys() & self.files <= self.grown.keys()

    @property
    def leaves_foreign_files(self) -> bool:
        """True if the database holds files that this home never loaded, and they stay."""
        return bool(self.published.keys() - self.records.keys() - self.files.keys())


def find_recent_work(
    home: Home,
    connection: sa.Connection,
    changed: Mapping[str, FileRecord],
    fingerprint_of: Callable[[FileRecord], str],
) -> Work | None:
    """The work for the files that have changed since a checkpoint. None if damage calls for `find_work`."""
    if home.ledger.damaged_pieces(*EVENTS_OF.values()) or stored.lost_days(home, connection):
        return None
    published, inherited = stored.stored_files(connection, changed, only_these=True)
    wanted = {name: fingerprint_of(record) for name, record in changed.items() if name not in inherited}
    files = stale(wanted, {name: value for name, (_, value) in published.items()}, lambda _: False)
    grown = {
        name: last_line
        for name in files.keys() & published
        for version, last_line in earlier_versions(home, changed[name]).items()
        if fingerprint_of(replace(changed[name], version=version)) == published[name][1]
    }
    return Work(files, changed, is_since_checkpoint=True, published=published, grown=grown)


def find_work(
    home: Home,
    request: Request,
    connection: sa.Connection,
    records: Mapping[str, FileRecord],
    fingerprint_of: Callable[[FileRecord], str],
    has_written: bool = False,
) -> Work:
    """A run that `has_written` has looked for lost rows already, and may since have emptied a day itself."""
    published, inherited = stored.stored_files(connection, records)
    # Rows that no list of files names may be another home's, so they wait for a repair unless this one wrote last.
    replaces_unlisted = request.repair or (not published and home_wrote_last(home, connection))
    unlisted = stored.unlisted_files(connection) if replaces_unlisted else {}
    published |= unlisted
    names = {file_id: name for name, (file_id, _) in published.items()}

    def files_on(table: sa.Table, days: Days) -> set[str]:
        """Those with rows on these days, in the lake or in the database."""
        in_database = {names[each] for each in stored.files_on(connection, table, days) if each in names}
        return in_database | {piece.owner for piece in home.ledger.pieces(EVENTS_OF[table], days)}

    damaged = {events: home.ledger.damaged_partitions(events) for events in set(EVENTS_OF.values())}
    # A database that has none of our rows has lost nothing: it is simply written.
    has_our_rows = published or not (stored.is_adopted(connection) or stored.is_empty(connection, cells))
    lost = stored.lost_days(home, connection) if has_our_rows and not has_written else {}
    wrong = {table: lost.get(table, set()) | _to_repair(home, request, connection, table) for table in schema.DAILY}
    # Writing a file reads all events of its days, and taking out a click reads those of all days.
    waiting = {
        name
        for table in (cells, views)
        for day in damaged[EVENTS_OF[table]]
        for name in files_on(table, Days(day, day))
    }
    if damaged[LANDING_EVENTS]:
        waiting |= {names[each] for each in stored.files_on(connection, clicks, Days()) if each in names}
    unwritable = {
        table: damaged[events] | {piece.partition for piece in home.ledger.pieces(events, owners=waiting)}
        for table, events in EVENTS_OF.items()
        if damaged[events]
    }
    unwritable |= {clicks: wrong[clicks]} if damaged[LANDING_EVENTS] else {}
    to_clear = {table: days for table in wrong if (days := wrong[table] - unwritable.get(table, set()))}
    redo = {name for table, days in to_clear.items() for day in days for name in files_on(table, Days(day, day))}
    if request.repair:
        redo |= files_with_wrong_counts(connection, records)
    wanted = {name: fingerprint_of(record) for name, record in records.items() if name not in inherited}
    backfilled = {table: span for table in (cells, views) if (span := _days_to_redo(request, EVENTS_OF[table]))}
    for table, span in backfilled.items():
        redo |= files_on(table, span)
    # Files that this home never loaded may be another's, so only a backfill or a repair of their days takes them out.
    foreign = published.keys() - records.keys()
    for span in filter(None, {request.repair, *backfilled.values()} if foreign else ()):
        redo |= foreign & {names.get(each) for each in stored.files_on(connection, stored.files, span)}
    wanted = dict.fromkeys(sorted(foreign & redo | unlisted.keys()), EMPTY) | wanted

    files = stale(wanted, {name: value for name, (_, value) in published.items()}, redo.__contains__)
    return Work(
        files={name: value for name, value in files.items() if name not in waiting},
        records=records,
        published=published,
        current={name: published[name][0] for name in published.keys() & records.keys() - files.keys()},
        waiting=waiting & files.keys(),
        lost={table: days for table in to_clear if (days := lost.get(table, set()) & to_clear[table])},
        to_clear=to_clear,
        foreign=sorted(foreign & files.keys() - waiting),
    )


def _days_to_redo(request: Request, events: Table) -> Days | None:
    return request.days_to_redo(*(schema.ASSETS[table] for table, inputs in MADE_FROM.items() if events in inputs))


def _to_repair(home: Home, request: Request, connection: sa.Connection, table: sa.Table) -> set[date]:
    if not request.repair:
        return set()
    found = home.health.findings(schema.ASSETS[table], MATCHES_LAKE)
    days = {each.partition for each in found if each.partition in request.repair}
    if table is cells and stored.is_adopted(connection):
        # Where a predecessor's part has grown, it may hold counts of ours, which writing them again would double.
        totals = {day: predecessor_totals(home, connection, cells, day) for day in days}
        return {day for day, (held, copied) in totals.items() if copied is not None and (not copied or held <= copied)}
    return days


def rows_on(connection: sa.Connection, table: sa.Table, days: Collection[date]) -> sa.ColumnElement[bool]:
    """True for the views or clicks of these days, except a predecessor's."""
    if not days:
        return sa.false()
    day = sa.func.date(table.c.timestamp, type_=sa.Date)
    on_days = stored.within(table, Days(min(days), max(days))) & day.in_(sorted(days))
    return on_days & published_by_us(table.c.file_id) if stored.is_adopted(connection) else on_days


def clear_days(home: Home, connection: sa.Connection, work: Work) -> None:
    """Deletes what `work.files` will write again, except a predecessor's rows. It commits with the first of them.

    Clicks are left to that batch, which finds the click that takes each one's place.
    """
    for day in sorted(work.to_clear.get(views, ())):
        connection.execute(views.delete().where(rows_on(connection, views, [day])))
    for day in sorted(work.to_clear.get(cells, ())):
        if not stored.is_adopted(connection) or predecessor_totals(home, connection, cells, day)[1] == 0:
            on_day = stored.within(cells, Days(day, day))
            of_day = stored.shares.c.banner_imp_cell_id.in_(sa.select(cells.c.id).where(on_day))
            connection.execute(stored.shares.delete().where(of_day))
            connection.execute(cells.delete().where(on_day))
    # If the run ends after that commit, the other files are still stale.
    for some in chunks([work.published[name][0] for name in work.files if name in work.published], 999):
        connection.execute(stored.marks.update().where(stored.marks.c.file_id.in_(some)).values(fingerprint="unknown"))
    connection.execute(schema.meta.delete().where(schema.meta.c.name == setup.SHARE_ROWS))
