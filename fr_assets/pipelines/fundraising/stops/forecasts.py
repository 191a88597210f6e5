"""What a series should count from any slot on, going only by the slots before that one.

A slot is given here by its place in the series, and each array has a value for each place.
"""

from abc import ABC, abstractmethod

import numpy as np

from fr_assets.pipelines.fundraising.stops.series import SLOTS_A_DAY, Numbers, Places, Series, ratio, sums

# The recent level is that of so many slots.
LEAD = 8
RHYTHM_DAYS = 7
# Earlier days are no guide to a campaign that is now this many times as large.
OUTGROWN = 4
# Recent slots must count about this many to outweigh the longer past.
PRIOR_COUNT = 5


class Forecast(ABC):
    def __init__(self, series: Series) -> None:
        self.series, self.places = series, np.arange(len(series))
        self.recent_count, self.recent_exposure = self.before(series.counts), self.before(series.exposure)
        self.level = ratio(self.recent_count, self.recent_exposure)

    def before(self, values: Numbers, slots: int = LEAD) -> Numbers:
        return sums(values, self.places - slots, self.places)

    @abstractmethod
    def expected(self, starts: Places, length: int) -> tuple[Numbers, Numbers]:
        """The count in `length` slots from each start, and the earlier count on which that rests."""

    @abstractmethod
    def usual_day(self, start: int) -> Numbers:
        """The rate in each slot of a UTC day, if the series went on as it did before `start`."""


class GiftForecast(Forecast):
    """Gifts follow impressions, at the rate of the last day or, if that is lower, of the last two hours."""

    def __init__(self, series: Series) -> None:
        super().__init__(series)
        self.day_count = self.before(series.counts, SLOTS_A_DAY)
        daily = ratio(self.day_count, self.before(series.exposure, SLOTS_A_DAY))
        self.rate = daily * np.minimum(1, _scale(self.recent_count, daily * self.recent_exposure))

    def expected(self, starts: Places, length: int) -> tuple[Numbers, Numbers]:
        return self.rate[starts] * sums(self.series.exposure, starts, starts + length), self.day_count[starts]

    def usual_day(self, start: int) -> Numbers:
        return np.full(SLOTS_A_DAY, self.rate[start])


class ImpressionForecast(Forecast):
    """Impressions follow the same time on earlier days, scaled to the last two hours.

    Without such days they follow the last two hours, and go on falling if those fell: it may be the first night.
    """

    def __init__(self, series: Series) -> None:
        super().__init__(series)
        self.rhythm_count, exposure = self._on_earlier_days(series.slots)
        self.rhythm, self.has_rhythm = ratio(self.rhythm_count, exposure), exposure > 0
        self.usual_counts = self.rhythm * series.exposure
        self.scale = _scale(self.before(series.counts * self.has_rhythm), self.before(self.usual_counts))

        # A least-squares line through the recent rates.
        self.times = (series.slots - series.slots[0]).astype(float)
        rates, points = series.counts / series.exposure, self.before(np.ones(len(series)))
        self.middle = ratio(self.before(self.times), points)
        self.slope = ratio(
            self.before(self.times * rates) - self.middle * self.before(rates),
            self.before(self.times**2) - self.middle**2 * points,
        )
        self.last_level = ratio(self.before(series.counts, 2), self.before(series.exposure, 2))

    def _on_earlier_days(self, slots: Places) -> tuple[Numbers, Numbers]:
        """The count and the exposure at the time of day of each slot."""
        series = self.series
        earlier = slots - SLOTS_A_DAY * np.arange(1, RHYTHM_DAYS + 1)[:, None]
        places = np.minimum(np.searchsorted(series.slots, earlier), len(series) - 1)
        is_known = series.slots[places] == earlier
        return (series.counts[places] * is_known).sum(axis=0), (series.exposure[places] * is_known).sum(axis=0)

    def expected(self, starts: Places, length: int) -> tuple[Numbers, Numbers]:
        stops, scale = starts + length, self.scale[starts]
        # Two good hours promise nothing for the rest of the day.
        scale = scale if length <= LEAD else np.minimum(scale, 1)
        exposure, usual = sums(self.series.exposure, starts, stops), sums(self.usual_counts, starts, stops)
        steady, recent = self.level[starts] * exposure, self.recent_count[starts]
        # A rise on an earlier day is in both the scale and the rhythm, and must not count twice.
        by_rhythm = np.minimum(usual * scale, np.maximum(usual, steady))
        rhythm_basis = 1 / (1 / np.maximum(sums(self.rhythm_count, starts, stops), 1) + 1 / (recent + PRIOR_COUNT))

        ahead = sums(self.times, starts, stops) / length - self.middle[starts]
        # The line lags behind a fall that has just begun, and after a step down it would run to zero.
        latest = np.minimum(steady, self.last_level[starts] * exposure)
        by_trend = np.clip(steady + self.slope[starts] * ahead * exposure, latest / 2, latest)
        # A dusk may also begin without warning: by the end of two hours, expect half.
        by_trend *= 0.5 ** ((length - 2) / (LEAD - 2))
        is_near = self.times[stops - 1] - self.times[starts - 1] <= LEAD
        use_trend = is_near & ((sums(self.has_rhythm, starts, stops) < length) | (scale > OUTGROWN))

        # A peak of an earlier day that fails to come again is no fall.
        has_fallen = sums(self.series.counts, starts, stops) <= steady / 2
        return np.where(has_fallen, np.where(use_trend, by_trend, by_rhythm), 0), np.where(
            use_trend, recent, rhythm_basis
        )

    def usual_day(self, start: int) -> Numbers:
        slots, scale = self.series.slots[start] + np.arange(SLOTS_A_DAY), self.scale[start]
        count, exposure = self._on_earlier_days(slots)
        rates = np.where(
            (exposure > 0) & (scale <= OUTGROWN), ratio(count, exposure) * min(scale, 1), self.level[start]
        )
        # A slot that was low by chance must not make a fallen rate look usual.
        around = np.mean([np.roll(rates, shift) for shift in range(-2, 3)], axis=0)
        return np.roll(np.maximum(rates, around), slots[0] % SLOTS_A_DAY)


def _scale(seen: Numbers, usual: Numbers) -> Numbers:
    return (seen + PRIOR_COUNT) / (usual + PRIOR_COUNT)
