"""The ledger: which files were seen and loaded, and what each partition of the lake holds and was made from."""

import json
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import date, datetime
from enum import StrEnum
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from fr_assets.resources.errors import StoreError
from fr_assets.resources.file_summaries import keeping_summaries
from fr_assets.resources.ledger_format import LEDGER_FORMAT
from fr_assets.resources.slot_gaps import keeping_gaps
from fr_assets.resources.table import Days, Table

schema = sa.MetaData()


class FileState(StrEnum):
    LOADED = "loaded"
    RETRACTED = "retracted"
    # Counted by a predecessor before its database was adopted, so never to be loaded here.
    INHERITED = "inherited"
    # Its events are counted under another name, which has the same content.
    DUPLICATE = "duplicate"


class Outcome(StrEnum):
    ACCEPTED = "accepted"
    REFUSED = "refused"
    UNRECOGNISED = "unrecognised"


@dataclass(frozen=True, slots=True)
class FileRecord:
    """The last accepted version of a file name."""

    filename: str
    source: str
    state: str
    path: str
    stamp: datetime | None
    sample_rate: int | None
    content: str  # hash of the bytes after decompression
    rules: str  # fingerprint of the rules that it was parsed with
    version: str  # fingerprint of the parsed result
    lines: int
    consumed: int
    ignored: dict[str, int]
    invalid: dict[str, int]
    loaded_at: datetime
    # When the first of its lines that were rejected as in the future stops being so.
    read_again_at: datetime | None = None
    # The number of its last line, where `lines` leaves out blank ones. It tells a feed how far it has got.
    last_line: int = 0
    # Of a rotated log: a checksum for each of its first lines, its bytes after decompression, and when it was new.
    head: bytes | None = None
    size: int | None = None
    first_loaded_at: datetime | None = None

    @property
    def retained_since(self) -> datetime:
        """What retention counts from. A log that never stops growing must not put it off for ever."""
        return self.first_loaded_at or self.loaded_at


# A query must spell these as they are here for SQLite to use their index.
DELAY_DAYS = "abs(julianday(loaded_at) - julianday(stamp))"
NOT_INHERITED = "state != 'inherited'"

files = sa.Table(
    "files",
    schema,
    sa.Column("filename", sa.Text, primary_key=True),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("path", sa.Text, nullable=False),
    sa.Column("stamp", sa.DateTime),
    sa.Column("sample_rate", sa.Integer),
    sa.Column("content", sa.Text, nullable=False),
    sa.Column("rules", sa.Text, nullable=False),
    sa.Column("version", sa.Text, nullable=False),
    sa.Column("lines", sa.Integer, nullable=False),
    sa.Column("consumed", sa.Integer, nullable=False),
    sa.Column("ignored", sa.JSON, nullable=False),
    sa.Column("invalid", sa.JSON, nullable=False),
    sa.Column("loaded_at", sa.DateTime, nullable=False),
    sa.Column("read_again_at", sa.DateTime),
    sa.Column("last_line", sa.Integer, nullable=False, server_default="0"),
    sa.Column("head", sa.LargeBinary),
    sa.Column("size", sa.Integer),
    sa.Column("first_loaded_at", sa.DateTime),
    sa.Index("files_by_content", "source", "content"),
    sa.Index("files_by_rules", "source", "state", "rules"),
    sa.Index("files_by_stamp", "source", "stamp", "state"),
    sa.Index("files_by_load", "state", "source", "loaded_at", "filename"),
    sa.Index("files_by_delay", "source", sa.text(DELAY_DAYS), "stamp", sqlite_where=sa.text(NOT_INHERITED)),
    sa.Index("files_to_read_again", "read_again_at", sqlite_where=sa.text("read_again_at IS NOT NULL")),
)

# The four summaries of the loaded files, which `file_summaries.py` keeps.
file_totals = sa.Table(
    "file_totals",
    schema,
    sa.Column("source", sa.Text, primary_key=True),
    sa.Column("rules", sa.Text, primary_key=True),
    sa.Column("outcome", sa.Text, primary_key=True),  # ignored, invalid, or consumed, which counts every file
    sa.Column("reason", sa.Text, primary_key=True),
    sa.Column("files", sa.Integer, nullable=False),
    sa.Column("lines", sa.Integer, nullable=False),
)

flawed_files = sa.Table(
    "flawed_files",
    schema,
    sa.Column("filename", sa.Text, primary_key=True),
    sa.Column("invalid_share", sa.Float, nullable=False, index=True),
    sa.Column("lines_add_up", sa.Boolean, nullable=False, index=True),
)

# How long after the end of its earliest partition a file is stamped. A purge may since have removed those rows.
late_files = sa.Table(
    "late_files",
    schema,
    sa.Column("filename", sa.Text, primary_key=True),
    sa.Column("table_name", sa.Text, primary_key=True),
    sa.Column("seconds", sa.Integer, nullable=False),
    sa.Index("late_files_by_seconds", "table_name", "seconds"),
)

# Contents that count under several names.
shared_contents = sa.Table(
    "shared_contents",
    schema,
    sa.Column("source", sa.Text, primary_key=True),
    sa.Column("content", sa.Text, primary_key=True),
)

# The two tables of `slot_gaps.py`.
slot_lengths = sa.Table(
    "slot_lengths",
    schema,
    sa.Column("source", sa.Text, primary_key=True),
    sa.Column("seconds", sa.Float, nullable=False),
)

slot_gaps = sa.Table(
    "slot_gaps",
    schema,
    sa.Column("source", sa.Text, primary_key=True),
    sa.Column("first", sa.Integer, primary_key=True),
    sa.Column("last", sa.Integer, nullable=False),
)


@dataclass(frozen=True, slots=True)
class SeenPath:
    """The outcome of the last scan of a path. The file is not read again until its signature changes."""

    path: str
    signature: str
    outcome: str
    content: str | None = None
    # Why it is not loaded. An accepted path has one if it is an earlier, shorter copy of a rotated log.
    cause: str | None = None
    # The rotated log that it holds, whose name its own does not tell.
    log: str | None = None

    @property
    def is_usable(self) -> bool:
        return self.outcome == Outcome.ACCEPTED and not self.cause


seen_paths = sa.Table(
    "sightings",
    schema,
    sa.Column("path", sa.Text, primary_key=True),
    sa.Column("signature", sa.Text, nullable=False),
    sa.Column("outcome", sa.Text, nullable=False, index=True),
    sa.Column("content", sa.Text),
    sa.Column("cause", sa.Text),
    # See `ingest/listing.py`. It is no field of `SeenPath`, so that writing a new outcome clears it.
    sa.Column("mark", sa.Integer),
    sa.Column("log", sa.Text),
    sa.Index("sightings_by_log", "log", sqlite_where=sa.text("log IS NOT NULL")),
)


# The latest change of each file's rows or state, numbered in order.
file_changes = sa.Table(
    "file_changes",
    schema,
    sa.Column("revision", sa.Integer, primary_key=True),
    sa.Column("filename", sa.Text, nullable=False, unique=True),
    sqlite_autoincrement=True,
)


@dataclass(frozen=True, slots=True)
class Piece:
    """Rows of the lake that are replaced together. Its owner is their raw file, or "" if they are derived."""

    table_name: str
    partition: date
    owner: str
    # Tells apart one owner's pieces: the first line that a file grew by, or the first minute of a derived span.
    part: int
    # Its Parquet file, relative to the lake. Only a merged file has several pieces, one after another.
    path: str
    first_row: int
    rows: int
    digests: dict[str, int]  # by ISO day: the sum of the rows' hashes
    # The rows and digest of each minute, packed by `minutes.py`, and the column that the minutes were taken from.
    minutes: bytes | None = None
    time_column: str | None = None
    # The file's size and time when it was last compared with the above, and what was wrong with it then.
    signature: str | None = None
    damage: str | None = None


pieces = sa.Table(
    "pieces",
    schema,
    sa.Column("table_name", sa.Text, primary_key=True),
    sa.Column("partition", sa.Date, primary_key=True),
    sa.Column("owner", sa.Text, primary_key=True, index=True),
    sa.Column("part", sa.Integer, primary_key=True),
    sa.Column("path", sa.Text, nullable=False, index=True),
    sa.Column("first_row", sa.Integer, nullable=False),
    sa.Column("rows", sa.Integer, nullable=False),
    sa.Column("digests", sa.JSON, nullable=False),
    sa.Column("minutes", sa.LargeBinary),
    sa.Column("time_column", sa.Text),
    sa.Column("signature", sa.Text),
    sa.Column("damage", sa.Text),
    sa.Index("damaged_pieces", "table_name", sqlite_where=sa.text("damage IS NOT NULL")),
    sa.Index("first_pieces", "table_name", "path", "signature", sqlite_where=sa.text("first_row = 0")),
)


@dataclass(frozen=True, slots=True)
class Partition:
    """The totals of a partition's pieces. Kept when it is emptied, so that copies of the partition get emptied too."""

    table_name: str
    partition: date
    rows: int
    digests: dict[str, int]
    fingerprint: str | None  # of the inputs and rules of a derived partition
    # If it is made a span of minutes at a time: the first minute and the fingerprint of each span, in order.
    spans: list[tuple[int, str]] | None
    # Higher than any other partition's when it was written, so that a reader can ask what has changed since.
    revision: int


partitions = sa.Table(
    "partitions",
    schema,
    sa.Column("table_name", sa.Text, primary_key=True),
    sa.Column("partition", sa.Date, primary_key=True),
    sa.Column("rows", sa.Integer, nullable=False),
    sa.Column("digests", sa.JSON, nullable=False),
    sa.Column("fingerprint", sa.Text),
    sa.Column("spans", sa.JSON(none_as_null=True)),
    sa.Column("revision", sa.Integer, nullable=False, server_default="0", index=True),
)


@dataclass(frozen=True, slots=True)
class Purge:
    """Rows that retention removed from a piece, or that a derived piece lacks because its input was purged."""

    table_name: str
    partition: date
    owner: str
    rows: int  # 0 if all rows were exempt
    exemption: str  # fingerprint of the exemption that was applied


purges = sa.Table(
    "purges",
    schema,
    sa.Column("table_name", sa.Text, primary_key=True),
    sa.Column("partition", sa.Date, primary_key=True),
    sa.Column("owner", sa.Text, primary_key=True, index=True),
    sa.Column("rows", sa.Integer, nullable=False),
    sa.Column("exemption", sa.Text, nullable=False),
)

# The ids that retention has replaced, each with a keyed hash of what it is counted within, such as an e-mail.
expired_ids = sa.Table(
    "expired_ids",
    schema,
    sa.Column("scope", sa.Text, primary_key=True),
    sa.Column("pseudonym", sa.Text, primary_key=True),
    sqlite_with_rowid=False,
)

# Committed renames that may not have been carried out yet. A NULL source means: delete the target.
moves = sa.Table(
    "moves",
    schema,
    sa.Column("target", sa.Text, primary_key=True),
    sa.Column("source", sa.Text),
)

# The three tables of the health record, which `health_record.py` explains.
states = sa.Table(
    "states",
    schema,
    sa.Column("asset", sa.Text, primary_key=True),
    sa.Column("partition", sa.Date, primary_key=True),
    sa.Column("rows", sa.Integer),
    sa.Column("details", sa.JSON),
    sa.Column("unchecked", sa.Boolean, nullable=False),
    sa.Column("unreported", sa.Boolean, nullable=False),
    sa.Column("reported_code", sa.Text),
    sa.Column("reported_data", sa.Text),
    sa.Column("rows_before", sa.Integer),
    sa.Column("unchecked_minutes", sa.JSON(none_as_null=True)),
    sa.Index("unchecked_states", "asset", sqlite_where=sa.text("unchecked = 1")),
)

findings = sa.Table(
    "findings",
    schema,
    sa.Column("asset", sa.Text, primary_key=True),
    sa.Column("check_name", sa.Text, primary_key=True),
    sa.Column("partition", sa.Date, primary_key=True),
    sa.Column("subject", sa.Text, primary_key=True),
    sa.Column("message", sa.Text, nullable=False),
)

notes = sa.Table(
    "notes",
    schema,
    sa.Column("topic", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.Text, nullable=False),
)


class Ledger:
    def __init__(self, path: Path) -> None:
        self.path = path
        url = sa.URL.create("sqlite", database=str(path))
        self._engine = sa.create_engine(url, connect_args={"timeout": 60}, isolation_level="AUTOCOMMIT")
        # A commit is the deletion of the journal, which only this mode flushes to disk.
        sa.event.listen(self._engine, "connect", lambda sqlite, _: sqlite.execute("PRAGMA synchronous = EXTRA"))
        # A finding may have quoted an id that is forgotten later.
        sa.event.listen(self._engine, "connect", lambda sqlite, _: sqlite.execute("PRAGMA secure_delete = ON"))
        with self._connect() as connection:
            is_current = LEDGER_FORMAT.is_current(path, _format_version(connection))
        if not is_current:
            self._create_or_upgrade()

    def _create_or_upgrade(self) -> None:
        with self.transaction() as connection:

            def record(version: int) -> None:
                connection.exec_driver_sql(f"PRAGMA user_version = {version}")

            if stored := _format_version(connection):
                LEDGER_FORMAT.upgrade(connection, stored, record)
            else:
                schema.create_all(connection)
                record(LEDGER_FORMAT.version)

    @contextmanager
    def _connect(self) -> Iterator[sa.Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except sa.exc.DatabaseError as error:
            raise StoreError(f"Cannot use the ledger {self.path}: {error.orig}.") from error

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        with self._connect() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            try:
                yield connection
            except BaseException:
                connection.connection.rollback()
                raise
            connection.exec_driver_sql("COMMIT")

    def select(self, query: "sa.Select[*tuple[Any, ...]]") -> list["sa.Row[*tuple[Any, ...]]"]:
        with self._connect() as connection:
            return list(connection.execute(query))

    def pairs(self, query: "sa.Select[*tuple[Any, ...]]") -> dict[Any, Any]:
        """Two columns of texts or numbers. Over a whole inbox, this takes half the time of `select`."""
        with self._connect() as connection, connection.execute(query) as result:
            return dict(result.cursor.fetchall())

    def files(self, sources: Iterable[str] | None = None, *conditions: sa.ColumnElement[bool]) -> dict[str, FileRecord]:
        """File records by name. There may be a million, so frequent callers should pass conditions."""
        query = files.select().where(*conditions)
        if sources is not None:
            query = query.where(files.c.source.in_(list(sources)))
        # Asked for this order, SQLite would rather go through all files by name than use an index.
        return {row[0]: FileRecord(*row) for row in sorted(self.select(query), key=lambda row: row[0])}

    def files_named(self, filenames: Iterable[str]) -> dict[str, FileRecord]:
        return self.files(None, files.c.filename.in_(_as_subquery(filenames)))

    def files_with_contents(self, source: str, contents: Iterable[str]) -> dict[str, FileRecord]:
        """In any state: asked for one, SQLite would go through all of the source's files in that state."""
        return self.files([source], files.c.content.in_(_as_subquery(contents)))

    def stamps(self, source: str) -> list[datetime]:
        """The timestamps of a source's files that count."""
        counting = files.c.stamp.is_not(None) & files.c.state.in_([FileState.LOADED, FileState.INHERITED])
        return [stamp for (stamp,) in self.select(sa.select(files.c.stamp).where(files.c.source == source, counting))]

    def seen_paths(self, *conditions: sa.ColumnElement[bool], **equal: str) -> dict[str, SeenPath]:
        query = sa.select(*seen_paths.c["path", "signature", "outcome", "content", "cause", "log"])
        return {row[0]: SeenPath(*row) for row in self.select(query.where(*conditions).filter_by(**equal))}

    def seen_at(self, paths: Iterable[str]) -> dict[str, SeenPath]:
        return self.seen_paths(seen_paths.c.path.in_(_as_subquery(paths)))

    def seen_holding(self, logs: Iterable[str]) -> dict[str, SeenPath]:
        return self.seen_paths(seen_paths.c.log.is_not(None), seen_paths.c.log.in_(_as_subquery(logs)))

    def not_accepted(self) -> dict[str, SeenPath]:
        return self.seen_paths(seen_paths.c.outcome.in_([Outcome.REFUSED, Outcome.UNRECOGNISED]))

    def retracted(self) -> list[str]:
        query = sa.select(files.c.filename).where(files.c.state == FileState.RETRACTED)
        return sorted(filename for (filename,) in self.select(query))

    def pieces(self, table: Table, days: Days | None = None, owners: Iterable[str] | None = None) -> list[Piece]:
        query = pieces.select().order_by(*pieces.c["partition", "owner", "part"])
        if owners is None:
            return [Piece(*row) for row in self.select(query.where(_in(pieces, table, days)))]
        # Asked for the table too, SQLite would go through all of its pieces.
        found = [Piece(*row) for row in self.select(query.where(pieces.c.owner.in_(_as_subquery(owners))))]
        wanted = (days or Days()).widened_to(table.grain)
        return [piece for piece in found if piece.table_name == table.name and piece.partition in wanted]

    def pieces_at(self, paths: Iterable[str]) -> list[Piece]:
        query = pieces.select().where(pieces.c.path.in_(_as_subquery(paths))).order_by(*pieces.c["path", "first_row"])
        return [Piece(*row) for row in self.select(query)]

    def signatures(self) -> dict[str, dict[str, str | None]]:
        """The signature of each Parquet file, by the name of its table and by its path."""
        found: dict[str, dict[str, str | None]] = defaultdict(dict)
        query = sa.select(*pieces.c["table_name", "path", "signature"]).where(sa.text("first_row = 0"))
        for name, path, signature in self.select(query):
            found[name][path] = signature
        return found

    def pieces_in(self, table: Table, wanted: Collection[date]) -> list[Piece]:
        found = self.pieces(table, Days(min(wanted), max(wanted))) if wanted else []
        return [piece for piece in found if piece.partition in wanted]

    def damaged_pieces(self, *tables: Table) -> list[Piece]:
        damaged = pieces.c.damage.is_not(None) & pieces.c.table_name.in_([table.name for table in tables])
        return [Piece(*row) for row in self.select(pieces.select().where(damaged))]

    def damaged_partitions(self, table: Table) -> set[date]:
        return {piece.partition for piece in self.damaged_pieces(table)}

    def partitions(self, table: Table, days: Days | None = None) -> dict[date, Partition]:
        query = partitions.select().where(_in(partitions, table, days)).order_by(partitions.c.partition)
        return {row[1]: Partition(*row) for row in self.select(query)}

    def purges(self, table: Table, owners: Iterable[str] | None = None) -> list[Purge]:
        query = purges.select().where(purges.c.table_name == table.name).order_by(purges.c.partition, purges.c.owner)
        if owners is not None:
            query = query.where(purges.c.owner.in_(_as_subquery(owners)))
        return [Purge(*row) for row in self.select(query)] if table.private else []

    def purged_partitions(self, table: Table, days: Days | None = None) -> set[date]:
        query = sa.select(purges.c.partition).distinct().where(_in(purges, table, days), purges.c.rows > 0)
        return {partition for (partition,) in self.select(query)} if table.private else set()

    def purged_owners(self, tables: Iterable[Table], owners: Iterable[str]) -> set[str]:
        """Those of the owners that retention has dealt with in any of the tables."""
        private = {table.name for table in tables if table.private}
        query = sa.select(*purges.c["table_name", "owner"]).where(purges.c.owner.in_(_as_subquery(owners)))
        return {owner for name, owner in self.select(query) if name in private}

    def has_expired_ids(self, scope: str) -> bool:
        return bool(self.select(expired_ids.select().filter_by(scope=scope).limit(1)))

    def expired_among(self, scope: str, pseudonyms: Iterable[str]) -> set[str]:
        query = sa.select(expired_ids.c.pseudonym).where(expired_ids.c.pseudonym.in_(_as_subquery(pseudonyms)))
        return {pseudonym for (pseudonym,) in self.select(query.filter_by(scope=scope))}

    def add_expired_ids(self, scope: str, pseudonyms: Iterable[str]) -> None:
        with self.transaction() as connection:
            put(connection, expired_ids, ({"scope": scope, "pseudonym": each} for each in sorted(pseudonyms)))

    def close(self) -> None:
        self._engine.dispose()


def _format_version(connection: sa.Connection) -> int:
    return int(connection.exec_driver_sql("PRAGMA user_version").scalar_one())


def _in(rows: sa.Table, table: Table, days: Days | None) -> sa.ColumnElement[bool]:
    days = (days or Days()).widened_to(table.grain)
    return (rows.c.table_name == table.name) & rows.c.partition.between(days.first, days.last)


def _as_subquery(texts: Iterable[str]) -> "sa.Select[Any]":
    """A subquery over the values, bound as one JSON parameter so that there can be any number of them."""
    return sa.select(sa.func.json_each(json.dumps(list(texts))).table_valued("value").c.value)


def starting_with(column: "sa.ColumnElement[str]", start: str) -> sa.ColumnElement[bool]:
    """Unlike LIKE, this uses the column's index."""
    return (column >= start) & (column < start + chr(sys.maxunicode))


def put(connection: sa.Connection, table: sa.Table, rows: Iterable[Mapping[str, Any]]) -> None:
    """Inserts rows, replacing any with the same key."""
    if listed := list(rows):
        connection.execute(table.insert().prefix_with("OR REPLACE"), listed)


def put_files(connection: sa.Connection, records: Iterable[FileRecord]) -> None:
    """Also keeps the summaries of the files. Write their pieces first, since those tell which files are late."""
    if by_name := {record.filename: record for record in records}:
        with keeping_summaries(connection, by_name), keeping_gaps(connection, by_name):
            put(connection, files, map(asdict, by_name.values()))
