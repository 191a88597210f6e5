"""Running the steps of slow stores, which have a lock of their own so that loading need not wait for them."""

import time
from collections.abc import Callable
from contextlib import suppress

from fr_assets.graph.graph import Graph
from fr_assets.graph.refresh import run_step
from fr_assets.graph.step import Run, Step
from fr_assets.home import Home
from fr_assets.resources.errors import FrAssetsError
from fr_assets.resources.health_record import Topic


def due_slow_steps(graph: Graph, run: Run) -> list[Step]:
    return [step for step in graph.slow_steps if step.is_due(run)]


def run_slow_steps(graph: Graph, run: Run, on_bug: Callable[[Exception], None]) -> None:
    """Call it within `Lake.publishing`, and outside `Lake.writing`."""
    for step in due_slow_steps(graph, run):
        started, written_before = time.monotonic(), len(run.report.written)
        run_step(graph, step, run, on_bug)
        if len(run.report.written) > written_before or step.title in run.report.failed:
            # However large the open day, its store is left alone for half of the time.
            pause = max(run.home.settings.republish_seconds, time.monotonic() - started)
            with suppress(FrAssetsError):
                run.home.health.note(Topic.RESTING, {step.title: str(time.time() + pause)})


def rested_slow_steps(graph: Graph, home: Home) -> list[Step]:
    """Those that a sensor may start again."""
    resting = home.health.notes(Topic.RESTING)
    return [step for step in graph.slow_steps if float(resting.get(step.title, 0)) <= time.time()]
