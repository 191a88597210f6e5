"""The Dagster code location: the one place that wires assets, checks, sensors and resources."""

from functools import partial

import dagster as dg

from fr_assets.catalog import Catalog
from fr_assets.graph.refresh import plan
from fr_assets.graph.step import Request
from fr_assets.home import Home
from fr_assets.orchestration.assets import RESOURCE, Order, table_assets
from fr_assets.orchestration.specs import asset_key, source_specs
from fr_assets.settings import home_folder, load_settings
from resources.sql import fingerprint
from sensors.work import Retries, Work, work_sensor

folder = home_folder()
settings = load_settings(folder)
catalog = Catalog(settings, folder)
tables = table_assets(catalog)
open_home = partial(Home, folder, settings)


def find_work(of_files: bool) -> Work:
    with open_home() as home:
        if home.lake.has_writer():
            return Work(obstacles=["A run is in progress."])
        steps = [step for step in catalog.steps if (step is catalog.ingest) == of_files]
        found = plan(catalog, home, Request(settled_only=True), steps)
    return Work(
        assets=[asset_key(key) for key in sorted(found.selection)],
        signature=fingerprint([(step.title, work) for step, work in found.work.items()]),
        obstacles=found.obstacles,
    )


retries = Retries(settings.attempts, settings.retry_seconds)
new_files = work_sensor(
    "new_files",
    "Loads new and changed files from the inbox once they have settled, and updates all that depends on them.",
    partial(find_work, of_files=True),
    tables,
    settings.sensor_seconds,
    retries,
)
stale_partitions = work_sensor(
    "stale_partitions",
    "Brings up to date every day and month whose inputs or rules have changed, or that a store lacks.",
    partial(find_work, of_files=False),
    tables,
    settings.sensor_seconds * 5,
    retries,
)

defs = dg.Definitions(
    assets=[*source_specs(catalog), tables],
    sensors=[new_files, stale_partitions],
    resources={RESOURCE: Order(open_home)},
    executor=dg.in_process_executor,
)
