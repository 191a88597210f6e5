"""How each result of a task was made. A partition's fingerprint lists them, so they commit with the rows.

Tasks of one file name share a table. Each project's result for a date is a part of that date's partition.
"""

import json
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from datetime import date, datetime
from pathlib import Path

from fr_assets.graph.staleness import EMPTY
from fr_assets.home import Home
from fr_assets.resources.change import Change
from fr_assets.resources.ledger import Ledger
from fr_assets.resources.sql import fingerprint
from fr_assets.resources.table import Table


@dataclass(frozen=True)
class Receipt:
    """The registry's format version also covers this format."""

    appid: str
    kind: str
    reference: datetime
    # True if the date was run on schedule, rather than only on request.
    scheduled: bool
    # Fingerprint of the task's definition and inputs.
    made_from: str
    # From `place_of` and `part_for`. The defaults are those of results from the first release.
    file: str | None = None
    part: int = 0
    # Sentences from `doubts.py`, or empty.
    doubt: str = ""

    @property
    def day(self) -> date:
        return self.reference.date()

    def __str__(self) -> str:
        return json.dumps(asdict(self), default=str)


def part_for(appid: str, kind: str) -> int:
    """The number in the name of a result's file, by which a view that is kept open finds later dates."""
    return int(fingerprint(appid, kind), 16) % 10**15 + 1


def place_of(home: Home, task_file: Path) -> str:
    """Relative if it is in the home, which may move."""
    path, folder = task_file.parent.resolve() / task_file.name, home.folder.resolve()
    return str(path.relative_to(folder) if path.is_relative_to(folder) else path)


def receipts_of(ledger: Ledger, table: Table) -> list[Receipt]:
    """A fingerprint has one on each line."""
    lines = (line for each in ledger.partitions(table).values() for line in (each.fingerprint or EMPTY).splitlines())
    return [
        Receipt(**each | {"reference": datetime.fromisoformat(each["reference"])}) for each in map(json.loads, lines)
    ]


def replacing(ledger: Ledger, table: Table, old: Collection[Receipt], new: Sequence[Receipt] = ()) -> Change:
    """Takes out the `old` results and records the `new`, whose pieces the caller adds. Other projects' stay."""
    days, going = {each.day for each in (*old, *new)}, set(old)
    kept = [each for each in receipts_of(ledger, table) if each.day in days and each not in going]
    places = {(each.day, each.part) for each in kept}
    return Change(
        partitions={(table, day): "\n".join(str(each) for each in (*kept, *new) if each.day == day) for day in days},
        spared=[piece for piece in ledger.pieces_in(table, days) if (piece.partition, piece.part) in places],
    )
