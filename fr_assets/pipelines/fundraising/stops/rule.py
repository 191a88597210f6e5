"""When a series has stopped, and when it has resumed. `docs/stopped-campaigns.md` gives the method and its limits."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fr_assets.pipelines.fundraising.stops.forecasts import FAR_BELOW, LEAD, Forecast
from fr_assets.pipelines.fundraising.stops.series import SLOTS_A_DAY, Numbers, Places, Series, ratio, sums

# The numbers of slots that are judged together. One alone may be a file that was cut short.
LENGTHS = (2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96)
# A campaign is running once it has so many slots.
FEWEST_SLOTS = 3
# Chance must not explain a stop even if only this share was due, as when a weekend begins.
ALLOWANCE = 0.6
# A series has resumed at this share of its usual rate, with a count that is more than a few strays.
RESUMED_SHARE, RESUMED_COUNT = 1 / 2, 15


@dataclass(frozen=True)
class Stop:
    # The first and the last of the slots that showed it, their number, and their totals.
    first: int
    last: int
    slots: int
    expected: float
    seen: float
    exposure: float
    # The rate that it fell to.
    trickle: float
    # The rate in each slot of a UTC day before it. This is kept, so that the zeros never become the rhythm.
    usual_day: list[float]


def stops_in(series: Series, kind: type[Forecast]) -> Iterator[tuple[Stop, int | None]]:
    """Each stop, with the slot in which it was over. Each is found from the slots up to its last alone."""
    series = series.where(np.cumsum(series.counts) > 0)
    if len(series) <= FEWEST_SLOTS:
        return
    forecast, running_since = kind(series), 0
    for stop_at, _, start, expected in sorted(_falls(forecast)):
        if series.slots[start] < running_since:
            continue
        if not series.counts[start]:
            # A silence began with its first empty slot, even if that one was expected to be quiet.
            start = int(np.flatnonzero(series.counts[:start])[-1]) + 1
        stop = Stop(
            int(series.slots[start]),
            int(series.slots[stop_at - 1]),
            stop_at - start,
            expected,
            float(series.counts[start:stop_at].sum()),
            float(series.exposure[start:stop_at].sum()),
            # Without the first slot, in the middle of which it may have fallen.
            float(series.counts[start + 1 : stop_at].sum() / series.exposure[start + 1 : stop_at].sum()),
            forecast.usual_day(start).tolist(),
        )
        yield stop, (resumed := resumed_in(series, stop))
        if resumed is None:
            return
        running_since = resumed + 1


def resumed_in(series: Series, stop: Stop) -> int | None:
    # From its last slot on, which a late file may have filled.
    after = series.since(stop.last)
    usual = np.array(stop.usual_day)[after.slots % SLOTS_A_DAY]
    # A steady trickle is no recovery, even in a night that is usually as quiet.
    enough = np.maximum(RESUMED_SHARE * usual, stop.trickle / FAR_BELOW) * after.exposure
    stops = np.arange(len(after)) + 1
    is_back = np.zeros(len(after), bool)
    for length in (1, *LENGTHS):
        needed = np.maximum(sums(enough, stops - length, stops), RESUMED_COUNT)
        is_back |= sums(after.counts, stops - length, stops) >= needed
    return int(after.slots[is_back][0]) if is_back.any() else None


def _falls(forecast: Forecast) -> Iterator[tuple[int, float, int, float]]:
    """Stretches that are too low, as (end, minus the evidence, start, expected): the first and surest sorts first."""
    series, unevenness = forecast.series, _unevenness(forecast)
    for length in LENGTHS:
        starts: Places = np.arange(FEWEST_SLOTS, len(series) - length + 1)
        seen, (expected, basis) = sums(series.counts, starts, starts + length), forecast.expected(starts, length)
        is_low = (
            (seen < FAR_BELOW * expected) & (expected > forecast.evidence) & ~forecast.is_back_to_normal(starts, length)
        )
        starts, seen, expected, basis = starts[is_low], seen[is_low], expected[is_low], basis[is_low]
        variance = unevenness[starts] * (1 / length + 1 / LEAD) + 1 / basis
        evidence = _log_likelihood_ratio(seen, ALLOWANCE * expected, 1 / variance)
        for each in np.flatnonzero(evidence > forecast.evidence):
            yield int(starts[each]) + length, -evidence[each], int(starts[each]), float(expected[each])


def _unevenness(forecast: Forecast) -> Numbers:
    """Overdispersion: the relative variance of a slot's rate beyond Poisson's, from neighbours in the day before."""
    counts, exposure = forecast.series.counts, forecast.series.exposure
    rates, pair = counts / exposure, counts[1:] + counts[:-1]
    variance = 2 * ratio(np.diff(rates), rates[1:] + rates[:-1]) ** 2
    poisson = ratio((exposure[1:] + exposure[:-1]) ** 2 / (2 * exposure[1:] * exposure[:-1]), pair)
    # The cap keeps a launch or an earlier stop from passing for noise. Small counts say little, so they weigh little.
    excess = np.minimum(variance - poisson, 0.5 + 4 * poisson)
    weights = np.append(0, (pair > 0) / (1 + 20 * poisson) ** 2)
    # Two made-up pairs that vary by a fifth stand in until there are real ones.
    total = forecast.before(weights * np.append(0, excess), SLOTS_A_DAY) + 2 * 0.2**2
    return np.maximum(total / (forecast.before(weights, SLOTS_A_DAY) + 2), 0)


def _log_likelihood_ratio(seen: Numbers, mean: Numbers, shape: Numbers) -> Numbers:
    """Of a negative binomial count, between a mean of `seen` and of `mean`."""
    return seen * np.log(np.maximum(seen, 1) / mean) - (seen + shape) * np.log((seen + shape) / (mean + shape))
