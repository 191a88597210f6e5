"""The embedded serving store: the same tables in one SQLite file, with timestamps as ISO dates."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fr_assets.resources.errors import StoreError
from fr_assets.resources.serving.store import MARKS_TABLE, SERVING_FORMAT, Mark, ServingStore
from fr_assets.resources.serving.table import (
    CHUNK_ROWS,
    Row,
    ServingTable,
    all_equal,
    period_filter,
    quoted,
    with_dates,
)

if TYPE_CHECKING:
    import pyarrow as pa

SQL_TYPES = {"bigint": "INTEGER", "int": "INTEGER", "text": "TEXT", "timestamp": "TEXT"}
LOCK_WAIT_SECONDS = 60
WRITE_CACHE_KIB = 64 * 1024


class SQLiteStore(ServingStore):
    def __init__(self, path: Path) -> None:
        self._path = path.absolute()
        self.description = f"SQLite file {path}"

    def mark(self, table: ServingTable, period: str, state: str, has_rows: bool) -> None:
        self._execute(f"REPLACE INTO {MARKS_TABLE} VALUES (?, ?, ?, ?)", table.name, period, state, has_rows)

    def query(self, statement: str, parameters: Sequence[object]) -> tuple[list[str], list[Row]]:
        with self._transaction(create=True) as connection:
            cursor = connection.execute(
                statement, [str(each) if isinstance(each, date) else each for each in parameters]
            )
            return [column[0] for column in cursor.description or ()], cursor.fetchall()

    def close(self) -> None:
        """Nothing stays open between calls."""

    @contextmanager
    def _transaction(self, *, create: bool = False) -> Iterator[sqlite3.Connection]:
        # A connection for each call: threads share nothing, and a file that was replaced is picked up.
        uri = f"{self._path.as_uri()}?mode={'rwc' if create else 'rw'}"
        try:
            connection = sqlite3.connect(uri, uri=True, timeout=LOCK_WAIT_SECONDS, check_same_thread=False)
            with closing(connection), connection:
                yield connection
        except sqlite3.Error as error:
            raise self._unusable(error) from error

    def _unusable(self, cause: object) -> StoreError:
        return StoreError(
            f"{self.description} cannot be used ({cause}): check its permissions and the free space, "
            "or delete it so that the next run fills it again."
        )

    def _execute(self, statement: str, *parameters: object) -> list[Any]:
        with self._transaction() as connection:
            return connection.execute(statement, parameters).fetchall()

    def _format_version(self) -> int:
        return int(self._execute("PRAGMA user_version")[0][0]) if self._path.exists() else 0

    def _create_bookkeeping(self) -> None:
        if self._format_version() and self._exists(MARKS_TABLE):
            return
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise self._unusable(error.strerror) from error
        with self._transaction(create=True) as connection:
            # With a write-ahead log, the API can read while a run writes.
            connection.executescript(f"""
                PRAGMA journal_mode = WAL;
                CREATE TABLE IF NOT EXISTS {MARKS_TABLE} (
                    table_name TEXT, period TEXT, state TEXT, has_rows INTEGER, PRIMARY KEY (table_name, period)
                ) WITHOUT ROWID;
            """)
        if not self._format_version():
            self._record_format(SERVING_FORMAT.version)

    def _record_format(self, version: int) -> None:
        self._execute(f"PRAGMA user_version = {version}")

    def _exists(self, name: str) -> bool:
        return self._path.exists() and bool(self._execute("SELECT 1 FROM sqlite_master WHERE name = ?", name))

    def _create(self, table: ServingTable) -> None:
        columns = ", ".join(f"{quoted([name])} {SQL_TYPES[kind]}" for name, kind in table.columns.items())
        key = f"PRIMARY KEY ({quoted(table.primary_key)})"
        self._execute(f"CREATE TABLE IF NOT EXISTS {quoted([table.name])} ({columns}, {key}) WITHOUT ROWID")

    def _first_rows(self, table: ServingTable) -> list[Row]:
        rows = self._execute(f"SELECT {quoted(table.columns)} FROM {quoted([table.name])} LIMIT 1")
        return with_dates(table, rows, date.fromisoformat)

    def _stored_marks(self, table: ServingTable) -> list[Mark]:
        rows = self._execute(f"SELECT period, state, has_rows FROM {MARKS_TABLE} WHERE table_name = ?", table.name)
        return [Mark(*row) for row in rows]

    def _forget_marks(self, table: ServingTable) -> None:
        self._execute(f"DELETE FROM {MARKS_TABLE} WHERE table_name = ?", table.name)

    def _upsert(self, table: ServingTable, chunks: Iterable[pa.RecordBatch]) -> int:
        markers = ", ".join("?" * len(table.columns))
        return self._write(f"REPLACE INTO {quoted([table.name])} ({quoted(table.columns)}) VALUES ({markers})", chunks)

    def _delete(self, table: ServingTable, chunks: Iterable[pa.RecordBatch]) -> int:
        return self._write(f"DELETE FROM {quoted([table.name])} WHERE {all_equal(table.primary_key)}", chunks)

    def _write(self, statement: str, chunks: Iterable[pa.RecordBatch]) -> int:
        written = 0
        with self._transaction() as connection:
            connection.execute(f"PRAGMA cache_size = -{WRITE_CACHE_KIB}")
            for chunk in chunks:
                columns = (column.cast("string") if column.type == "date32" else column for column in chunk.columns)
                rows = list(zip(*(column.to_pylist() for column in columns), strict=True))
                connection.executemany(statement, rows)
                written += len(rows)
        return written

    def _read(self, table: ServingTable, partition: Mapping[str, object], first: date, last: date) -> list[Row]:
        if not self._exists(table.name):
            return []
        return [row for rows in self._scan(table, partition, first, last) for row in rows]

    def _scan(self, table: ServingTable, equal: Mapping[str, object], first: date, last: date) -> Iterator[list[Row]]:
        query = (
            f"SELECT {quoted(table.columns)} FROM {quoted([table.name])} "
            f"WHERE {period_filter(table, equal)} ORDER BY {quoted(table.primary_key)}"
        )
        parameters = [str(value) if isinstance(value, date) else value for value in (*equal.values(), first, last)]
        with self._transaction() as connection:
            cursor = connection.execute(query, parameters)
            while rows := cursor.fetchmany(CHUNK_ROWS):
                yield with_dates(table, rows, date.fromisoformat)
