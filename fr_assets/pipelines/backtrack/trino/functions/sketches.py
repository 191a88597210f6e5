"""The approximate aggregates: distinct counts, percentiles and histograms of numbers."""

from bisect import bisect_right, insort
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.trino.calls import Calls
from fr_assets.pipelines.backtrack.trino.functions.aggregates import aggregate
from fr_assets.pipelines.backtrack.trino.types import BIGINT, DOUBLE, INTEGERS, Type, array_of
from fr_assets.pipelines.backtrack.trino.values import Clauses, Value, literal

# Each value as `x`, with its `weight`.
Digest = list[dict[str, float]]


def count_distinct(calls: Calls, x: Value, clauses: Clauses) -> Value:
    return calls("count", calls.for_duckdb(x), clauses=replace(clauses, distinct="DISTINCT"))


def count_distinct_within(calls: Calls, x: Value, error: Value, clauses: Clauses) -> Value:
    template = """CASE WHEN @min($error) NOT BETWEEN 0.0040625 AND 0.26
        THEN trino_fail('Max standard error must be in [0.0040625, 0.26]') ELSE $count END"""
    return aggregate(calls, template, BIGINT, clauses, error=error, count=count_distinct(calls, x, clauses))


def percentile(calls: Calls, x: Value, share: Value, clauses: Clauses) -> Value:
    """DuckDB's own aggregate is far quicker than a digest, but takes only a constant share."""
    if not _is_constant(calls, share):
        return weighted_percentile(calls, x, literal(1), share, clauses)
    nudged = "list_transform($share, lambda _share: trino_share(_share))" if share.type.items else "trino_share($share)"
    template = f"@quantile_disc(trino_finite($x), {nudged})"
    return aggregate(calls, template, _percentile_type(x, share), clauses, x=x, share=share)


def weighted_percentile(calls: Calls, x: Value, weight: Value, share: Value, clauses: Clauses) -> Value:
    digest = calls("tdigest_agg", x, weight, clauses=clauses)
    name = "values_at_quantiles" if share.type.items else "value_at_quantile"
    found = calls(name, digest, _of_group(calls, share, clauses))
    if x.type.name in INTEGERS:
        found = calls.transformed(found, _half_up) if share.type.items else _half_up(found)
    return calls.cast(found, _percentile_type(x, share))


def histogram(calls: Calls, buckets: Value, x: Value, clauses: Clauses) -> Value:
    return weighted_histogram(calls, buckets, x, literal(1), clauses)


def weighted_histogram(calls: Calls, buckets: Value, x: Value, weight: Value, clauses: Clauses) -> Value:
    template = "@list({'x': $x, 'weight': $weight}) FILTER ($x + $weight IS NOT NULL)"
    digest = aggregate(calls, template, Type("tdigest"), clauses, x=x, weight=weight)
    merged = calls("merged buckets", digest, _of_group(calls, buckets, clauses))
    return calls.cast(merged, Type("map", (x.type, x.type)))


def value_at(digest: Digest, share: float) -> float:
    return values_at(digest, [share])[0]


def values_at(digest: Digest, shares: list[float]) -> list[float]:
    """A value of weight 1 holds for its whole stretch. A heavier one lies in the middle of it, with slopes between."""
    if not all(share is not None and 0 <= share <= 1 for share in shares):
        raise ValueError("Percentile must be between 0 and 1")
    points, total = [], 0.0
    for x, weight in sorted((each["x"], each["weight"]) for each in digest):
        points += [(total, x), (total + 1, x)] if weight == 1 else [(total + weight / 2, x)]
        total += weight

    def at(offset: float) -> float:
        after = bisect_right(points, offset, key=lambda point: point[0])
        if offset < 1 or after == 0:
            return points[0][1]
        if offset >= total - 1 or after == len(points):
            return points[-1][1]
        (start, low), (end, high) = points[after - 1], points[after]
        return low + (offset - start) / (end - start) * (high - low)

    return [at(share * total) for share in shares]


def merged_buckets(digest: Digest, buckets: int) -> dict[float, float]:
    """Like Trino, this merges the closest buckets whenever 100 more values have come."""
    if buckets < 2:
        raise ValueError("numeric_histogram bucket count must be greater than one")
    held: list[tuple[float, float]] = []
    for each in digest:
        if len(held) == buckets + 100:
            held = _merged(held, buckets)
        insort(held, (each["x"], each["weight"]))
    return dict(_merged(held, buckets))


def _merged(ordered: list[tuple[float, float]], buckets: int) -> list[tuple[float, float]]:
    weights: dict[float, float] = defaultdict(float)
    for x, weight in ordered:
        weights[x] += weight
    held = list(weights.items())
    costs = _costs(held)
    while len(held) > buckets:
        n = costs.index(min(costs))
        (x, weight), (y, other) = held[n : n + 2]
        held[n : n + 2] = [((x * weight + y * other) / (weight + other), weight + other)]
        before = max(n - 1, 0)
        costs[before : n + 2] = _costs(held[before : n + 2])
    return held


def _costs(held: list[tuple[float, float]]) -> list[float]:
    """How much merging each bucket with the next would add to the squared error."""
    return [(x - y) ** 2 * weight * other / (weight + other) for (x, weight), (y, other) in pairwise(held)]


def _half_up(x: Value) -> Value:
    return replace(x, sql=f"floor({x} + 0.5)")


def _is_constant(calls: Calls, value: Value) -> bool:
    """True if DuckDB can plan the value without any table."""
    try:
        return not value.opaque and bool(calls.describe(f"SELECT {value}"))
    except TaskError:
        return False


def _of_group(calls: Calls, value: Value, clauses: Clauses) -> Value:
    """An argument that Trino needs to be the same in all rows."""
    return calls("any_value", value, clauses=replace(clauses, order=""))


def _percentile_type(x: Value, share: Value) -> Type:
    item = BIGINT if x.type.name in INTEGERS else x.type
    return item if share.type == DOUBLE else array_of(item)
