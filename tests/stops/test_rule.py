"""The rule, on simulated campaigns."""

import numpy as np
import pytest

from fr_assets.pipelines.fundraising.stops.forecasts import BeaconForecast, GiftForecast, ImpressionForecast
from fr_assets.pipelines.fundraising.stops.rule import stops_in
from tests.stops.simulation import DAY, RHYTHMS, beacons, given, giving, logged, shown

AGES = [12, 40, DAY + 4, 3 * DAY, 10 * DAY]


@pytest.fixture
def rng():
    return np.random.default_rng(17)


def impression_stops(series):
    """Each as (first slot, slot in which it is found, slot in which it is over)."""
    return [(stop.first, stop.last, resumed) for stop, resumed in stops_in(series, ImpressionForecast)]


def falling(rng, age, level, to, days_after=1, rhythm="many countries"):
    """A campaign that is at `level` when it falls."""
    means = shown(rng, 1, rhythm, age / DAY + days_after)
    means *= level / means[age - 4 : age + 2].mean()
    means[age:] *= to
    return means


@pytest.mark.parametrize("rhythm", RHYTHMS)
@pytest.mark.parametrize("one_in", [1, 10, 100])
def test_a_month_of_quiet_nights_and_weekends_raises_nothing(rng, rhythm, one_in):
    for peak in (30, 300, 3_000, 30_000, 1_000_000):
        means = shown(rng, peak, rhythm, days=30)
        assert impression_stops(logged(rng, means, one_in)) == []
        for rate in (0.005, giving(rng, len(means))):
            assert list(stops_in(given(rng, means, rate, one_in), GiftForecast)) == []


@pytest.mark.parametrize("rhythm", RHYTHMS)
def test_opposite_time_zones_that_give_unequally_raise_nothing(rng, rhythm):
    for peak in (3_000, 100_000, 1_000_000) * 3:
        rich = shown(rng, peak, rhythm, days=5)
        poor = np.roll(rich, 44)
        assert (
            list(stops_in(given(rng, rich + poor, (0.005 * rich + 0.001 * poor) / (rich + poor)), GiftForecast)) == []
        )


SPIKES = [(3, 8), (5, 8), (8, 4), (20, 1)]


def spiking(at, times, slots):
    factor = np.ones(at + 2 * DAY)
    factor[at : at + slots] = times
    return factor


@pytest.mark.parametrize(
    ("age", "times", "slots"), [*((age, *spike) for age in AGES for spike in SPIKES), (0, 20, 1), (5 * DAY, 5, 32)]
)
def test_the_end_of_a_spike_is_no_stop(rng, age, times, slots):
    factor = spiking(age, times, slots)
    means = shown(rng, 50_000, "many countries", len(factor) / DAY)
    assert impression_stops(logged(rng, means * factor, one_in=10)) == []
    assert list(stops_in(given(rng, means, 0.005 * factor), GiftForecast)) == []


@pytest.mark.parametrize("age", AGES)
@pytest.mark.parametrize(("times", "slots"), SPIKES)
def test_a_spike_of_impressions_without_gifts_is_no_stop(rng, age, times, slots):
    factor = spiking(age, times, slots)
    means = shown(rng, 50_000, "many countries", len(factor) / DAY)
    assert list(stops_in(given(rng, means * factor, 0.005 / factor), GiftForecast)) == []


@pytest.mark.parametrize("age", AGES)
@pytest.mark.parametrize(("times", "slots"), SPIKES)
def test_a_rise_that_ends_in_silence_is_a_stop_until_the_usual_rate_is_back(rng, age, times, slots):
    means, end = 50_000 * spiking(age, times, slots), age + slots
    means[end : end + 6] = 0
    assert impression_stops(logged(rng, means, one_in=10)) == [(end, end + 1, end + 6)]


@pytest.mark.parametrize("to", [0, 5_000])
def test_a_campaign_that_has_grown_for_long_is_held_to_its_new_size(rng, to):
    means = np.repeat([1_000.0, 50_000, to], [3 * DAY, 60, DAY])
    assert impression_stops(logged(rng, means)) == [(3 * DAY + 60, 3 * DAY + 61, None)]


def test_very_uneven_slots_raise_nothing(rng):
    for peak in (30, 1_000, 100_000):
        assert impression_stops(logged(rng, shown(rng, peak, "many countries", days=30, unevenness=0.4))) == []


@pytest.mark.parametrize(("rhythm", "most"), [("one country", 0), ("short dusk", 1)])
def test_first_nights_are_seldom_taken_for_a_stop(rng, rhythm, most):
    campaigns = [logged(rng, shown(rng, peak, rhythm, days=1.5)) for peak in (20, 100, 1_000, 10_000) * 50]
    assert sum(bool(impression_stops(each)) for each in campaigns) <= most


@pytest.mark.parametrize("age", AGES)
@pytest.mark.parametrize(("level", "to"), [(300, 0), (100_000, 0), (1_500, 0.1), (100_000, 0.1)])
def test_a_fall_is_found_within_two_slots(rng, age, level, to):
    for _ in range(10):
        first, found, _ = impression_stops(logged(rng, falling(rng, age, level, to), one_in=10))[0]
        assert age - 1 <= first <= age <= found <= age + 1


def test_a_stop_is_found_in_the_quiet_night_of_a_large_campaign(rng):
    means = shown(rng, 50_000, "one country", days=5)
    night = 3 * DAY + means[3 * DAY : 4 * DAY].argmin()
    means[night:] = 0
    assert impression_stops(logged(rng, means, one_in=10)) == [(night, night + 1, None)]


@pytest.mark.parametrize("age", AGES)
def test_a_small_campaign_takes_longer(rng, age):
    [(first, found, resumed)] = impression_stops(logged(rng, falling(rng, age, 400, 0, days_after=2), one_in=100))
    assert abs(first - age) <= 2
    assert age + 1 < found <= age + DAY
    assert resumed is None


@pytest.mark.parametrize("to", [0, 0.1])
def test_a_fallen_rate_never_becomes_the_rhythm(rng, to):
    means = falling(rng, 3 * DAY, 2_000, to, days_after=20, rhythm="one country")
    assert impression_stops(logged(rng, means)) == [(3 * DAY, 3 * DAY + 1, None)]


def test_a_campaign_that_resumes_is_watched_again(rng):
    means = np.full(60, 500.0)
    means[20:26] = means[32:] = 0
    assert impression_stops(logged(rng, means)) == [(20, 21, 26), (32, 33, None)]


def test_a_campaign_is_watched_although_it_was_previewed_days_before(rng):
    means = np.zeros(4 * DAY)
    means[0], means[3 * DAY : 3 * DAY + 12] = 5, 500
    assert impression_stops(logged(rng, means)) == [(3 * DAY + 12, 3 * DAY + 13, None)]


def test_a_daily_schedule_is_learned_from_its_first_day(rng):
    means = np.tile(np.repeat([1_000.0, 0], DAY // 2), 10)
    assert impression_stops(logged(rng, means)) == [(DAY // 2, DAY // 2 + 1, DAY)]


def test_changes_that_are_no_stop(rng):
    steady = np.full(4 * DAY, 20_000.0)
    later = np.arange(len(steady)) >= 150
    assert impression_stops(logged(rng, steady, one_in=np.where(later, 100, 1))) == []
    for factor in (np.where(later, 0.5, 1), np.where(later, 10, 1)):
        assert impression_stops(logged(rng, steady * factor)) == []
    steady[150] = 0
    assert impression_stops(logged(rng, steady)) == []


@pytest.mark.parametrize("age", AGES)
@pytest.mark.parametrize("to", [0, 0.1])
def test_gifts_that_stop_are_found_within_two_slots(rng, age, to):
    means = falling(rng, age, 20_000, 1)
    series = given(rng, means, np.where(np.arange(len(means)) < age, 0.005, 0.005 * to), one_in=100)
    [(stop, resumed)] = stops_in(series, GiftForecast)
    assert age - 1 <= stop.first <= age <= stop.last <= age + 1
    assert resumed is None


@pytest.mark.parametrize("peak", [30, 300])
def test_a_sites_beacons_seldom_seem_to_stop_and_a_real_stop_is_found_within_a_day(rng, peak):
    false_stops = 0
    for _ in range(50):
        views = shown(rng, peak, "one country", days=7) * np.where(np.arange(7 * DAY) < 5 * DAY, 1, 1 / 6)
        series = beacons(rng, views)
        false_stops += any(stops_in(series, BeaconForecast))
        series.counts[series.slots >= 2 * DAY] = 0
        assert [stop.last < 3 * DAY for stop, resumed in stops_in(series, BeaconForecast) if not resumed] == [True]
    assert false_stops <= 2
