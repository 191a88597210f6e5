"""Which table to read for which part of a period: the smallest that has the columns and is fine enough."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from fr_assets.pipelines.fundraising.activity import tables
from fr_assets.resources.table import Table
from fr_assets.text.moments import DAY, HOUR, MINUTE


@dataclass(frozen=True)
class Rollup:
    table: Table
    grain: timedelta

    @property
    def time(self) -> str:
        return self.table.time_column or "CAST(day AS TIMESTAMP)"


# The smallest first.
ROLLUPS = (
    Rollup(tables.BANNER_ACTIVITY_DAILY, DAY),
    Rollup(tables.BANNER_ACTIVITY_HOURLY, HOUR),
    Rollup(tables.BANNER_SLICES_HOURLY, HOUR),
    Rollup(tables.BANNER_ACTIVITY, MINUTE),
)

# A roll-up, and the times from which and up to which it is read.
Stretch = tuple[Rollup, datetime, datetime]


def stretches(
    start: datetime, stop: datetime, columns: Collection[str], divides: Sequence[timedelta] = ()
) -> list[Stretch]:
    """Covers a period once, with roll-ups whose grain `divides` these lengths. Only its ragged ends need finer ones."""
    fit = [
        each
        for each in ROLLUPS
        if set(columns) <= set(each.table.column_names) and not any(length % each.grain for length in divides)
    ]
    return list(_cover(start, stop, fit))


def _cover(start: datetime, stop: datetime, rollups: Sequence[Rollup]) -> Iterator[Stretch]:
    if start >= stop:
        return
    best, *finer = rollups
    first, end = start + (datetime.min - start) % best.grain, stop - (stop - datetime.min) % best.grain
    if first >= end:
        yield from _cover(start, stop, finer)
        return
    yield from _cover(start, first, finer)
    yield best, first, end
    yield from _cover(end, stop, finer)
