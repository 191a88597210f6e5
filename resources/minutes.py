"""Locating a change within a day: what a piece holds in each minute, and spans of minutes.

A minute is counted from midnight. A row whose time is outside its day, or NULL, belongs to the first or last one.
"""

import struct
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from fr_assets.resources.errors import DeclarationError
from fr_assets.resources.ledger_schema import Piece
from fr_assets.resources.sql import quote_name
from fr_assets.resources.table import Table

MINUTES_IN_DAY = 24 * 60
DIGEST_RANGE = 2**64
# A minute, its rows, and the sum of their hashes.
_ENTRY = struct.Struct("<HQQ")

MinuteSums = tuple[int, int, int]


def pack(sums: Iterable[MinuteSums]) -> bytes:
    """Adds up the entries of the same minute."""
    totals: dict[int, tuple[int, int]] = {}
    for minute, rows, digest in sums:
        earlier_rows, earlier_digest = totals.get(minute, (0, 0))
        totals[minute] = (earlier_rows + rows, (earlier_digest + digest) % DIGEST_RANGE)
    return b"".join(_ENTRY.pack(minute, *totals[minute]) for minute in sorted(totals))


def unpack(packed: bytes) -> list[MinuteSums]:
    return list(_ENTRY.iter_unpack(packed))


def sums_of(table: Table, piece: Piece) -> list[MinuteSums] | None:
    """None if the piece was written without the table's time column, so that its rows may be of any minute."""
    return unpack(piece.minutes) if piece.minutes and piece.time_column == table.time_column else None


def holding(table: Table, pieces: Iterable[Piece], minutes: Collection[int]) -> list[Piece]:
    """The pieces that may have rows in these minutes."""
    return [
        piece
        for piece in pieces
        if (sums := sums_of(table, piece)) is None or any(minute in minutes for minute, _, _ in sums)
    ]


def minutes_in(period: timedelta, subject: str) -> int:
    if not isinstance(period, timedelta):
        raise DeclarationError(f"the period of {subject} must be a datetime.timedelta")
    minutes, rest = divmod(period, timedelta(minutes=1))
    if rest or minutes < 1 or MINUTES_IN_DAY % minutes:
        raise DeclarationError(f"the period of {subject} must be a whole number of minutes that divides a day")
    return minutes


def by_day(moments: Iterable[datetime]) -> dict[date, set[int]]:
    found: dict[date, set[int]] = {}
    for moment in moments:
        found.setdefault(moment.date(), set()).add(moment.hour * 60 + moment.minute)
    return found


@dataclass(frozen=True)
class Span:
    """The minutes of a day from `start` up to, and without, `stop`."""

    day: date
    start: int = 0
    stop: int = MINUTES_IN_DAY

    @property
    def minutes(self) -> range:
        return range(self.start, self.stop)

    @property
    def times(self) -> tuple[datetime, datetime]:
        midnight = datetime.combine(self.day, time())
        return midnight + timedelta(minutes=self.start), midnight + timedelta(minutes=self.stop)

    def condition(self, table: Table) -> str:
        """SQL that is true for those of the day's rows that are in this span."""
        column, (start, stop) = quote_name(table.time_column or ""), self.times
        since = f"{column} >= TIMESTAMP '{start}'" if self.start else "true"
        until = f"{column} < TIMESTAMP '{stop}'" if self.stop < MINUTES_IN_DAY else "true"
        return f"({since} AND {until})" if self.start else f"({until} OR {column} IS NULL)"


def spans_of(day: date, minutes: Iterable[int], period: int = 1) -> list[Span]:
    """The fewest spans that cover the whole periods, of so many minutes each, in which these minutes lie."""
    spans: list[Span] = []
    for start in sorted({minute - minute % period for minute in minutes}):
        first = spans.pop().start if spans and spans[-1].stop == start else start
        spans.append(Span(day, first, start + period))
    return spans


def spans_at(moments: Iterable[datetime]) -> list[Span]:
    """The spans that cover the minutes of these moments."""
    return [span for day, minutes in sorted(by_day(moments).items()) for span in spans_of(day, minutes)]


def any_of(spans: Sequence[Span], table: Table) -> str:
    return " OR ".join(span.condition(table) for span in spans) or "false"


# By the key of a table and a day.
ChangedMinutes = Mapping[tuple[str, date], Collection[int]]
