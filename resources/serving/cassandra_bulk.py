"""Sends Arrow rows to Cassandra, many to a request.

The driver spends more on a request than on the values in it, and most partitions get one row a day, so batching
within a partition gains nothing. Rows of different partitions therefore share a prepared, unlogged batch. On a
cluster this moves work from the client to the coordinator, which must pass most of those rows on to other replicas
and waits for the slowest. With `batch_rows = 1`, each row goes straight to one of its replicas instead.

The driver's `execute_concurrent` is avoided: it advances its input on the I/O thread, swallows what that raises,
and keeps every result.
"""

from collections import deque
from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from cassandra.query import BoundStatement

from fr_assets.resources.serving.cassandra_connection import Connection, Session
from fr_assets.resources.serving.settings import CassandraSettings


class Request(NamedTuple):
    rows: int
    values: list[bytes | None]


def write_rows(
    connection: Connection, settings: CassandraSettings, row_cql: str, chunks: Iterable[pa.RecordBatch], timestamp: int
) -> int:
    """Run `row_cql` for each row, all under one write timestamp, and return the number of rows acknowledged."""
    acknowledged = 0
    stamp = timestamp.to_bytes(8, "big")
    cql = {
        rows: f"BEGIN UNLOGGED BATCH USING TIMESTAMP ? {f'{row_cql}; ' * rows}APPLY BATCH"
        for rows in (1, settings.batch_rows)
    }

    def send(unacknowledged: deque[Request], session: Session) -> None:
        # Requests still in flight after a failure do no harm: later calls have later write timestamps.
        in_flight: deque[Any] = deque()

        def await_oldest() -> None:
            nonlocal acknowledged
            in_flight.popleft().result()
            acknowledged += unacknowledged.popleft().rows

        for request in list(unacknowledged):
            statement = BoundStatement(session.prepared(cql[request.rows]))
            statement.values = [stamp, *request.values]
            in_flight.append(session.driver.execute_async(statement))
            if len(in_flight) >= settings.concurrency:
                await_oldest()
        while in_flight:
            await_oldest()

    for chunk in chunks:
        connection.call(partial(send, _requests(chunk, settings.batch_rows)), settings.retries)
    return acknowledged


def _requests(chunk: pa.RecordBatch, batch_rows: int) -> deque[Request]:
    """Full batches, then the remaining rows one by one, so that two prepared statements are enough."""
    width = chunk.num_columns
    values: list[bytes | None] = [None] * (chunk.num_rows * width)
    for index, column in enumerate(chunk.columns):
        values[index::width] = _serialised(column)
    full, rest = divmod(chunk.num_rows, batch_rows)
    requests: deque[Request] = deque()
    start = 0
    for rows in [batch_rows] * full + [1] * rest:
        requests.append(Request(rows, values[start : start + rows * width]))
        start += rows * width
    return requests


def _serialised(column: pa.Array) -> list[bytes | None]:
    """A whole column in CQL's wire format: UTF-8, or big-endian integers with timestamps as milliseconds."""
    values: list[bytes | None]
    if pa.types.is_string(column.type):
        values = column.cast(pa.binary()).to_pylist()
        return values
    if pa.types.is_date32(column.type):
        column = column.cast(pa.date64()).cast(pa.int64())
    size = column.type.byte_width
    values = column.fill_null(0).to_numpy().astype(f">i{size}").view(f"V{size}").tolist()
    for position in np.flatnonzero(column.is_null()):
        values[position] = None
    return values
