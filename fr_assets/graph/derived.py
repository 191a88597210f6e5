"""Lake tables that one SQL file derives from other lake tables."""

import copy
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import Self

from fr_assets.graph import spans
from fr_assets.graph.built_in_checks import FROZEN, MATCHES_LAKE
from fr_assets.graph.checkpoints import checkpoint, covering, latest_revision, partitions_changed_since
from fr_assets.graph.staleness import EMPTY, Input, in_days, label, stale, wanted_fingerprints
from fr_assets.graph.step import Difference, Request, Run, Step, Written
from fr_assets.home import Home
from fr_assets.resources import duck, ledger_schema
from fr_assets.resources.batching import in_batches
from fr_assets.resources.change import Change
from fr_assets.resources.engine import PartOfDay
from fr_assets.resources.errors import DeclarationError
from fr_assets.resources.health_record import PURGING, StoredFinding, Topic
from fr_assets.resources.ledger_schema import Piece, Purge
from fr_assets.resources.minutes import Span, minutes_in
from fr_assets.resources.piece_files import StagedPiece
from fr_assets.resources.sql import Sql, fingerprint, parameters_used
from fr_assets.resources.table import Days, Table
from fr_assets.text.sentences import listed

# Small partitions share a query, which spares its fixed cost; large ones go alone, which bounds the spill.
ROWS_PER_QUERY = 20_000_000
PARTITIONS_PER_QUERY = 100
SPANS_PER_QUERY = 24


class Derived(Step):
    """A table that one query makes from others. A partition is made again when its inputs or the query change.

    The query reads each input by its name, and makes the partitions from `$first_day` to `$last_day` at once. An
    input holds at least the days that those need, and rows for other partitions are dropped. When input rows are
    purged, a private table loses them too, and a public one is frozen as it stands.

    - `parameters`: the values of the query's other `$names`.
    - `rows_per_query`: partitions share a query until their inputs have this many rows.
    - `period`: a minute, an hour or any other length that divides a day, if the table's rows of each such period come
      from the input rows of that period alone. On a busy day, only the periods that changed are then made again, and
      the query sees only their input rows. The table needs a `time_column`, and so does each input that is to be cut.
    """

    def __init__(
        self,
        table: Table,
        sql: Sql,
        inputs: Sequence[Table | Input | str],
        parameters: Mapping[str, object] | None = None,
        rows_per_query: int = ROWS_PER_QUERY,
        period: timedelta | None = None,
    ) -> None:
        if period and not table.time_column:
            raise DeclarationError(f"{table.name} has a period, so its table needs a time_column")
        self.period_minutes = minutes_in(period, table.name) if period is not None else None
        self.table = table
        self.outputs = (table,)
        self.sql = sql
        self.rows_per_query = rows_per_query
        self.inputs = tuple(each if isinstance(each, Input) else Input(each) for each in inputs)
        self.parameters = parameters_used(sql.text, parameters or {})
        self.rules = fingerprint(sql.logic, self.parameters, table.layout, *filter(None, [self.period_minutes]))

    def parents(self, table: Table) -> list[str]:
        return [each.table.key for each in self.inputs]

    def with_inputs_from(self, tables: Mapping[str, Table]) -> Self:
        linked = copy.copy(self)
        linked.inputs = tuple(
            Input(tables[each.table.key], each.before, each.after, each.drives) for each in self.inputs
        )
        return linked

    @property
    def rule_files(self) -> list[Path]:
        return [self.sql.path]

    def code_version(self, table: Table) -> str:
        return self.rules

    def stale(self, home: Home, request: Request) -> Mapping[str, str]:
        return {label(partition, self.table.grain): value for partition, value in self._stale(home, request).items()}

    def checkpoint(self, home: Home) -> str | None:
        revision = latest_revision(home, ledger_schema.partitions)
        return None if self._out_of_date(home, Request()) else checkpoint(self._checkpoint_rules, revision)

    @property
    def _checkpoint_rules(self) -> str:
        inputs = [(i.table.name, i.table.grain, i.table.resolution, i.before, i.after, i.drives) for i in self.inputs]
        return fingerprint(self.rules, self.table.grain, inputs)

    def _days_to_look_at(self, home: Home) -> list[Days]:
        changed = partitions_changed_since(home, self.title, self._checkpoint_rules)
        if changed is None:
            return [Days()]
        return [
            source.readers(Days(partition, source.table.grain.last_day(partition)))
            for source in (*self.inputs, Input(self.table))
            for name, partition in changed
            if name == source.table.name
        ]

    def _out_of_date(self, home: Home, request: Request) -> dict[date, str]:
        redo_days, damaged = request.days_to_redo(self.table), home.ledger.damaged_partitions(self.table)
        days = covering([*self._days_to_look_at(home), *filter(None, [redo_days]), *map(self._days, damaged)])
        if not days:
            return {}
        wanted = wanted_fingerprints(home.ledger, self.table, self.inputs, self.rules, days)
        recorded = {partition: each.fingerprint for partition, each in home.ledger.partitions(self.table, days).items()}
        redo = in_days(redo_days, self.table.grain)
        return stale(wanted, recorded, lambda partition: redo(partition) or partition in damaged)

    def _stale(self, home: Home, request: Request) -> dict[date, str]:
        """What is out of date, less what must wait."""
        if not (work := self._out_of_date(home, request)):
            return {}
        waiting = self._reading(work, home.ledger.damaged_partitions)
        # Making a frozen partition again would lose its purged rows, so only a backfill does.
        frozen = (
            () if self.table.private else self._lacking_purged_rows(home, home.ledger.damaged_partitions(self.table))
        )
        redo = in_days(request.days_to_redo(self.table), self.table.grain)
        waiting |= {partition for partition in frozen if not redo(partition)}
        return {partition: value for partition, value in work.items() if partition not in waiting}

    def run(self, run: Run) -> Iterator[Written]:
        home, table = run.home, self.table
        wanted = self._stale(home, run.request)
        lacking = self._lacking_purged_rows(home, wanted)
        sound = home.ledger.partitions(table).keys() - home.ledger.damaged_partitions(table) if lacking else set()
        if frozen := [] if table.private else sorted(lacking & sound):
            self._freeze(run, {partition: wanted.pop(partition) for partition in frozen})
        if not table.private and (short := [label(each, table.grain) for each in wanted if each in lacking]):
            run.report.notices.append(
                f"{table.name} lacks rows for {listed(short)}, which were purged before it was made."
            )
        thawing = home.health.findings(table, FROZEN) if wanted else []
        for batch, is_busy in self._batches(home, list(wanted)):
            run.progress(f"Computing {table.name} for {label(batch[-1], table.grain)}")
            change = Change(partitions={(table, partition): wanted[partition] for partition in batch})
            if table.private:
                change.purges = [Purge(table.name, partition, "", 1, "") for partition in lacking.intersection(batch)]
            with home.lake.staging() as staging:
                if is_busy:
                    self._make_spans(run, batch[0], staging, change)
                elif filled := [partition for partition in batch if wanted[partition] != EMPTY]:
                    change.pieces = self._make_partitions(home, filled, staging / "rows")
                home.lake.commit(change)
            home.health.replace_findings([each for each in thawing if each.partition in batch], [])
            held = home.ledger.partitions(table, Days(batch[0], batch[-1]))
            yield from (Written(table, partition, held[partition].rows) for partition in batch)

    def differences(self, home: Home, days: Days) -> Iterator[Difference]:
        """Tries the `period`: makes the latest day that has several spans in one piece, and any that differed."""
        if not self.period_minutes:
            return
        split = {day for day, held in home.ledger.partitions(self.table, days).items() if len(held.spans or ()) > 1}
        unfit = {*self._out_of_date(home, Request()), *self._lacking_purged_rows(home, split)}
        unfit |= self._reading(split, home.ledger.damaged_partitions)
        differed = {each.partition for each in home.health.findings(self.table, MATCHES_LAKE)}
        yield from (Difference(self.table, day, None) for day in differed & unfit)
        for day in sorted({*sorted(split - unfit)[-1:], *(differed & split - unfit)}):
            with home.lake.staging() as staging:
                whole = [piece.file for piece in self._make_partitions(home, [day], staging / "rows")]
                if not duck.hold_same_rows(home.duckdb, self.table, whole, home.lake.files_in(self.table, [day])):
                    message = f"{self.sql.path} gives other rows for the whole day than by periods: remove its period."
                    yield Difference(self.table, day, message)

    def write(
        self,
        home: Home,
        parameters: Mapping[str, object],
        inputs: Mapping[Table, Sequence[Path]],
        folder: Path,
        only: date | None,
    ) -> None:
        home.engine.write(self.table, self.sql.text, parameters, inputs, folder, only)

    def _make_partitions(self, home: Home, partitions: list[date], folder: Path) -> list[StagedPiece]:
        days = {"first_day": partitions[0], "last_day": self.table.grain.last_day(partitions[-1])}
        inputs = {each.table: _largest_first(home, self._pieces(home, each, partitions)) for each in self.inputs}
        self.write(home, self.parameters | days, inputs, folder, partitions[0] if len(partitions) == 1 else None)
        return [piece for piece in duck.collect(home.duckdb, self.table, folder) if piece.partition in partitions]

    def _make_spans(self, run: Run, day: date, staging: Path, change: Change) -> None:
        """Adds to `change` the spans of a day that are made again, and those that are kept."""
        home, table, days = run.home, self.table, Days(day, day)
        rules = fingerprint(self.rules, table.time_column)
        inputs = spans.DayOfInputs(home.ledger, self.inputs, day, rules, self.period_minutes or 1)
        held, old = home.ledger.partitions(table, days).get(day), home.ledger.pieces(table, days)
        afresh = in_days(run.request.days_to_redo(table), table.grain)(day) or any(piece.damage for piece in old)
        kept = inputs.up_to_date(held.spans) if held and held.spans and not afresh else []
        change.spared = [piece for piece in old if piece.part in {span.start for span in kept}]
        made = []
        for gap in inputs.gaps_between(kept):
            for some in in_batches(gap, inputs.rows, self.rows_per_query, SPANS_PER_QUERY):
                change.pieces += self._make_adjoining_spans(home, some, staging / str(some[0].start))
            made += gap
        change.spans[table, day] = sorted((span.start, inputs.fingerprint(span)) for span in kept + made)

    def _make_adjoining_spans(self, home: Home, some: list[Span], folder: Path) -> list[StagedPiece]:
        day, whole = some[0].day, Span(some[0].day, some[0].start, some[-1].stop)
        conditions = {each.table: whole.condition(each.table) for each in self.inputs if each.is_cut_by_time}
        inputs = {
            each.table: _largest_first(
                home,
                home.lake.pieces_during(each.table, [whole])
                if each.is_cut_by_time
                else self._pieces(home, each, [day]),
            )
            for each in self.inputs
        }
        parameters = self.parameters | {"first_day": day, "last_day": day}
        home.engine.write(self.table, self.sql.text, parameters, inputs, folder, day, PartOfDay(some, conditions))
        pieces = [piece for piece in duck.collect(home.duckdb, self.table, folder) if piece.partition == day]
        if any(piece.part == duck.OUTSIDE_SPANS for piece in pieces):
            raise DeclarationError(
                f"Could not write {self.table.name}: from the input rows of some periods, {self.sql.path} made rows "
                f"whose {self.table.time_column} is in others. Give it a longer period or none, or give each input "
                "a time_column."
            )
        return pieces

    def _lacking_purged_rows(self, home: Home, partitions: Collection[date]) -> set[date]:
        return self._reading(partitions, home.ledger.purged_partitions)

    def _reading(self, partitions: Collection[date], of_input: Callable[[Table], Iterable[date]]) -> set[date]:
        """Those of the partitions that read any of the given partitions of an input."""
        found = set()
        for source in self.inputs if partitions else ():
            if days := list(of_input(source.table)):
                windows = {each: source.window(self._days(each)).widened_to(source.table.grain) for each in partitions}
                found |= {each for each, window in windows.items() if any(day in window for day in days)}
        return found

    def _freeze(self, run: Run, wanted: Mapping[date, str]) -> None:
        """Keeps the rows and takes the new fingerprints, so that the partitions are not stale for ever."""
        kept = run.home.ledger.pieces_in(self.table, wanted)
        is_only_a_purge = PURGING in run.home.health.notes(Topic.LEDGER)
        if not is_only_a_purge:
            held = run.home.ledger.partitions(self.table)
            message = "It is frozen, since rows that it was made from are purged: a later change has not reached it."
            changed = [day for day, value in wanted.items() if held[day].fingerprint != value]
            missed = [day for day in changed if not self._is_right_as_frozen(run.home, day, held[day].fingerprint)]
            run.home.health.replace_findings(
                [], [StoredFinding(self.table.key, FROZEN, day, message) for day in missed]
            )
        run.home.lake.commit(
            Change(partitions={(self.table, key): value for key, value in wanted.items()}, spared=kept)
        )
        if not is_only_a_purge:
            days = listed([label(partition, self.table.grain) for partition in wanted])
            run.report.notices.append(
                f"{self.table.name} is frozen for {days}, since rows that it was made from are purged: "
                "this change does not reach it."
            )

    def _is_right_as_frozen(self, home: Home, partition: date, recorded: str | None) -> bool:
        """True if the partition, whose fingerprint is `recorded`, is known to be the same under today's rules."""
        return False

    def _days(self, partition: date) -> Days:
        return Days(partition, self.table.grain.last_day(partition))

    def _pieces(self, home: Home, source: Input, partitions: list[date]) -> list[Piece]:
        windows = [source.window(self._days(partition)).widened_to(source.table.grain) for partition in partitions]
        pieces = home.ledger.pieces(source.table, Days(windows[0].first, windows[-1].last))
        needed = {day for day in {piece.partition for piece in pieces} if any(day in window for window in windows)}
        return [piece for piece in pieces if piece.partition in needed]

    def _batches(self, home: Home, partitions: list[date]) -> Iterator[tuple[list[date], bool]]:
        """Each with whether it is one day that is busy enough to be made in spans."""
        sizes = dict.fromkeys(partitions, 0)
        for source in self.inputs if partitions else ():
            days = Days(partitions[0], self.table.grain.last_day(partitions[-1]))
            for day, held in home.ledger.partitions(source.table, days).items():
                if source.drives and (partition := self.table.grain.partition_of(day)) in sizes:
                    sizes[partition] += held.rows
        is_timed = self.period_minutes and any(each.is_cut_by_time for each in self.inputs)
        busy = [partition for partition in partitions if is_timed and sizes[partition] > spans.ROWS_PER_SPAN]
        others = sorted(sizes.keys() - busy)
        for batch in in_batches(others, sizes.__getitem__, self.rows_per_query, PARTITIONS_PER_QUERY):
            yield batch, False
        yield from (([day], True) for day in busy)


def _largest_first(home: Home, pieces: Iterable[Piece]) -> list[Path]:
    """DuckDB takes the first file for typical, and would hold a huge table in memory for a join."""
    return home.lake.paths(sorted(pieces, key=lambda piece: -piece.rows))


def deriving(sql: Callable[[str], Sql], parameters: Mapping[str, object] | None = None) -> Callable[..., Derived]:
    """Declares a pipeline's tables as `derived(table, *inputs)`, each made by the SQL file of its own name."""
    return lambda table, *inputs, **options: Derived(table, sql(table.name), inputs, parameters, **options)
