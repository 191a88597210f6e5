"""The ledger's tables, and the records that stand for their rows. A change here needs one in `ledger_format.py`."""

from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum

import sqlalchemy as sa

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
