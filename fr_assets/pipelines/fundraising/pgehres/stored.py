"""Quick questions of what pgehres holds: which files, on which days, and whether rows have vanished."""

from collections.abc import Collection, Iterator
from datetime import date, datetime, time, timedelta

import sqlalchemy as sa

from fr_assets.home import Home
from fr_assets.ingest.raw_file import COMPRESSION_SUFFIXES, filename_of
from fr_assets.pipelines.fundraising.pgehres import schema, setup
from fr_assets.pipelines.fundraising.pgehres.batch import published_by_us
from fr_assets.resources.batching import chunks
from fr_assets.resources.errors import StoreError
from fr_assets.resources.ledger_schema import states
from fr_assets.resources.table import Days

cells, shares = schema.bannerimpressions, schema.files_and_bannerimpressions
views, clicks = schema.landingpageimpression_raw, schema.donatewiki_unique
marks, files = schema.published_files, schema.files

# Each look tries a table's first day and its latest few. `verify` covers the rest.
LATEST_DAYS_PROBED = 7
# The daily tables that are wrong without the rows of each other table.
NEEDED_BY = {shares: [cells], **{table: [cells, views] for table in (schema.project, schema.language, schema.country)}}
# After a small write, a day with more rows is neither counted nor compared whole.
BUSY_DAY_ROWS = 100_000
EARLIEST, LATEST = date(1000, 1, 1), date(9999, 12, 30)

DaysByTable = dict[sa.Table, set[date]]


def is_adopted(connection: sa.Connection) -> bool:
    return setup.ADOPTED_FROM in setup.facts(connection)


def stored_files(
    connection: sa.Connection, filenames: Collection[str], only_these: bool = False
) -> tuple[dict[str, tuple[int, str]], set[str]]:
    """The id and fingerprint of each file that fr-assets wrote, and which of `filenames` a predecessor loaded."""
    scopes = [files.c.filename.in_(some) for some in chunks(list(filenames), 999)] if only_these else [sa.true()]
    marked = sa.select(marks.c.file_id, marks.c.filename, marks.c.fingerprint, files.c.filename)
    marked = marked.outerjoin(files, files.c.id == marks.c.file_id)
    published = {
        # If someone deleted the row in `files`, the file's other rows may remain. Republishing clears them.
        name: (file_id, value if stored else "deleted")
        for scope in scopes
        for file_id, name, value, stored in connection.execute(marked.where(scope))
        if stored in (None, name)
    }
    unmarked = sa.select(files.c.id, files.c.filename).where(~published_by_us(files.c.id) | _is_misnamed())
    if not is_adopted(connection):
        # A file that is missing from `fr_assets_files` was still written by fr-assets.
        rows = (row for scope in scopes for row in connection.execute(unmarked.where(scope)))
        return {filename_of(name): (file_id, "unknown") for file_id, name in rows} | published, set()
    spellings = [name + suffix for name in filenames if name not in published for suffix in ("", *COMPRESSION_SUFFIXES)]
    named = sa.select(files.c.filename)
    return published, {
        filename_of(name)
        for some in chunks(spellings, 999)
        for name in connection.scalars(named.where(files.c.filename.in_(some)))
    }


def state_of_lists(connection: sa.Connection) -> tuple[object, ...]:
    """Changes with any transaction of fr-assets, and when a row is added to or deleted from the lists of files."""
    sizes = (sa.select(sa.func.count(), sa.func.max(table.c.id)) for table in (files, marks))
    return sorted(setup.facts(connection).items()), [tuple(connection.execute(query).one()) for query in sizes]


def share_rows(connection: sa.Connection) -> int:
    """A running count, since this table has no days and is too large to count after each file."""
    known = setup.facts(connection).get(setup.SHARE_ROWS)
    return int(known) if known else connection.execute(sa.select(sa.func.count()).select_from(shares)).scalar_one()


def last_ids(connection: sa.Connection) -> dict[sa.Table, int]:
    tables = (cells, shares, views, clicks, marks)
    highest = sa.select(*(sa.select(sa.func.max(table.c.id)).scalar_subquery() for table in tables))
    return {table: value or 0 for table, value in zip(tables, connection.execute(highest).one(), strict=True)}


def unlisted_files(connection: sa.Connection) -> dict[str, tuple[int, str]]:
    """Like `stored_files`, for the ids that rows refer to but no list of files has. A predecessor leaves such rows."""
    if is_adopted(connection):
        return {}
    used, listed = (
        {file_id for column in columns for file_id in connection.scalars(sa.select(column).distinct()) if file_id}
        for columns in ([table.c.file_id for table in (shares, views, clicks)], [files.c.id, marks.c.file_id])
    )
    return {f"unlisted file {file_id}": (file_id, "unknown") for file_id in sorted(used - listed)}


def _is_misnamed() -> sa.ColumnElement[bool]:
    """True for a row of `files` whose number was that of another file."""
    return sa.exists().where(marks.c.file_id == files.c.id, marks.c.filename != files.c.filename)


def within(table: sa.Table, days: Days) -> sa.ColumnElement[bool]:
    start, last = (datetime.combine(min(max(day, EARLIEST), LATEST), time()) for day in (days.first, days.last))
    return (table.c.timestamp >= start) & (table.c.timestamp < last + timedelta(days=1))


def days_with_rows(connection: sa.Connection, table: sa.Table, days: Days) -> Iterator[date]:
    """Found with one index lookup each."""
    earliest = sa.select(sa.func.min(table.c.timestamp))
    while days.first <= days.last and (moment := connection.scalar(earliest.where(within(table, days)))):
        yield moment.date()
        days = Days(moment.date() + timedelta(days=1), min(days.last, LATEST))


def files_on(connection: sa.Connection, table: sa.Table, days: Days) -> set[int]:
    """The ids of the files that have rows in a table on these days."""
    if table is cells:
        query = sa.select(shares.c.file_id).join_from(cells, shares, shares.c.banner_imp_cell_id == cells.c.id)
    else:
        query = sa.select(table.c.id if table is files else table.c.file_id)
    return set(connection.scalars(query.distinct().where(within(table, days))))


def days_of(connection: sa.Connection, table: sa.Table, file_ids: Collection[int]) -> set[date]:
    """The days on which these files have rows in a daily table."""
    query = sa.select(sa.func.date(table.c.timestamp, type_=sa.Date)).distinct()
    if table is cells:
        query = query.join_from(cells, shares, shares.c.banner_imp_cell_id == cells.c.id)
    file_id = (shares if table is cells else table).c.file_id
    return {day for some in chunks(list(file_ids), 999) for day in connection.scalars(query.where(file_id.in_(some)))}


def is_empty(connection: sa.Connection, table: sa.Table, *conditions: sa.ColumnElement[bool]) -> bool:
    return connection.scalar(sa.select(table.c.id).where(*conditions).limit(1)) is None


def lost_days(home: Home, connection: sa.Connection) -> DaysByTable:
    """The days that had rows when they were last written, and now have none, or none that can be read."""

    def filled(table: sa.Table) -> list[date]:
        had_rows = sa.func.coalesce(states.c.rows, states.c.rows_before) > 0
        return [each.partition for each in home.health.states(schema.ASSETS[table], had_rows)]

    lost: DaysByTable = {}
    recorded = {table: filled(table) for table in schema.DAILY}
    for table, days in recorded.items():
        probed = {*days[:1], *days[-LATEST_DAYS_PROBED:]}
        if any(is_empty(connection, table, within(table, Days(day, day))) for day in probed):
            lost[table] = set(days) - set(days_with_rows(connection, table, Days()))
    for table, users in NEEDED_BY.items():
        if filled(table) and is_empty(connection, table):
            if is_adopted(connection) and not is_empty(connection, cells):
                if home.health.uncounted(schema.ASSETS[table]):
                    continue  # a run may just have taken out its last rows
                raise StoreError(
                    f"{table.name} in {home.pgehres.description} was emptied, and the lake does not have a "
                    "predecessor's part of it: restore that table from a backup."
                )
            lost |= {user: set(recorded[user]) for user in users if recorded[user]}
    return lost
