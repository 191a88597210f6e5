"""Aggregates that are built from other aggregates, or whose SQL depends on a type."""

from fr_assets.pipelines.backtrack.trino import templates
from fr_assets.pipelines.backtrack.trino.calls import Calls
from fr_assets.pipelines.backtrack.trino.functions.decimals import decimal
from fr_assets.pipelines.backtrack.trino.types import DOUBLE, MAX_DIGITS, Type, array_of
from fr_assets.pipelines.backtrack.trino.values import Clauses, Value, literal


def aggregate(calls: Calls, template: str, result: Type, clauses: Clauses, **arguments: Value) -> Value:
    sql = templates.fill(template, arguments, clauses, calls.depth)
    return Value(f"CAST({sql} AS {result.in_duckdb})", result, opaque=True)


def sum_of_decimals(calls: Calls, x: Value, clauses: Clauses) -> Value:
    return aggregate(calls, "@sum($x)", decimal(MAX_DIGITS, x.type.scale), clauses, x=x)


def average_of_decimals(calls: Calls, x: Value, clauses: Clauses) -> Value:
    return calls.cast(calls("/", calls("sum", x, clauses=clauses), calls("count", x, clauses=clauses)), x.type)


def largest(calls: Calls, x: Value, n: Value, clauses: Clauses) -> Value:
    return calls("max_by", x, x, n, clauses=clauses)


def skewness(calls: Calls, x: Value, clauses: Clauses) -> Value:
    return _from_moments(calls, x, clauses, 3, "$moment / pow($variance, 1.5)")


def kurtosis(calls: Calls, x: Value, clauses: Clauses) -> Value:
    formula = "($n - 1) * (($n + 1) * $moment / pow($variance, 2) - 3 * ($n - 1)) / ($n - 2) / ($n - 3)"
    return _from_moments(calls, x, clauses, 4, formula)


def _from_moments(calls: Calls, x: Value, clauses: Clauses, power: int, formula: str) -> Value:
    numbers = aggregate(calls, "@list($x)", array_of(DOUBLE), clauses, x=x)
    variance, moment = (calls("central moment", numbers, literal(each)) for each in (2, power))
    template = f"CASE WHEN $n >= {power} THEN {formula} END"
    n = calls("count", x, clauses=clauses)
    return aggregate(calls, template, DOUBLE, clauses, n=n, variance=variance, moment=moment)
