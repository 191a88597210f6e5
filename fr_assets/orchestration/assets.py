"""All tables as the assets of one step, in the manner of dagster-dbt.

A late file touches scattered days and months of many tables. As partitioned runs that would be a run for each
stretch of days and each change of grain, at seconds apiece. So a run without partitions writes whatever is stale,
and reports each partition by itself. A run with partitions, which is a backfill, also redoes those.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from graphlib import TopologicalSorter
from typing import Any

import dagster as dg

from fr_assets.catalog.catalog import Catalog
from fr_assets.graph.refresh import evaluate, refresh
from fr_assets.graph.step import Finding, Report, Request, Run, Written
from fr_assets.health.alerts import send_alerts
from fr_assets.home import Home
from fr_assets.orchestration.specs import asset_key, check_specs, table_specs
from fr_assets.query.views import update_outside_access
from fr_assets.resources.table import Days, Grain
from fr_assets.sensors.runs import AUTOMATIC_TAG, mark_lock_holder

RUN_REQUEST = "fr_run_request"
PURGE_TAG = "fr-assets/purge"
# Stops Dagster from recording a materialization of its own for an output; we record one for each partition written.
# The name is private to Dagster, whose version is pinned.
REPORTED_SEPARATELY = {"__source_asset_observation__": True}


@dataclass
class RunRequestResource:
    """Passes a command's request to its run, and the report back. A list of files is too long for run config."""

    open_home: Callable[[], Home]
    request: Request | None = None
    report: Report = field(default_factory=Report)
    progress: Callable[[str], None] = lambda _: None


def table_assets(catalog: Catalog) -> dg.AssetsDefinition:
    @dg.multi_asset(
        specs=list(table_specs(catalog)),
        check_specs=list(check_specs(catalog)),
        can_subset=True,
        backfill_policy=dg.BackfillPolicy.single_run(),
        required_resource_keys={RUN_REQUEST},
    )
    def tables(context: dg.AssetExecutionContext) -> Iterator[Any]:
        run_request: RunRequestResource = getattr(context.resources, RUN_REQUEST)
        run_request.progress("Waiting for another run to finish")
        with (
            run_request.open_home() as home,
            home.lake.writing(),
            mark_lock_holder(context.instance, context.run, home.folder / ".writer"),
        ):
            request = run_request.request or _request_of(context, catalog)
            run = Run(home, request, run_request.report if run_request.request else Report(), run_request.progress)
            for result in refresh(catalog, run, on_bug=lambda error: context.log.error(error, exc_info=error)):
                yield _materialization(result) if isinstance(result, Written) else _check_event(context, result)
            yield from _partitions_without_rows(context, catalog, run)
            yield from _checks_asked_for(context, catalog, run)
            run.report.failures += update_outside_access(home, catalog)
            send_alerts(home, run.report)
        _log_summary(context, catalog, run.report)
        if run.report.failures:
            raise dg.Failure(" ".join(run.report.failures))
        yield from _outputs(context, catalog)

    return tables


def assets_of_run(catalog: Catalog, keys: Iterable[str]) -> list[dg.AssetKey]:
    """The tables with all that they are made from: a run without partitions can have no partitioned input."""
    found = set(keys)
    while more := {parent for key in found for parent in catalog.parents[key] if parent in catalog.tables} - found:
        found |= more
    return [asset_key(key) for key in sorted(found)]


def _partition_keys(context: dg.AssetExecutionContext) -> list[str]:
    return list(context.partition_keys) if context.has_partition_key or context.has_partition_key_range else []


def _request_of(context: dg.AssetExecutionContext, catalog: Catalog) -> Request:
    selection = frozenset(key.to_user_string() for key in context.selected_asset_keys)
    if PURGE_TAG in context.run.tags:
        return Request(load=False, purge=True)
    request = Request(selection, settled_only=AUTOMATIC_TAG in context.run.tags)
    if not (keys := _partition_keys(context)):
        return request
    days = Days(date.fromisoformat(keys[0]), date.fromisoformat(keys[-1]))
    monthly = any(catalog.tables[key].grain is Grain.MONTH for key in selection)
    return replace(request, redo=days.widened_to(Grain.MONTH) if monthly else days)


def _materialization(written: Written) -> dg.AssetMaterialization:
    key = asset_key(written.table.key)
    if written.table.grain is Grain.WHOLE:
        return dg.AssetMaterialization(key, metadata={"dagster/row_count": written.rows, **written.details})
    metadata = {"dagster/partition_row_count": written.rows, **written.details}
    return dg.AssetMaterialization(key, partition=written.partition.isoformat(), metadata=metadata)


def _check_event(context: dg.AssetExecutionContext, finding: Finding) -> dg.AssetCheckEvaluation:
    check = finding.check
    if finding.problem:
        context.log.warning(f"{check.table.key}, {check.name}: {finding.problem}")
    # Not an AssetCheckResult, which Dagster cannot resolve in a step with both daily and monthly assets.
    return dg.AssetCheckEvaluation(
        asset_key=asset_key(check.table.key),
        check_name=check.name,
        passed=finding.problem is None,
        description=finding.problem,
        severity=dg.AssetCheckSeverity.WARN if check.warning else dg.AssetCheckSeverity.ERROR,
    )


def _partitions_without_rows(context: dg.AssetExecutionContext, catalog: Catalog, run: Run) -> Iterator[Any]:
    """A backfill from the UI ends only when each of its partitions has an event, even one with nothing to do."""
    if run.request.settled_only or run.request.purge or getattr(context.resources, RUN_REQUEST).request:
        return
    reported = {(each.table, each.partition) for each in run.report.written}
    for key in sorted((run.request.selection or set()) - run.report.held_up):
        table = catalog.tables[key]
        partitions = [date.min] if table.grain is Grain.WHOLE else map(date.fromisoformat, _partition_keys(context))
        for partition in partitions:
            if (table, partition) not in reported:
                unchanged = None if table.grain is Grain.WHOLE else partition.isoformat()
                yield dg.AssetMaterialization(asset_key(key), "Nothing to do.", partition=unchanged)


def _checks_asked_for(context: dg.AssetExecutionContext, catalog: Catalog, run: Run) -> Iterator[Any]:
    """A check that was asked for although its table was not written looks at the latest partition."""
    done = [finding.check for finding in run.report.findings]
    for check in catalog.checks:
        key = dg.AssetCheckKey(asset_key(check.table.key), check.name)
        if key in context.selected_asset_check_keys and check not in done and check.table.key not in run.report.held_up:
            yield _check_event(context, evaluate(check, run, catalog.latest_partitions(run.home, check.table)))


def _outputs(context: dg.AssetExecutionContext, catalog: Catalog) -> Iterator[dg.Output[None]]:
    """Lets the run's other assets start. Dagster wants a table's output before those of the tables made from it."""
    for key in TopologicalSorter(catalog.parents).static_order():
        if asset_key(key) in context.selected_asset_keys:
            yield dg.Output(None, context.output_for_asset_key(asset_key(key)), REPORTED_SEPARATELY)


def _log_summary(context: dg.AssetExecutionContext, catalog: Catalog, report: Report) -> None:
    for source in catalog.sources:
        if loaded := [record for record in report.loaded if record.source == source.name]:
            counts: dict[str, Any] = {
                "files loaded": len(loaded),
                "last file": loaded[-1].filename,
                "lines consumed": sum(record.consumed for record in loaded),
                "lines ignored": sum(sum(record.ignored.values()) for record in loaded),
                "lines invalid": sum(sum(record.invalid.values()) for record in loaded),
            }
            context.log_event(dg.AssetObservation(asset_key(source.key), metadata=counts))
    for notice in report.notices:
        context.log.warning(notice)
    for error in report.load_errors:
        context.log.error(error)
