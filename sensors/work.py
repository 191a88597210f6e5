"""A sensor that starts a run whenever there is work, and gives up on work that keeps failing.

It looks for work from scratch at each tick, with no cursor or run key: a cursor overflows on MySQL, and a run key is
used up even by a failed run.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import dagster as dg

from fr_assets.resources.errors import FrAssetsError
from fr_assets.sensors.orphans import end_orphaned_runs
from fr_assets.sensors.runs import AUTOMATIC_TAG, WORK_TAG, failed_attempts, is_launching, is_queued


@dataclass(frozen=True)
class Work:
    assets: Sequence[dg.AssetKey] = ()
    # Identifies the pending work, so that failed attempts at the same work can be counted.
    signature: str = ""
    # Reasons why some work may be unable to start now.
    obstacles: Sequence[str] = ()


@dataclass(frozen=True)
class Retries:
    attempts: int
    first_pause_seconds: float


def work_sensor(
    name: str,
    description: str,
    find_work: Callable[[], Work],
    target: dg.AssetsDefinition,
    interval_seconds: int,
    retries: Retries,
    takes_turns_with: Sequence[str] = (),
) -> dg.SensorDefinition:
    """It starts no run while one of its own, or of the sensors that it takes turns with, is on its way."""
    rivals = [name, *takes_turns_with]

    @dg.sensor(
        name=name,
        description=description,
        asset_selection=[target],
        minimum_interval_seconds=interval_seconds,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def sensor(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        # The queue comes first: in the other order, a run that left it between the two looks would be missed.
        if is_queued(context.instance, rivals):
            # A dead run would keep its slot, and the queue might never move.
            end_orphaned_runs(context.instance)
            return dg.SkipReason("A run is waiting in the queue.")
        if is_launching(context.instance, rivals):
            return dg.SkipReason("A run is in progress.")
        try:
            work = find_work()
        except FrAssetsError as error:
            raise dg.Failure(str(error)) from None
        if not work.assets:
            return dg.SkipReason(" ".join(work.obstacles) or "Everything is up to date.")
        failed = failed_attempts(context.instance, name, work.signature, retries.attempts)
        if len(failed) == retries.attempts:
            raise dg.Failure(
                f"The same work has failed {len(failed)} times, last in run {failed[0].dagster_run.run_id}. "
                "It is tried again when files or settings change, or by `fr-assets run`."
            )
        if failed:
            pause = retries.first_pause_seconds * 2 ** (len(failed) - 1)
            if time.time() < failed[0].update_timestamp.timestamp() + pause:
                return dg.SkipReason(f"The last attempt failed; the next comes {pause:.0f} seconds after it.")
        tags = {AUTOMATIC_TAG: name, WORK_TAG: work.signature}
        # Request no checks: a run evaluates those of the tables it writes, and the rest would show as skipped.
        return dg.RunRequest(asset_selection=list(work.assets), asset_check_keys=[], tags=tags)

    return sensor
