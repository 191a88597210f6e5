"""Redoing only the keys that a change to an input concerns.

One changed row of an input that is read for all time makes years of partitions stale. But if a table's rows of a key
come from that input's rows of the same key alone, the query need only run for the keys that changed. So the input's
step notes those, and only the partitions where their rows differ are written.

A note lasts for one run. Without it, as after a crash, the stale partitions are made whole, with the same result.
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import groupby
from pathlib import Path

from fr_assets.graph.derived import Derived
from fr_assets.graph.staleness import EMPTY, ChangedKeys, Content, Input, label, wanted_fingerprints
from fr_assets.graph.step import Run, Written
from fr_assets.home import Home
from fr_assets.resources import duck
from fr_assets.resources.change import Change
from fr_assets.resources.sql import Sql, quote_name, quote_text
from fr_assets.resources.table import Days, Grain, Table

# With more, there is little left to skip.
MOST_KEYS = 10_000


class ByKey(Derived):
    """Patches the partitions that were up to date until an input's noted change, and makes the others whole.

    - `key`: an integer column. Rows of each key must depend on no other rows of an input that notes changes by it.
    - `notes_changes`: whether it notes the keys that it changes, for the tables that are made from it.
    - `is_sorted`: whether a patched partition is stored in order of `key`.
    """

    def __init__(
        self,
        table: Table,
        sql: Sql,
        inputs: Sequence[Table | Input],
        key: str,
        parameters: Mapping[str, object] | None = None,
        notes_changes: bool = False,
        is_sorted: bool = False,
    ) -> None:
        super().__init__(table, sql, inputs, parameters)
        self.key, self.notes_changes, self.is_sorted = key, notes_changes, is_sorted

    def run(self, run: Run) -> Iterator[Written]:
        home, table = run.home, self.table
        run.changed_keys.pop((table, self.key), None)
        stale = self._stale(home, run.request) if self.notes_changes else {}
        if not stale or home.ledger.damaged_partitions(table):
            yield from self._patch_and_make(run)
            return
        with home.lake.staging() as staging:
            before = Content(home.ledger, table)
            old = {each: home.lake.paths(home.ledger.pieces_in(table, [each]), pinned_in=staging) for each in stale}
            yield from self._patch_and_make(run)
            run.changed_keys[table, self.key] = self._changed_keys(home, before, old)

    def _changed_keys(self, home: Home, before: Content, old: Mapping[date, Sequence[Path]]) -> ChangedKeys:
        table, changed = self.table, before.days_unlike(Content(home.ledger, self.table))
        # The latest day changes all the time, and is not worth comparing.
        latest = date.max if table.resolution is Grain.WHOLE else max(before.days, default=date.min)
        keys: set[int] = set()
        for partition, group in groupby((day for day in changed if day < latest), table.grain.partition_of):
            days = list(group)
            keys |= self._differing_keys(home, old[partition], home.lake.files_in(table, [partition]), days)
            if len(keys) > MOST_KEYS:
                return ChangedKeys(before, set(), unknown_from=changed[0])
        return ChangedKeys(before, keys, min((day for day in changed if day >= latest), default=date.max))

    def _differing_keys(self, home: Home, old: Sequence[Path], new: Sequence[Path], days: Sequence[date]) -> set[int]:
        key, day = quote_name(self.key), self.table.day_column
        on_days = f"{quote_name(day)} IN ({', '.join(map(quote_text, days))})" if day else "true"
        was, now = (f"FROM ({duck.scan(self.table, files)}) WHERE {on_days}" for files in (old, new))
        query = f"SELECT DISTINCT {key} FROM ({_difference(was, now)}) WHERE {key} IS NOT NULL LIMIT {MOST_KEYS + 1}"
        with home.duckdb.cursor() as cursor:
            return {each for (each,) in duck.execute(cursor, query).fetchall()}

    def _patch_and_make(self, run: Run) -> Iterator[Written]:
        for source in self.inputs:
            note = run.changed_keys.get((source.table, self.key))
            if note and (wanted := self._patchable(run, source, note)):
                yield from self._patch(run, wanted, source.table, note.keys)
        yield from super().run(run)

    def _patchable(self, run: Run, changed: Input, note: ChangedKeys) -> dict[date, str]:
        home, table = run.home, self.table
        if run.request.days_to_redo(table) or home.ledger.damaged_partitions(table):
            return {}
        if len(stale := self._stale(home, run.request)) < 2:
            return {}
        days = Days(min(stale), max(stale))
        before = wanted_fingerprints(home.ledger, table, self.inputs, self.rules, days, {changed.table: note.before})
        held = home.ledger.partitions(table, days)
        return {
            each: value
            for each, value in stale.items()
            if value != EMPTY and changed.window(self._days(each)).last < note.unknown_from
            if each in held and held[each].fingerprint == before[each]
        }

    def _patch(self, run: Run, wanted: Mapping[date, str], changed: Table, keys: set[int]) -> Iterator[Written]:
        home, table, partitions, key = run.home, self.table, sorted(wanted), quote_name(self.key)
        run.progress(f"Looking for changed rows in {table.name}")
        # As constants, since DuckDB then skips the row groups without them.
        of_keys = f"{key} IN ({', '.join(map(str, sorted(keys))) or 'NULL'})"
        its_partition = f"CAST(date_trunc('{table.grain.value}', {table.day_column or table.partition_column}) AS DATE)"
        days = {"first_day": partitions[0], "last_day": table.grain.last_day(partitions[-1])}
        with home.duckdb.cursor() as cursor:
            for source in self.inputs:
                files = home.lake.paths(self._pieces(home, source, partitions))
                duck.attach(cursor, source.table, files, where=of_keys if source.table == changed else None)
            fresh = f"SELECT {', '.join(table.column_names)} FROM (\n{self.sql.text}\n) WHERE {of_keys}"
            duck.execute(cursor, f"CREATE TEMP TABLE fresh AS {fresh}", self.parameters | days)
            stored = f"FROM ({duck.scan(table, home.lake.files_in(table, partitions))}) WHERE {of_keys}"
            differing = f"SELECT DISTINCT {its_partition} FROM ({_difference('FROM fresh', stored)})"
            to_write = wanted.keys() & {day for (day,) in duck.execute(cursor, differing).fetchall()}
            if same := wanted.keys() - to_write:
                fingerprints = {(table, each): wanted[each] for each in same}
                home.lake.commit(Change(partitions=fingerprints, spared=home.ledger.pieces_in(table, same)))
            for each in sorted(to_write):
                run.progress(f"Computing {table.name} for {label(each, table.grain)}")
                others = f"FROM ({duck.scan(table, home.lake.files_in(table, [each]))}) WHERE ({of_keys}) IS NOT true"
                rows = f"{others} UNION ALL FROM fresh" + (f" ORDER BY {key}" if self.is_sorted else "")
                with home.lake.staging() as staging:
                    duck.write_partition(cursor, table, rows, {}, staging, each)
                    pieces = duck.collect(cursor, table, staging)
                    home.lake.commit(Change(pieces, partitions={(table, each): wanted[each]}))
                yield Written(table, each, sum(piece.rows for piece in pieces))


def _difference(one: str, other: str) -> str:
    return f"(({one}) EXCEPT ALL ({other})) UNION ALL (({other}) EXCEPT ALL ({one}))"
