"""Retracting a task's output."""

from collections.abc import Sequence
from pathlib import Path

from fr_assets.home import Home
from fr_assets.ingest.raw_file import filename_of
from fr_assets.pipelines.backtrack.receipts import Receipt, place_of, receipts_of, replacing
from fr_assets.pipelines.backtrack.settings import TASKS_FOLDER
from fr_assets.pipelines.backtrack.tables import task_table, task_table_name
from fr_assets.pipelines.backtrack.task import appid_in, files_in
from fr_assets.resources.errors import FrAssetsError
from fr_assets.resources.table import Table


def tasks_among(home: Home, names: Sequence[str]) -> list[str]:
    """The names or paths that belong to tasks with output, rather than to raw files."""
    raw = home.ledger.files_named(map(filename_of, names))
    return [name for name in names if filename_of(name) not in raw and receipts_of(home.ledger, _table(name))]


def retract_tasks(home: Home, names: Sequence[str]) -> None:
    """Removes the tasks' output for all dates. Project numbers and property types are kept."""
    with home.lake.writing():
        for table, receipts in [(_table(name), _meant_by(home, name)) for name in names]:
            home.lake.commit(replacing(home.ledger, table, receipts))


def _table(name: str) -> Table:
    return task_table(task_table_name(Path(name).name))


def _meant_by(home: Home, name: str) -> list[Receipt]:
    """A path stands for the project that its file names or wrote to. A bare name must have only one."""
    stored = receipts_of(home.ledger, _table(name))
    appids = {each.appid for each in stored}
    if "/" in name:
        file = place_of(home, Path(name))
        appids &= {appid_in(Path(name)), *(each.appid for each in stored if each.file == file)}
    if not appids or (len(appids) > 1 and "/" not in name):
        tasks = {each.appid: f" ({home.folder / each.file})" if each.file else "" for each in stored}
        raise FrAssetsError(
            f"{Path(name).name} has rows in {' and '.join(appid + file for appid, file in sorted(tasks.items()))}: "
            "give the path of a file of that name whose appid is the one that you mean."
        )
    for task in files_in(home.folder / TASKS_FOLDER):
        if _table(task.name) == _table(name) and appid_in(task) in (None, *appids):
            raise FrAssetsError(f"The task {task} would run again by itself: move it out of that folder first.")
    return [each for each in stored if each.appid in appids]
