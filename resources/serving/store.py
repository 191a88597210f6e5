"""The interface of a serving store, and the rules that are the same for every kind."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from fr_assets.resources.errors import StoreError
from fr_assets.resources.formats import Format
from fr_assets.resources.serving.table import Row, ServingTable, to_batch, typed_chunks

if TYPE_CHECKING:
    import pyarrow as pa

SERVING_FORMAT: Format[ServingStore] = Format()
MARKS_TABLE = "fr_assets_marks"


class Mark(NamedTuple):
    period: str
    state: str
    has_rows: bool


class ServingStore(ABC):
    """Threads may share a store for reading. After a StoreError, the next call connects again."""

    description: str
    _format_accepted = False

    def prepare(self, tables: Iterable[ServingTable]) -> None:
        """Create missing tables. Call this before each round of writes.

        Also clears the marks of a dropped or truncated table, since its first new row would make them look valid again.
        """
        self._check_format()
        self._create_bookkeeping()
        SERVING_FORMAT.upgrade(self, self._format_version(), self._record_format)
        for table in tables:
            marks = self._stored_marks(table)
            if marks and self._lost_its_rows(table, marks):
                self._forget_marks(table)
            if not self._exists(table.name):
                self._create(table)

    def marks(self, table: ServingTable) -> dict[str, str]:
        """The recorded state of each period; empty if the table was dropped or truncated. Read-only."""
        self._check_format()
        marks = self._stored_marks(table) if self._exists(MARKS_TABLE) else []
        if not marks or self._lost_its_rows(table, marks):
            return {}
        return {mark.period: mark.state for mark in marks}

    @abstractmethod
    def mark(self, table: ServingTable, period: str, state: str, has_rows: bool) -> None:
        """Record the state of a period, and whether the table holds rows of it."""

    def upsert(self, table: ServingTable, rows: Iterable[pa.RecordBatch]) -> int:
        """Write rows with distinct keys, and return how many. After a failure, some may have been written."""
        return self._write_and_verify_count(self._upsert, table, tuple(table.columns), rows)

    def delete(self, table: ServingTable, keys: Iterable[pa.RecordBatch]) -> int:
        """Remove the rows that have these primary keys, and return the number of keys, found or not."""
        return self._write_and_verify_count(self._delete, table, table.primary_key, keys)

    def read(
        self, table: ServingTable, partition: Mapping[str, object], first: date, last: date
    ) -> list[dict[str, Any]]:
        """One partition's rows from `first` to `last`, both included, in clustering order."""
        if set(partition) != set(table.partition_key):
            raise ValueError(f"A partition of {table.name} is named by {table.partition_key}")
        if not self._format_accepted:
            self._check_format()
        return [dict(zip(table.columns, row, strict=True)) for row in self._read(table, partition, first, last)]

    def first_row(self, table: ServingTable) -> dict[str, Any] | None:
        """The row that is cheapest to find, if there is any."""
        if not self._format_accepted:
            self._check_format()
        rows = self._first_rows(table) if self._exists(table.name) else []
        return dict(zip(table.columns, rows[0], strict=True)) if rows else None

    def scan(
        self, table: ServingTable, equal: Mapping[str, object], first: date, last: date
    ) -> Iterator[pa.RecordBatch]:
        """A period's rows in all partitions, unordered. This is a full table scan, so use it only for repairs."""
        self._check_format()
        if self._exists(table.name):
            yield from (to_batch(table, rows) for rows in self._scan(table, equal, first, last) if rows)

    @abstractmethod
    def query(self, statement: str, parameters: Sequence[object]) -> tuple[list[str], list[Row]]:
        """The column names and rows of a user's statement, in the store's own language."""

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _check_format(self) -> None:
        self._format_accepted = SERVING_FORMAT.is_current(self.description, self._format_version())

    def _lost_its_rows(self, table: ServingTable, marks: Sequence[Mark]) -> bool:
        return not self._exists(table.name) or (any(mark.has_rows for mark in marks) and not self._first_rows(table))

    def _write_and_verify_count(
        self,
        write: Callable[[ServingTable, Iterable[pa.RecordBatch]], int],
        table: ServingTable,
        columns: Sequence[str],
        batches: Iterable[pa.RecordBatch],
    ) -> int:
        sent = 0

        def chunks() -> Iterator[pa.RecordBatch]:
            nonlocal sent
            for chunk in typed_chunks(table, columns, batches):
                sent += chunk.num_rows
                yield chunk

        acknowledged = write(table, chunks())
        if acknowledged != sent:
            raise StoreError(f"{self.description} took {acknowledged} of {sent} rows of {table.name}: run again.")
        return acknowledged

    @abstractmethod
    def _format_version(self) -> int:
        """0 for a store that is not set up."""

    @abstractmethod
    def _record_format(self, version: int) -> None: ...

    @abstractmethod
    def _create_bookkeeping(self) -> None:
        """Create the store and its marks table, and record the format version, skipping whatever exists."""

    @abstractmethod
    def _exists(self, name: str) -> bool: ...

    @abstractmethod
    def _create(self, table: ServingTable) -> None: ...

    @abstractmethod
    def _first_rows(self, table: ServingTable) -> list[Row]:
        """One row, or none of an empty table."""

    @abstractmethod
    def _stored_marks(self, table: ServingTable) -> list[Mark]: ...

    @abstractmethod
    def _forget_marks(self, table: ServingTable) -> None: ...

    @abstractmethod
    def _upsert(self, table: ServingTable, chunks: Iterable[pa.RecordBatch]) -> int: ...

    @abstractmethod
    def _delete(self, table: ServingTable, chunks: Iterable[pa.RecordBatch]) -> int: ...

    @abstractmethod
    def _read(self, table: ServingTable, partition: Mapping[str, object], first: date, last: date) -> list[Row]:
        """No rows for a table that does not exist."""

    @abstractmethod
    def _scan(
        self, table: ServingTable, equal: Mapping[str, object], first: date, last: date
    ) -> Iterator[list[Row]]: ...
