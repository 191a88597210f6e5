"""What backtrack adds to the core: a step for each task, the projects' views, and retracting a task."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from fr_assets.catalog.hooks import Hooks
from fr_assets.graph.step import Step
from fr_assets.home import Home
from fr_assets.pipelines.backtrack.namesakes import Namesakes
from fr_assets.pipelines.backtrack.retract import retract_tasks, tasks_among
from fr_assets.pipelines.backtrack.settings import TASKS_FOLDER
from fr_assets.pipelines.backtrack.step import TaskStep
from fr_assets.pipelines.backtrack.tables import task_table_name
from fr_assets.pipelines.backtrack.task import files_in, read_tasks
from fr_assets.pipelines.backtrack.views import project_views
from fr_assets.resources.table import Table


@dataclass(frozen=True)
class Import:
    """Task files from anywhere, to be run for one reference time."""

    files: Sequence[Path]
    reference: datetime


class BacktrackHooks(Hooks):
    folders = (TASKS_FOLDER,)

    def __init__(self, given: Import | None) -> None:
        self._references = dict.fromkeys(given.files, given.reference) if given else {}

    def steps_reading(self, tables: Sequence[Table], home_folder: Path) -> Sequence[Step]:
        lake = _readable_tables(tables)
        tasks = read_tasks(files_in(home_folder / TASKS_FOLDER), list(self._references), lake)
        peers = set(tasks)
        steps = [
            [TaskStep(task, lake, peers, self._references.get(task.path)) for task in each] for each in tasks.values()
        ]
        return [Namesakes(each) for each in steps]

    def resolve_alias(self, name: str) -> str:
        return task_table_name(name)

    def views(self, home: Home, live: bool, wanted: Callable[[str], bool]) -> Iterable[str]:
        return project_views(home, live, wanted)

    def retractable(self, home: Home, names: Sequence[str]) -> list[str]:
        return tasks_among(home, names)

    def retract(self, home: Home, names: Sequence[str]) -> None:
        retract_tasks(home, names)


def _readable_tables(tables: Iterable[Table]) -> dict[str, list[Table]]:
    """The public lake tables by name, and the parts of one table also under its name."""
    found = defaultdict(list)
    for table in tables:
        if table.store == "lake" and not table.private:
            for name in {table.name, table.top_folder}:
                found[name].append(table)
    return dict(found)
