"""The banner test, on seeded simulations and against textbook values."""

import numpy as np
import pytest
from scipy.stats import binomtest, chi2_contingency

from fr_assets.pipelines.fundraising.comparison.statistics import Arm, Measure, Verdict, compare, holm, split_is_uneven

TRIALS = 2000


def simulated(random, views=100_000, rate=0.002, weights=(100,), exact=False):
    """A banner whose views are logged 1 in `weight`, an equal part at each weight. Gifts are skewed, as real ones."""
    views = random.poisson(views)
    raw = [int(random.binomial(views // len(weights), 1 / weight)) for weight in weights]
    impressions = sum(n * weight for n, weight in zip(raw, weights, strict=True))
    squares = impressions if exact else sum(n * weight**2 for n, weight in zip(raw, weights, strict=True))
    gifts = random.lognormal(2.3, 0.9, random.binomial(views, rate))
    return Arm("b", sum(raw), impressions, squares, len(gifts), gifts.sum(), (gifts**2).sum())


def called_different(measure, banners=2, control=None, **options):
    random = np.random.default_rng(7)
    calls = 0
    for _ in range(TRIALS):
        others = [simulated(random, **options) for _ in range(banners - 1)]
        results = compare(simulated(random, **options | (control or {})), others, measure)
        calls += any(each.verdict in (Verdict.BETTER, Verdict.WORSE) for each in results)
    return calls / TRIALS


def unsampled(gifts, views=10**9, amount=10):
    return Arm("b", views, views, views, gifts, gifts * amount, gifts * amount**2)


@pytest.mark.parametrize("measure", Measure)
@pytest.mark.parametrize(
    "design",
    [{}, {"banners": 5}, {"weights": (1000,)}, {"weights": (10, 1000)}, {"control": {"views": 400_000}}],
    ids=["two banners", "five banners", "thin sample", "mixed rates", "uneven split"],
)
def test_equal_banners_are_called_different_about_one_time_in_twenty(measure, design):
    assert 0.033 <= called_different(measure, **design) <= 0.065


def test_taking_scaled_counts_as_exact_would_cry_wolf():
    assert called_different(Measure.GIFTS, weights=(1000,), exact=True) > 0.2


@pytest.mark.parametrize("measure", Measure)
def test_the_interval_holds_the_true_lift_95_times_in_100(measure):
    random = np.random.default_rng(11)
    results = [compare(simulated(random), [simulated(random, rate=0.003)], measure)[0] for _ in range(TRIALS)]
    assert 0.935 <= np.mean([each.low < 0.5 < each.high for each in results]) <= 0.965
    assert np.mean([each.verdict is Verdict.BETTER for each in results]) > 0.6


@pytest.mark.parametrize("measure", Measure)
def test_without_sampling_it_is_wilsons_interval_and_pearsons_test(measure):
    [result] = compare(unsampled(100), [unsampled(130)], measure)
    wilson = binomtest(130, 230).proportion_ci(method="wilson")
    pearson = chi2_contingency([[100, 10**9 - 100], [130, 10**9 - 130]], correction=False)
    assert (result.verdict, result.lift) == (Verdict.BETTER, pytest.approx(0.3))
    assert [result.low, result.high] == pytest.approx([share / (1 - share) - 1 for share in wilson], abs=1e-5)
    assert result.p_value == pytest.approx(pearson.pvalue, rel=1e-4)


def test_a_narrow_win_is_no_win_among_several():
    results = compare(unsampled(100), [unsampled(130), unsampled(100), unsampled(50)], Measure.GIFTS)
    assert [each.verdict for each in results] == [Verdict.UNCLEAR, Verdict.UNCLEAR, Verdict.WORSE]


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.9]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])


def test_one_huge_gift_does_not_make_a_winner():
    lucky = Arm("b", 10**6, 10**6, 10**6, 101, 1000 + 50_000, 10_000 + 50_000**2)
    assert compare(unsampled(100, 10**6), [lucky], Measure.AMOUNT)[0].verdict is Verdict.UNCLEAR


def test_no_gifts_on_one_side():
    [broken] = compare(unsampled(40), [unsampled(0)], Measure.GIFTS)
    assert (broken.verdict, broken.lift, broken.low) == (Verdict.WORSE, -1, -1)
    [unbounded] = compare(unsampled(0), [unsampled(40)], Measure.GIFTS)
    assert (unbounded.verdict, unbounded.lift, unbounded.high) == (Verdict.BETTER, None, None)
    assert unbounded.low == pytest.approx(40 / 1.959964**2 - 1, rel=1e-4)


@pytest.mark.parametrize("other", [unsampled(5), unsampled(50, views=0), Arm("b", 9, 10**9, 10**17, 90, 900, 9000)])
def test_too_little_data_gets_no_verdict(other):
    assert compare(unsampled(4), [other], Measure.GIFTS)[0].verdict is Verdict.TOO_FEW


def test_an_uneven_split_is_told_from_sampling_noise():
    random = np.random.default_rng(3)
    assert sum(split_is_uneven([simulated(random) for _ in range(3)]) for _ in range(1000)) <= 4
    assert all(split_is_uneven([simulated(random), simulated(random, views=140_000)]) for _ in range(100))
