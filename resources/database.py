"""One interface to MySQL, MariaDB and embedded SQLite, covering the few operations in which they differ."""

import sqlite3
import tempfile
import time
import unicodedata
import weakref
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from fr_assets.resources.batching import chunks
from fr_assets.resources.errors import StoreError
from fr_assets.resources.mysql_url import parse_mysql_url

CHARSET = "utf8mb4"
COLLATION = "utf8mb4_unicode_ci"
# The server drops a writer that is silent for this long, with its locks and transaction. A live one sends pings.
IDLE_SECONDS = 60
# Long enough to outwait a writer that has vanished.
LOCK_SECONDS = 120
LOCK_REPORT_SECONDS = 5
EMBEDDED_LOCK_SECONDS = 600
BESIDE_WRITER_SECONDS = 5
# Without a timeout, a hung server would block the driver for ever, while the run holds the lake's lock.
ANSWER_SECONDS = 1800
# For a look at what is stale or wrong, which a sensor or a person waits for.
QUICK_SECONDS = 10
# After a timeout, connecting fails at once for this long, so that several steps do not each wait for a silent server.
PAUSE_SECONDS = 10
# Keeps a statement of the widest rows under MariaDB's default packet limit of 16 MB.
ROWS_PER_INSERT = 2000
GROUP_LIMIT = "group_replication_transaction_size_limit"
# The server variable behind each error number with which a large transaction is refused.
SIZE_LIMITS = {1197: "max_binlog_cache_size", 3100: GROUP_LIMIT, 3231: GROUP_LIMIT}


class TransactionTooLargeError(StoreError):
    """The server refused a transaction, and it was rolled back. The connection can take a smaller one."""


def fold(text: str) -> str:
    """Normalises text as `COLLATION` compares it: without case, accents or trailing spaces."""
    letters = unicodedata.normalize("NFKD", text)
    return "".join(letter for letter in letters if not unicodedata.combining(letter)).casefold().rstrip(" ")


class Database:
    def __init__(self, url: str | None, embedded: Path, scratch: Path, setting: str = "FR_MYSQL_URL") -> None:
        self._setting = setting
        self.is_embedded = url is None
        self._url = sa.URL.create("sqlite", database=str(embedded)) if url is None else parse_mysql_url(url)
        self._scratch = scratch
        self._answer_seconds: int | None = ANSWER_SECONDS
        self._paused_until = 0.0
        server = f"MySQL at {self._url.host}:{self._url.port or 3306}/{self._url.database}"
        self.description = str(embedded) if url is None else server

    @cached_property
    def _engine(self) -> sa.Engine:
        if self.is_embedded:
            engine = sa.create_engine(self._url, poolclass=sa.NullPool, connect_args={"timeout": EMBEDDED_LOCK_SECONDS})
            sa.event.listen(engine, "connect", _set_up_sqlite)
            return engine
        from fr_assets.resources import mysql_driver

        longest = mysql_driver.CONNECT_SECONDS
        options: dict[str, object] = {
            "charset": CHARSET,
            "collation": COLLATION,
            "connection_timeout": min(longest, self._answer_seconds or longest),
            "read_timeout": self._answer_seconds,
            "write_timeout": self._answer_seconds,
            "time_zone": "+00:00",
            "sql_mode": "STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION",
            # The server may request only files in the scratch folder, where bulk loads are written.
            "allow_local_infile_in_path": str(self._scratch),
        }
        # One connection is kept, since setting up TLS for each check would take longer than publishing a file.
        # No reset on return: closing has rolled back already, and the pool's rollback would log a traceback for a
        # broken connection.
        engine = sa.create_engine(
            self._url, pool_size=1, max_overflow=-1, pool_pre_ping=True, pool_reset_on_return=None, connect_args=options
        )
        sa.event.listen(engine, "do_connect", mysql_driver.connect)
        weakref.finalize(self, engine.dispose)
        return engine

    def set_answer_seconds(self, seconds: int | None) -> None:
        """Sets how long later connections wait for each answer of the server. None is without limit."""
        if seconds != self._answer_seconds:
            self._answer_seconds, self._paused_until = seconds, 0.0
            if engine := vars(self).pop("_engine", None):
                engine.dispose()

    @contextmanager
    def connect(self) -> Iterator[sa.Connection]:
        """A connection whose errors become a one-sentence StoreError. Uncommitted work is rolled back."""
        if time.monotonic() < self._paused_until:
            raise self._no_answer()
        try:
            connection = self._engine.connect()
        except sa.exc.DBAPIError as error:
            self._pause_if_timed_out(error)
            if self.is_embedded:
                raise StoreError(
                    f"Cannot open {self.description} ({_cause(error)}): check its permissions and the free space, "
                    "or delete it so that the next run fills it again."
                ) from None
            raise StoreError(
                f"Cannot connect to {self.description} ({_cause(error)}): "
                f"check {self._setting} and that the server is up."
            ) from None
        try:
            with connection:
                yield connection
        except sa.exc.DBAPIError as error:
            first = _earliest(error)
            self._pause_if_timed_out(first)
            if first.connection_invalidated:
                raise StoreError(
                    f"The connection to {self.description} was lost ({_cause(first)}): "
                    "check that the server is up, and run again."
                ) from None
            raise StoreError(f"{self.description} failed: {_cause(first)}.") from None

    def _pause_if_timed_out(self, error: sa.exc.DBAPIError) -> None:
        cause: BaseException | None = error.orig
        while cause and not isinstance(cause, TimeoutError):
            cause = cause.__cause__
        if cause:
            self._paused_until = time.monotonic() + PAUSE_SECONDS
            raise self._no_answer() from None

    def _no_answer(self) -> StoreError:
        return StoreError(
            f"{self.description} did not answer in time: check {self._setting} and that the server is up."
        )

    @contextmanager
    def writing(
        self, wait_seconds: int = LOCK_SECONDS, progress: Callable[[str], None] | None = None
    ) -> Iterator[sa.Connection]:
        """A connection that holds the database's write lock, which excludes fr-assets writers from every home.

        While another has the lock, `progress` is told who, every few seconds.
        """
        with self._own_session() as connection:
            if not self.is_embedded:
                self._take_lock(connection, wait_seconds, progress)
                connection.commit()
            yield connection

    @contextmanager
    def _own_session(self) -> Iterator[sa.Connection]:
        """A connection outside the pool, whose locks end with the block, or soon after this process has vanished."""
        with self.connect() as connection:
            driver: Any = connection.connection.dbapi_connection
            connection.detach()
            if self.is_embedded:
                yield connection
                return
            # A client may vanish between statements, while it sends one, or while it reads a result.
            timeouts = ("wait_timeout", "net_read_timeout", "net_write_timeout")
            connection.exec_driver_sql("SET " + ", ".join(f"SESSION {name} = {IDLE_SECONDS}" for name in timeouts))
            with driver.kept_alive(IDLE_SECONDS / 6):
                yield connection

    def _take_lock(self, connection: sa.Connection, seconds: int, progress: Callable[[str], None] | None) -> None:
        name = sa.func.concat("fr-assets ", sa.func.left(sa.func.database(), 54))
        deadline, wait = time.monotonic() + seconds, 0.0
        while not connection.scalar(sa.select(sa.func.get_lock(name, wait))):
            wait = max(0, min(LOCK_REPORT_SECONDS, deadline - time.monotonic()))
            if (holder_id := connection.scalar(sa.select(sa.func.is_used_lock(name)))) is None:
                continue
            holder = _describe_connection(connection, holder_id)
            if not wait:
                raise StoreError(
                    f"Another fr-assets is still writing to {self.description} ({holder}): try again later, or end it "
                    f"with `KILL {holder_id}` on the server, which rolls back what it has not committed."
                )
            if progress:
                progress(f"Waiting for another fr-assets that is writing to {self.description} ({holder})")

    def items_per_transaction(self, connection: sa.Connection, at_most: int, bytes_each: int) -> int:
        """`at_most`, or fewer if Group Replication limits the size of a transaction."""
        limit = 0 if self.is_embedded else _variable(connection, GROUP_LIMIT)
        return max(1, min(at_most, limit // bytes_each)) if limit else at_most

    @contextmanager
    def transaction(self, connection: sa.Connection, subject: str) -> Iterator[None]:
        """Commits at the end of the block. `subject` names what is written, for a TransactionTooLargeError."""
        try:
            yield
            connection.commit()
        except sa.exc.DBAPIError as error:
            variable = SIZE_LIMITS.get(getattr(error.orig, "errno", 0))
            if not variable:
                raise
            connection.rollback()
            if not (limit := _variable(connection, variable)):
                raise
            raise TransactionTooLargeError(
                f"{self.description} refused {subject} in one transaction ({_cause(error)}): "
                f"raise the server's {variable}, which is {limit:,} bytes."
            ) from None

    @contextmanager
    def second_connection(self) -> Iterator[sa.Connection]:
        """A second connection on which a writer can read, with a short lock timeout.

        Another client's ALTER TABLE would wait for the writer, and this reader for the ALTER TABLE: a deadlock that the
        server cannot detect.
        """
        with self._own_session() as connection:
            if not self.is_embedded:
                connection.exec_driver_sql(f"SET SESSION lock_wait_timeout = {BESIDE_WRITER_SECONDS}")
                connection.exec_driver_sql("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED")
                connection.commit()
            yield connection

    def text_keys(self, connection: sa.Connection, texts: Collection[str]) -> pa.Table:
        """A table of `text` and an integer `key`. Texts that are equal under the database's collation share a key."""
        listed = sorted(texts)
        folded: list[object] = []
        for chunk in chunks(listed, 500):
            if self.is_embedded:
                folded += map(fold, chunk)
            else:
                weight = f"WEIGHT_STRING(CONVERT(%s USING {CHARSET}) COLLATE {COLLATION})"
                # Trailing spaces are trimmed by their weight, 0209, which other kinds of space share.
                select = ", ".join([f"REGEXP_REPLACE(HEX({weight}), '(0209)+$', '')"] * len(chunk))
                folded += connection.exec_driver_sql(f"SELECT {select}", tuple(chunk)).one()
        numbers: dict[object, int] = {}
        keys = [numbers.setdefault(each, len(numbers)) for each in folded]
        return pa.table({"text": pa.array(listed, pa.string()), "key": pa.array(keys, pa.int32())})

    def text_in(self, column: sa.ColumnElement[str], texts: Collection[str]) -> sa.ColumnElement[bool]:
        """`column IN texts`, comparing as `text_keys` does."""
        return sa.func.fold(column).in_(sorted(map(fold, texts))) if self.is_embedded else column.in_(sorted(texts))

    def insert(self, connection: sa.Connection, table: sa.Table, rows: pa.Table) -> None:
        """Inserts by the fastest method the server allows. Fails if any row would be skipped or altered."""
        if not rows.num_rows:
            return
        for position, field in enumerate(rows.schema):
            if pa.types.is_timestamp(field.type):
                text = rows[position].cast(pa.timestamp("s")).cast(pa.string())
                rows = rows.set_column(position, field.name, text)
        quote = connection.dialect.identifier_preparer.quote
        columns = ", ".join(map(quote, rows.column_names))
        if self._can_load_files(connection):
            self._load_file(connection, quote(table.name), columns, rows)
            return
        marks = ", ".join(["?" if self.is_embedded else "%s"] * rows.num_columns)
        for batch in rows.to_batches(ROWS_PER_INSERT):
            values = list(zip(*(column.to_pylist() for column in batch.columns), strict=True))
            connection.exec_driver_sql(f"INSERT INTO {quote(table.name)} ({columns}) VALUES ({marks})", values)

    def _can_load_files(self, connection: sa.Connection) -> bool:
        # The driver parses the file name out of the statement, without unescaping it.
        if self.is_embedded or any(character in str(self._scratch) for character in "'\"\n\r"):
            return False
        return bool(connection.exec_driver_sql("SELECT @@local_infile").scalar())

    def _load_file(self, connection: sa.Connection, table: str, columns: str, rows: pa.Table) -> None:
        import pyarrow.csv

        with tempfile.NamedTemporaryFile(dir=self._scratch, suffix=".csv") as file:
            pyarrow.csv.write_csv(rows, file.name, pyarrow.csv.WriteOptions(include_header=False, null_string="NULL"))
            loaded = connection.exec_driver_sql(
                f"LOAD DATA LOCAL INFILE %s INTO TABLE {table} CHARACTER SET {CHARSET} "
                f"FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '\"' ESCAPED BY '' ({columns})",
                (file.name,),
            ).rowcount
        # LOCAL turns errors into warnings: it silently skips duplicates and truncates values.
        warnings = [row[2] for row in connection.exec_driver_sql("SHOW WARNINGS LIMIT 5") if row[0] != "Note"]
        if warnings or loaded != rows.num_rows:
            cause = warnings[0] if warnings else f"it took {loaded} of {rows.num_rows}"
            raise StoreError(f"{self.description} did not take the rows for {table} as they are: {cause}.")

    def erase_deleted_rows(self, connection: sa.Connection) -> None:
        """Rids the embedded database's files of what was deleted. A server's files are out of a client's reach."""
        if self.is_embedded:
            connection.commit()
            connection.exec_driver_sql("VACUUM")
            if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]:
                raise StoreError(f"A reader keeps deleted rows in {self.description}: close it, and run again.")

    def forbid_writes(self, connection: sa.Connection) -> None:
        connection.detach()  # so that no writer gets this read-only connection
        connection.exec_driver_sql(
            "PRAGMA query_only = ON" if self.is_embedded else "SET SESSION TRANSACTION READ ONLY"
        )
        connection.commit()


def _set_up_sqlite(connection: sqlite3.Connection, _: Any) -> None:
    connection.create_function("fold", 1, fold, deterministic=True)
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA cache_size = -65536")


def _variable(connection: sa.Connection, name: str) -> int:
    """A numeric server variable, or 0 if the server has none of that name."""
    row = connection.exec_driver_sql("SHOW GLOBAL VARIABLES LIKE %s", (name,)).first()
    return int(row[1]) if row else 0


def _describe_connection(connection: sa.Connection, connection_id: int) -> str:
    for row in connection.exec_driver_sql("SHOW PROCESSLIST").all():
        if row.Id == connection_id:
            state = "idle" if row.Command == "Sleep" else "busy"
            return f"connection {connection_id} from {row.Host}, {state} for {row.Time} s"
    return f"connection {connection_id}, whose host only a user with the PROCESS privilege can see"


def _earliest(error: sa.exc.DBAPIError) -> sa.exc.DBAPIError:
    """The first error in the chain. On a broken connection the rollback fails too, and hides the real cause."""
    earlier = error.__context__
    while earlier:
        error = earlier if isinstance(earlier, sa.exc.DBAPIError) else error
        earlier = earlier.__context__
    return error


def _cause(error: sa.exc.DBAPIError) -> str:
    """The driver's message, without the statement and values that SQLAlchemy appends."""
    return " ".join(str(getattr(error.orig, "msg", None) or error.orig).split()).rstrip(".")
