"""Whether one banner raises more than another, when impressions are sampled. docs/banner-test.md has the method."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import erfc, exp, inf, sqrt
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
# The sequential method is valid for any such mixture. It decides soonest on differences of these sizes, in log ratios,
# each with its weight: mostly a small lift, and now and then a broken banner.
LIKELY_EFFECTS = {0.15: 0.8, 0.8: 0.2}


class Measure(StrEnum):
    GIFTS = "gifts"
    AMOUNT = "amount"


class Method(StrEnum):
    # For one look at a finished test.
    FIXED = "fixed"
    # For any number of looks.
    SEQUENTIAL = "sequential"

    def critical_z(self, information: float) -> float:
        if self is Method.FIXED:
            return CRITICAL_Z
        farthest = 10 + 10 / sqrt(information)
        return float(scipy.optimize.brentq(lambda z: self.p_value(z, information) - ALPHA, 0, farthest))

    def p_value(self, z: float, information: float) -> float:
        if self is Method.FIXED:
            return erfc(abs(z) / sqrt(2))
        likelihood_ratio = 0.0
        for effect, weight in LIKELY_EFFECTS.items():
            r = effect**2 * information
            # Capped, since a larger power would overflow.
            likelihood_ratio += weight * exp(min(z**2 * r / (1 + r) / 2, 700)) / sqrt(1 + r)
        return min(1.0, 1 / likelihood_ratio)


class Verdict(StrEnum):
    CONTROL = "Control"
    BETTER = "Better"
    WORSE = "Worse"
    UNCLEAR = "No clear difference"
    TOO_FEW = "Too little data"
    WITHHELD = "Amounts withheld"


@dataclass(slots=True)
class Evidence:
    """The sums of `evidence.sql` for one measure, up to some hour. 0 is the control, and 1 the banner."""

    measure: str
    logged_0: float = 0
    logged_1: float = 0
    shown_0: float = 0
    shown_1: float = 0
    # The sum of each logged impression's weight squared.
    weights_0: float = 0
    weights_1: float = 0
    gifts_0: float = 0
    gifts_1: float = 0
    total_0: float = 0
    total_1: float = 0
    # Each side's total, weighted by the other's share of the impressions. Their ratio is that of the two rates.
    ahead: float = 0
    behind: float = 0
    # The parts of the variance of `ahead - behind`. Chance in giving is estimated from both sides, and from each alone.
    giving: float = 0
    own_giving_0: float = 0
    own_giving_1: float = 0
    sampling: float = 0
    # On the side with less traffic.
    expected_gifts: float = 0

    @property
    def is_enough(self) -> bool:
        return (
            min(self.logged_0, self.logged_1) >= FEWEST_RAW_IMPRESSIONS
            and self.expected_gifts >= FEWEST_EXPECTED_GIFTS
            and min(self.ahead, self.behind) >= 0
            and self.ahead + self.behind > 0
        )

    @property
    def variances(self) -> list[tuple[float, float, float]]:
        """Estimates of the variance of `ahead - ratio * behind`, as coefficients of 1, ratio and ratio squared.

        The larger counts. By the pooled one alone, a single large gift to the side with less traffic would win.
        """
        pooled = (0.0, self.giving + self.sampling, 0.0)
        own = (self.own_giving_1, self.sampling, self.own_giving_0)
        return [pooled] if self.measure == Measure.GIFTS else [pooled, own]

    @property
    def variance(self) -> float:
        """If the banners are equal."""
        return max(map(sum, self.variances))

    @property
    def z(self) -> float:
        return (self.ahead - self.behind) / sqrt(self.variance)

    @property
    def information(self) -> float:
        """One over the variance of the log of the ratio. It grows in step with the data."""
        return ((self.ahead + self.behind) / 2) ** 2 / self.variance

    @property
    def lift(self) -> float | None:
        """0.2 is 20% more per impression than the control. None is unbounded."""
        return self.ahead / self.behind - 1 if self.behind else None

    def interval(self, method: Method) -> tuple[float, float | None]:
        """The lifts that the data does not rule out."""
        lows, highs = zip(*(self._ratios(method.critical_z(self.information), *v) for v in self.variances), strict=True)
        return min(lows) - 1, None if inf in highs else max(highs) - 1

    def _ratios(self, z: float, constant: float, linear: float, quadratic: float) -> tuple[float, float]:
        """Solves (ahead - ratio * behind)² ≤ z² variance, which is a·ratio² - 2b·ratio + c ≤ 0."""
        a = self.behind**2 - z**2 * quadratic
        b = self.ahead * self.behind + z**2 * linear / 2
        c = self.ahead**2 - z**2 * constant
        upper = b + sqrt(max(b**2 - a * c, 0))
        return (0 if c <= 0 else c / upper if upper else inf), (upper / a if a > 0 else inf)

    @property
    def split_p_value(self) -> float:
        """Of the hypothesis that both sides get the same traffic, allowing for sampling."""
        return erfc(abs(self.shown_1 - self.shown_0) / sqrt(2 * (self.weights_0 + self.weights_1)))


@dataclass(frozen=True)
class Comparison:
    verdict: Verdict
    # Adjusted for the number of comparisons.
    p_value: float | None = None


def compare(pairs: Sequence[Evidence], method: Method) -> list[Comparison]:
    """Tests each banner against the control, with a family-wise error rate of at most 5%."""
    tested = {n: method.p_value(each.z, each.information) for n, each in enumerate(pairs) if each.is_enough}
    results = [Comparison(Verdict.TOO_FEW)] * len(pairs)
    for n, p_value in zip(tested, holm(list(tested.values())), strict=True):
        verdict = Verdict.UNCLEAR if p_value >= ALPHA else Verdict.BETTER if pairs[n].z > 0 else Verdict.WORSE
        results[n] = Comparison(verdict, p_value)
    return results


def holm(p_values: Sequence[float]) -> list[float]:
    adjusted, highest = [1.0] * len(p_values), 0.0
    for rank, n in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[n] = highest = max(highest, min(1.0, p_values[n] * (len(p_values) - rank)))
    return adjusted


def split_is_uneven(pairs: Sequence[Evidence]) -> bool:
    """Whether a banner's impressions differ from the control's by more than random assignment and sampling explain."""
    tested = [each for each in pairs if min(each.logged_0, each.logged_1) >= FEWEST_RAW_IMPRESSIONS]
    return any(each.split_p_value * len(tested) < SPLIT_ALPHA for each in tested)


def growth_needed(evidence: Evidence, lift: float, banners: int) -> float:
    """How many times the present data gives an even chance of a sequential verdict, if this is the true lift."""
    # The z of `Evidence`, for each unit of the root of its information.
    effect, growth = abs(lift) / (1 + lift / 2), 1.0
    while effect:
        information = growth * evidence.information
        if Method.SEQUENTIAL.p_value(effect * sqrt(information), information) * banners < ALPHA:
            return growth
        growth *= 1.02
    return inf
