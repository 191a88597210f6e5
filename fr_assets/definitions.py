"""The Dagster code location: the one place that wires assets, checks, sensors, the schedule and resources."""

from functools import partial

import dagster as dg

from fr_assets.catalog import Catalog
from fr_assets.graph.refresh import plan
from fr_assets.graph.step import Request
from fr_assets.home import Home
from fr_assets.ingest.tables import REJECTED_LINES
from fr_assets.orchestration.assets import PURGE_TAG, RESOURCE, Order, assets_of_run, table_assets
from fr_assets.orchestration.specs import source_specs
from fr_assets.settings import home_folder, load_settings
from resources.sql import fingerprint
from sensors.work import Retries, Work, work_sensor

folder = home_folder()
settings = load_settings(folder)
catalog = Catalog(settings, folder)
tables = table_assets(catalog)


def find_work(request: Request, of_files: bool) -> Work:
    # Settings and tasks are read afresh, as the run will read them: else the two would disagree on what is stale.
    with Home(folder) as home:
        if home.lake.has_writer() and not request.purge:
            return Work(obstacles=["A run is in progress."])
        current = Catalog(home.settings, folder)
        found = plan(current, home, request, [step for step in current.steps if (step is current.ingest) == of_files])
    return Work(
        assets=assets_of_run(catalog, found.selection & catalog.tables.keys()),
        signature=fingerprint([(step.title, work) for step, work in found.work.items()]),
        obstacles=found.obstacles,
    )


retries = Retries(settings.attempts, settings.retry_seconds)
new_files = work_sensor(
    "new_files",
    "Loads new and changed files from the inbox once they have settled, and updates all that depends on them.",
    partial(find_work, Request(settled_only=True), of_files=True),
    tables,
    settings.sensor_seconds,
    retries,
)
stale_partitions = work_sensor(
    "stale_partitions",
    "Brings up to date every day and month whose inputs or rules have changed, or that a store lacks.",
    partial(find_work, Request(), of_files=False),
    tables,
    settings.sensor_seconds * 5,
    retries,
)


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
    if find_work(Request(load=False, purge=True), of_files=True).assets:
        return dg.RunRequest()
    return dg.SkipReason("No private row is past retention.")


defs = dg.Definitions(
    assets=[*source_specs(catalog), tables],
    sensors=[new_files, stale_partitions],
    schedules=[daily_purge],
    resources={RESOURCE: Order(partial(Home, folder, settings))},
    executor=dg.in_process_executor,
)
