"""Task files: finding them, reading them, and checking their dependencies."""

import glob
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, time
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fr_assets.pipelines.backtrack import time_macros
from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.tables import task_table_name
from fr_assets.resources.errors import UsageError
from fr_assets.resources.table import Table

if TYPE_CHECKING:
    from fr_assets.pipelines.backtrack.reads import Reads

MAX_BYTES = 256 << 10
KEYS = ("appid", "type", "sql", "event_desc", "property_desc", "depends_on")
# An arbitrary reference time, for checking that macros and SQL are well formed.
SOME_TIME = datetime(2020, 1, 1)
END_OF_DAY = time(23, 59, 59, 999_000)


@dataclass(frozen=True)
class Definition:
    appid: str
    kind: str
    sql: str
    reads: "Reads"
    event_desc: Mapping[str, str]
    property_desc: Mapping[str, str]
    # The table name of each upstream task, mapped to its name as written in the file.
    depends_on: Mapping[str, str]
    unknown_keys: Sequence[str]
    # True for a user task whose `#time` comes from a clock.
    is_stamped: bool

    def stamp(self, reference: datetime) -> datetime | None:
        """When such a task's values count as set. A run for a whole date comes after all that happened on it."""
        if not self.is_stamped:
            return None
        return datetime.combine(reference.date(), END_OF_DAY) if reference.time() == time() else reference


@dataclass(frozen=True)
class Task:
    """Has either a definition or a problem."""

    path: Path
    definition: Definition | None = field(default=None, repr=False)
    problem: str | None = None

    @property
    def table_name(self) -> str:
        return task_table_name(self.path.name)


def files_in(folder: Path) -> list[Path]:
    """The task files in a folder. Hidden files are skipped, since editors and operating systems create them."""
    found = folder.glob("[!.]*.[jJ][sS][oO][nN]") if folder.is_dir() else ()
    return sorted(path for path in found if not path.is_dir())


def find_files(patterns: Iterable[str]) -> list[Path]:
    """Each pattern is a file, a folder or a wildcard."""
    found = []
    for pattern in patterns:
        path = Path(pattern).expanduser()
        matches = [path] if path.exists() else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
        files = [file for match in matches for file in (files_in(match) if match.is_dir() else [match])]
        if not files:
            raise UsageError(f"No task file matches {pattern}: give a .json file, a folder of them or a wildcard.")
        found += [file.parent.resolve() / file.name for file in files]
    return list(dict.fromkeys(found))


def read_tasks(
    at_home: Sequence[Path], given: Sequence[Path], lake: Mapping[str, Sequence[Table]]
) -> dict[str, list[Task]]:
    """The tasks by table name. Never raises. Files in `given` override those of the same name in `at_home`."""
    tasks = _by_name(at_home, lake) | _by_name(given, lake)
    while cycle := _find_cycle(tasks):
        problem = "depends_on makes a cycle: " + " -> ".join(tasks[name][0].path.name for name in reversed(cycle))
        for name in cycle:
            tasks[name] = [Task(each.path, problem=problem) for each in tasks[name]]
    return tasks


def appid_in(path: Path) -> str | None:
    """None if the file is gone, or too broken to say."""
    try:
        return _text(_read_json(path), "appid")
    except TaskError:
        return None


def _by_name(paths: Iterable[Path], lake: Mapping[str, Sequence[Table]]) -> dict[str, list[Task]]:
    found = defaultdict(list)
    for path in paths:
        found[task_table_name(path.name)].append(_read_task(path, lake))
    return {name: [_unless_twinned(task, namesakes) for task in namesakes] for name, namesakes in found.items()}


def _unless_twinned(task: Task, namesakes: Sequence[Task]) -> Task:
    """Of two tasks with one name and project, each would replace the other's rows. So neither runs."""
    for other in namesakes:
        if other is not task and task.definition and appid_in(other.path) == task.definition.appid:
            return Task(
                task.path, problem=f"{other.path} has the same name and appid, by which a task is known: rename one"
            )
    return task


def _find_cycle(tasks: Mapping[str, Sequence[Task]]) -> list[str]:
    upstream = {
        name: [parent for task in namesakes if task.definition for parent in task.definition.depends_on]
        for name, namesakes in tasks.items()
    }
    try:
        TopologicalSorter(upstream).prepare()
    except CycleError as error:
        return list(error.args[1])
    return []


def _read_task(path: Path, lake: Mapping[str, Sequence[Table]]) -> Task:
    try:
        return Task(path, _define(_read_json(path), lake))
    except TaskError as error:
        return Task(path, problem=str(error))
    except Exception as error:
        # Every command reads every task, so even a crash in the SQL parser must be caught.
        return Task(path, problem=f"it could not be read ({type(error).__name__}: {str(error)[:200]})")


def _read_json(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise TaskError(f"it is over {MAX_BYTES >> 10} KiB, too large for a task")
        # Not strict, since people break a long query into lines.
        found = json.loads(content, strict=False, object_pairs_hook=_without_repeats)
        json.dumps(found, ensure_ascii=False).encode()
    except OSError as error:
        raise TaskError(f"it cannot be read ({error.strerror})") from None
    except UnicodeError:
        raise TaskError("it is not Unicode text: save it as UTF-8") from None
    except json.JSONDecodeError as error:
        raise TaskError(f"it is not valid JSON ({error.msg}: line {error.lineno}, column {error.colno})") from None
    except RecursionError:
        raise TaskError("its JSON is nested too deeply") from None
    if not isinstance(found, dict):
        raise TaskError("it must be one JSON object, with the keys appid, type and sql")
    return {key.strip().lower(): value for key, value in found.items() if value is not None}


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) != value:
            raise TaskError(f"the key {key} is given twice")
    return found


def _define(config: Mapping[str, Any], lake: Mapping[str, Sequence[Table]]) -> Definition:
    from fr_assets.pipelines.backtrack.reads import analyse
    from fr_assets.pipelines.backtrack.stamps import takes_time_from_clock

    appid, kind, sql = (_text(config, key) for key in ("appid", "type", "sql"))
    if kind.lower() not in ("event", "user"):
        raise TaskError(f"type must be event or user, not {kind}")
    names = config.get("depends_on", [])
    names = [names] if isinstance(names, str) else names
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise TaskError("depends_on must be a list of the file names of other tasks")
    return Definition(
        appid=appid,
        kind=kind.lower(),
        sql=sql,
        reads=analyse(sql, lake, SOME_TIME),
        event_desc=_display_names(config, "event_desc"),
        property_desc=_display_names(config, "property_desc"),
        depends_on={task_table_name(Path(name).name): name for name in names},
        unknown_keys=sorted(config.keys() - KEYS),
        is_stamped=kind.lower() == "user" and takes_time_from_clock(time_macros.expand(sql, SOME_TIME)),
    )


def _text(config: Mapping[str, Any], key: str) -> str:
    value = config.get(key, "")
    if type(value) not in (str, int):
        raise TaskError(f"{key} must be text")
    if not (text := str(value).strip()):
        raise TaskError(f"the key {key} is missing or empty")
    return text


def _display_names(config: Mapping[str, Any], key: str) -> dict[str, str]:
    names = config.get(key, {})
    if not isinstance(names, dict) or not all(isinstance(shown, str | None) for shown in names.values()):
        raise TaskError(f"{key} must be an object of names and their display names")
    names = {name: shown for name, shown in names.items() if shown}
    for text in (*names, *names.values()):
        time_macros.expand(text, SOME_TIME)
    return names
