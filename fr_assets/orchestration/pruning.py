"""Deleting our oldest runs from Dagster's storage, a batch at a time.

`DagsterInstance.delete_run` will not do. It deletes the events that give partitions their status, and leaves the
results of checks and the run's SQLite file, which are most of the bytes. Reporting the partitions again afterwards
would start users' downstream assets. So this works on Dagster's tables, which are private; its version is pinned.
"""

import shutil
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import dagster as dg
import sqlalchemy as sa
from dagster._core.storage.event_log import SqlEventLogStorage, SqliteEventLogStorage
from dagster._core.storage.runs import SqlRunStorage
from dagster._core.storage.runs.schema import RunsTable, RunTagsTable

from fr_assets.orchestration.event_history import delete_superseded_events, runs_with_standing_failures
from fr_assets.orchestration.tags import COMMAND_TAG, PURGE_TAG
from fr_assets.resources.batching import chunks
from fr_assets.sensors.runs import AUTOMATIC_TAG

# The most that one run deletes, so that a long history is worked off without holding up the data.
BATCH = 100
# Runs are deleted once there are too many by this share, since a batch costs little more than a single run.
SLACK = 0.05
SUCCESS = dg.DagsterRunStatus.SUCCESS.value
UNSUCCESSFUL = (dg.DagsterRunStatus.FAILURE.value, dg.DagsterRunStatus.CANCELED.value)


def prune_or_warn(instance: dg.DagsterInstance, keep: int) -> list[str]:
    """Returns a notice if it fails: the run's data is written by then, and the run must not fail for this."""
    try:
        prune_runs(instance, keep)
    except Exception as error:
        cause = getattr(error, "orig", None) or error
        return [f"Could not delete Dagster's old runs ({type(cause).__name__}: {cause}). The next run tries again."]
    return []


def prune_runs(instance: dg.DagsterInstance, keep: int) -> None:
    """Keeps the newest `keep` runs that succeeded, and as many that did not. Call it as the lake's writer."""
    runs, events = instance.run_storage, instance.event_log_storage
    if instance.is_ephemeral or not isinstance(runs, SqlRunStorage) or not isinstance(events, SqlEventLogStorage):
        return
    batch = list(islice(_surplus_runs(runs, events, keep), BATCH))
    if len(batch) < min(max(1, keep * SLACK), BATCH):
        return
    with events.index_transaction() as connection:
        delete_superseded_events(connection, batch)
    for run_id in batch:
        _delete_files(instance, run_id)
    # Last, so that after a crash the next run finds these again.
    with runs.connect() as connection:
        connection.execute(RunTagsTable.delete().where(RunTagsTable.c.run_id.in_(batch)))
        connection.execute(RunsTable.delete().where(RunsTable.c.run_id.in_(batch)))
    # While there is more to delete, shrinking would copy much that is about to go.
    if len(batch) < BATCH:
        for connect in (events.index_connection, runs.connect):
            with connect() as connection:
                _shrink_if_mostly_empty(connection)


def _surplus_runs(runs: SqlRunStorage, events: SqlEventLogStorage, keep: int) -> Iterator[str]:
    """Oldest first. A run that a person started in the UI has none of the tags, and neither has a user's job."""
    tags = RunTagsTable.c
    ours = sa.select(RunsTable.c.run_id, RunsTable.c.status, tags.key, tags.value).join_from(RunTagsTable, RunsTable)
    with runs.connect() as connection:
        query = ours.where(tags.key.in_([COMMAND_TAG, AUTOMATIC_TAG, PURGE_TAG])).order_by(RunsTable.c.id)
        rows = connection.execute(query).all()
    # Without its last success, a sensor would count the failures before it as attempts at today's work.
    last_successes = {row.value: row.run_id for row in rows if row.key == AUTOMATIC_TAG and row.status == SUCCESS}
    succeeded = _all_but_newest(rows, [SUCCESS], keep)
    yield from (run_id for run_id in succeeded if run_id not in last_successes.values())
    for some in chunks(_all_but_newest(rows, UNSUCCESSFUL, keep), BATCH):
        with events.index_connection() as connection:
            shown = runs_with_standing_failures(connection, some)
        yield from (run_id for run_id in some if run_id not in shown)


def _all_but_newest(rows: Sequence[Any], statuses: Sequence[str], keep: int) -> list[str]:
    return list(dict.fromkeys(row.run_id for row in rows if row.status in statuses))[:-keep]


def _delete_files(instance: dg.DagsterInstance, run_id: str) -> None:
    if isinstance(events := instance.event_log_storage, SqliteEventLogStorage):
        for suffix in ("-wal", "-shm", ""):
            Path(events.path_for_shard(run_id) + suffix).unlink(missing_ok=True)
    # The captured output. A command's instance has no log manager that could be asked to delete a sensor's.
    if (logs := Path(instance.storage_directory(), run_id)).exists():
        shutil.rmtree(logs)


def _shrink_if_mostly_empty(connection: sa.Connection) -> None:
    """SQLite reuses the space of deleted rows, and gives none back by itself."""
    if connection.dialect.name == "sqlite":
        free, pages = (connection.scalar(sa.text(f"PRAGMA {name}")) for name in ("freelist_count", "page_count"))
        if free > pages / 2:
            connection.exec_driver_sql("VACUUM")
