"""Lake tables that one SQL file derives from other lake tables."""

import copy
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import partial
from pathlib import Path
from typing import Self

from fr_assets.graph.built_in_checks import FROZEN
from fr_assets.graph.staleness import EMPTY, Input, in_days, label, purged_partitions, stale, wanted_fingerprints
from fr_assets.graph.step import Request, Run, Step, Written
from fr_assets.home import Home
from fr_assets.resources import duck
from fr_assets.resources.batching import in_batches
from fr_assets.resources.health_record import PURGING, StoredFinding, Topic
from fr_assets.resources.lake import Change
from fr_assets.resources.ledger import Purge
from fr_assets.resources.sql import Sql, fingerprint, parameters_used
from fr_assets.resources.table import Days, Table
from fr_assets.text.sentences import listed

# Small partitions share a query, which spares its fixed cost; large ones go alone, which bounds the spill.
ROWS_PER_QUERY = 20_000_000
PARTITIONS_PER_QUERY = 100


class Derived(Step):
    """A table that one query makes from others. A partition is made again when its inputs or the query change.

    The query reads each input by its name, and makes the partitions from `$first_day` to `$last_day` at once. An
    input holds at least the days that those need, and rows for other partitions are dropped. When input rows are
    purged, a private table loses them too, and a public one is frozen as it stands.

    - `parameters`: the values of the query's other `$names`.
    - `rows_per_query`: partitions share a query until their inputs have this many rows.
    """

    def __init__(
        self,
        table: Table,
        sql: Sql,
        inputs: Sequence[Table | Input | str],
        parameters: Mapping[str, object] | None = None,
        rows_per_query: int = ROWS_PER_QUERY,
    ) -> None:
        self.table = table
        self.outputs = (table,)
        self.sql = sql
        self.rows_per_query = rows_per_query
        self.inputs = tuple(each if isinstance(each, Input) else Input(each) for each in inputs)
        self.parameters = parameters_used(sql.text, parameters or {})
        self.rules = fingerprint(sql.logic, self.parameters, table.layout)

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

    def _stale(self, home: Home, request: Request) -> dict[date, str]:
        wanted = wanted_fingerprints(home.ledger, self.table, self.inputs, self.rules)
        recorded = {partition: each.fingerprint for partition, each in home.ledger.partitions(self.table).items()}
        redo = in_days(request.days_to_redo(self.table), self.table.grain)
        damaged = home.ledger.damaged_partitions(self.table)
        work = stale(wanted, recorded, lambda partition: redo(partition) or partition in damaged)
        waiting = self._reading(work, home.ledger.damaged_partitions)
        # Making a frozen partition again would lose its purged rows, so only a backfill does.
        frozen = set() if self.table.private else self._lacking_purged_rows(home, damaged)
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
        for batch in self._batches(home, list(wanted)):
            run.progress(f"Computing {table.name} for {label(batch[-1], table.grain)}")
            change = Change(partitions={(table, partition): wanted[partition] for partition in batch})
            if table.private:
                change.purges = [Purge(table.name, partition, "", 1, "") for partition in lacking.intersection(batch)]
            with home.lake.staging() as staging:
                if filled := [partition for partition in batch if wanted[partition] != EMPTY]:
                    days = {"first_day": filled[0], "last_day": table.grain.last_day(filled[-1])}
                    inputs = {each.table: self._files(home, each, filled) for each in self.inputs}
                    only = filled[0] if len(filled) == 1 else None
                    home.engine.write(table, self.sql.text, self.parameters | days, inputs, staging / "rows", only)
                    pieces = duck.collect(home.duckdb, table, staging / "rows")
                    change.pieces = [piece for piece in pieces if piece.partition in filled]
                home.lake.commit(change)
            home.health.replace_findings([each for each in thawing if each.partition in batch], [])
            rows = {piece.partition: piece.rows for piece in change.pieces}
            yield from (Written(table, partition, rows.get(partition, 0)) for partition in batch)

    def _lacking_purged_rows(self, home: Home, partitions: Collection[date]) -> set[date]:
        return self._reading(partitions, partial(purged_partitions, home.ledger))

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
        kept = [piece for piece in run.home.ledger.pieces(self.table) if piece.partition in wanted]
        is_only_a_purge = PURGING in run.home.health.notes(Topic.LEDGER)
        if not is_only_a_purge:
            held = run.home.ledger.partitions(self.table)
            message = "It is frozen, since rows that it was made from are purged: a later change has not reached it."
            missed = [day for day, value in wanted.items() if value != held[day].fingerprint]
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

    def _days(self, partition: date) -> Days:
        return Days(partition, self.table.grain.last_day(partition))

    def _files(self, home: Home, source: Input, partitions: list[date]) -> list[Path]:
        windows = [source.window(self._days(partition)).widened_to(source.table.grain) for partition in partitions]
        pieces = home.ledger.pieces(source.table, Days(windows[0].first, windows[-1].last))
        needed = {day for day in {piece.partition for piece in pieces} if any(day in window for window in windows)}
        # Largest first: DuckDB takes the first file for typical, and would hold a huge table in memory for a join.
        pieces.sort(key=lambda piece: -piece.rows)
        return home.lake.paths(piece for piece in pieces if piece.partition in needed)

    def _batches(self, home: Home, partitions: list[date]) -> Iterator[list[date]]:
        sizes = dict.fromkeys(partitions, 0)
        for source in self.inputs if partitions else ():
            for day, held in home.ledger.partitions(source.table).items():
                if source.drives and (partition := self.table.grain.partition_of(day)) in sizes:
                    sizes[partition] += held.rows
        return in_batches(partitions, sizes.__getitem__, self.rows_per_query, PARTITIONS_PER_QUERY)


def deriving(sql: Callable[[str], Sql], parameters: Mapping[str, object] | None = None) -> Callable[..., Derived]:
    """Declares a pipeline's tables as `derived(table, *inputs)`, each made by the SQL file of its own name."""
    return lambda table, *inputs, **options: Derived(table, sql(table.name), inputs, parameters, **options)
