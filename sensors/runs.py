"""Looking up earlier runs in the Dagster instance, including those that were killed and never marked as failed."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path

import dagster as dg

from fr_assets.sensors.orphans import IN_PROGRESS

# On a run that a sensor started: the sensor's name, and the signature of the work that it found.
AUTOMATIC_TAG = "fr-assets/sensor"
WORK_TAG = "fr-assets/work"
# A run takes the lake's lock within seconds of its launch. This long after its status last changed, a run that is
# not queued and does not hold the lock is taken for dead.
LAUNCH_SECONDS = 60

_QUEUED = dg.DagsterRunStatus.QUEUED
_NOT_QUEUED = [status for status in dg.DagsterRunStatus if status != _QUEUED]


def is_queued(instance: dg.DagsterInstance, sensors: Sequence[str]) -> bool:
    """True if a run of one of them waits in the queue. One left in a queue that is now switched off never starts."""
    if not isinstance(instance.run_coordinator, dg.QueuedRunCoordinator):
        return False
    # Filters in the database, since a backfill can queue thousands of other runs.
    return bool(instance.get_run_ids(dg.RunsFilter(statuses=[_QUEUED], tags={AUTOMATIC_TAG: sensors}), limit=1))


def is_launching(instance: dg.DagsterInstance, sensors: Sequence[str]) -> bool:
    # By status alone: a filter on the tag has the database go through every run that a sensor ever started.
    unfinished = instance.get_run_records(dg.RunsFilter(statuses=[dg.DagsterRunStatus.NOT_STARTED, *IN_PROGRESS]))
    return any(
        record.dagster_run.tags.get(AUTOMATIC_TAG) in sensors
        and time.time() - record.update_timestamp.timestamp() < LAUNCH_SECONDS
        for record in unfinished
    )


def failed_attempts(instance: dg.DagsterInstance, sensor: str, signature: str, most: int) -> list[dg.RunRecord]:
    """The sensor's latest runs, newest first, as far back as they all tried this same work without success."""
    records = instance.get_run_records(dg.RunsFilter(tags={AUTOMATIC_TAG: sensor}, statuses=_NOT_QUEUED), limit=most)
    return list(
        takewhile(lambda r: r.dagster_run.tags[WORK_TAG] == signature and not r.dagster_run.is_success, records)
    )


@contextmanager
def mark_lock_holder(instance: dg.DagsterInstance, run: dg.DagsterRun, file: Path) -> Iterator[None]:
    """Writes the id of the run that holds a lock to a file. An id left there is a dead run's: it is failed."""
    previous = instance.get_run_by_id(file.read_text()) if file.exists() else None
    if previous and not previous.is_finished:
        instance.report_run_failed(previous, "Its process died. The next run finishes its work.")
    file.write_text(run.run_id)
    try:
        yield
    finally:
        file.unlink(missing_ok=True)
