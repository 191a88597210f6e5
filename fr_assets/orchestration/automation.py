"""What starts runs by itself: the sensors, the schedule, and the condition for a user's own assets."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import dagster as dg

from fr_assets.catalog.catalog import Catalog
from fr_assets.graph.refresh import Plan, plan
from fr_assets.graph.slow_steps import rested_slow_steps
from fr_assets.graph.step import Request
from fr_assets.health.alerts import send_alerts
from fr_assets.health.look import look
from fr_assets.health.unreported import is_anything_unreported
from fr_assets.home import LEDGER_FILE, Home
from fr_assets.ingest.tables import REJECTED_LINES
from fr_assets.orchestration.assets import assets_of_run
from fr_assets.orchestration.events import is_adopted, report_without_run
from fr_assets.orchestration.partitions import Spans, note_if_outgrown
from fr_assets.orchestration.tags import PURGE_TAG, SLOW_SENSOR
from fr_assets.pipeline import PipelineDeclaration
from fr_assets.resources.database import QUICK_SECONDS
from fr_assets.resources.sql import fingerprint
from fr_assets.sensors.work import Retries, Work, work_sensor
from fr_assets.settings import Settings
from fr_assets.text.sentences import listed

# `find_work` with its first three arguments bound.
WorkFinder = Callable[..., Work]
# A tick has 60 seconds.
EVENTS_PER_TICK = 300
# The least time from a tick until its run looks at the inbox. A file that has not settled by then waits for the next.
RUN_START_SECONDS = 1.5
NEW_ATTEMPTS_SECONDS = 15 * 60


def find_work(
    folder: Path, extra: Sequence[PipelineDeclaration], defined: Catalog, request: Request, *, ingest_only: bool
) -> Work:
    # Settings and tasks are read afresh, as the run will read them: else the two would disagree on what is stale.
    with Home(folder) as home:
        if home.lake.has_writer() and not request.purge:
            return Work(obstacles=["A run is in progress."])
        home.pgehres.set_answer_seconds(QUICK_SECONDS)
        current = Catalog(home.settings, folder, extra)
        steps = [step for step in current.steps if (step is current.ingest) == ingest_only and not step.is_slow]
        found = plan(current, home, request, steps)
    return _as_work(found, found.selection - current.slow_keys, defined, current)


def find_slow_work(folder: Path, extra: Sequence[PipelineDeclaration], defined: Catalog) -> Work:
    with Home(folder) as home:
        if home.lake.has_publisher():
            return Work(obstacles=["A run is in progress."])
        current = Catalog(home.settings, folder, extra)
        rested = rested_slow_steps(current, home)
        found = plan(current, home, Request(), rested)
    if not found.selection and len(rested) < len(current.slow_steps):
        return Work(obstacles=[*found.obstacles, "What was just published rests for `republish_seconds`."])
    return _as_work(found, found.selection, defined, current)


def _as_work(found: Plan, keys: set[str], defined: Catalog, current: Catalog) -> Work:
    # A failure adds to the selection, and must not make the same work look new.
    signature = fingerprint([(step.title, work) for step, work in found.work.items()] or sorted(keys))
    if any(step.is_slow or (step is current.ingest and current.feeds) for step in found.work):
        # Another system may be mended without a change here, and a broker goes on deleting messages.
        signature = fingerprint(signature, time.time() // NEW_ATTEMPTS_SECONDS)
    return Work(
        assets=assets_of_run(defined, keys & defined.tables.keys()),
        signature=signature,
        obstacles=[*current.load_errors, *found.obstacles],
    )


def sensors(settings: Settings, tables: dg.AssetsDefinition, find: WorkFinder) -> list[dg.SensorDefinition]:
    retries = Retries(settings.attempts, settings.retry_seconds)
    new_files = work_sensor(
        "new_files",
        "Loads new files from the inbox once they have settled, and new messages of topics, and updates all that "
        "depends on them.",
        partial(find, Request(settled_only=True, head_start=RUN_START_SECONDS), ingest_only=True),
        tables,
        settings.sensor_seconds,
        retries,
        takes_turns_with=["stale_partitions"],
    )
    stale_partitions = work_sensor(
        "stale_partitions",
        "Brings up to date every day and month whose inputs or rules have changed, or that a store lacks.",
        partial(find, Request(), ingest_only=False),
        tables,
        settings.sensor_seconds * 5,
        retries,
        takes_turns_with=["new_files"],
    )
    return [new_files, stale_partitions]


def slow_sensor(settings: Settings, tables: dg.AssetsDefinition, find: Callable[[], Work]) -> dg.SensorDefinition:
    return work_sensor(
        SLOW_SENSOR,
        "Publishes to Druid, Iceberg and the stores of your own pipelines, while the other runs go on.",
        find,
        tables,
        settings.sensor_seconds * 5,
        Retries(settings.attempts, settings.retry_seconds),
    )


def health_sensor(
    folder: Path, extra: Sequence[PipelineDeclaration], settings: Settings, spans: Spans
) -> dg.SensorDefinition:
    @dg.sensor(minimum_interval_seconds=settings.sensor_seconds * 5, default_status=dg.DefaultSensorStatus.RUNNING)
    def health(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        """Looks for damage, silent feeds and stores that are down. Sends alerts and updates checks, with no run."""
        with Home(folder) as home:
            catalog = Catalog(home.settings, folder, extra)
            before = _last_write(home)
            with catalog.ingest.one_listing():
                note_if_outgrown(home, catalog, spans)
                found = look(home, catalog)
            if _last_write(home) != before:
                # What a run has found since must not be overwritten with this.
                return dg.SkipReason("The ledger changed during this look.")
            send_alerts(home, found)
            if is_anything_unreported(home, catalog, found) or (
                found.is_complete and not is_adopted(home, context.instance)
            ):
                report_without_run(home, catalog, context.instance, found, EVENTS_PER_TICK)
        return dg.SkipReason(listed(found.problems, most=3) or "All is well.")

    return health


def _last_write(home: Home) -> list[int]:
    return [file.stat().st_mtime_ns for file in home.folder.glob(LEDGER_FILE)]


def purge_schedule(find: WorkFinder) -> dg.ScheduleDefinition:
    @dg.schedule(
        cron_schedule="7 3 * * *",
        execution_timezone="UTC",
        # No job can hold both daily and monthly assets, so one table stands for all that a purge writes.
        job=dg.define_asset_job(
            "purge", dg.AssetSelection.assets(REJECTED_LINES.key).without_checks(), tags={PURGE_TAG: "true"}
        ),
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def daily_purge() -> dg.RunRequest | dg.SkipReason:
        """Deletes private rows that are past retention."""
        if find(Request(load=False, purge=True), ingest_only=True).assets:
            return dg.RunRequest()
        return dg.SkipReason("No private row is past retention.")

    return daily_purge


def after_update() -> dg.AutomationCondition[Any]:
    """An `automation_condition` that runs each partition of an asset whose inputs were updated, however old it is.

    A new asset also gets the partitions for which there is input already. `AutomationCondition.eager()` would skip
    all but the latest day, and wait for days that have no file.
    """
    condition = dg.AutomationCondition
    can_be_filled = (condition.missing() & condition.any_deps_match(~condition.missing())).newly_true()
    due = condition.any_deps_updated() | can_be_filled
    # An update that comes while the asset runs must lead to another run.
    handled = condition.newly_requested() & ~condition.any_deps_updated()
    return (due.since(handled) & ~condition.in_progress()).with_label("after_update")
