"""All tables as the assets of one step, in the manner of dagster-dbt.

A late file touches scattered days and months of many tables. As partitioned runs that would be a run for each
stretch of days and each change of grain, at seconds apiece. So a run without partitions writes whatever is stale,
and reports each partition by itself. A run with partitions, which is a backfill, also redoes those.
"""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field, replace
from datetime import date
from graphlib import TopologicalSorter
from typing import Any

import dagster as dg

from fr_assets.catalog.catalog import Catalog
from fr_assets.graph.built_in_checks import CheckKey
from fr_assets.graph.refresh import refresh
from fr_assets.graph.slow_steps import due_slow_steps, run_slow_steps
from fr_assets.graph.step import Report, Request, Run
from fr_assets.health.alerts import send_alerts
from fr_assets.health.look import Health, look
from fr_assets.health.problem import Severity
from fr_assets.health.unreported import unreported_checks
from fr_assets.health.verify import verify
from fr_assets.home import Home
from fr_assets.orchestration.events import Reporter, adopt_instance, evaluation, event_log_kept_open
from fr_assets.orchestration.outcome import mark_failed_partitions, sound_partitions
from fr_assets.orchestration.partitions import Spans
from fr_assets.orchestration.pruning import prune_or_warn
from fr_assets.orchestration.specs import asset_key, check_specs, table_specs
from fr_assets.orchestration.tags import PURGE_TAG, SLOW_SENSOR
from fr_assets.query.views import update_outside_access
from fr_assets.resources.database import ANSWER_SECONDS
from fr_assets.resources.errors import FrAssetsError
from fr_assets.resources.health_record import Topic
from fr_assets.resources.table import Days, Grain
from fr_assets.sensors.runs import AUTOMATIC_TAG, mark_lock_holder
from fr_assets.text.sentences import listed

RUN_REQUEST = "fr_run_request"
PROBLEMS_LOGGED = 10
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
    # As the run left it.
    health: Health | None = None


def table_assets(catalog: Catalog, spans: Spans) -> dg.AssetsDefinition:
    @dg.multi_asset(
        specs=list(table_specs(catalog, spans)),
        check_specs=list(check_specs(catalog, catalog.tables)),
        can_subset=True,
        backfill_policy=dg.BackfillPolicy.single_run(),
        required_resource_keys={RUN_REQUEST},
    )
    def tables(context: dg.AssetExecutionContext) -> Iterator[Any]:
        run_request: RunRequestResource = getattr(context.resources, RUN_REQUEST)
        request = run_request.request or _request_of(context, catalog)
        report = run_request.report if run_request.request else Report()
        run_request.progress("Waiting for another run to finish")
        with run_request.open_home() as home:
            if not context.selected_asset_keys:
                # Execute, on checks alone.
                checked = [catalog.tables[key.asset] for key in _selected_checks(context)]
                report.failures += verify(home, catalog, checked, Days(), run_request.progress)
            health = yield from _refresh_and_report(
                context, catalog, Run(home, request, report, run_request.progress), by_hand=not run_request.request
            )
            run_request.health = health
        _log_summary(context, report, health)
        if failures := [*report.failures, *([f"Refused {listed(report.refused)}."] if report.refused else [])]:
            raise dg.Failure(" ".join(failures))
        yield from _outputs(context, catalog)

    return tables


def _refresh_and_report(
    context: dg.AssetExecutionContext, catalog: Catalog, run: Run, by_hand: bool
) -> Generator[Any, None, Health]:
    home, report = run.home, run.report

    def on_bug(error: Exception) -> None:
        context.log.error(error, exc_info=error)

    with ExitStack() as locks:

        def hold(lock: AbstractContextManager[object], holder_file: str) -> None:
            locks.enter_context(lock)
            locks.enter_context(mark_lock_holder(context.instance, context.run, home.folder / holder_file))

        try:
            if context.run.tags.get(AUTOMATIC_TAG) != SLOW_SENSOR:
                hold(home.lake.writing(), ".writer")
                _owe_what_is_planned(context, catalog, home)
                refresh(catalog, run, on_bug)
                report.failures += update_outside_access(home, catalog)
            if due_slow_steps(catalog, run):
                locks.close()
                run.progress("Waiting for another run to finish publishing")
                hold(home.lake.publishing(), ".publisher")
                run_slow_steps(catalog, run, on_bug)
        except FrAssetsError as error:
            report.failures.append(str(error))
            report.held_up.update(catalog.tables)
        if not home.lake.is_writer:
            hold(home.lake.writing(), ".writer")
        health = look(home, catalog, report.failures, inspect=False)
        report.notices += filter(None, [send_alerts(home, health)])
        if health.is_complete:
            with event_log_kept_open(context.instance, context.run.run_id):
                yield from _events(context, catalog, run, health, by_hand)
        report.notices += prune_or_warn(context.instance, home.settings.keep_runs)
    return health


def source_checks(catalog: Catalog) -> dg.AssetChecksDefinition:
    """Runs and the health sensor report these by themselves. This is what Execute runs."""

    @dg.multi_asset_check(
        specs=list(check_specs(catalog, {key.asset for key in catalog.described_checks} - catalog.tables.keys())),
        can_subset=True,
        required_resource_keys={RUN_REQUEST},
    )
    def sources(context: dg.AssetCheckExecutionContext) -> Iterator[Any]:
        with getattr(context.resources, RUN_REQUEST).open_home() as home:
            asked = _selected_checks(context)
            results = unreported_checks(home, catalog, look(home, catalog), asked)
        yield from (evaluation(key, results[key]) for key in asked)

    return sources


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
    if context.run.tags.get(AUTOMATIC_TAG) == SLOW_SENSOR:
        selection &= catalog.slow_keys
    request = Request(selection, settled_only=AUTOMATIC_TAG in context.run.tags)
    if not (keys := _partition_keys(context)):
        return request
    days = Days(date.fromisoformat(keys[0]), date.fromisoformat(keys[-1]))
    monthly = any(catalog.tables[key].grain is Grain.MONTH for key in selection)
    return replace(request, redo=days.widened_to(Grain.MONTH) if monthly else days)


def _selected_checks(context: dg.AssetExecutionContext | dg.AssetCheckExecutionContext) -> list[CheckKey]:
    return [CheckKey(each.asset_key.to_user_string(), each.name) for each in context.selected_asset_check_keys]


def _owe_what_is_planned(context: dg.AssetExecutionContext, catalog: Catalog, home: Home) -> None:
    """If this run is killed, Dagster shows these as failed until they are reported again."""
    adopt_instance(home, catalog, context.instance)
    home.health.note(Topic.REPORTED_CHECKS, dict.fromkeys(map(str, _selected_checks(context)), ""))
    if days := list(map(date.fromisoformat, _partition_keys(context))):
        selected = (catalog.tables[key.to_user_string()] for key in context.selected_asset_keys)
        home.health.report_again((table, Days(days[0], days[-1])) for table in selected)


def _events(
    context: dg.AssetExecutionContext, catalog: Catalog, run: Run, health: Health, by_hand: bool
) -> Iterator[Any]:
    home, report, request = run.home, run.report, run.request
    days = list(map(date.fromisoformat, _partition_keys(context)))
    from_the_ui = by_hand and not request.settled_only and not request.purge
    tables = [catalog.tables[key.to_user_string()] for key in context.selected_asset_keys]
    wants_events = from_the_ui or report.failures or report.refused
    home.pgehres.set_answer_seconds(ANSWER_SECONDS)  # rows may have to be counted
    sound, reasons = sound_partitions(home, catalog, health, report, tables if wants_events else (), days)
    report.failures += reasons if from_the_ui else []
    if not days:
        mark_failed_partitions(context, home, catalog, report)
    yield from Reporter(home, catalog, context.instance, health, sound, _selected_checks(context)).events()


def _outputs(context: dg.AssetExecutionContext, catalog: Catalog) -> Iterator[dg.Output[None]]:
    """Lets the run's other assets start. Dagster wants a table's output before those of the tables made from it."""
    for key in TopologicalSorter(catalog.parents).static_order():
        if asset_key(key) in context.selected_asset_keys:
            yield dg.Output(None, context.output_for_asset_key(asset_key(key)), REPORTED_SEPARATELY)


def _log_summary(context: dg.AssetExecutionContext, report: Report, health: Health) -> None:
    for notice in dict.fromkeys(report.notices):
        context.log.warning(notice)
    selected = {key.to_user_string() for key in context.selected_asset_keys}
    problems = [
        each
        for each in health.problems
        if each.waiting_for is None and (not each.shown_on or any(key.asset in selected for key in each.shown_on))
    ]
    for problem in problems[:PROBLEMS_LOGGED]:
        (context.log.error if problem.severity == Severity.ERROR else context.log.warning)(str(problem))
