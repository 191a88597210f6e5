"""Bringing tables up to date: what is to do, and doing it step by step."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial

from fr_assets.graph.failures import explain_failure
from fr_assets.graph.graph import Graph
from fr_assets.graph.publishing import PublishingThread
from fr_assets.graph.step import Check, Finding, Request, Run, Step, Written
from fr_assets.home import Home
from fr_assets.resources import duck
from fr_assets.resources.errors import FrAssetsError


@dataclass
class Plan:
    # The tables that are stale, and all that are made from them.
    selection: set[str] = field(default_factory=set)
    work: dict[Step, Mapping[str, str]] = field(default_factory=dict)
    # Why a step could not say what is stale: its store is down, for one.
    obstacles: list[str] = field(default_factory=list)
    blocked: set[str] = field(default_factory=set)


def plan(graph: Graph, home: Home, request: Request, steps: Iterable[Step] | None = None) -> Plan:
    """Looks at names, sizes and the ledger, and reads no data, so that sensors can ask every few seconds."""
    result = Plan()
    for step in graph.steps if steps is None else steps:
        if not any(map(request.selects, step.outputs)):
            continue
        try:
            if work := step.stale(home, request):
                result.work[step] = work
                result.selection |= graph.with_descendants(table.key for table in step.tables_for(work))
        except FrAssetsError as error:
            result.blocked |= {table.key for table in step.outputs}
            result.obstacles = list(dict.fromkeys([*result.obstacles, str(error)]))
    if request.selection is not None:
        result.selection &= request.selection
    return result


def refresh(graph: Graph, run: Run, on_bug: Callable[[Exception], None]) -> Iterator[Written | Finding]:
    """Runs the selected steps in order, as the lake's writer. A failure holds up only what is made from its tables."""
    run.report.load_errors = graph.load_errors
    if run.request.purge:
        # Tables that are made from private rows are brought up to date before those rows are deleted.
        yield from refresh(graph, replace(run, request=replace(run.request, purge=False)), on_bug)
        private = [key for key, table in graph.tables.items() if table.private]
        if needed := {key for key in private if graph.with_descendants([key]) & run.report.held_up}:
            run.report.failures.append(
                f"Not purged until what is made from them is up to date: {', '.join(sorted(needed))}."
            )
            run = replace(run, request=replace(run.request, selection=frozenset(graph.tables.keys() - needed)))
    with PublishingThread(graph.steps, run) as thread:
        publishing: list[Future[list[Written | Finding]]] = []
        for step in graph.steps:
            if not step.is_due(run):
                continue
            if step.outputs[0].store == "lake":
                yield from _run_step(graph, step, replace(run, publish_ahead=thread.publish_ahead), on_bug)
            else:
                publishing.append(thread.submit(partial(list, _run_step(graph, step, thread.stoppable_run, on_bug))))
        for each in publishing:
            yield from each.result()
    for bug in thread.bugs:
        on_bug(bug)


def _run_step(graph: Graph, step: Step, run: Run, on_bug: Callable[[Exception], None]) -> Iterator[Written | Finding]:
    written: dict[object, Written] = {}
    failed = False
    try:
        for each in step.run(run):
            written[each.table, each.partition] = each
    except Exception as error:
        duck.raise_if_interrupted(error)
        if not isinstance(error, FrAssetsError):
            on_bug(error)
        if (failure := explain_failure(error, step.title, step.rule_files)) not in run.report.failures:
            run.report.failures.append(failure)
        if failed := step.failure_blocks_downstream:
            run.report.held_up.update(graph.with_descendants(table.key for table in step.outputs))
    run.report.written.extend(written.values())
    yield from written.values()
    for table in () if failed else step.outputs:
        if partitions := sorted(each.partition for each in written.values() if each.table == table):
            run.progress(f"Checking {table.key}")
            yield from (evaluate(check, run, partitions) for check in graph.checks_of(table))


def evaluate(check: Check, run: Run, partitions: list[date]) -> Finding:
    try:
        finding = Finding(check, check.find_problem(run.home, partitions))
    except Exception as error:  # it may be a user's code
        duck.raise_if_interrupted(error)
        finding = Finding(check, f"The check could not run: {error}")
    run.report.findings.append(finding)
    return finding
