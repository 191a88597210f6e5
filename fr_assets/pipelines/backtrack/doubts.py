"""Why a task's stored result may be wrong although it ran, and the check that keeps saying so."""

from collections.abc import Sequence

from fr_assets.graph.step import Check
from fr_assets.home import Home
from fr_assets.pipelines.backtrack.receipts import receipts_of
from fr_assets.pipelines.backtrack.registry import Registry
from fr_assets.pipelines.backtrack.tables import TA_RECORDS, task_table

MAY_COUNT_TWICE = (
    "It may count adds or appends twice: which users it writes, or their #time, depends on adds that come after that "
    "#time. Give its rows a later #time."
)


def of_uncovered(functions: Sequence[str]) -> str:
    """Empty if there are none."""
    doubt = f"It runs {', '.join(functions)} by DuckDB's rules: Trino may give another answer, or refuse the query."
    return doubt if functions else ""


def warning(task_name: str, doubt: str) -> str:
    return f"The result of {task_name} is in doubt. {doubt}"


def _warnings(home: Home) -> dict[str, str]:
    """Of each task's latest such result. A task that was imported once counts too, though it is no asset."""
    return {
        f"task {name}": warning(name, receipt.doubt)
        for table, name in Registry.load(home).tasks.items()
        for receipt in receipts_of(home.ledger, task_table(table))
        if receipt.doubt
    }


NO_TASK_IN_DOUBT = Check(
    TA_RECORDS,
    "no_task_in_doubt",
    "The backtrack tasks call only functions that were compared with a real Trino, and count no add twice.",
    lambda _home, _days: None,
    warning=True,
    watch=_warnings,
)
