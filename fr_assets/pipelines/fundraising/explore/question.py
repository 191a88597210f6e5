"""What one view of the page asks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from fr_assets.pipelines.fundraising.explore.vocabulary import STEPS, Dimension, Measure
from fr_assets.text.moments import DAY


@dataclass(frozen=True)
class Filter:
    """Keeps the rows whose column holds one of the `spellings`, or all others. Comparing those is quickest."""

    column: str
    spellings: Sequence[object]
    excluded: bool


@dataclass(frozen=True)
class Question:
    measure: Measure
    # The period is from `start` up to, and without, `stop`.
    start: datetime
    stop: datetime
    splits: tuple[Dimension, ...]
    # How many of the splits' values get a line of their own.
    lines: int
    filters: Sequence[Filter]
    # How much earlier the period to compare with is.
    shift: timedelta | None

    def periods(self, step: str) -> Iterator[datetime]:
        """The start of each step that the period touches. Weeks start on Monday."""
        by_month, length = step == "month", STEPS[step]
        at = self.start - (self.start - datetime.min) % length
        if by_month:
            at = datetime.combine(self.start.replace(day=1), time())
        while at < self.stop:
            yield at
            at = (at + 31 * DAY).replace(day=1) if by_month else at + length
