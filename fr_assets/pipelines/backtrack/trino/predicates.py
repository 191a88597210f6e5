"""Translates AND, OR, NOT, IS, IN, BETWEEN and comparisons."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sqlglot import exp

from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.trino.calls import RANDOM, Calls
from fr_assets.pipelines.backtrack.trino.parsing import as_duckdb
from fr_assets.pipelines.backtrack.trino.scope import Scope
from fr_assets.pipelines.backtrack.trino.syntax import OPERATORS
from fr_assets.pipelines.backtrack.trino.types import BOOLEAN
from fr_assets.pipelines.backtrack.trino.values import Value, composed, field_of

if TYPE_CHECKING:
    from fr_assets.pipelines.backtrack.trino.expressions import Expressions

COMPARISONS: dict[type[exp.Expr], str] = {
    exp.EQ: "=",
    exp.NEQ: "<>",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.GT: ">",
    exp.GTE: ">=",
    exp.NullSafeEQ: "IS NOT DISTINCT FROM",
    exp.NullSafeNEQ: "IS DISTINCT FROM",
}


class Predicates:
    def __init__(self, calls: Calls, expressions: "Expressions") -> None:
        self._calls, self._expressions = calls, expressions

    def translate(self, node: exp.Expr, scope: Scope) -> Value | None:
        """None if the node is no predicate."""
        match node:
            case exp.And() | exp.Or():
                parts = [self._expressions.value(each, scope) for each in node.flatten(unnest=False)]
                sql = f" {node.key.upper()} ".join(map(str, parts))
                if _needs_guard(node) and not RANDOM.search(sql):
                    decisive = str(isinstance(node, exp.Or))
                    guards = " ".join(f"WHEN {each} IS {decisive} THEN {decisive}" for each in parts[:-1])
                    sql = f"CASE {guards} ELSE {sql} END"
            case exp.Not():
                parts = [self._expressions.value(node.this, scope)]
                sql = f"NOT {parts[0]}"
            case exp.Is():
                parts = [self._expressions.value(node.this, scope)]
                sql = f"{parts[0]} IS {'NOT ' * bool(node.args.get('negate'))}{as_duckdb(node.expression)}"
            case exp.In() if query := node.args.get("query"):
                return self._against_query(node.this, "= ANY", query, scope)
            case exp.In() if node.expressions and isinstance(rows := node.expressions[0].unnest(), exp.Values):
                return self._against_query(node.this, "= ANY", rows, scope)
            case exp.In() if node.expressions:
                parts = self.comparable([node.this, *node.expressions], scope)
                sql = f"{parts[0]} IN ({', '.join(map(str, parts[1:]))})"
            case exp.Between() if not node.args.get("symmetric"):
                parts = self.comparable([node.this, node.args["low"], node.args["high"]], scope)
                sql = "{} BETWEEN {} AND {}".format(*parts)
            case exp.Binary() if (symbol := COMPARISONS.get(type(node))) and isinstance(node.right, exp.Any | exp.All):
                return self._against_query(node.this, f"{symbol} {node.right.key.upper()}", node.right.this, scope)
            case exp.Binary() if (symbol := COMPARISONS.get(type(node))) and (rows := _quantified_values(node.right)):
                return self._against_query(node.this, f"{symbol} {node.right.name.upper()}", rows, scope)
            case exp.Binary() if symbol := COMPARISONS.get(type(node)):
                parts = self.comparable([node.left, node.right], scope)
                sql = f"{parts[0]} {symbol} {parts[1]}"
            case _:
                return None
        return composed(f"({sql})", BOOLEAN, parts)

    def comparable(self, nodes: Sequence[exp.Expr], scope: Scope) -> list[Value]:
        return self._calls.comparable([self._expressions.value(each, scope) for each in nodes])

    def _against_query(self, left: exp.Expr, operator: str, query: exp.Expr, scope: Scope) -> Value:
        translated, columns = self._expressions.inner_query(query.unnest(), scope)
        names = [f"_column{position}" for position in range(len(columns))]
        given = [Value(name, column.type) for name, column in zip(names, columns, strict=True)]
        value = self._expressions.value(left, scope)
        # A row is compared field by field, so that a NULL in it is unknown.
        sought = [field_of(value, n) for n in range(len(value.type.items))] if len(given) > 1 else [value]
        if len(sought) != len(given):
            raise TaskError(f"a subquery of {len(given)} columns is compared with {value.type}")
        pairs = [self._calls.comparable(pair) for pair in zip(sought, given, strict=True)]
        one, other = (", ".join(map(str, side)) for side in zip(*pairs, strict=True))
        rows = f"SELECT {other} FROM ({as_duckdb(translated)}) AS _rows({', '.join(names)})"
        return self._expressions.lifted(Value(f"(({one}) {operator} ({rows}))", BOOLEAN, opaque=True))


def _quantified_values(node: exp.Expr) -> exp.Values | None:
    """SQLGlot reads `ALL (VALUES …)` as a call."""
    is_quantifier = isinstance(node, exp.Anonymous) and node.name.lower() in ("all", "any", "some")
    return node.find(exp.Values) if is_quantifier else None


def _needs_guard(node: exp.Expr) -> bool:
    """In `x <> 0 AND 1 / x > 2` the left side guards the right. DuckDB keeps to that only in a filter."""
    place = node.parent
    while isinstance(place, exp.Connector | exp.Paren):
        place = place.parent
    is_filter = isinstance(place, exp.Join | exp.Where | exp.Having) and not isinstance(place.parent, exp.Filter)
    _, *guarded = node.flatten(unnest=False)
    return not is_filter and any(each.find(exp.Anonymous, exp.Cast, exp.Bracket, *OPERATORS) for each in guarded)
