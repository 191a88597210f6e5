"""The serving store in a Cassandra keyspace: its schema and its CQL."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime

import pyarrow as pa

from fr_assets.resources.serving.cassandra_bulk import write_rows
from fr_assets.resources.serving.cassandra_connection import (
    Connection,
    InvalidRequestError,
    Session,
    TooMuchToReadError,
)
from fr_assets.resources.serving.settings import CassandraAddress, CassandraSettings
from fr_assets.resources.serving.store import MARKS_TABLE, SERVING_FORMAT, Mark, ServingStore
from fr_assets.resources.serving.table import Row, ServingTable, all_equal, period_filter, quoted, with_dates

META_TABLE = "fr_assets_meta"
BOOKKEEPING = {
    META_TABLE: "name text PRIMARY KEY, value bigint",
    MARKS_TABLE: "table_name text, period text, state text, has_rows boolean, PRIMARY KEY (table_name, period)",
}
# The token range of the default partitioner, Murmur3. No key gets the lowest token.
ALL_TOKENS = (-(2**63), 2**63 - 1)
# A millionth of the ring. If a range this small cannot be read, splitting it further will not help.
NARROWEST_TOKEN_RANGE = 2**44


class CassandraStore(ServingStore):
    def __init__(self, address: CassandraAddress, settings: CassandraSettings) -> None:
        self.description = str(address)
        self._keyspace = address.keyspace
        self._settings = settings
        self._connection = Connection(address, settings)
        self._last_timestamp = 0

    def mark(self, table: ServingTable, period: str, state: str, has_rows: bool) -> None:
        cql = (
            f"INSERT INTO {self._name(MARKS_TABLE)} (table_name, period, state, has_rows) "
            "VALUES (?, ?, ?, ?) USING TIMESTAMP ?"
        )
        self._connection.write(cql, table.name, period, state, has_rows, self._next_timestamp())

    def query(self, statement: str, parameters: Sequence[object]) -> tuple[list[str], list[Row]]:
        def run(session: Session) -> tuple[list[str], list[Row]]:
            session.driver.set_keyspace(self._keyspace)
            result = session.driver.execute(session.prepared(statement), parameters)
            return list(result.column_names or ()), list(result)

        return self._connection.read(run)

    def close(self) -> None:
        self._connection.close()

    def _name(self, table_name: str) -> str:
        return quoted([self._keyspace, table_name], separator=".")

    def _meta(self, name: str) -> int:
        rows = self._connection.select(f"SELECT value FROM {self._name(META_TABLE)} WHERE name = ?", name)
        return int(rows[0][0]) if rows else 0

    def _set_meta(self, name: str, value: int, timestamp: int) -> None:
        cql = f"INSERT INTO {self._name(META_TABLE)} (name, value) VALUES (?, ?) USING TIMESTAMP ?"
        self._connection.write(cql, name, value, timestamp)

    def _next_timestamp(self) -> int:
        """A write timestamp in microseconds, later than all before: Cassandra silently drops writes with older ones.

        The last timestamp is stored in the keyspace, as the next run may be on a machine whose clock is behind.
        """
        timestamp = max(time.time_ns() // 1000, self._last_timestamp + 1, self._meta("last_write_timestamp") + 1)
        self._last_timestamp = timestamp
        self._set_meta("last_write_timestamp", timestamp, timestamp)
        return timestamp

    def _format_version(self) -> int:
        return self._meta("format_version") if self._exists(META_TABLE) else 0

    def _create_bookkeeping(self) -> None:
        # Even IF NOT EXISTS needs the permission to create, which a production user may lack.
        find_keyspace = "SELECT keyspace_name FROM system_schema.keyspaces WHERE keyspace_name = ?"
        if not self._connection.select(find_keyspace, self._keyspace):
            datacenter, copies = self._settings.datacenter, self._settings.replication
            strategy = "NetworkTopologyStrategy" if datacenter else "SimpleStrategy"
            self._connection.define(
                f"CREATE KEYSPACE IF NOT EXISTS {quoted([self._keyspace])} WITH replication = %s",
                [{"class": strategy, datacenter or "replication_factor": copies}],
            )
        for name, columns in BOOKKEEPING.items():
            if not self._exists(name):
                self._connection.define(f"CREATE TABLE IF NOT EXISTS {self._name(name)} ({columns})")
        if not self._meta("format_version"):
            self._record_format(SERVING_FORMAT.version)

    def _record_format(self, version: int) -> None:
        self._set_meta("format_version", version, self._next_timestamp())

    def _exists(self, name: str) -> bool:
        cql = "SELECT table_name FROM system_schema.tables WHERE keyspace_name = ? AND table_name = ?"
        return bool(self._connection.select(cql, self._keyspace, name))

    def _create(self, table: ServingTable) -> None:
        columns = ", ".join(f"{quoted([name])} {kind}" for name, kind in table.columns.items())
        key = f"PRIMARY KEY (({quoted(table.partition_key)}), {quoted(table.clustering_key)})"
        self._connection.define(f"CREATE TABLE IF NOT EXISTS {self._name(table.name)} ({columns}, {key})")

    def _first_rows(self, table: ServingTable) -> list[Row]:
        return with_dates(table, next(filter(None, self._across_partitions(table, "LIMIT 1")), []), datetime.date)

    def _stored_marks(self, table: ServingTable) -> list[Mark]:
        cql = f"SELECT period, state, has_rows FROM {self._name(MARKS_TABLE)} WHERE table_name = ?"
        return [Mark(*row) for row in self._connection.select(cql, table.name)]

    def _forget_marks(self, table: ServingTable) -> None:
        cql = f"DELETE FROM {self._name(MARKS_TABLE)} USING TIMESTAMP ? WHERE table_name = ?"
        self._connection.write(cql, self._next_timestamp(), table.name)

    def _upsert(self, table: ServingTable, chunks: Iterable[pa.RecordBatch]) -> int:
        markers = ", ".join("?" * len(table.columns))
        cql = f"INSERT INTO {self._name(table.name)} ({quoted(table.columns)}) VALUES ({markers})"
        return write_rows(self._connection, self._settings, cql, chunks, self._next_timestamp())

    def _delete(self, table: ServingTable, chunks: Iterable[pa.RecordBatch]) -> int:
        cql = f"DELETE FROM {self._name(table.name)} WHERE {all_equal(table.primary_key)}"
        return write_rows(self._connection, self._settings, cql, chunks, self._next_timestamp())

    def _read(self, table: ServingTable, partition: Mapping[str, object], first: date, last: date) -> list[Row]:
        cql = f"SELECT {quoted(table.columns)} FROM {self._name(table.name)} WHERE {period_filter(table, partition)}"
        try:
            return with_dates(table, self._connection.select(cql, *partition.values(), first, last), datetime.date)
        except InvalidRequestError:
            if self._exists(table.name):
                raise
            return []

    def _scan(self, table: ServingTable, equal: Mapping[str, object], first: date, last: date) -> Iterator[list[Row]]:
        clause = f"AND {period_filter(table, equal)} ALLOW FILTERING"
        for rows in self._across_partitions(table, clause, *equal.values(), first, last):
            yield with_dates(table, rows, datetime.date)

    def _across_partitions(self, table: ServingTable, clause: str, *parameters: object) -> Iterator[list[Row]]:
        """Scan the token ring, halving any range whose read the server aborts, as it does after many deletes."""
        token = f"token({quoted(table.partition_key)})"
        cql = (
            f"SELECT {token}, {quoted(table.columns)} FROM {self._name(table.name)} "
            f"WHERE {token} > ? AND {token} <= ? {clause}"
        )
        ranges = [ALL_TOKENS]
        while ranges:
            low, high = ranges.pop()
            # Hold back a page's last partition until it is complete, so that a restart repeats no row.
            held: list[Row] = []
            try:
                for page in self._connection.pages(cql, low, high, *parameters):
                    held += page
                    if whole := [row for row in held if row[0] != held[-1][0]]:
                        low, held = whole[-1][0], held[len(whole) :]
                        yield [row[1:] for row in whole]
                yield [row[1:] for row in held]
            except TooMuchToReadError:
                if high - low < NARROWEST_TOKEN_RANGE:
                    raise
                middle = (low + high) // 2
                ranges += [(middle, high), (low, middle)]
