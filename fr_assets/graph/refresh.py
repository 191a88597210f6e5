"""Bringing tables up to date: what is to do, and doing it step by step."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial

import duckdb

from fr_assets.graph.built_in_checks import FAILED_STEP, LEFTOVER_FILE, ONE_HOME_WRITES
from fr_assets.graph.checking import run_owed_checks, tables_to_check
from fr_assets.graph.failures import explain_failure
from fr_assets.graph.graph import Graph
from fr_assets.graph.inspection import inspect_lake, set_aside_strays, strays
from fr_assets.graph.merging import merge_small_files
from fr_assets.graph.publishing_thread import PublishingThread
from fr_assets.graph.salvage import salvage, unsearched_files
from fr_assets.graph.step import Request, Run, Step, Written
from fr_assets.graph.store_counts import count_published, was_never_counted
from fr_assets.home import Home
from fr_assets.resources import duck
from fr_assets.resources.errors import FrAssetsError
from fr_assets.resources.health_record import PURGING, StoredFinding, Topic
from fr_assets.resources.piece_files import is_merged
from fr_assets.resources.table import Table
from fr_assets.text.sentences import listed


@dataclass
class Plan:
    work: dict[Step, Mapping[str, str]] = field(default_factory=dict)
    # The tables that are stale, and all that are made from them.
    stale: set[str] = field(default_factory=set)
    # Tables that need a run even if they are not stale: for their checks, and to try again or tidy up.
    unchecked: set[str] = field(default_factory=set)
    unfinished: set[str] = field(default_factory=set)
    # Why a step could not say what is stale: its store is down, for one.
    blocked: dict[Step, str] = field(default_factory=dict)

    @property
    def selection(self) -> set[str]:
        return self.stale | self.unchecked | self.unfinished

    @property
    def obstacles(self) -> list[str]:
        return list(dict.fromkeys(self.blocked.values()))


def plan(graph: Graph, home: Home, request: Request, steps: Iterable[Step] | None = None) -> Plan:
    """Looks at names, sizes and the ledger, and reads no data, so that sensors can ask every few seconds."""
    result = Plan()
    facts = home.health.notes(Topic.LEDGER)
    unchecked = tables_to_check(graph, home) | {key for key, t in graph.tables.items() if was_never_counted(t, facts)}
    unfinished = {each.asset for each in home.health.findings(check_name=FAILED_STEP)}
    unfinished |= {each.asset for each in strays(home) if each.check_name == LEFTOVER_FILE or request.repair}
    unfinished |= {piece.table_name for piece in unsearched_files(home, graph.lake_tables).values()}
    if request.repair:
        unfinished |= {each.asset for each in home.health.findings(check_name=ONE_HOME_WRITES)}
    for step in graph.steps if steps is None else steps:
        if not (selected := {table.key for table in step.outputs if request.selects(table)}):
            continue
        try:
            if work := step.stale(home, request):
                result.work[step] = work
                result.stale |= graph.with_descendants(table.key for table in step.tables_for(work))
            result.unchecked |= selected & unchecked
            result.unfinished |= selected & unfinished
        except FrAssetsError as error:
            result.blocked[step] = str(error)
    if request.selection is not None:
        result.stale &= request.selection
    return result


def refresh(graph: Graph, run: Run, on_bug: Callable[[Exception], None]) -> None:
    """Runs the selected steps in order, as the lake's writer. A failure holds up only what is made from its tables.

    The slow steps are left to `slow_steps.py`.
    """
    run.report.load_errors = graph.load_errors
    selected = list(filter(run.request.selects, graph.lake_tables))
    inspect_lake(run.home, graph.lake_tables, progress=run.progress)
    damaged = {piece.path for piece in run.home.ledger.damaged_pieces(*selected)}
    salvage(run.home, selected)
    if run.request.purge:
        # Tables that are made from private rows are brought up to date before those rows are deleted.
        _run_steps(graph, replace(run, request=replace(run.request, purge=False)), on_bug)
        run = _without_needed_rows(graph, run)
        run.home.health.note(Topic.LEDGER, {PURGING: ""})
    _run_steps(graph, run, on_bug)
    if PURGING in run.home.health.notes(Topic.LEDGER) and not _private_and_still_needed(graph, run):
        run.home.health.note(Topic.LEDGER, {PURGING: None})
    mended = sorted(damaged - {piece.path for piece in run.home.ledger.damaged_pieces(*selected)})
    if mended := [path for path in mended if is_merged(path) or (run.home.lake.root / path).exists()]:
        run.report.notices.append(f"Replaced missing or damaged files of the lake: {listed(mended)}.")
    set_aside_strays(run, selected)
    _checkpoint_and_merge(graph, run)


def _checkpoint_and_merge(graph: Graph, run: Run) -> None:
    """This only makes later runs cheaper, so it fails none."""
    try:
        checkpoints = {step.title: step.checkpoint(run.home) for step in graph.steps}
        run.home.health.note(Topic.CHECKPOINTS, {title: value for title, value in checkpoints.items() if value})
        merge_small_files(run, graph.lake_tables)
    except (FrAssetsError, OSError, duckdb.Error) as error:
        run.report.notices.append(
            f"{explain_failure(error, 'checkpoints or merged files', [])} The next run tidies up."
        )


def _private_and_still_needed(graph: Graph, run: Run) -> set[str]:
    private = [key for key, table in graph.tables.items() if table.private]
    return {key for key in private if graph.with_descendants([key]) & run.report.held_up}


def _without_needed_rows(graph: Graph, run: Run) -> Run:
    """The purge, less the private tables that a table which is behind is still to be made from."""
    if not (needed := _private_and_still_needed(graph, run)):
        return run
    run.report.failures.append(f"Not purged until what is made from them is up to date: {', '.join(sorted(needed))}.")
    return replace(run, request=replace(run.request, selection=frozenset(graph.tables.keys() - needed)))


def _run_steps(graph: Graph, run: Run, on_bug: Callable[[Exception], None]) -> None:
    with PublishingThread(graph.steps, run) as thread:
        publishing = []
        for step in graph.steps:
            if step.is_slow or not step.is_due(run):
                continue
            if step.outputs[0].store == "lake":
                run_step(graph, step, replace(run, publish_ahead=thread.publish_ahead), on_bug)
            else:
                publishing.append(thread.submit(partial(run_step, graph, step, thread.stoppable_run, on_bug)))
        for each in publishing:
            each.result()
    for bug in thread.bugs:
        on_bug(bug)


def run_step(graph: Graph, step: Step, run: Run, on_bug: Callable[[Exception], None]) -> None:
    home, written = run.home, dict[tuple[Table, date], Written]()
    selected = list(filter(run.request.selects, step.outputs))
    failures = []
    try:
        for each in step.run(run):
            written[each.table, each.partition] = each
        if step.outputs[0].store != "lake":
            count_published(graph, home, step, written.values())
        run.progress(f"Checking {step.title}")
        run_owed_checks(graph, home, step)
    except Exception as error:
        duck.raise_if_interrupted(error)
        if not isinstance(error, FrAssetsError):
            on_bug(error)
        failure = explain_failure(error, step.title, step.rule_files)
        if failure not in run.report.failures:
            run.report.failures.append(failure)
        failed = [table.key for table in _left_unwritten(step, run) if table in selected]
        failures = [StoredFinding(key, FAILED_STEP, date.min, failure) for key in failed]
        run.report.failed.update(failed)
        if step.failure_blocks_downstream:
            run.report.held_up.update(graph.with_descendants(table.key for table in step.outputs))
    run.report.written.extend(written.values())
    keys = {table.key for table in selected}
    # On a full disk the failure cannot be stored, but the work stays stale.
    with suppress(FrAssetsError):
        earlier = [each for each in home.health.findings(check_name=FAILED_STEP) if each.asset in keys]
        home.health.replace_findings(earlier, failures)


def _left_unwritten(step: Step, run: Run) -> list[Table]:
    with suppress(Exception):  # asking may fail as the step did
        if not step.failure_blocks_downstream and (work := step.stale(run.home, run.request)):
            return step.tables_for(work)
    return list(step.outputs)
