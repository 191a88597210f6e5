"""The time slots without a file, between a source's first and last. Slots are numbered from the earliest date.

The ledger keeps a source's gaps for the length of slot that it had at the last run.
"""

import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from itertools import pairwise

import sqlalchemy as sa

# The first and the last slot of a gap.
Gap = tuple[int, int]

_COUNTING = "state IN ('loaded', 'inherited')"
_STAMPS = f"SELECT stamp FROM files INDEXED BY files_by_stamp WHERE source = ? AND {_COUNTING}"
_STAMPS_OF_NAMES = f"""
    SELECT filename, source, stamp, seconds
    FROM json_each(?) CROSS JOIN files ON filename = value CROSS JOIN slot_lengths USING (source)
    WHERE {_COUNTING} AND stamp IS NOT NULL
"""


def gaps_between(stamps: Iterable[datetime], slot: timedelta) -> list[Gap]:
    filled = sorted({_number(stamp, slot) for stamp in stamps})
    return [(earlier + 1, later - 1) for earlier, later in pairwise(filled) if later - earlier > 1]


def _number(stamp: datetime, slot: timedelta) -> int:
    # Round to the nearest slot, since logs rotate a second or two early or late.
    return (stamp + slot / 2 - datetime.min) // slot


def start_keeping_gaps(connection: sa.Connection, source: str, slot: timedelta) -> None:
    connection.exec_driver_sql("INSERT OR REPLACE INTO slot_lengths VALUES (?, ?)", (source, slot.total_seconds()))
    _recount(connection, source, slot, None, None)


@contextmanager
def keeping_gaps(connection: sa.Connection, filenames: Collection[str]) -> Iterator[None]:
    """Goes around the writing of these files' records."""
    names = (json.dumps(list(filenames)),)
    before = set(connection.exec_driver_sql(_STAMPS_OF_NAMES, names))
    yield
    changed = before ^ set(connection.exec_driver_sql(_STAMPS_OF_NAMES, names))
    for source, day, seconds in {(each.source, date.fromisoformat(each.stamp[:10]), each.seconds) for each in changed}:
        slot, start = timedelta(seconds=seconds), datetime.combine(day, datetime.min.time())
        # The nearest files whose slots none of this day's files can share.
        earlier = _stamps(connection, source, "stamp < ? ORDER BY stamp DESC LIMIT 1", start - slot)
        later = _stamps(connection, source, "stamp > ? ORDER BY stamp LIMIT 1", start + timedelta(days=1) + slot)
        _recount(connection, source, slot, min(earlier, default=None), max(later, default=None))


def _recount(
    connection: sa.Connection, source: str, slot: timedelta, first: datetime | None, last: datetime | None
) -> None:
    """Replaces the gaps between two stamps of the source's files. None leaves that end open."""
    bounds = (_number(first, slot) if first else 0, _number(last, slot) if last else 2**63 - 1)
    connection.exec_driver_sql("DELETE FROM slot_gaps WHERE source = ? AND first BETWEEN ? AND ?", (source, *bounds))
    stamps = _stamps(connection, source, "stamp BETWEEN ? AND ?", first or datetime.min, last or datetime.max)
    if gaps := [(source, *gap) for gap in gaps_between(stamps, slot)]:
        connection.exec_driver_sql("INSERT INTO slot_gaps VALUES (?, ?, ?)", gaps)


def _stamps(connection: sa.Connection, source: str, condition: str, *times: datetime) -> list[datetime]:
    parameters = (source, *(each.isoformat(" ", "microseconds") for each in times))
    found = connection.exec_driver_sql(f"{_STAMPS} AND {condition}", parameters)
    return [datetime.fromisoformat(stamp) for (stamp,) in found]
