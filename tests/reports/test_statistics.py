"""The banner test, on seeded simulations and against textbook values. Each trial is a campaign of the real query."""

from collections import defaultdict
from datetime import datetime, timedelta

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy.integrate import quad
from scipy.stats import binomtest, chi2_contingency, norm

from fr_assets.pipelines.fundraising.comparison.selection import EVIDENCE, RULES
from fr_assets.pipelines.fundraising.comparison.statistics import (
    Evidence,
    Measure,
    Method,
    Verdict,
    compare,
    growth_needed,
    holm,
    split_is_uneven,
)
from fr_assets.resources import duck

FIXED, SEQUENTIAL = Method
START = datetime(2025, 12, 1)
WEEK = 7 * 24
COLUMNS = "banner hour country raw_impressions impressions squared_weights gifts amount squared_amounts".split()


def looks(cells, hourly=False):
    """For each measure, trial and look, each banner's evidence against b0. Without `hourly`, one look at the end."""
    minutes = cells.get("impression_minutes", 0)
    cells = cells.assign(hour=START + pd.to_timedelta(cells["hour"], "h"), impression_minutes=minutes)
    with duckdb.connect() as connection:
        connection.register("simulated", cells)
        connection.execute(
            "CREATE VIEW banner_performance_hourly AS FROM simulated "
            "SELECT * REPLACE (campaign::VARCHAR AS campaign, 'b' || banner AS banner, country::VARCHAR AS country), "
            "hour::DATE AS day"
        )
        covered = {"covered_until": datetime.max, "covered_days": [START.date() + timedelta(n) for n in range(60)]}
        last = "" if hourly else "QUALIFY hour = max(hour) OVER (PARTITION BY campaign, banner) ORDER BY banner"
        found = duck.execute(connection, f"FROM ({EVIDENCE.text}) {last}", RULES | covered | {"control": "b0"}).df()
    trials = {measure: defaultdict(lambda: defaultdict(list)) for measure in Measure}
    sums = found[list(Evidence.__annotations__)].itertuples(index=False, name=None)
    for campaign, hour, row in zip(found["campaign"], found["hour"].astype(int), sums, strict=True):
        trials[row[0]][campaign][hour if hourly else 0].append(Evidence(*row))
    return {measure: [list(trial.values()) for trial in trials[measure].values()] for measure in Measure}


def simulated(trials, hours=1, views=200_000, countries=(1,), split=(1, 1), lift=0, weight=100, exact=False):
    """`views` is the mean for an hour. Traffic and generosity follow each country's own day; gifts are skewed.

    `split` gives the banners' shares of the traffic, or is a function from the hour to those.
    """
    random = np.random.default_rng(7)
    shares = np.array([split(hour) if callable(split) else split for hour in range(hours)], float)
    trial, hour, country, banner = np.indices((trials, hours, len(countries), shares.shape[1])).reshape(4, -1)
    rhythm = np.sin(2 * np.pi * (hour + 7 * country) / 24)
    expected = views * (np.array(countries) / sum(countries))[country] * (1 + 0.8 * rhythm)
    shown = random.poisson(expected * (shares / shares.sum(1, keepdims=True))[hour, banner])
    weights = np.resize(weight, hours)[hour]
    logged = random.binomial(shown, 1 / weights)
    gifts = random.binomial(shown, 0.002 * (1 + 0.5 * rhythm) / (1 + country % 3) * np.where(banner, 1 + lift, 1))
    amounts, cell = random.lognormal(2.3, 1.2, gifts.sum()), np.repeat(np.arange(len(gifts)), gifts)
    money = [np.bincount(cell, amounts**power, len(gifts)) for power in (1, 2)]
    values = (banner, hour, country, logged, logged * weights, logged * weights ** (1 if exact else 2), gifts, *money)
    return pd.DataFrame(dict(zip(COLUMNS, values, strict=True), campaign=trial))


def by_the_minute(share, trials=200, hours=6, views=15_000, lag=5):
    """Equal banners, of which b1 has a `share` of each minute's views. Gifts come a mean of `lag` minutes late."""
    random, minutes = np.random.default_rng(7), np.arange(hours * 60)
    shown = views * np.array([[1 - share(minute), share(minute)] for minute in minutes]).T
    delays = np.exp(-minutes / lag) / np.exp(-minutes / lag).sum()
    giving = 0.002 * np.array([np.convolve(each, delays)[: len(minutes)] for each in shown])
    logged, gifts = (random.poisson(mean, (trials, *mean.shape)) for mean in (shown / 100, giving))
    logged, gifts, times = (each.reshape(-1, 60).sum(1) for each in (logged, gifts, logged * (minutes % 60)))
    trial, banner, hour = np.indices((trials, 2, hours)).reshape(3, -1)
    values = (banner, hour, 0, logged, logged * 100, logged * 100**2, gifts, gifts, gifts)
    return pd.DataFrame(dict(zip(COLUMNS, values, strict=True), campaign=trial, impression_minutes=times * 100))


def share_called(trials, method, verdicts=(Verdict.BETTER, Verdict.WORSE)):
    """The share of the trials in which any look gives any banner such a verdict."""
    return np.mean([any(e.verdict in verdicts for look in trial for e in compare(look, method)) for trial in trials])


def unsampled(gifts, banner, hour=0, country="US", views=10**9):
    return banner, hour, country, views, views, views, gifts, gifts * 10, gifts * 100


def evidence(*cells, measure=Measure.GIFTS):
    [[look]] = looks(pd.DataFrame(cells, columns=COLUMNS).assign(campaign=0))[measure]
    return look


def versus(*gifts, measure=Measure.GIFTS):
    return evidence(*(unsampled(each, banner) for banner, each in enumerate(gifts)), measure=measure)


@pytest.mark.parametrize(
    "design",
    [
        {},
        {"split": (1, 1, 1, 1, 1)},
        {"weight": 1000},
        {"weight": (10, 1000), "hours": 2},
        {"split": (4, 1), "views": 500_000},
        {"split": lambda hour: (1, hour > 3), "hours": 8, "views": 50_000},
        {"split": (9, 1), "hours": 6, "countries": [1] * 25, "views": 50_000},
    ],
    ids=["two banners", "five banners", "thin sample", "mixed rates", "uneven split", "late start", "small countries"],
)
def test_at_one_look_equal_banners_are_called_different_about_one_time_in_twenty(design):
    found = looks(simulated(1500, **design))
    assert 0.03 <= share_called(found[Measure.GIFTS], FIXED) <= 0.067
    assert 0.01 <= share_called(found[Measure.AMOUNT], FIXED) <= 0.067


def test_taking_scaled_counts_as_exact_would_cry_wolf():
    assert share_called(looks(simulated(500, weight=1000, exact=True))[Measure.GIFTS], FIXED) > 0.2


@pytest.mark.parametrize(
    "design",
    [
        {"split": (4, 1), "countries": (3, 1)},
        pytest.param({}, marks=pytest.mark.thorough),
        pytest.param({"split": (1, 1, 1)}, marks=pytest.mark.thorough),
        pytest.param({"split": (1, 19), "countries": (20, 5, 1, 1), "views": 10_000}, marks=pytest.mark.thorough),
        pytest.param({"views": 1000, "split": (9, 1)}, marks=pytest.mark.thorough),
        pytest.param({"views": 300_000, "weight": 1}, marks=pytest.mark.thorough),
        pytest.param({"split": lambda hour: (1, 0.1 + hour % 24 / 8)}, marks=pytest.mark.thorough),
    ],
    ids=[
        "uneven split",
        "even split",
        "three banners",
        "thin and very uneven",
        "few gifts",
        "many gifts",
        "a split that changes",
    ],
)
def test_hourly_looks_for_a_week_call_equal_banners_different_at_most_one_time_in_twenty(design):
    found = looks(simulated(400, WEEK, **{"views": 20_000} | design), hourly=True)
    for measure in Measure:
        assert share_called(found[measure], SEQUENTIAL) <= 0.05
    assert share_called(found[Measure.GIFTS], FIXED) > 0.1


@pytest.mark.parametrize(
    "share",
    [
        lambda minute: 0.5 * (minute >= 105),
        lambda minute: 0.5 * (minute < 185),
        lambda minute: 0.5 - 0.48 * (minute < 105),
    ],
    ids=["joins", "leaves", "is turned up"],
)
def test_gifts_that_lag_do_not_decide_when_a_share_changes_within_an_hour(share):
    assert share_called(looks(by_the_minute(share), hourly=True)[Measure.GIFTS], SEQUENTIAL) <= 0.05


def test_a_banner_that_replaces_the_control_within_an_hour_is_not_compared_with_it():
    assert not looks(by_the_minute(lambda minute: minute >= 90, trials=5))[Measure.GIFTS]


def test_a_ramp_in_a_thin_sample_does_not_bias_the_lift():
    cells = simulated(200, 72, 30_000, [1] * 10, lambda hour: (19, 1) if hour < 48 else (1, 1))
    assert np.mean([pair.lift for [[pair]] in looks(cells)[Measure.GIFTS]]) == pytest.approx(0, abs=0.015)


@pytest.mark.parametrize(("measure", "views"), [(Measure.GIFTS, 76_000), (Measure.AMOUNT, 290_000)])
def test_a_lift_of_a_tenth_is_found_within_2_2_times_the_data_of_the_fixed_test(measure, views):
    """The traffic is such that the fixed test needs a day to find it four times in five."""
    design = {"views": views, "split": (2, 1), "lift": 0.1}
    one_day = share_called(looks(simulated(1000, 24, **design))[measure], FIXED, [Verdict.BETTER])
    watched = looks(simulated(500, int(2.2 * 24), **design), hourly=True)[measure]
    assert one_day == pytest.approx(0.8, abs=0.025)
    assert share_called(watched, SEQUENTIAL, [Verdict.BETTER]) >= 0.8


def test_the_intervals_hold_the_true_lift():
    found = looks(simulated(1000, 24, 20_000, (3, 1), (2, 1), lift=0.5), hourly=True)

    def holds(pair, method):
        low, high = pair.interval(method) if pair.is_enough else (-1, None)
        return low < 0.5 < (high or np.inf)

    for trials in found.values():
        assert 0.93 <= np.mean([holds(*trial[-1], FIXED) for trial in trials]) <= 0.98
        assert np.mean([all(holds(pair, SEQUENTIAL) for [pair] in trial) for trial in trials[:300]]) >= 0.95


def test_without_sampling_one_cell_gets_wilsons_interval_and_pearsons_test():
    [pair] = versus(100, 130)
    [result] = compare([pair], FIXED)
    wilson = binomtest(130, 230).proportion_ci(method="wilson")
    pearson = chi2_contingency([[100, 10**9 - 100], [130, 10**9 - 130]], correction=False)
    assert (result.verdict, pair.lift) == (Verdict.BETTER, pytest.approx(0.3))
    assert list(pair.interval(FIXED)) == pytest.approx([share / (1 - share) - 1 for share in wilson], abs=1e-5)
    assert result.p_value == pytest.approx(pearson.pvalue, rel=1e-4)


def test_the_sequential_p_value_is_one_over_a_mixture_of_likelihood_ratios():
    z, information = 3.1, 900

    def weighted_ratio(effect):
        density = 0.8 * norm.pdf(effect, 0, 0.15) + 0.2 * norm.pdf(effect, 0, 0.8)
        return np.exp(effect * z * information**0.5 - effect**2 * information / 2) * density

    assert SEQUENTIAL.p_value(z, information) == pytest.approx(1 / quad(weighted_ratio, -1, 1)[0])
    assert SEQUENTIAL.p_value(SEQUENTIAL.critical_z(information), information) == pytest.approx(0.05)


def test_a_banner_with_more_of_the_generous_readers_does_not_win():
    [pair] = evidence(
        *(unsampled(100, 0, views=10**5), unsampled(900, 1, views=9 * 10**5)),
        *(unsampled(90, 0, country="IN", views=9 * 10**5), unsampled(10, 1, country="IN", views=10**5)),
        # The banner does not run in this country, or in this hour, though some of its gifts come there.
        *(unsampled(70, 0, country="FR"), unsampled(8, 1, country="FR", views=0)),
        *(unsampled(70, 0, hour=1), unsampled(9, 1, hour=1, views=0)),
        *(unsampled(5, 0, hour=2, views=5000), unsampled(5, 1, hour=2, views=5000)),
    )
    assert (pair.lift, pair.gifts_0, pair.gifts_1) == (pytest.approx(0), 195, 915)


def test_a_narrow_win_is_no_win_among_several():
    results = compare(versus(100, 130, 100, 50), FIXED)
    assert [each.verdict for each in results] == [Verdict.UNCLEAR, Verdict.UNCLEAR, Verdict.WORSE]


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.9]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])


@pytest.mark.parametrize("share", [1, 0.1])
def test_one_huge_gift_does_not_make_a_winner(share):
    *counts, gifts, amount, squares = unsampled(100 * share, 1, views=10**9 * share)
    lucky = evidence(unsampled(100, 0), (*counts, gifts + 1, amount + 5e4, squares + 5e4**2), measure=Measure.AMOUNT)
    assert compare(lucky, FIXED)[0].verdict is Verdict.UNCLEAR


@pytest.mark.parametrize("measure", Measure)
def test_no_gifts_on_one_side(measure):
    [broken], [unbounded] = versus(40, 0, measure=measure), versus(0, 40, measure=measure)
    assert [each.verdict for each in compare([broken, unbounded], FIXED)] == [Verdict.WORSE, Verdict.BETTER]
    assert (broken.lift, broken.interval(FIXED)[0], unbounded.lift) == (-1, -1, None)
    assert unbounded.interval(FIXED) == (pytest.approx(40 / 1.959964**2 - 1, rel=1e-4), None)


@pytest.mark.parametrize("other", [unsampled(5, 1), (1, 0, "US", 9, 10**9, 10**17, 90, 900, 9000)])
def test_too_little_data_gets_no_verdict(other):
    assert compare(evidence(unsampled(4, 0), other), FIXED)[0].verdict is Verdict.TOO_FEW


def test_an_uneven_split_is_told_from_sampling_noise():
    even, uneven = (looks(simulated(1000, split=split))[Measure.GIFTS] for split in ((1, 1, 1), (1, 1.4)))
    assert sum(split_is_uneven(look) for [look] in even) <= 4
    assert all(split_is_uneven(look) for [look] in uneven)


def test_the_forecast_is_when_the_same_lift_gets_its_verdict():
    [pair] = versus(1000, 1100)
    growth = growth_needed(pair, 0.1, banners=1)
    for factor, verdict in ((0.95, Verdict.UNCLEAR), (1.0, Verdict.BETTER)):
        assert compare(versus(1000 * growth * factor, 1100 * growth * factor), SEQUENTIAL)[0].verdict is verdict
