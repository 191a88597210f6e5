"""Retracting a task's output."""

from collections.abc import Sequence

from fr_assets.graph.staleness import EMPTY
from fr_assets.home import Home
from fr_assets.pipelines.backtrack.receipts import receipts_of
from fr_assets.pipelines.backtrack.settings import TASKS_FOLDER
from fr_assets.pipelines.backtrack.tables import task_table, task_table_name
from fr_assets.pipelines.backtrack.task import files_in
from fr_assets.resources.change import Change
from fr_assets.resources.errors import FrAssetsError


def tasks_among(home: Home, filenames: Sequence[str]) -> list[str]:
    """The names that belong to tasks with output, rather than to raw files."""
    raw = home.ledger.files_named(filenames)
    return [
        name for name in filenames if name not in raw and receipts_of(home.ledger, task_table(task_table_name(name)))
    ]


def retract_tasks(home: Home, filenames: Sequence[str]) -> None:
    """Removes the tasks' output for all dates. Project numbers and property types are kept."""
    tables = [task_table(task_table_name(name)) for name in filenames]
    for file in files_in(home.folder / TASKS_FOLDER):
        if task_table(task_table_name(file.name)) in tables:
            raise FrAssetsError(f"The task {file} would run again by itself: move it out of that folder first.")
    with home.lake.writing():
        emptied = {(table, day): EMPTY for table in tables for day in receipts_of(home.ledger, table)}
        home.lake.commit(Change(partitions=emptied))
