"""What a step is, what a run is asked to do, and what it reports."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Self

from fr_assets.graph.staleness import ChangedKeys
from fr_assets.home import Home
from fr_assets.resources.ledger_schema import FileRecord
from fr_assets.resources.minutes import Span
from fr_assets.resources.sql import fingerprint
from fr_assets.resources.table import INTERNAL, Days, Table
from fr_assets.settings import Settings


@dataclass(frozen=True)
class Request:
    """By default: load what is new in the inbox, and bring every table up to date."""

    # Keys of the tables that may be written; None means all.
    selection: frozenset[str] | None = None
    # Files and folders to load in place of the inbox.
    paths: tuple[Path, ...] = ()
    # Names of files to take back out.
    retract: tuple[str, ...] = ()
    # Days to compute again even if they are up to date, in the tables of `redo_selection` (None means all).
    redo: Days | None = None
    redo_selection: frozenset[str] | None = None
    # Days on which to mend what `verify` found, even where that removes rows which this home never loaded.
    repair: Days | None = None
    # Whether to look for new files at all.
    load: bool = True
    # Delete the private rows that are past retention.
    purge: bool = False
    # Leave files alone that have only just been written.
    settled_only: bool = False
    # For a look before a run: the seconds that the run takes to start, which count toward a file's rest.
    head_start: float = 0

    def selects(self, table: Table) -> bool:
        return self.selection is None or table.key in self.selection

    def days_to_redo(self, *tables: Table) -> Days | None:
        asked = self.redo_selection
        wanted = any(self.selects(table) and (asked is None or table.key in asked) for table in tables)
        return self.redo if wanted else None


@dataclass(frozen=True)
class Written:
    """A partition that a step brought up to date, with the rows that it now holds."""

    table: Table
    partition: date
    rows: int


@dataclass(frozen=True)
class Difference:
    """A partition that a store holds otherwise than the lake."""

    table: Table
    partition: date
    # None if it cannot be compared now, so that an earlier result stands.
    message: str | None


@dataclass(frozen=True)
class Check:
    """A test of a table's partitions, each time that they are written. For one in SQL, use `sql_check`.

    - `find_problem`: takes the home, whose `folder` and `settings` it may read, and the first day of each partition.
      It returns a sentence, or None if all is well. After a sentence it is called for each partition alone.
    - `warning`: True for a flaw in the data that came in. Any other failure means that the table is wrong.
    """

    table: Table
    name: str
    description: str
    find_problem: Callable[[Home, list[date]], str | None]
    warning: bool = False
    # Other tables whose changes bear on the result.
    reads: Collection[Table] = field(default=(), metadata=INTERNAL)
    # When this changes, every partition is checked again. By default, the file that defines `find_problem`.
    rules: str | None = field(default=None, metadata=INTERNAL)
    # Asked of a day that passed and has since changed only in these spans. Unless they pass, all of it is checked.
    passes_in: Callable[[Home, list[Span]], bool] | None = field(default=None, metadata=INTERNAL)
    # For problems of the present, which no partition has: asked at each look at health for a message by subject.
    watch: Callable[[Home], Mapping[str, str]] | None = field(default=None, metadata=INTERNAL)


@dataclass
class Report:
    loaded: list[FileRecord] = field(default_factory=list)
    retracted: list[str] = field(default_factory=list)
    # Rows, by the name of their table.
    purged: Counter[str] = field(default_factory=Counter)
    written: list[Written] = field(default_factory=list)
    # Paths of the files that this run refused.
    refused: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    # Pipelines that are broken. They fail a command, but not the Dagster run of the others.
    load_errors: list[str] = field(default_factory=list)
    # Keys of the tables that failed, and of those that were not written because of it.
    failed: set[str] = field(default_factory=set)
    held_up: set[str] = field(default_factory=set)


@dataclass
class Run:
    home: Home
    request: Request = field(default_factory=Request)
    report: Report = field(default_factory=Report)
    # Takes progress messages for the terminal.
    progress: Callable[[str], None] = lambda _: None
    # Called by a step that has committed a large part of its work, so that publishing can begin.
    publish_ahead: Callable[[], None] = lambda: None
    # By table and key column.
    changed_keys: dict[tuple[Table, str], ChangedKeys] = field(default_factory=dict)


class Step(ABC):
    """Writes one table, or several that must change together."""

    outputs: tuple[Table, ...]
    # True if a failure of this step stops the tables that are made from its outputs.
    failure_blocks_downstream = True
    # True if this step must run before ingest, because its result decides which files are read.
    precedes_ingest = False
    # True for a store that is written after the lake's lock is given up, and under `up` in runs of its own.
    is_slow = False

    @abstractmethod
    def parents(self, table: Table) -> list[str]:
        """The keys of the assets from which one of the outputs is made."""

    @abstractmethod
    def stale(self, home: Home, request: Request) -> Mapping[str, str]:
        """The work that `run` would do now: a label for each partition or file, and the fingerprint it should get."""

    @abstractmethod
    def run(self, run: Run) -> Iterator[Written]:
        """Does that work, as the lake's writer unless it is slow. Stopped at any point, it leaves the rest stale."""

    def publish_ahead(self, run: Run) -> None:  # noqa: B027
        """May copy to a store what the lake holds so far. `run` follows, and reports and checks this work too."""

    def checkpoint(self, home: Home) -> str | None:
        """What to note, as `checkpoints.py` explains, if the step has nothing to do and nothing is waiting."""
        return None

    def code_version(self, table: Table) -> str:
        """The fingerprint of the rules by which one of the outputs is made."""
        return fingerprint(table.layout)

    def count_rows(self, home: Home, table: Table, partitions: Collection[date]) -> dict[date, int]:
        held = home.ledger.partitions(table, Days(min(partitions), max(partitions))) if partitions else {}
        return {partition: held[partition].rows if partition in held else 0 for partition in partitions}

    def differences(self, home: Home, days: Days) -> Iterable[Difference]:
        """Compares a store with the lake, row by row and both ways, except what is stale or damaged."""
        return ()

    def surplus(self, home: Home) -> tuple[Table, str] | None:
        """A quick look for what a store holds and this home never wrote: one of the outputs, and a phrase."""
        return None

    def destination(self, home: Home) -> str:
        """Tells apart the places to which different settings would have it write."""
        return self.title

    def is_set_up(self, settings: Settings) -> bool:
        """False if the settings name no server for it. It is then left out, and has no asset."""
        return True

    def with_inputs_from(self, tables: Mapping[str, Table]) -> Self:
        """The step with the declarations, by key, of the inputs that it only named."""
        return self

    @property
    def rule_files(self) -> list[Path]:
        """The SQL files that a user should look at when a query of this step is wrong."""
        return []

    def is_due(self, run: Run) -> bool:
        return any(run.request.selects(table) and table.key not in run.report.held_up for table in self.outputs)

    def tables_for(self, work: Mapping[str, str]) -> list[Table]:
        """The outputs that stale work may change."""
        return list(self.outputs)

    @property
    def title(self) -> str:
        return self.outputs[0].key
