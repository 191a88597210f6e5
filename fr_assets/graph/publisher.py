"""The one way to keep a store equal to a lake table, a period at a time.

A period is a partition: a day, a month, or the whole table. The store keeps the fingerprint of each period that it
holds, so one that is new, emptied or restored is filled from the lake.
"""

import tempfile
from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

import pyarrow as pa

from fr_assets.graph.built_in_checks import MATCHES_LAKE
from fr_assets.graph.last_answer import LastAnswer
from fr_assets.graph.staleness import EMPTY, in_days, label, stale
from fr_assets.graph.step import Difference, Request, Run, Step, Written
from fr_assets.home import Home
from fr_assets.resources import duck
from fr_assets.resources.batching import in_batches
from fr_assets.resources.errors import FrAssetsError, StoreError
from fr_assets.resources.health_record import Topic
from fr_assets.resources.ledger_schema import Partition
from fr_assets.resources.sql import fingerprint, quote_name, quote_text
from fr_assets.resources.table import INTERNAL, Days, Table
from fr_assets.text.sentences import listed

# What a store may give for a period whose rows it cannot vouch for.
UNKNOWN = "unknown"
ROWS_PER_BATCH = 50_000


@dataclass(frozen=True)
class PeriodRows:
    """What a store is to hold for one day or month. Without `rows`, the period is to be removed from it."""

    first_day: date
    last_day: date
    fingerprint: str
    rows: int
    query: str = field(metadata=INTERNAL)
    files: Sequence[Path] = field(metadata=INTERNAL)
    home: Home = field(metadata=INTERNAL, repr=False)

    def batches(self) -> Iterator[pa.RecordBatch]:
        """The rows, as Arrow batches."""
        with self.home.duckdb.cursor() as cursor:
            yield from duck.batches(cursor, self.query, ROWS_PER_BATCH)


class Publisher(Step):
    """A step that keeps a store of your own equal to a lake table. Its asset is `STORE/TABLE`.

    A subclass has the methods `fingerprints`, `replace` and `read`. Each gets the home, whose `folder` and `settings`
    it may read. What it raises becomes a problem of that asset. It runs without the lake's lock.
    """

    is_slow = True
    # `replace` gets up to this many periods, and more rows only in a period that comes alone.
    periods_at_once = 1
    rows_at_once = 5_000_000
    # If the store's rows are not the table's as they are: a query that gives them from one period of the table.
    query: str | None = None
    # A fingerprint of that query and of the store's columns. When it changes, every period is published again.
    rules: str | None = None
    # True if that query gives one row for each of the table's.
    keeps_rows = False

    def __init__(self, table: Table, store: str) -> None:
        self.table = table
        self.outputs = (replace(table, store=store, description=f"In {store}. {table.description}", time_column=None),)

    @abstractmethod
    def fingerprints(self, home: Home) -> Mapping[date, str]:
        """The fingerprint of each period that the store holds, by its first day. It is asked every few seconds."""

    @abstractmethod
    def replace(self, home: Home, periods: Sequence[PeriodRows]) -> None:
        """Stores each period with its fingerprint, in place of the old. Half written, a period must have neither."""

    @abstractmethod
    def read(self, home: Home, first_day: date) -> Iterable[pa.RecordBatch]:
        """The rows that the store holds for a period, which `verify` compares with the lake's."""

    def prepare(self, run: Run) -> None:
        """Called when there is work, before the store is asked what it holds."""

    def tidy(self, home: Home) -> None:
        """Called after writing, and again if a run was cut short."""

    def place(self, home: Home) -> str:
        return self.outputs[0].key

    def parents(self, table: Table) -> list[str]:
        return [self.table.key]

    def code_version(self, table: Table) -> str:
        return self.rules or super().code_version(table)

    def stale(self, home: Home, request: Request) -> Mapping[str, str]:
        asked = request.repair or request.days_to_redo(*self.outputs)
        is_needed = asked or home.ledger.partitions(self.table)
        work = self._stale(home, request, self._held(home)) if is_needed else {}
        return {label(day, self.table.grain): value for day, value in work.items()}

    def _held(self, home: Home) -> Mapping[date, str]:
        """A slow store may hang, so the lake's writer does not ask it, and goes by its last answer."""
        if not self.is_slow:
            return self.fingerprints(home)
        last_answer = LastAnswer(home, self.destination(home))
        return last_answer.recall() if home.lake.is_writer else last_answer.renew(lambda: self._ask(home))

    def _ask(self, home: Home) -> Mapping[date, str]:
        with self._explaining(home):
            return self.fingerprints(home)

    @contextmanager
    def _explaining(self, home: Home) -> Iterator[None]:
        """Whatever a subclass raises is a problem of its store alone."""
        try:
            yield
        except FrAssetsError:
            raise
        except Exception as error:
            duck.raise_if_interrupted(error)
            cause = str(error).partition("\n")[0].rstrip(".")
            raise StoreError(f"Cannot read {self.place(home)}: {type(error).__name__}: {cause}.") from None

    def _stale(self, home: Home, request: Request, stored: Mapping[date, str]) -> dict[date, str]:
        redo, yielding_nothing = self._to_redo(home, request, stored), home.health.notes(Topic.NOTHING_TO_PUBLISH)
        wanted = dict.fromkeys(redo, EMPTY)
        for day, held in home.ledger.partitions(self.table).items():
            value = self._fingerprint(held)
            wanted[day] = EMPTY if yielding_nothing.get(f"{self.title} {day}") == value else value
        damaged = home.ledger.damaged_partitions(self.table)
        return stale({day: wanted[day] for day in sorted(wanted.keys() - damaged)}, stored, redo.__contains__)

    def _fingerprint(self, held: Partition | None) -> str:
        return fingerprint(held.digests, *filter(None, [self.rules])) if held and held.rows else EMPTY

    def _to_redo(self, home: Home, request: Request, stored: Mapping[date, str]) -> set[date]:
        """A period that the lake never had may be another home's, so only a backfill or a repair takes it out."""
        backfill = request.days_to_redo(*self.outputs)
        if not backfill and not request.repair:
            return set()
        suspect = {each.partition for each in home.health.findings(self.outputs[0], MATCHES_LAKE)}
        suspect |= self._foreign(home, stored)
        in_backfill, in_repair = (in_days(days, self.table.grain) for days in (backfill, request.repair))
        return {*filter(in_backfill, {*suspect, *home.ledger.partitions(self.table)}), *filter(in_repair, suspect)}

    def _foreign(self, home: Home, stored: Mapping[date, str]) -> set[date]:
        return {day for day, value in stored.items() if value != EMPTY} - home.ledger.partitions(self.table).keys()

    def has_only_current_rows(self, home: Home) -> bool:
        held = home.ledger.partitions(self.table)
        return all(value == self._fingerprint(held.get(day)) for day, value in self.fingerprints(home).items())

    def surplus(self, home: Home) -> tuple[Table, str] | None:
        foreign = self._foreign(home, self._held(home))
        return (self.outputs[0], f"rows of {self.labels(foreign)}") if foreign else None

    def labels(self, days: Iterable[date]) -> str:
        return listed([label(day, self.table.grain) for day in sorted(days)], most=20)

    def run(self, run: Run) -> Iterator[Written]:
        home, (output,) = run.home, self.outputs
        if not self.stale(home, run.request):
            if home.health.uncounted(output):
                self.tidy(home)
            return
        self.prepare(run)
        stored = self.fingerprints(home)
        work, redo = self._stale(home, run.request, stored), self._to_redo(home, run.request, stored)
        if foreign := self._foreign(home, stored) & work.keys():
            run.report.notices.append(
                f"Removing from {self.place(home)} what this home never loaded: {self.labels(foreign)}."
            )
        rows = super().count_rows(home, self.table, work)
        with self.writing(run, {day: stored.get(day, EMPTY) for day in work}, redo):
            for days in in_batches(work, rows.__getitem__, self.rows_at_once, self.periods_at_once):
                run.progress(f"Writing {self.labels(days)} to {self.place(home)}")
                home.health.begin_writing({output: days})
                with self._periods(home, days) as periods:
                    self.replace(home, periods)
                yield from (Written(output, each.first_day, each.rows) for each in periods)
        self.tidy(home)
        if self.is_slow:
            self._held(home)  # for the look that ends the run

    @contextmanager
    def writing(self, run: Run, stored: Mapping[date, str], doubted: Collection[date]) -> Iterator[None]:
        """Surrounds a run's calls of `replace`. `stored` has the store's fingerprints of the periods to come.

        Those of the `doubted` periods are not to be trusted, as in a backfill or a repair.
        """
        yield

    @contextmanager
    def _periods(self, home: Home, days: Sequence[date]) -> Iterator[list[PeriodRows]]:
        """As the lake has them now. No commit changes their files until the block ends."""
        with ExitStack() as opened:
            if self.is_slow:
                opened.enter_context(home.lake.pinning())
            with home.lake.reading() if self.is_slow else nullcontext():
                held = home.ledger.partitions(self.table, Days(min(days), max(days)))
                files = {day: home.lake.files(self.table, Days(day, day)) for day in days}
            folder = Path(opened.enter_context(tempfile.TemporaryDirectory(dir=home.scratch)))
            periods = []
            for day in days:
                period = PeriodRows(
                    day,
                    self.table.grain.last_day(day),
                    self._fingerprint(held.get(day)),
                    held[day].rows if day in held else 0,
                    duck.scan(self.table, files[day]),
                    files[day],
                    home,
                )
                periods.append(self._result_of_query(period, folder / f"{day}.parquet") if self.query else period)
            yield periods

    def _result_of_query(self, period: PeriodRows, file: Path) -> PeriodRows:
        typed = ", ".join(
            f"CAST({quote_name(each.name)} AS {each.type}) AS {quote_name(each.name)}"
            for each in self.outputs[0].columns
        )
        with period.home.duckdb.cursor() as cursor:
            duck.attach(cursor, self.table, period.files)
            copy = f"COPY (SELECT {typed} FROM (\n{self.query}\n)) TO {quote_text(file)} ({duck.PARQUET})"
            ((rows,),) = duck.execute(cursor, copy, {"first_day": period.first_day}).fetchall()
        if period.rows and not rows:
            # A store keeps no fingerprint of an empty period, which would otherwise stay stale for ever.
            period.home.health.note(Topic.NOTHING_TO_PUBLISH, {f"{self.title} {period.first_day}": period.fingerprint})
        query, value = f"FROM {duck.read_files([file])}", period.fingerprint if rows else EMPTY
        return replace(period, fingerprint=value, rows=rows, query=query, files=[file])

    def count_rows(self, home: Home, table: Table, partitions: Collection[date]) -> dict[date, int]:
        counts = super().count_rows(home, self.table, partitions)
        for day in (
            counts.keys() - home.ledger.damaged_partitions(self.table) if self.query and not self.keeps_rows else ()
        ):
            with self._periods(home, [day]) as (period,):
                counts[day] = period.rows
        return counts

    def differences(self, home: Home, days: Days) -> list[Difference]:
        days, stored, (output,) = days.widened_to(self.table.grain), self._ask(home), self.outputs
        skipped = {*self._stale(home, Request(), stored), *home.ledger.damaged_partitions(self.table)}
        found = [Difference(output, day, None) for day in skipped]
        for day, lacking, surplus in self.compare(home, days, stored, skipped):
            message = (
                f"It lacks {lacking:,} of the lake's rows, and has {surplus:,} that the lake has not. "
                "`fr-assets verify --repair` writes it again."
            )
            found += [Difference(output, day, message)] if lacking or surplus else []
        return found

    def compare(
        self, home: Home, days: Days, stored: Mapping[date, str], skipped: Collection[date]
    ) -> Iterator[tuple[date, int, int]]:
        """For each period, how many of the lake's rows the store lacks, and how many others it has."""
        known = {*stored, *home.ledger.partitions(self.table, days)}
        for day in sorted(day for day in known if day in days and day not in skipped):
            with self._periods(home, [day]) as (period,), home.duckdb.cursor() as cursor:
                if stored.get(day, EMPTY) not in (period.fingerprint, EMPTY) and period.rows:
                    continue  # the lake has moved on meanwhile
                with self._explaining(home):
                    rows = self.read(home, day) if day in stored else ()
                    lacking, surplus = duck.count_differences(cursor, self.outputs[0], period.query, rows)
            yield day, lacking, surplus
