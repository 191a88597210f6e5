"""The mathematical functions that DuckDB lacks."""

import math
import re
from statistics import NormalDist

RADIXES = range(2, 37)


def from_base(text: str, radix: int) -> int:
    if radix not in RADIXES:
        raise ValueError("Radix must be between 2 and 36")
    # Python's int() alone would also take spaces, underscores and prefixes such as 0x.
    if re.fullmatch(r"[+-]?[\da-zA-Z]+", text) and all(int(digit, 36) < radix for digit in text.lstrip("+-")):
        number = int(text, radix)
        if -(2**63) <= number < 2**63:
            return number
    raise ValueError(f"Not a valid base-{radix} number: {text}")


def cosine_similarity(one: dict[str, float], other: dict[str, float]) -> float | None:
    if None in (*one.values(), *other.values()):
        return None
    lengths = math.hypot(*one.values()) * math.hypot(*other.values())
    return sum(one[key] * other[key] for key in one if key in other) / lengths if lengths else math.nan


def normal_cdf(mean: float, deviation: float, x: float) -> float:
    if not deviation > 0:
        raise ValueError("standardDeviation must be > 0")
    return (1 + math.erf((x - mean) / (deviation * math.sqrt(2)))) / 2


def inverse_normal_cdf(mean: float, deviation: float, p: float) -> float:
    if not (0 < p < 1 and deviation > 0):
        raise ValueError("p must be between 0 and 1, and the standard deviation above 0")
    return NormalDist(mean, deviation).inv_cdf(p)


def beta_cdf(a: float, b: float, x: float) -> float:
    from scipy.special import betainc

    _check_beta(a, b, x)
    return float(betainc(a, b, x))


def inverse_beta_cdf(a: float, b: float, p: float) -> float:
    from scipy.special import betaincinv

    _check_beta(a, b, p)
    return float(betaincinv(a, b, p))


def _check_beta(a: float, b: float, share: float) -> None:
    if not (a > 0 and b > 0 and 0 <= share <= 1):
        raise ValueError("a and b must be above 0, and the third argument from 0 to 1")
