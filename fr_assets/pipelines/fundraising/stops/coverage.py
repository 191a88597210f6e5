"""Which slots a banner feed has delivered, in the data's own time."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from fr_assets.home import Home
from fr_assets.pipelines.fundraising.stops.series import SLOT, Numbers, slot_of, start_of
from fr_assets.pipelines.fundraising.stops.steps import CAMPAIGN_SLOTS
from fr_assets.resources.ledger_schema import FileRecord, FileState, files, partitions
from fr_assets.resources.table import Table
from fr_assets.web.reader import Row

# By the value of the column `feed`.
SOURCES = {"event": "banner_event_logs", "beacon": "beacon_request_logs"}


@dataclass(frozen=True)
class Coverage:
    """Each array has a value for each slot that is read."""

    # The slot was delivered, so a campaign without impressions in it had none.
    is_delivered: NDArray[np.bool_]
    # A topic has later events and none in this slot, so it may have been silent.
    is_in_doubt: NDArray[np.bool_]
    has_events: NDArray[np.bool_]
    # The share of events that the files' sampling lets through.
    share: Numbers

    def for_campaign(self, logged: Numbers) -> NDArray[np.bool_]:
        """It was the topic that was silent if the campaign comes back together with it."""
        comes_back: NDArray[np.bool_] = filled_forward(np.where(self.has_events, logged > 0, np.nan)[::-1])[::-1] == 1
        return self.is_delivered | (self.is_in_doubt & ~comes_back)


def latest_time() -> datetime:
    """A stamp or an event that is later than this has a wrong clock, and must not make the time up to it look empty."""
    return datetime.now(UTC).replace(tzinfo=None) + SLOT


def latest_day(home: Home) -> date | None:
    """Of a banner log or of any row. It takes no time, whatever the years stored."""
    day = latest_filled_day(home, CAMPAIGN_SLOTS)
    return max(day, log[0].date()) if day and (log := latest_log(home)) else day


def latest_filled_day(home: Home, table: Table) -> date | None:
    filled = (partitions.c.table_name == table.name) & (partitions.c.rows > 0)
    query = sa.select(partitions.c.partition).where(filled, partitions.c.partition <= latest_time().date())
    return next((day for (day,) in home.ledger.select(query.order_by(partitions.c.partition.desc()).limit(1))), None)


def latest_log(home: Home) -> tuple[datetime, int] | None:
    """Its stamp, and its number of lines."""
    query = sa.select(files.c.stamp, files.c.lines).where(files.c.stamp <= latest_time(), _is_loaded())
    newest = query.order_by(files.c.stamp.desc()).limit(1)
    found = [home.ledger.select(newest.where(files.c.source == name)) for name in SOURCES.values()]
    return max(((stamp, lines) for rows in found for stamp, lines in rows), default=None)


def logs_in(home: Home, feed: str, slots: range) -> list[FileRecord]:
    stamped = files.c.stamp.between(start_of(slots.start), min(start_of(slots.stop + 1), latest_time()))
    return list(home.ledger.files([SOURCES[feed]], stamped, _is_loaded()).values())


def has_banner_logs(home: Home) -> bool:
    """A topic's files are among them."""
    query = sa.select(files.c.filename).where(files.c.source.in_(SOURCES.values()), _is_loaded())
    return bool(home.ledger.select(query.limit(1)))


def comes_by_topic(home: Home, feed: str) -> bool:
    """A topic's files are the only ones without a stamp."""
    query = sa.select(files.c.stamp).where(files.c.source == SOURCES[feed], files.c.stamp.is_(None), _is_loaded())
    return bool(home.ledger.select(query.limit(1)))


def _is_loaded() -> sa.ColumnElement[bool]:
    # The plus keeps SQLite to the index by stamp.
    return sa.literal_column("+state") == FileState.LOADED.value


def coverage_of(feed: str, logs: Sequence[FileRecord], has_topic: bool, rows: Sequence[Row], slots: range) -> Coverage:
    """`rows` are the feed's, from `feed_slots.sql`."""
    has_log, has_events, is_spanned, is_flawed = np.zeros((4, len(slots)), bool)
    share, places = np.full(len(slots), np.nan), np.arange(len(slots))
    for log in logs:
        # A log is stamped when its slot ends, give or take some seconds.
        if log.stamp and (slot := slot_of(log.stamp - SLOT / 2)) in slots:
            place = slot - slots.start
            has_log[place] = True
            is_flawed[place] |= 2 * sum(log.invalid.values()) > log.lines
            share[place] = (log.sample_rate or 100) / 100 if feed == "event" else 1 / (log.sample_rate or 1)
    for row in rows:
        has_events[row["place"]], is_spanned[row["place"]] = True, row["is_spanned"]
        share[row["place"]] = 1 / row["file_weight"]
    # The slot of the last event may still be filling.
    last_event = places[has_events & (places <= slot_of(latest_time()) - slots.start)].max(initial=-1)
    in_topic = has_topic & (places > places[has_log].max(initial=-1)) & (places < last_event)
    is_delivered = has_log | (is_spanned & (places < last_event)) | (in_topic & has_events)
    return Coverage(is_delivered & ~is_flawed, in_topic & ~has_events, has_events, filled_forward(share))


def filled_forward(values: Numbers) -> Numbers:
    """Each NaN becomes the last number before it, if any."""
    return values[np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(len(values))))]
