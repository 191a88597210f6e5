"""The thorough comparison of the ledger, the lake's content and every store. Its results go on the health record."""

from collections.abc import Callable, Collection

from fr_assets.graph.built_in_checks import NO_FILE_REFUSED, ONE_HOME_WRITES
from fr_assets.graph.checking import checkable, compare_store, run_check
from fr_assets.graph.graph import Graph
from fr_assets.graph.inspection import inspect_lake
from fr_assets.graph.step import Request
from fr_assets.graph.store_counts import correct_counts
from fr_assets.health.problem import Problem, Severity
from fr_assets.home import Home
from fr_assets.resources.database import ANSWER_SECONDS
from fr_assets.resources.errors import FrAssetsError
from fr_assets.resources.table import Days, Table


def verify(
    home: Home, graph: Graph, tables: Collection[Table], days: Days, progress: Callable[[str], None]
) -> list[str]:
    """Returns why something could not be compared. It takes a lock for one step at a time."""
    inspect_lake(home, graph.lake_tables, progress=progress)
    inspect_lake(home, [table for table in tables if table.store == "lake"], days, progress)
    home.pgehres.set_answer_seconds(ANSWER_SECONDS)
    failures = []
    for step in graph.steps:
        if not (chosen := [table for table in step.outputs if table in tables]):
            continue
        progress(f"Waiting to verify {step.title}")
        try:
            with home.lake.publishing() if step.is_slow else home.lake.writing():
                progress(f"Verifying {step.title}")
                compare_store(home, step, days)
                # The checks of a store that is behind would find only that.
                for table in () if step.outputs[0].store != "lake" and step.stale(home, Request()) else chosen:
                    for check in graph.checks_of(table):
                        run_check(home, check, checkable(home, check, days))
                    if table.store != "lake":
                        # Runs add to a busy day's count, which a row that was edited by hand puts off.
                        # This comes last, since the checks pass over a day that is counted as empty.
                        correct_counts(step, home, table, [s.partition for s in home.health.states(table, days=days)])
        except FrAssetsError as error:
            failures.append(str(error))
    return list(dict.fromkeys(failures))


def differences_among(problems: list[Problem], days: Days) -> list[Problem]:
    """Those which say that a table is wrong on these days, or may be. The rest are about what came in."""
    return [
        each
        for each in problems
        if each.check != NO_FILE_REFUSED
        and (each.severity == Severity.ERROR or each.check == ONE_HOME_WRITES or each.is_stale)
        and (each.days is None or (each.days.first <= days.last and days.first <= each.days.last))
    ]
