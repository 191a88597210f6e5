"""A task's current inputs in the lake: their fingerprint, their days, and the views that the query reads."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime, time
from functools import cache
from pathlib import Path

from fr_assets.graph.staleness import Content
from fr_assets.home import Home
from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.receipts import receipts_of
from fr_assets.pipelines.backtrack.registry import Registry
from fr_assets.pipelines.backtrack.tables import PROJECT_TABLE, TA_KEYED_EVENTS, TA_RECORDS, task_table
from fr_assets.pipelines.backtrack.task import Definition
from fr_assets.pipelines.backtrack.views import ProjectView
from fr_assets.resources import duck
from fr_assets.resources.sql import fingerprint, quote_name
from fr_assets.resources.table import Days, Table

# How much the offset between a run date and the days it reads can vary, as months differ in length.
SLACK_DAYS = 32


def midnight(day: date) -> datetime:
    return datetime.combine(day, time())


class Inputs:
    def __init__(self, home: Home, task: Definition, lake: Mapping[str, Sequence[Table]]) -> None:
        self._home, self._task, self._lake = home, task, lake
        self._content = cache(lambda table: Content(home.ledger, table))
        self._tasks = [task_table(name) for name in task.depends_on]
        # The project and kind that each upstream task writes to, which its row digests do not cover.
        self._destinations = [
            sorted({(each.appid, each.kind) for each in receipts_of(home.ledger, table)}) for table in self._tasks
        ]
        self.registry = Registry.load(home)
        # The new project is saved only if the task goes on to write.
        self.news = self.registry.add_project(task.appid)

    def _tables(self, name: str) -> Sequence[Table]:
        return self._lake.get(name) or [TA_RECORDS, TA_KEYED_EVENTS, *self._tasks]

    def _appid(self, name: str) -> str | None:
        match = PROJECT_TABLE.fullmatch(name)
        return self.registry.appid_of(int(match[2])) if match else None

    def fingerprint(self, reference: datetime) -> str:
        reads, digests = self._task.reads, []
        for name in reads.names:
            days = reads.days(name, reference)
            if name not in self._lake and reads.needs_user_ids:
                ids = Days() if self._tasks else Days(last=days.last)
                digests.append(self._content(TA_RECORDS).digest(ids))
            digests += [self._content(table).digest(days) for table in self._tables(name)]
        return fingerprint(digests, list(map(self._appid, reads.names)), self._destinations)

    def dates_with_rows(self, today: date) -> set[date] | None:
        """The run dates up to today that have input rows, or None if the days read do not depend on the run date."""
        found: set[date] | None = None
        for mention in self._task.reads.mentions:
            if not (moving := mention.moving_days(midnight(today))):
                continue
            found = found or set()
            contents = [self._content(table) for table in self._tables(mention.name)]
            lags = (today - moving.last).days - SLACK_DAYS, (today - moving.first).days + SLACK_DAYS
            for day in _shifted_days(sorted({day for each in contents for day in each.days}), *lags, today):
                days = mention.days(midnight(day))
                if days.first <= days.last and any(each.digest(days) for each in contents):
                    found.add(day)
        return found

    @property
    def folders(self) -> list[Path]:
        return [self._home.lake.root / table.folder for name in self._task.reads.names for table in self._tables(name)]

    def own_users(self) -> ProjectView | None:
        """The table that the task both reads and writes to, if it is one of users."""
        task = self._task
        if task.kind != "user" or f"v_user_{self.registry.projects[task.appid].number}" not in task.reads.names:
            return None
        return ProjectView(self._home, self.registry, task.appid, "user", list(task.depends_on))

    def views(self, reference: datetime, beneath: Path | None = None) -> Iterator[str]:
        """Statements that create a view for each table that the query reads, and no others."""
        reads = self._task.reads
        yield "CREATE SCHEMA ta"
        for name in reads.names:
            days = reads.days(name, reference)
            if name in self._lake:
                scans = [duck.scan(table, self._home.lake.files(table, days)) for table in self._lake[name]]
                query = " UNION ALL ".join(scans)
            elif appid := self._appid(name):
                kind, tasks = name.split("_")[1], list(self._task.depends_on)
                with_ids = kind == "user" or reads.needs_user_ids
                written = beneath if (appid, kind) == (self._task.appid, "user") else None
                view = ProjectView(self._home, self.registry, appid, kind, tasks, days, with_ids, beneath=written)
                query = view.query()
            else:
                known = ", ".join(f"{each.number} ({appid})" for appid, each in self.registry.projects.items())
                raise TaskError(f"the table {name} is unknown: no project has that number, only {known}")
            yield f"CREATE VIEW ta.{quote_name(name)} AS {query}"


def _shifted_days(days: Sequence[date], least: int, most: int, last: date) -> Iterator[date]:
    """The distinct days up to `last` that are `least` to `most` days after any of the sorted `days`."""
    start = 1
    for day in days:
        end = min(day.toordinal() + most, last.toordinal()) + 1
        yield from map(date.fromordinal, range(max(start, day.toordinal() + least), end))
        start = max(start, end)
