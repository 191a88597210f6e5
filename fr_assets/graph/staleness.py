"""The one staleness rule: work is stale when the fingerprint recorded for it is not the one it would get now.

A fingerprint covers the rules and the content of the inputs. So neither clocks nor the order of runs matter, and an
input that is rewritten with the same rows makes nothing stale.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from itertools import accumulate
from typing import TypeVar

from fr_assets.resources.ledger import Ledger
from fr_assets.resources.sql import fingerprint
from fr_assets.resources.table import Days, Grain, Table

Unit = TypeVar("Unit")

# The fingerprint of work that has no input, or no longer has any.
EMPTY = ""
# In place of a fingerprint, for work that is due because a store has lost rows.
LOST_ROWS = "lost rows"


def stale(
    wanted: Mapping[Unit, str], recorded: Mapping[Unit, str | None], redo: Callable[[Unit], bool]
) -> dict[Unit, str]:
    return {unit: value for unit, value in wanted.items() if value != recorded.get(unit, EMPTY) or redo(unit)}


def in_days(days: Days | None, grain: Grain) -> Callable[[date], bool]:
    """A test of whether a partition holds any of the days."""
    widened = days.widened_to(grain) if days else None
    return lambda partition: widened is not None and partition in widened


def label(partition: date, grain: Grain) -> str:
    return "all" if grain is Grain.WHOLE else f"{partition:%Y-%m}" if grain is Grain.MONTH else partition.isoformat()


class Input:
    """A table that a `Derived` table reads, given by its declaration or, if it is another pipeline's, by its name.

    - `before`, `after`: how many days a partition reads beyond its own; None means all.
    - `drives`: whether its rows make partitions. False suits a table that is only looked up.
    """

    def __init__(self, table: Table | str, before: int | None = 0, after: int | None = 0, drives: bool = True) -> None:
        # The catalog puts the declaration in place of a bare name.
        self.table = Table(table, "", ()) if isinstance(table, str) else table
        self.before, self.after, self.drives = before, after, drives

    def window(self, days: Days) -> Days:
        first = 1 if self.before is None else max(days.first.toordinal() - self.before, 1)
        end = date.max.toordinal()
        last = end if self.after is None else min(days.last.toordinal() + self.after, end)
        return Days(date.fromordinal(first), date.fromordinal(last))

    def readers(self, days: Days) -> Days:
        """The days whose windows hold any of these."""
        return Input(self.table, self.after, self.before).window(days)

    @property
    def is_cut_by_time(self) -> bool:
        """True if a span of minutes of a derived table needs only this table's rows of the same span."""
        return bool(self.table.time_column) and self.drives and self.before == self.after == 0


class Content:
    """What a lake table holds in any range of days, as one number. It knows only the partitions `within` a range."""

    def __init__(self, ledger: Ledger, table: Table, within: Days | None = None) -> None:
        self._resolution = table.resolution
        digests = [item for each in ledger.partitions(table, within).values() for item in each.digests.items()]
        # A purge changes the digest too, so that the tables made from these rows learn of it.
        digests = sorted(digests + [(day.isoformat(), -1) for day in ledger.purged_partitions(table, within)])
        self._digests = digests
        self.days = [date.fromisoformat(day) for day, _ in digests]
        self._sums = [0, *accumulate(int(fingerprint(item), 16) for item in digests)]

    def digest(self, days: Days) -> int:
        days = days.widened_to(self._resolution)
        return self._sums[bisect_right(self.days, days.last)] - self._sums[bisect_left(self.days, days.first)]

    def days_unlike(self, other: "Content") -> list[date]:
        return sorted({date.fromisoformat(day) for day, _ in set(self._digests) ^ set(other._digests)})


@dataclass(frozen=True)
class ChangedKeys:
    """What a step has just changed in its table, as `by_key.py` explains."""

    before: Content
    keys: set[int]
    # Other keys may have changed on this day and later.
    unknown_from: date


def wanted_fingerprints(
    ledger: Ledger,
    table: Table,
    inputs: tuple[Input, ...],
    rules: str,
    within: Days | None = None,
    supposing: Mapping[Table, Content] | None = None,
) -> dict[date, str]:
    """The fingerprint that each partition of a derived table should have, in order of time.

    `supposing` gives inputs another content than the ledger's.
    """
    within = (within or Days()).widened_to(table.grain)
    supposed = supposing or {}
    contents = [(each, supposed.get(each.table) or Content(ledger, each.table, each.window(within))) for each in inputs]
    driven = {table.grain.partition_of(day) for each, content in contents if each.drives for day in content.days}
    wanted = dict.fromkeys(ledger.partitions(table, within), EMPTY)
    for partition in filter(within.__contains__, driven):
        days = Days(partition, table.grain.last_day(partition))
        wanted[partition] = fingerprint(rules, [content.digest(each.window(days)) for each, content in contents])
    return dict(sorted(wanted.items()))
