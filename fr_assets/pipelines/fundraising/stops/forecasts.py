"""What a series should count from any slot on, going only by the slots before that one.

A slot is given here by its place in the series, and each array has a value for each place.
"""

from abc import ABC, abstractmethod

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from fr_assets.pipelines.fundraising.stops.series import SLOTS_A_DAY, Numbers, Places, Series, ratio, sums

# The recent level is that of so many slots.
LEAD = 8
RHYTHM_DAYS = 7
# Earlier days are no guide to a campaign that is now this many times as large.
OUTGROWN = 4
# Recent slots must count about this many to outweigh the longer past.
PRIOR_COUNT = 5
# A stop is a count below this share of what was expected.
FAR_BELOW = 1 / 3
# A rise by `JUMP` from one slot to the next may be a spike, and is believed only by `LASTING_GROWTH` a slot...
JUMP, LASTING_GROWTH = 2, 1.07
# ...but a rise by more than this factor is a launch, and what came before it was a trial.
LAUNCH = 100


class Forecast(ABC):
    # The log likelihood ratio that rules out chance: it happens less than once in e to this power.
    evidence = 10

    def __init__(self, series: Series) -> None:
        self.series, self.places = series, np.arange(len(series))
        self.recent_count, self.recent_exposure = self.before(series.counts), self.before(series.exposure)
        self.level = ratio(self.recent_count, self.recent_exposure)
        self.lasting_level = _lasting_level(series)
        self.calm_counts = _without_spikes(series)
        self.rhythm_count, self.rhythm_exposure = self._on_earlier_days(series.slots)
        self.has_rhythm = self.rhythm_exposure > 0
        self.usual_counts = ratio(self.rhythm_count, self.rhythm_exposure) * series.exposure
        self.scale = _scale(self.before(series.counts * self.has_rhythm), self.before(self.usual_counts))

    def before(self, values: Numbers, slots: int = LEAD) -> Numbers:
        return sums(values, self.places - slots, self.places)

    def _on_earlier_days(self, slots: Places) -> tuple[Numbers, Numbers]:
        """The count and the exposure at the time of day of each slot."""
        series = self.series
        earlier = slots - SLOTS_A_DAY * np.arange(1, RHYTHM_DAYS + 1)[:, None]
        places = np.minimum(np.searchsorted(series.slots, earlier), len(series) - 1)
        is_known = series.slots[places] == earlier
        return (self.calm_counts[places] * is_known).sum(axis=0), (series.exposure[places] * is_known).sum(axis=0)

    def is_back_to_normal(self, starts: Places, length: int) -> NDArray[np.bool_]:
        """True for a stretch that is low only beside a spike before it."""
        seen, exposure, usual, known = (
            sums(each, starts, starts + length)
            for each in (self.series.counts, self.series.exposure, self.usual_counts, self.has_rhythm)
        )
        # Earlier days tell nothing of a campaign that stays far above them.
        normal = np.where((known == length) & (FAR_BELOW * seen <= usual), usual, self.lasting_level[starts] * exposure)
        return seen > np.maximum(FAR_BELOW * normal, self.level[starts] * exposure / LAUNCH)

    @abstractmethod
    def expected(self, starts: Places, length: int) -> tuple[Numbers, Numbers]:
        """The count in `length` slots from each start, and the earlier count on which that rests."""

    def usual_day(self, start: int) -> Numbers:
        """The rate in each slot of a UTC day, if the series went on as it did before `start`, without a spike."""
        slots, level = self.series.slots[start] + np.arange(SLOTS_A_DAY), self.level[start]
        count, exposure = self._on_earlier_days(slots)
        is_guide = (exposure > 0) & (LAUNCH * ratio(count, exposure).max() > level)
        lasting = min(level, self.lasting_level[start]) or level
        rates = np.where(is_guide, ratio(count, exposure) * min(self.scale[start], 1), lasting)
        # A slot that was low by chance must not make a fallen rate look usual.
        around = np.mean([np.roll(rates, shift) for shift in range(-2, 3)], axis=0)
        return np.roll(np.maximum(rates, around), slots[0] % SLOTS_A_DAY)


class GiftForecast(Forecast):
    """Gifts follow impressions, at the lowest rate of the last day, the last slots and that time on earlier days.

    Readers give less at some hours, so without such days the rate is expected to fall.
    """

    def __init__(self, series: Series) -> None:
        super().__init__(series)
        self.day_count, day_exposure = (
            self.before(series.counts, SLOTS_A_DAY),
            self.before(series.exposure, SLOTS_A_DAY),
        )
        daily = ratio(self.day_count, day_exposure)
        scales = [_scale(self.before(series.counts, n), daily * self.before(series.exposure, n)) for n in (2, LEAD)]
        self.rate = daily * np.minimum(1, np.minimum(*scales))
        # A spike of impressions need not bring gifts.
        lasting = _lasting_level(Series(series.slots, series.exposure, np.ones(len(series))))
        self.calm_exposure = np.minimum(series.exposure, 3 * lasting)

    def expected(self, starts: Places, length: int) -> tuple[Numbers, Numbers]:
        count, exposure, known, shown = (
            sums(each, starts, starts + length)
            for each in (self.rhythm_count, self.rhythm_exposure, self.has_rhythm, self.calm_exposure)
        )
        # However impressions rise, gifts that have not fallen by half have not stopped.
        shown = np.minimum(shown, 0.5 / FAR_BELOW * length * self.recent_exposure[starts] / np.minimum(starts, LEAD))
        rate, falling = self.rate[starts], max(0.5 ** ((length - 2) / (2 * LEAD)), 1 / 4)
        # A few gifts on earlier days say little.
        by_rhythm = rate * np.minimum(1, _scale(count, rate * exposure))
        return shown * np.where(known == length, by_rhythm, rate * falling), self.day_count[starts]


class BeaconForecast(GiftForecast):
    """An own site's beacons follow its page views, as gifts follow impressions."""

    # At night, one reader who blocks beacons may make all the views.
    evidence = 20


class ImpressionForecast(Forecast):
    """Impressions follow the same time on earlier days, scaled to the last two hours.

    Without such days they follow the last two hours, and go on falling if those fell: it may be the first night.
    """

    def __init__(self, series: Series) -> None:
        super().__init__(series)
        self.last_level = ratio(self.before(series.counts, 2), self.before(series.exposure, 2))
        last_hour = ratio(self.before(series.counts, 4), self.before(series.exposure, 4))
        # Both, so that one low slot does not pass for a dusk.
        self.decline = np.clip(ratio(self.last_level * last_hour, self.level**2), 1 / 3, 1)

    def expected(self, starts: Places, length: int) -> tuple[Numbers, Numbers]:
        stops, scale = starts + length, self.scale[starts]
        # Two good hours promise nothing for the rest of the day.
        scale = scale if length <= LEAD else np.minimum(scale, 1)
        exposure, usual = sums(self.series.exposure, starts, stops), sums(self.usual_counts, starts, stops)
        steady, recent = self.level[starts] * exposure, self.recent_count[starts]
        # A rise on an earlier day is in both the scale and the rhythm, and must not count twice.
        by_rhythm = np.minimum(usual * scale, np.maximum(usual, steady))
        rhythm_basis = 1 / (1 / np.maximum(sums(self.rhythm_count, starts, stops), 1) + 1 / (recent + PRIOR_COUNT))

        latest = np.minimum(steady, self.last_level[starts] * exposure)
        by_trend = latest * self.decline[starts]
        # A dusk may also begin without warning: by the end of two hours, expect half.
        by_trend *= 0.5 ** ((length - 2) / (LEAD - 2))
        is_near = self.series.slots[stops - 1] - self.series.slots[starts - 1] <= LEAD
        use_trend = is_near & ((sums(self.has_rhythm, starts, stops) < length) | (scale > OUTGROWN))

        # A peak of an earlier day that fails to come again is no fall.
        has_fallen = sums(self.series.counts, starts, stops) <= latest / 2
        return np.where(has_fallen, np.where(use_trend, by_trend, by_rhythm), 0), np.where(
            use_trend, recent, rhythm_basis
        )


def _without_spikes(series: Series) -> Numbers:
    """The counts, cut to about twice the median of the hours around each, which follows a dusk or a step."""
    windows = sliding_window_view(np.pad(series.counts / series.exposure, 2 * LEAD, "reflect"), 4 * LEAD + 1)
    around = np.median(windows, axis=1) * series.exposure
    return np.where(around > 0, np.minimum(series.counts, 2 * around + PRIOR_COUNT), series.counts)


def _lasting_level(series: Series) -> Numbers:
    """The median rate of the recent slots, which one slot cannot move, and which is slow to follow a jump."""
    rates = series.counts / series.exposure
    windows = sliding_window_view(np.concatenate([np.full(LEAD - 1, np.nan), rates]), LEAD)[:-1]
    medians = np.append(rates[0], np.nanmedian(windows, axis=1))
    places = np.arange(len(series))
    growth = LASTING_GROWTH**places
    # A silence is no level to jump from, and nor is the first slot, in the middle of which the campaign began.
    is_jump = (rates > JUMP * np.roll(rates, 1)) & (medians > 0) & (places > 2)
    limit = np.minimum.accumulate(np.where(is_jump, medians / growth, np.inf)) * growth
    lasting: Numbers = np.minimum(medians, limit)
    return lasting


def _scale(seen: Numbers, usual: Numbers) -> Numbers:
    return (seen + PRIOR_COUNT) / (usual + PRIOR_COUNT)
