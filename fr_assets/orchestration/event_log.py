"""Recording a run's events quickly, in Dagster's own SQLite files."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache
from typing import Any

import dagster as dg
import sqlalchemy as sa

# As long as Dagster itself waits for another writer.
BUSY_SECONDS = 30


@contextmanager
def staying_connected(instance: dg.DagsterInstance) -> Iterator[None]:
    """For each event Dagster opens two or three files and compiles its SQL anew, which takes most of its time."""
    storage: Any = instance.event_log_storage
    with ExitStack() as opened:
        if type(storage).__name__ == "SqliteEventLogStorage":
            storage.run_connection = _pooled(storage.run_connection, opened)
            storage.index_connection = _pooled(storage.index_connection, opened)
            opened.callback(delattr, storage, "run_connection")
            opened.callback(delattr, storage, "index_connection")
        yield


def _pooled(
    connect: Callable[..., AbstractContextManager[sa.Connection]], opened: ExitStack
) -> Callable[..., AbstractContextManager[sa.Connection]]:
    @cache
    def engine_of(*arguments: object, **options: object) -> sa.Engine:
        # Dagster's own first connection creates the file and its tables.
        with connect(*arguments, **options) as first:
            engine = sa.create_engine(first.engine.url, connect_args={"timeout": BUSY_SECONDS})
        opened.callback(engine.dispose)
        return engine

    return lambda *arguments, **options: engine_of(*arguments, **options).begin()
