"""The last days of each campaign, as series for the rule."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

import numpy as np
from numpy.typing import NDArray

from fr_assets.graph.step import Request
from fr_assets.home import Home
from fr_assets.pipelines.fundraising.stops.coverage import (
    SOURCES,
    Coverage,
    comes_by_topic,
    coverage_of,
    filled_forward,
    latest_day,
    logs_in,
)
from fr_assets.pipelines.fundraising.stops.series import SLOTS_A_DAY, Numbers, Series, slot_of
from fr_assets.pipelines.fundraising.stops.site_views import latest_day_with_views, views_by_slot
from fr_assets.pipelines.fundraising.stops.steps import CAMPAIGN_SLOTS, CAMPAIGN_SLOTS_STEP, sql
from fr_assets.resources.table import Days
from fr_assets.web.reader import Row, reading

DAYS_READ = 14
# Beacons are the impressions in access logs.
IMPRESSIONS, BEACONS, GIFTS = "impressions", "beacons", "gifts"
VIEWS, GIVEN, FEEDS, EXPORTS = map(sql, ("campaign_views", "campaign_gifts", "feed_slots", "export_spans"))


@dataclass(frozen=True)
class Recent:
    # From the first slot that was read to the last that a feed has delivered.
    slots: range
    # By the campaign's name, and then by `IMPRESSIONS` or `BEACONS`, and `GIFTS`.
    campaigns: dict[str, dict[str, Series]]


def read_recent(home: Home) -> Recent | None:
    """None while the table lacks logs that are loaded, whose slots would look empty."""
    if not (last := latest_day(home)):
        return Recent(range(0), {})
    last_viewed = latest_day_with_views(home)
    last = max(last, last_viewed or last)
    days = Days(last - timedelta(days=DAYS_READ - 1), last)
    start = datetime.combine(days.first, time())
    slots = range(slot_of(start), slot_of(start) + DAYS_READ * SLOTS_A_DAY)
    site_views = _site_views(home, days, slots) if last_viewed else None
    with reading(home, [CAMPAIGN_SLOTS], days) as reader:
        # In this order, so that the table is at least as new as the list of logs and the sites' views.
        logs = {feed: logs_in(home, feed, slots) for feed in SOURCES}
        if _is_behind(home, days):
            return None
        views, given, feeds, exports = (
            reader.rows(each.text, {"start": start}) for each in (VIEWS, GIVEN, FEEDS, EXPORTS)
        )
    coverage = {
        feed: coverage_of(
            feed, logs[feed], comes_by_topic(home, feed), [row for row in feeds if row["feed"] == feed], slots
        )
        for feed in SOURCES
    }
    if site_views is not None:
        coverage = {feed: replace(each, is_delivered=site_views > 0) for feed, each in coverage.items()}
    is_exported = np.zeros(len(slots), bool)
    for export in exports:
        is_exported[export["first"] : export["stop"]] = True
    gifts = {row["name"].lower(): np.bincount(row["places"], row["gifts"], len(slots)).astype(float) for row in given}
    campaigns = {
        row["name"]: _series(row, coverage[row["feed"]], gifts.get(row["name"].lower()), is_exported, site_views, slots)
        for row in views
    }
    delivered = np.flatnonzero(np.any([each.is_delivered | each.is_in_doubt for each in coverage.values()], axis=0))
    return Recent(slots[: delivered.max(initial=-1) + 1], campaigns)


def _site_views(home: Home, days: Days, slots: range) -> Numbers:
    views = np.zeros(len(slots))
    for start, count in views_by_slot(home, days).items():
        views[slot_of(start) - slots.start] = count
    return views


def _is_behind(home: Home, days: Days) -> bool:
    waiting = {date.fromisoformat(day) for day in CAMPAIGN_SLOTS_STEP.stale(home, Request())}
    for each in CAMPAIGN_SLOTS_STEP.inputs:
        waiting |= home.ledger.damaged_partitions(each.table)
    return any(day in days for day in waiting)


def _series(
    row: Row,
    coverage: Coverage,
    gifts: Numbers | None,
    is_exported: NDArray[np.bool_],
    site_views: Numbers | None,
    slots: range,
) -> dict[str, Series]:
    logged, client_share = np.zeros(len(slots)), np.full(len(slots), np.nan)
    logged[row["places"]], client_share[row["places"]] = row["logged"], row["client_shares"]
    # In a slot without a page view, browsers are taken to sample as they last did.
    share = coverage.share * filled_forward(client_share)
    share[row["places"]] = row["shares"]
    numbers, is_known = np.array(slots), coverage.for_campaign(logged) & (share > 0)
    given = Series(numbers, np.zeros(len(slots)) if gifts is None else gifts, logged / share)
    measure, exposure = (IMPRESSIONS, share) if site_views is None else (BEACONS, share * site_views)
    return {
        measure: Series(numbers, logged, exposure).where(is_known),
        GIFTS: given.where(is_known & is_exported & (logged > 0)),
    }
