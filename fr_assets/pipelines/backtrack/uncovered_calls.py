"""The warning for results that were made with a function for which Trino's answers are not on record."""

from fr_assets.graph.step import Check
from fr_assets.home import Home
from fr_assets.pipelines.backtrack.receipts import receipts_of
from fr_assets.pipelines.backtrack.registry import Registry
from fr_assets.pipelines.backtrack.tables import TA_RECORDS, task_table


def warning(task_name: str, uncovered: str) -> str:
    return f"{task_name} uses {uncovered}, which runs by DuckDB's rules: Trino may give another answer, or refuse it."


def _warnings(home: Home) -> dict[str, str]:
    """Of each task's latest such result. A task that was imported once counts too, though it is no asset."""
    return {
        f"functions in {name}": warning(name, receipt.uncovered)
        for table, name in Registry.load(home).tasks.items()
        for receipt in receipts_of(home.ledger, task_table(table))
        if receipt.uncovered
    }


TASKS_AGREE_WITH_TRINO = Check(
    TA_RECORDS,
    "tasks_agree_with_trino",
    "Every function that the backtrack tasks call has been compared with a real Trino.",
    lambda _home, _days: None,
    warning=True,
    watch=_warnings,
)
