"""Looking up earlier runs in the Dagster instance, including those that were killed and never marked as failed."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path

import dagster as dg

# On a run that a sensor started: the sensor's name, and the signature of the work that it found.
AUTOMATIC_TAG = "fr-assets/sensor"
WORK_TAG = "fr-assets/work"
# A run takes the lake's lock within seconds of its launch. After this long without it, it is taken for dead.
LAUNCH_SECONDS = 60


def is_launching(instance: dg.DagsterInstance) -> bool:
    recent = instance.get_run_records(limit=5)
    return any(
        not record.dagster_run.is_finished and time.time() - record.create_timestamp.timestamp() < LAUNCH_SECONDS
        for record in recent
        if AUTOMATIC_TAG in record.dagster_run.tags
    )


def failed_attempts(instance: dg.DagsterInstance, sensor: str, signature: str, most: int) -> list[dg.RunRecord]:
    """The sensor's latest runs, newest first, as far back as they all tried this same work without success."""
    records = instance.get_run_records(dg.RunsFilter(tags={AUTOMATIC_TAG: sensor}), limit=most)
    return list(
        takewhile(lambda r: r.dagster_run.tags[WORK_TAG] == signature and not r.dagster_run.is_success, records)
    )


@contextmanager
def mark_lock_holder(instance: dg.DagsterInstance, run: dg.DagsterRun, file: Path) -> Iterator[None]:
    """Writes the id of the run that holds the lake's lock to a file. An id left there is a dead run's: it is failed."""
    previous = instance.get_run_by_id(file.read_text()) if file.exists() else None
    if previous and not previous.is_finished:
        instance.report_run_failed(previous, "Its process died. The next run finishes its work.")
    file.write_text(run.run_id)
    try:
        yield
    finally:
        file.unlink(missing_ok=True)
