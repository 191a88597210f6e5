"""The backtrack pipeline: the base data, and a step for each task file."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from fr_assets.backtrack.base_data import RegisterProperties, base_source
from fr_assets.backtrack.samples import SHOWCASES, write_samples
from fr_assets.backtrack.step import TaskStep
from fr_assets.backtrack.tables import TA_PROPERTIES, TA_RECORDS
from fr_assets.backtrack.task import files_in, read_tasks
from fr_assets.pipeline import Pipeline
from fr_assets.settings import TASKS_FOLDER, Settings
from resources.table import Table


@dataclass(frozen=True)
class Import:
    """Task files from anywhere, to be run for one reference time."""

    files: Sequence[Path]
    reference: datetime


def backtrack(settings: Settings, home_folder: Path, others: Iterable[Pipeline], given: Import | None) -> Pipeline:
    lake = _readable_tables(table for pipeline in others for table in pipeline.tables)
    tasks = read_tasks(files_in(home_folder / TASKS_FOLDER), given.files if given else [], lake)
    peers = {task.table_name for task in tasks}
    steps = [
        TaskStep(task, lake, peers, given.reference if given and task.path in given.files else None) for task in tasks
    ]
    return Pipeline(
        name="backtrack",
        first_day=settings.first_day,
        sources=[base_source(settings)],
        steps=[RegisterProperties(), *steps],
        write_samples=write_samples,
        showcases=SHOWCASES,
    )


def _readable_tables(tables: Iterable[Table]) -> dict[str, list[Table]]:
    """The public lake tables by name, and the parts of one table also under its name."""
    found = defaultdict(list)
    for table in dict.fromkeys([*tables, TA_RECORDS, TA_PROPERTIES]):
        if table.store == "lake" and not table.private:
            for name in {table.name, table.folder.partition("/")[0]}:
                found[name].append(table)
    return dict(found)
