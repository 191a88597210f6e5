"""A task as a step: which of its dates are due or stale, and running it for one."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, date, datetime
from functools import partial
from pathlib import Path
from shutil import copyfile
from tempfile import mkdtemp
from typing import Any

from fr_assets.graph.staleness import in_days, stale
from fr_assets.graph.step import Request, Run, Step, Written
from fr_assets.home import Home
from fr_assets.pipelines.backtrack import doubts
from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.inputs import Inputs, midnight
from fr_assets.pipelines.backtrack.receipts import Receipt, part_for, place_of, receipts_of, replacing
from fr_assets.pipelines.backtrack.registry import Registry
from fr_assets.pipelines.backtrack.results import Result, stored_columns, write_result
from fr_assets.pipelines.backtrack.sandbox import Confinement, confined
from fr_assets.pipelines.backtrack.settings import BacktrackSettings
from fr_assets.pipelines.backtrack.tables import TA_KEYED_EVENTS, TA_PROPERTIES, TA_RECORDS, task_table
from fr_assets.pipelines.backtrack.task import Definition, Task
from fr_assets.pipelines.backtrack.time_macros import expand
from fr_assets.pipelines.backtrack.trino.rules import translation_rules
from fr_assets.resources import duck
from fr_assets.resources.errors import FrAssetsError
from fr_assets.resources.sql import fingerprint
from fr_assets.resources.table import Days, Grain, Table

BASE_TABLES = (TA_RECORDS, TA_PROPERTIES, TA_KEYED_EVENTS)
# One bad date does not block the others, but a task that always fails is not tried for every date.
MAX_FAILURES_IN_A_ROW = 2
NO_HISTORY = (
    "has no condition that tells which days it reads for a date, so it is scheduled only from the day on which it "
    "is first seen: use `fr-assets backfill` for earlier dates."
)


def today() -> date:
    return datetime.now(UTC).date()


class TaskStep(Step):
    """Given a `reference` time, the step runs for that time only, even if its output is up to date."""

    def __init__(
        self, task: Task, lake: Mapping[str, Sequence[Table]], peers: set[str], reference: datetime | None = None
    ) -> None:
        self.task, self._lake, self._peers, self._reference = task, lake, peers, reference
        display_names = task.definition.property_desc if task.definition else {}
        self.table = task_table(task.table_name, _description(task), display_names)
        self.outputs = (self.table,)

    def parents(self, table: Table) -> list[str]:
        if not (task := self.task.definition):
            return []
        read = [each for name in task.reads.names for each in self._lake.get(name) or BASE_TABLES]
        return [*dict.fromkeys(each.key for each in read), *(name for name in task.depends_on if name in self._peers)]

    def code_version(self, table: Table) -> str:
        return fingerprint(_rules(self.task.definition) if self.task.definition else self.task.problem)

    @contextmanager
    def _errors_naming_task(self, reference: datetime | None = None) -> Iterator[None]:
        """Adds the task's file name to any TaskError."""
        try:
            yield
        except TaskError as error:
            when = f" for {reference.date()}" if reference else ""
            raise FrAssetsError(f"The task {self.task.path} failed{when}: {error}.") from None

    def _definition(self, home: Home) -> Definition:
        with self._errors_naming_task():
            if not (task := self.task.definition):
                raise TaskError(self.task.problem)
            for table, name in task.depends_on.items():
                if table not in self._peers and not home.ledger.partitions(task_table(table)):
                    raise TaskError(f"depends_on names {name}, but no task of that file name is here or has been run")
        return task

    def _can_skip_broken_task(self, request: Request) -> bool:
        """True if the task is broken and the command only retracts or purges, which should still succeed."""
        return self.task.problem is not None and bool(request.retract or request.purge)

    def stale(self, home: Home, request: Request) -> Mapping[str, str]:
        if self._can_skip_broken_task(request):
            return {}
        task = self._definition(home)
        work = self._stale(home, request, task, Inputs(home, task, self._lake))
        return {day.isoformat(): str(receipt) for day, receipt in work.items()}

    def _own_receipts(self, home: Home, task: Definition) -> list[Receipt]:
        """Those of its project, and last those that its file left in another before the appid was edited."""
        receipts, file = receipts_of(home.ledger, self.table), place_of(home, self.task.path)
        moved = [each for each in receipts if each.appid != task.appid and each.file == file]
        return [each for each in receipts if each.appid == task.appid] + moved

    def _stale(self, home: Home, request: Request, task: Definition, inputs: Inputs) -> dict[date, Receipt]:
        stored = {each.day: each for each in self._own_receipts(home, task)}
        redo = request.days_to_redo(self.table)
        references = {day: each.reference for day, each in stored.items()}
        due: set[date] = set()
        if self._reference:
            references = {self._reference.date(): self._reference}
            redo = Days()
        elif not task.reads.dated:
            # The result is the same for every date, so it is stored under a single date.
            day = max(stored, default=min(redo.last, today()) if redo else today())
            references, redo = {day: references.get(day, midnight(day))}, redo and Days()
        elif redo:
            references |= {
                day: midnight(day) for day in _days_between(max(redo.first, home.settings.first_day), redo.last)
            }
        else:
            due = _due(inputs, stored, home.settings.first_day)
            references = {day: midnight(day) for day in due} | references
        rules = _rules(task)
        damaged = {(piece.partition, piece.part) for piece in home.ledger.damaged_pieces(self.table)}
        work = stale(
            {day: fingerprint(rules, inputs.fingerprint(reference)) for day, reference in sorted(references.items())},
            {day: each.made_from for day, each in stored.items() if (day, each.part) not in damaged},
            in_days(redo, Grain.DAY),
        )
        scheduled = due | {day for day, each in stored.items() if each.scheduled}
        file, part = place_of(home, self.task.path), part_for(task.appid, task.kind)
        return {
            day: Receipt(task.appid, task.kind, references[day], day in scheduled, made_from, file, part)
            for day, made_from in work.items()
        }

    def run(self, run: Run) -> Iterator[Written]:
        if self._can_skip_broken_task(run.request):
            return
        task = self._definition(run.home)
        work = self._stale(run.home, run.request, task, Inputs(run.home, task, self._lake))
        if work and task.unknown_keys:
            run.report.notices.append(f"{self.task.path} has keys that mean nothing: {', '.join(task.unknown_keys)}.")
        stored = self._own_receipts(run.home, task)
        if _skips_history(task) and _any_scheduled(work.values()) and not _any_scheduled(stored):
            run.report.notices.append(f"{self.task.path.name} {NO_HISTORY}")
        failures: list[FrAssetsError] = []
        in_a_row = 0
        # Newest first, since users are waiting for those dates.
        for day in sorted(work, reverse=True):
            run.progress(f"Running {self.task.path.name} for {day}")
            try:
                yield from self._run_date(run, task, work[day])
                in_a_row = 0
            except FrAssetsError as error:
                failures.append(error)
                if (in_a_row := in_a_row + 1) == MAX_FAILURES_IN_A_ROW:
                    break
        if failures:
            raise failures[0]

    def _run_date(self, run: Run, task: Definition, receipt: Receipt) -> Iterator[Written]:
        home, reference, day = run.home, receipt.reference, receipt.reference.date()
        inputs = Inputs(home, task, self._lake)
        replaced = [each for each in self._own_receipts(home, task) if each.day == day or not task.reads.dated]
        with home.lake.staging() as staging:
            result = self._prepared(home, task, inputs, reference, [*inputs.folders, staging])()
            details = self._register(inputs.registry, task, reference)
            inputs.registry.save(home)
            change = replacing(home.ledger, self.table, replaced, [replace(receipt, doubt=result.doubt)])
            change.pieces = [replace(result.piece, part=receipt.part)] if result.piece else []
            change.details = details | {"rejected rows": result.rejected.total()}
            home.lake.commit(change)
        run.report.notices += [*inputs.news, *self._flaws(result, day), *self._losses(home, replaced, receipt)]
        yield from (Written(self.table, each.day, 0) for each in replaced if each.day != day)
        yield Written(self.table, day, result.rows)

    def _losses(self, home: Home, replaced: Sequence[Receipt], new: Receipt) -> Iterator[str]:
        """A notice for each way in which a run has replaced more than its own earlier run."""
        name = self.task.path.name
        if other_days := [each.day for each in replaced if each.day != new.day]:
            yield f"{name} uses no time macro or clock, so this run replaces that for {max(other_days)}."
        for old in replaced:
            if old.appid != new.appid:
                yield f"{name} has another appid now, so its rows for {old.day} have left the project {old.appid}."
            elif old.file not in (None, new.file) and (other := home.folder / str(old.file)).exists():
                yield (
                    f"{self.task.path} replaces what {other} wrote for {old.day}, "
                    "since a task is known by its name and appid: rename one to keep both."
                )

    def dry_run(self, home: Home, reference: datetime) -> tuple[Result, list[str]]:
        """A dry run into scratch space. Returns the result, and the notices that a real run would print."""
        folder = Path(mkdtemp(dir=home.scratch))
        with home.lake.pinning() as pins:
            with home.lake.reading():
                task = self._definition(home)
                inputs = Inputs(home, task, self._lake)
                query = self._prepared(home, task, inputs, reference, [pins, folder])
            result = query()
        return result, [*inputs.news, *self._flaws(result, reference.date())]

    def _prepared(
        self, home: Home, task: Definition, inputs: Inputs, reference: datetime, folders: list[Path]
    ) -> Callable[[], Result]:
        """Lists the input files now, and returns what runs the query.

        An add counts twice if a user task reads it and it also applies on top of the task's row. Only the result shows
        which adds those are, so the query then runs again without them.
        """
        first = folders[-1] / "first.parquet"
        with self._errors_naming_task(reference):
            views = list(inputs.views(reference))
        if not (users := inputs.own_users()):
            return lambda: self._query(home, task, inputs, reference, views, folders)
        later_add, views_beneath = users.later_add(first), list(inputs.views(reference, beneath=first))

        def query() -> Result:
            result = self._query(home, task, inputs, reference, views, folders)
            if not result.piece:
                return result
            copyfile(result.piece.file, first)
            if not duck.execute(home.duckdb, later_add).fetchall():
                return result
            result = self._query(home, task, inputs, reference, views_beneath, folders)
            if result.has_rows_beyond(home.duckdb, first):
                return replace(result, doubt=f"{result.doubt} {doubts.MAY_COUNT_TWICE}".lstrip())
            return result

        return query

    def _query(
        self, home: Home, task: Definition, inputs: Inputs, reference: datetime, views: list[str], folders: list[Path]
    ) -> Result:
        """The query may use only these folders, and its result goes into the last."""
        from fr_assets.pipelines.backtrack.trino.translation import translate_on

        settings = home.settings
        with self._errors_naming_task(reference):
            confinement = Confinement(
                setup=views,
                folders=folders,
                spill_folder=home.scratch / "task-spill",
                memory_limit=settings.memory_limit,
                spill_limit=settings.section(BacktrackSettings).spill_limit,
                seconds=settings.section(BacktrackSettings).timeout_seconds,
            )
            with confined(confinement) as execute:
                with _hinting_at_depends_on(inputs.registry):
                    query = execute(partial(translate_on, sql=expand(task.sql, reference), reference=reference))
                described = [(name, sql_type) for name, sql_type, *_ in execute(f"DESCRIBE {query.sql}")]
                project = inputs.registry.projects[task.appid]
                columns = stored_columns(described, task.kind, project, self.table.name, task.stamp(reference))
                result = write_result(execute, query.sql, columns, task.kind, self.table, reference.date(), folders[-1])
        return replace(result, doubt=doubts.of_uncovered(query.uncovered))

    def _register(self, registry: Registry, task: Definition, reference: datetime) -> dict[str, Any]:
        """Registers the task and its display names, and returns metadata for the Dagster UI."""
        events, properties = (
            {expand(name, reference): expand(shown, reference) for name, shown in names.items()}
            for names in (task.event_desc, task.property_desc)
        )
        project = registry.projects[task.appid]
        registry.tasks[self.table.name] = self.task.path.name
        project.event_display_names |= events
        for name, shown in properties.items():
            if known := project.properties[task.kind].get(name.lower()):
                known.display_name = shown
        return {
            "written to": f"v_{task.kind}_{project.number}",
            "task file": str(self.task.path),
            "reference time": str(reference),
            "event_desc": events,
            "property_desc": properties,
        }

    def _flaws(self, result: Result, day: date) -> Iterator[str]:
        if reasons := ", ".join(f"{count:,} with {reason}" for reason, count in sorted(result.rejected.items())):
            yield f"{self.task.path.name} for {day} has rejected rows: {reasons}."
        if result.doubt:
            yield doubts.warning(self.task.path.name, result.doubt)


def _rules(task: Definition) -> list[object]:
    stated = [task.appid, task.kind, task.sql, task.event_desc, task.property_desc, task.depends_on]
    return [*stated, task.is_stamped, translation_rules()]


@contextmanager
def _hinting_at_depends_on(registry: Registry) -> Iterator[None]:
    try:
        yield
    except TaskError as error:
        unknown = re.search(r'column "([^"]+)"', str(error))
        if unknown and (writers := ", ".join(sorted(registry.writers_of(unknown[1].lower())))):
            raise TaskError(
                f"the column {unknown[1]} is written by {writers}, and a task sees only the output of others "
                "that its depends_on names"
            ) from None
        raise


def _due(inputs: Inputs, stored: Mapping[date, Receipt], first_day: date) -> set[date]:
    """A task that reads a window around its date is due for each date with input rows; any other, daily from now on."""
    if (with_rows := inputs.dates_with_rows(today())) is not None:
        return {day for day in with_rows if day >= first_day}
    return set(_days_between(max((day for day, each in stored.items() if each.scheduled), default=today()), today()))


def _skips_history(task: Definition) -> bool:
    mentions = task.reads.mentions
    return task.reads.dated and bool(mentions) and not any(each.moving_days(midnight(today())) for each in mentions)


def _any_scheduled(receipts: Iterable[Receipt]) -> bool:
    return any(each.scheduled for each in receipts)


def _days_between(first: date, last: date) -> Iterator[date]:
    """The days from `first` to `last`, stopping at today."""
    return map(date.fromordinal, range(first.toordinal(), min(last, today()).toordinal() + 1))


def _description(task: Task) -> str:
    if not (defined := task.definition):
        return f"The task `{task.path.name}` is broken: {task.problem}."
    what = "Events" if defined.kind == "event" else "User properties"
    lines = [f"{what} of the project `{defined.appid}`, from the task `{task.path.name}`.", ""]
    lines += [f"It {NO_HISTORY}", ""] if _skips_history(defined) else []
    lines += [f"- `{name}`: {shown}" for name, shown in (*defined.event_desc.items(), *defined.property_desc.items())]
    return "\n".join([*lines, "", *(f"    {line}" for line in defined.sql.splitlines())])
