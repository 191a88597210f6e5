"""Whether one banner raises more than another, when impressions are sampled. docs/reports.md derives the method."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import exp, inf, log, sqrt
from statistics import NormalDist

# scipy loads its submodules on first use, which saves every other command half a second.
import scipy

ALPHA = 0.05
CRITICAL_Z = NormalDist().inv_cdf(1 - ALPHA / 2)
# Strict, since the warning casts doubt on the whole test.
SPLIT_ALPHA = 0.001
# Below these, the normal approximation fails.
FEWEST_EXPECTED_GIFTS = 5
FEWEST_RAW_IMPRESSIONS = 10
# Log odds beyond which a limit of the interval is taken as 0 or as unbounded.
FAR = 30


class Measure(StrEnum):
    GIFTS = "gifts"
    AMOUNT = "amount"


class Verdict(StrEnum):
    CONTROL = "Control"
    BETTER = "Better"
    WORSE = "Worse"
    UNCLEAR = "No clear difference"
    TOO_FEW = "Too little data"


@dataclass(frozen=True)
class Arm:
    """One banner's totals."""

    banner: str
    raw_impressions: int
    # The sum of the raw impressions' weights, and of the weights' squares.
    impressions: float
    weight_squares: float
    gifts: int
    amount: float
    amount_squares: float

    def total(self, measure: Measure) -> float:
        return self.gifts if measure is Measure.GIFTS else self.amount

    def squares(self, measure: Measure) -> float:
        return self.gifts if measure is Measure.GIFTS else self.amount_squares

    def per_thousand(self, measure: Measure) -> float | None:
        return 1000 * self.total(measure) / self.impressions if self.impressions else None

    @property
    def sampling_variance(self) -> float:
        """The variance of log(`impressions`). With a single sample rate it is 1 / `raw_impressions`."""
        return self.weight_squares / self.impressions**2


@dataclass(frozen=True)
class Comparison:
    """A lift of 0.2 is 20% more per impression than the control. None means unknown or unbounded."""

    verdict: Verdict
    lift: float | None = None
    low: float | None = None
    high: float | None = None
    # Adjusted for the number of comparisons.
    p_value: float | None = None


def compare(control: Arm, others: Sequence[Arm], measure: Measure) -> list[Comparison]:
    """Tests each of `others` against the control, with a family-wise error rate of at most 5%."""
    tests = {n: _ScoreTest(control, arm, measure) for n, arm in enumerate(others) if _enough(control, arm, measure)}
    adjusted = dict(zip(tests, holm([test.p_value for test in tests.values()]), strict=True))
    return [tests[n].result(adjusted[n]) if n in tests else Comparison(Verdict.TOO_FEW) for n in range(len(others))]


def holm(p_values: Sequence[float]) -> list[float]:
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, n in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[n] = highest = max(highest, min(1.0, p_values[n] * (len(p_values) - rank)))
    return adjusted


def split_is_uneven(arms: Sequence[Arm]) -> bool:
    """Whether the banners' impressions differ by more than random assignment and sampling explain."""
    shown = [arm for arm in arms if arm.impressions]
    if len(shown) < 2:
        return False
    mean = sum(arm.impressions for arm in shown) / len(shown)
    variance = sum(arm.weight_squares for arm in shown) / len(shown)
    chi_square = sum((arm.impressions - mean) ** 2 for arm in shown) / variance
    return bool(scipy.special.chdtrc(len(shown) - 1, chi_square) < SPLIT_ALPHA)


def _enough(control: Arm, arm: Arm, measure: Measure) -> bool:
    if min(control.raw_impressions, arm.raw_impressions) < FEWEST_RAW_IMPRESSIONS:
        return False
    smaller_share = min(control.impressions, arm.impressions) / (control.impressions + arm.impressions)
    totals = control.total(measure), arm.total(measure)
    return (control.gifts + arm.gifts) * smaller_share >= FEWEST_EXPECTED_GIFTS and min(totals) >= 0 and sum(totals) > 0


class _ScoreTest:
    """Compares a banner's share of the pair's gifts (or amount) with its share of their impressions."""

    def __init__(self, control: Arm, arm: Arm, measure: Measure) -> None:
        total = control.total(measure) + arm.total(measure)
        self.share = arm.total(measure) / total
        self.exposure = log(arm.impressions / control.impressions)
        self.giving_variance = (control.squares(measure) + arm.squares(measure)) / total**2
        self.sampling_variance = control.sampling_variance + arm.sampling_variance
        self.p_value = float(2 * scipy.special.ndtr(-abs(self.z(self.exposure))))

    def z(self, log_odds: float) -> float:
        """The z-score of the observed share, against the share that these log odds predict."""
        expected = float(scipy.special.expit(log_odds))
        spread = expected * float(scipy.special.expit(-log_odds))
        return (self.share - expected) / sqrt(spread * self.giving_variance + spread**2 * self.sampling_variance)

    def result(self, p_value: float) -> Comparison:
        verdict = Verdict.BETTER if self.z(self.exposure) > 0 else Verdict.WORSE
        observed = log(self.share / (1 - self.share)) if 0 < self.share < 1 else inf if self.share else -inf
        lift, low, high = map(self._lift, (observed, self._limit(CRITICAL_Z), self._limit(-CRITICAL_Z)))
        return Comparison(verdict if p_value < ALPHA else Verdict.UNCLEAR, lift, low, high, p_value)

    def _limit(self, z: float) -> float:
        if self.z(-FAR) <= z:
            return -inf
        return (
            inf if self.z(FAR) >= z else float(scipy.optimize.brentq(lambda log_odds: self.z(log_odds) - z, -FAR, FAR))
        )

    def _lift(self, log_odds: float) -> float | None:
        return None if log_odds == inf else exp(log_odds - self.exposure) - 1
