"""Running the assets in this process, for the command line. The run shows in the UI like any other."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import dagster as dg
import sqlalchemy as sa
from filelock import FileLock

from fr_assets.catalog.catalog import Catalog
from fr_assets.graph.step import Report, Request
from fr_assets.health.look import Health
from fr_assets.home import Home
from fr_assets.orchestration.assets import RUN_REQUEST, RunRequestResource, assets_of_run, table_assets
from fr_assets.orchestration.instance import prepare_instance
from fr_assets.orchestration.partitions import data_spans
from fr_assets.orchestration.specs import IO_MANAGER, source_specs
from fr_assets.orchestration.tags import COMMAND_TAG
from fr_assets.resources.dagster_io import LakeIOManager
from fr_assets.resources.errors import StoreError

QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
# A command's output is on the terminal. Capturing it takes four more processes, and two print tracebacks at Ctrl-C.
NO_CAPTURE = {
    "compute_logs": {"module": "dagster.core.storage.noop_compute_log_manager", "class": "NoOpComputeLogManager"}
}
INTERRUPTIONS = {"DagsterExecutionInterruptedError", "KeyboardInterrupt"}


@contextmanager
def open_instance(home: Home) -> Iterator[dg.DagsterInstance]:
    folder = prepare_instance(home)
    try:
        # Two processes that both find no tables would both create them.
        with FileLock(folder / ".lock"):
            instance = dg.DagsterInstance.local_temp(str(folder), NO_CAPTURE)
            _ = instance.run_storage, instance.event_log_storage, instance.schedule_storage
        with instance:
            yield instance
    except (sa.exc.DBAPIError, sqlite3.Error) as error:
        place = "FR_DAGSTER_MYSQL_URL" if home.settings.dagster_mysql_url else f"the free space in {folder}"
        raise StoreError(f"Dagster cannot record its run ({getattr(error, 'orig', error)}): check {place}.") from None


def launch(
    home: Home, catalog: Catalog, request: Request, selection: set[str], command: str, progress: Callable[[str], None]
) -> tuple[Report, Health | None]:
    """There is no health if the run did not get as far as sending its alerts."""
    run_request = RunRequestResource(lambda: Home(home.folder, home.settings), request, progress=progress)
    report = run_request.report
    resources = {RUN_REQUEST: run_request, IO_MANAGER: LakeIOManager(home.folder, catalog.tables)}
    tables = table_assets(catalog, data_spans(home, catalog))
    definitions = dg.Definitions(assets=[*source_specs(catalog, home.inbox), tables], resources=resources)
    job = definitions.resolve_implicit_global_asset_job_def()
    job = job.get_subset(asset_selection=set(assets_of_run(catalog, selection)), asset_check_selection=set())
    try:
        with open_instance(home) as instance:
            result = job.execute_in_process(QUIET, instance, raise_on_error=False, tags={COMMAND_TAG: command})
    except StoreError as error:
        report.failures.append(str(error))
        return report, None
    if not result.success:
        errors = [getattr(event.event_specific_data, "error", None) for event in result.all_events if event.is_failure]
        roots = [error.cause or error for error in errors if error]
        # The step raises `Failure` for what the report already has.
        if not report.failures and not any(each.cls_name == "Failure" for each in roots):
            causes = [each.message.strip() for each in roots if each.cls_name not in INTERRUPTIONS]
            report.failures += causes[:1] or ["The run was interrupted; the next one finishes its work."]
    return report, run_request.health
