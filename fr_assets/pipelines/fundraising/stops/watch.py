"""Stopped campaigns as problems on the health record, and marking one as ended.

A stop is noted when it is found. So its message stays the same, which alerts once, and it outlasts the days that are
read. A note is kept only while the data does not show a resumption.
"""

import json
import shlex
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from difflib import get_close_matches

from fr_assets.graph.checks import watching
from fr_assets.home import Home
from fr_assets.pipelines.fundraising.stops.coverage import latest_time
from fr_assets.pipelines.fundraising.stops.forecasts import BeaconForecast, Forecast, GiftForecast, ImpressionForecast
from fr_assets.pipelines.fundraising.stops.recent import BEACONS, DAYS_READ, GIFTS, IMPRESSIONS, Recent, read_recent
from fr_assets.pipelines.fundraising.stops.rule import Stop, resumed_in, stops_in
from fr_assets.pipelines.fundraising.stops.series import SLOT, SLOTS_A_DAY, slot_of, start_of
from fr_assets.pipelines.fundraising.stops.steps import CAMPAIGN_SLOTS
from fr_assets.resources.errors import StoreError, UsageError
from fr_assets.resources.health_record import Topic

FORECASTS: dict[str, type[Forecast]] = {IMPRESSIONS: ImpressionForecast, BEACONS: BeaconForecast, GIFTS: GiftForecast}
# What went on while each measure stopped.
OTHERS = {IMPRESSIONS: "the feed", BEACONS: "page views", GIFTS: "impressions"}
# How the names of the notes start. A mark's value is the slot from which its campaign is watched afresh.
STOPPED, ENDED = "stopped campaign: ", "ended campaign: "
# A stop that was this old when it was found is history, and lapses once so many later slots are loaded.
HISTORY_SLOTS = 31 * SLOTS_A_DAY
# A campaign that is marked while the data shows it running has this long to stop: its last logs are yet to come.
GRACE_SLOTS = 8


@dataclass(frozen=True)
class Stopped:
    campaign: str
    measure: str
    is_history: bool
    stop: Stop

    @property
    def subject(self) -> str:
        return f"campaign {self.campaign} {self.measure}"

    @property
    def finding(self) -> str:
        stop, hours = self.stop, (self.stop.last + 1 - self.stop.first) * SLOT.total_seconds() / 3600
        span = f"{hours * 60:.0f} minutes" if hours < 2 else f"{hours:g} hours"
        # Impressions are told as the page views that they stand for.
        weight = stop.slots / stop.exposure if self.measure == IMPRESSIONS else 1
        scaling = ", scaled by the log's sample rate and the browser's" if self.measure == IMPRESSIONS else ""
        return (
            f"Its {self.measure} have stopped, or nearly, since {start_of(stop.first):%Y-%m-%d %H:%M} UTC, while "
            f"{OTHERS[self.measure]} went on: {stop.seen * weight:,.0f} in the first {span}, "
            f"where about {stop.expected * weight:,.0f} were expected{scaling}."
        )

    @property
    def remedy(self) -> str:
        name = f"{'-- ' if self.campaign.startswith('-') else ''}{shlex.quote(self.campaign)}"
        suspect = "the payment form" if self.measure == GIFTS else "its banners"
        return f"Check {suspect} or, if the campaign is over, mark it as ended: `fr-assets end {name}`."


def noted_stops(home: Home) -> list[Stopped]:
    """As of the last look at health."""
    marks, notes = _marks(home), map(json.loads, _notes(home, STOPPED).values())
    noted = (Stopped(**(each | {"stop": Stop(**each["stop"])})) for each in notes)
    return [each for each in noted if each.stop.first >= marks.get(each.campaign.lower(), 0)]


def standing_stops(home: Home) -> list[Stopped]:
    noted, recent = noted_stops(home), None
    # A table that is behind or damaged is a problem of its own, and what was known stands meanwhile.
    with suppress(StoreError):
        recent = read_recent(home)
    if not recent:
        return noted
    standing = {each.subject.lower(): each for each in _found(recent, _marks(home))}
    standing |= {each.subject.lower(): each for each in noted if _lasts(each, recent)}
    with suppress(StoreError):
        _replace_notes(home, STOPPED, {name: json.dumps(asdict(each)) for name, each in standing.items()})
    return [each for _, each in sorted(standing.items())]


def _found(recent: Recent, marks: dict[str, int]) -> Iterator[Stopped]:
    for campaign, measures in recent.campaigns.items():
        for measure, series in measures.items():
            for stop, resumed in stops_in(series.since(marks.get(campaign.lower(), 0)), FORECASTS[measure]):
                if resumed is None:
                    yield Stopped(campaign, measure, slot_of(latest_time()) - stop.first > HISTORY_SLOTS, stop)


def _lasts(noted: Stopped, recent: Recent) -> bool:
    stop, by_key = noted.stop, {name.lower(): measures for name, measures in recent.campaigns.items()}
    series = by_key.get(noted.campaign.lower(), {}).get(noted.measure)
    if stop.last >= recent.slots.stop or (noted.is_history and recent.slots.stop - stop.first > HISTORY_SLOTS):
        return False
    if not series:
        # Its last impressions are before the days that are read, or else their files were retracted.
        return stop.first - SLOTS_A_DAY < recent.slots.start
    return resumed_in(series, stop) is None


def mark_ended(home: Home, names: Collection[str] | None) -> list[str]:
    """None stands for all that have stopped. Returns the names as the data spells them."""
    standing, recent = standing_stops(home), read_recent(home)
    if not recent:
        raise UsageError(f"{CAMPAIGN_SLOTS.name} is behind its logs: try again after a run.")
    known = {name.lower(): name for name in (*recent.campaigns, *(each.campaign for each in standing))}
    keys = [each.campaign.lower() for each in standing] if names is None else [name.strip().lower() for name in names]
    if unknown := [key for key in keys if key not in known]:
        hint = "".join(f" Did you mean {known[key]}?" for key in get_close_matches(unknown[0], known, 1))
        raise UsageError(
            f"No campaign named {unknown[0]!r} has impressions in the last {DAYS_READ} days of data.{hint}"
        )
    stopped = {each.campaign.lower() for each in standing if each.measure != GIFTS}
    marks = {ENDED + key: str(recent.slots.stop + (0 if key in stopped else GRACE_SLOTS)) for key in keys}
    home.health.note(Topic.WATCHES, marks)
    return [known[key] for key in dict.fromkeys(keys)]


def _marks(home: Home) -> dict[str, int]:
    return {key: int(slot) for key, slot in _notes(home, ENDED).items()}


def _notes(home: Home, start: str) -> dict[str, str]:
    notes = home.health.notes(Topic.WATCHES)
    return {name.removeprefix(start): value for name, value in notes.items() if name.startswith(start)}


def _replace_notes(home: Home, start: str, values: dict[str, str]) -> None:
    old = _notes(home, start)
    changed = [name for name in {*old, *values} if old.get(name) != values.get(name)]
    home.health.note(Topic.WATCHES, {start + name: values.get(name) for name in changed})


CAMPAIGNS_GO_ON = watching(
    CAMPAIGN_SLOTS,
    "campaigns_go_on",
    "No running campaign's impressions or gifts have fallen far below its own rhythm, unless it is marked as ended.",
    lambda home: {each.subject: f"{each.finding} {each.remedy}" for each in standing_stops(home)},
)
