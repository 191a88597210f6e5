"""Redoing only the pages that a change to an earlier day concerns.

A hidden or late edit makes all later months of pairs stale, and all later days of views. But their rows of one page
come from the input rows of that page alone. So a step notes which pages it has changed, and the next runs its query
for those pages, and writes only the partitions where their rows differ.

The notes are kept in memory. Without them, as after a crash, the stale partitions are made whole, with the same result.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import cast

from fr_assets.graph.derived import Derived
from fr_assets.graph.sliced import SlicedJoin
from fr_assets.graph.staleness import EMPTY, label, wanted_fingerprints
from fr_assets.graph.step import Run, Written
from fr_assets.home import Home
from fr_assets.resources import duck
from fr_assets.resources.change import Change
from fr_assets.resources.ledger import Ledger, Partition
from fr_assets.resources.sql import quote_text
from fr_assets.resources.table import Days, Table
from fr_assets.settings import Settings

# With more, there is little left to skip.
MOST_PAGES = 10_000


@dataclass(frozen=True)
class Note:
    """What one run of a step did to its table."""

    before: Mapping[date, Partition]
    after: Mapping[date, Partition]
    pages: frozenset[int]
    # Other pages may have changed on this day and later.
    unknown_from: date


def _new_notes(_: Settings) -> dict[Table, Note]:
    return {}


class NotingChanges(Derived):
    """Notes the pages whose rows it changes on earlier days. The latest day changes all the time, and is left out."""

    def run(self, run: Run) -> Iterator[Written]:
        home, table = run.home, self.table
        stale = self._stale(home, run.request)
        before = home.ledger.partitions(table) if stale else {}
        if not _digests(before) or home.ledger.damaged_partitions(table):
            yield from super().run(run)
            return
        with home.lake.staging() as staging:
            old = {each: [_linked(home, file, staging) for file in home.lake.files_in(table, [each])] for each in stale}
            yield from super().run(run)
            home.client(_new_notes)[table] = self._note(home, before, old)

    def _note(self, home: Home, before: Mapping[date, Partition], old: Mapping[date, Sequence[Path]]) -> Note:
        after = home.ledger.partitions(self.table)
        was, now = _digests(before), _digests(after)
        changed = sorted({day for day, _ in was.items() ^ now.items()})
        unknown_from = min((day for day in changed if day >= max(was)), default=date.max)
        by_partition = defaultdict(list)
        for day in (day for day in changed if day < unknown_from):
            by_partition[self.table.grain.partition_of(day)].append(day)
        pages: set[int] = set()
        for partition, days in by_partition.items():
            found = self._differing_pages(home, old[partition], home.lake.files_in(self.table, [partition]), days)
            if len(pages | found) > MOST_PAGES:
                return Note(before, after, frozenset(pages), days[0])
            pages |= found
        return Note(before, after, frozenset(pages), unknown_from)

    def _differing_pages(self, home: Home, old: Sequence[Path], new: Sequence[Path], days: Sequence[date]) -> set[int]:
        on_days = f"{self.table.day_column} IN ({', '.join(map(quote_text, days))})"
        was, now = (f"FROM ({duck.scan(self.table, files)}) WHERE {on_days}" for files in (old, new))
        query = (
            f"SELECT DISTINCT page_id FROM ({_difference(was, now)}) WHERE page_id IS NOT NULL LIMIT {MOST_PAGES + 1}"
        )
        with home.duckdb.cursor() as cursor:
            return {page for (page,) in duck.execute(cursor, query).fetchall()}


class PatchedByPage(Derived):
    """Patches the partitions that were up to date until their input's noted change, and makes the others whole."""

    def run(self, run: Run) -> Iterator[Written]:
        for source in self.inputs:
            note = run.home.client(_new_notes).pop(source.table, None)
            if note and (wanted := self._patchable(run, source.table, note)):
                yield from self._patch(run, wanted, source.table, note.pages)
        yield from super().run(run)

    def _patchable(self, run: Run, changed: Table, note: Note) -> dict[date, str]:
        home, table = run.home, self.table
        if run.request.days_to_redo(table) or home.ledger.damaged_partitions(table):
            return {}
        stale = self._stale(home, run.request)
        if len(stale) < 2 or home.ledger.partitions(changed) != note.after:
            return {}
        days = Days(min(stale), max(stale))
        earlier_ledger = cast(Ledger, _LedgerBefore(home.ledger, changed, note.before))
        wanted_before = wanted_fingerprints(earlier_ledger, table, self.inputs, self.rules, days)
        held = home.ledger.partitions(table, days)
        return {
            each: value
            for each, value in stale.items()
            if value != EMPTY and table.grain.last_day(each) < note.unknown_from
            if each in held and held[each].fingerprint == wanted_before[each]
        }

    def _patch(self, run: Run, wanted: Mapping[date, str], changed: Table, pages: Iterable[int]) -> Iterator[Written]:
        home, table, partitions = run.home, self.table, sorted(wanted)
        run.progress(f"Looking for changed pages in {table.name}")
        # As constants, since DuckDB then skips the row groups without them.
        of_pages = f"page_id IN ({', '.join(map(str, sorted(pages))) or 'NULL'})"
        its_partition = f"CAST(date_trunc('{table.grain.value}', {table.day_column or table.partition_column}) AS DATE)"
        days = {"first_day": partitions[0], "last_day": table.grain.last_day(partitions[-1])}
        with home.duckdb.cursor() as cursor:
            for source in self.inputs:
                files = home.lake.paths(self._pieces(home, source, partitions))
                duck.attach(cursor, source.table, files, where=of_pages if source.table == changed else None)
            fresh = f"SELECT {', '.join(table.column_names)} FROM (\n{self.sql.text}\n) WHERE {of_pages}"
            duck.execute(cursor, f"CREATE TEMP TABLE fresh AS {fresh}", self.parameters | days)
            stored = f"FROM ({duck.scan(table, home.lake.files_in(table, partitions))}) WHERE {of_pages}"
            differing = f"SELECT DISTINCT {its_partition} FROM ({_difference('FROM fresh', stored)})"
            to_write = wanted.keys() & {day for (day,) in duck.execute(cursor, differing).fetchall()}
            if same := wanted.keys() - to_write:
                fingerprints = {(table, each): wanted[each] for each in same}
                home.lake.commit(Change(partitions=fingerprints, spared=home.ledger.pieces_in(table, same)))
            for each in sorted(to_write):
                run.progress(f"Computing {table.name} for {label(each, table.grain)}")
                others = f"FROM ({duck.scan(table, home.lake.files_in(table, [each]))}) WHERE NOT {of_pages}"
                with home.lake.staging() as staging:
                    rows = self.in_order(f"{others} UNION ALL FROM fresh")
                    duck.write_partition(cursor, table, rows, {}, staging, each)
                    pieces = duck.collect(cursor, table, staging)
                    home.lake.commit(Change(pieces, partitions={(table, each): wanted[each]}))
                yield Written(table, each, sum(piece.rows for piece in pieces))

    def in_order(self, query: str) -> str:
        """The query with its rows in the order in which the table stores them."""
        return query


class SlicedByPage(PatchedByPage, SlicedJoin):
    pass


@dataclass(frozen=True)
class _LedgerBefore:
    """As much of a ledger as fingerprints need, with one table as it was."""

    ledger: Ledger
    table: Table
    before: Mapping[date, Partition]

    def partitions(self, table: Table, days: Days | None = None) -> Mapping[date, Partition]:
        return self.before if table == self.table else self.ledger.partitions(table, days)

    def purged_partitions(self, table: Table, days: Days | None = None) -> set[date]:
        return self.ledger.purged_partitions(table, days)


def _digests(partitions: Mapping[date, Partition]) -> dict[date, int]:
    return {date.fromisoformat(day): digest for each in partitions.values() for day, digest in each.digests.items()}


def _difference(one: str, other: str) -> str:
    return f"(({one}) EXCEPT ALL ({other})) UNION ALL (({other}) EXCEPT ALL ({one}))"


def _linked(home: Home, file: Path, folder: Path) -> Path:
    """A link that keeps the file's rows when a commit replaces it."""
    link = folder / file.relative_to(home.lake.root)
    link.parent.mkdir(parents=True, exist_ok=True)
    link.hardlink_to(file)
    return link
