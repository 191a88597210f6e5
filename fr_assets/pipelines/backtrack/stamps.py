"""Whether a query's `#time` comes from a clock, such as `localtimestamp`."""

from collections.abc import Iterator

from sqlglot import exp
from sqlglot.optimizer.scope import Scope, build_scope

from fr_assets.pipelines.backtrack.trino.parsing import parse, with_native_calls
from fr_assets.pipelines.backtrack.trino.syntax import CLOCKS

# A column of a subquery, a WITH clause, VALUES or UNNEST, by its name or position.
Output = tuple[Scope, str | int]


def takes_time_from_clock(sql: str) -> bool:
    """Follows the column back to what it is made of. SQLGlot's `lineage` would need the tables' columns."""
    root = build_scope(with_native_calls(parse(sql)))
    pending: list[Output] = [(root, "#time")] if root else []
    seen = set()
    while pending:
        if (output := pending.pop()) in seen:
            continue
        seen.add(output)
        for origin in _origins(*output):
            if not isinstance(origin, tuple):
                return True
            pending.append(origin)
    return False


def _origins(scope: Scope, column: str | int) -> Iterator[Output | exp.Expr]:
    """The clocks in a column, and the other columns that it is made of."""
    query = scope.expression.unnest()
    listed = query.selects if isinstance(query, exp.Query) else []
    names = [name.lower() for name in scope.outer_columns or [each.alias_or_name for each in listed]]
    if column in names and "*" not in names[: names.index(column)]:
        column = names.index(column)
    if isinstance(query, exp.SetOperation):
        yield from ((branch, column) for branch in scope.set_operation_scopes)
        return
    for expression in _expressions(query, column):
        # A clock in a condition only chooses between values.
        for node in expression.walk(prune=lambda node: isinstance(node, exp.Predicate | exp.Select | exp.SetOperation)):
            if type(node) in CLOCKS:
                yield node
            elif node is expression and node.is_star:
                yield from _in_sources(scope, node.text("table"), column)
            elif isinstance(node, exp.Column):
                yield from _in_sources(scope, node.table, node.name.lower())
            else:
                yield from ((each, 0) for each in scope.subquery_scopes if each.expression is node)


def _expressions(query: exp.Expr, column: str | int) -> list[exp.Expr]:
    """Those that may give the column. A name that is not listed can only come from a `*`."""
    if isinstance(column, int) and not all(each.is_star for each in query.expressions):
        rows = query.expressions if isinstance(query, exp.Values) else [query]
        cells = [row.expressions if row is query or isinstance(row, exp.Tuple) else [row] for row in rows]
        return [each for row in cells for each in row[column : column + 1]]
    named = [each for each in query.expressions if each.alias_or_name.lower() == column]
    return named or [each for each in query.expressions if each.is_star]


def _in_sources(scope: Scope, table: str, column: str | int) -> Iterator[Output]:
    for name, (_, source) in scope.selected_sources.items():
        if isinstance(source, Scope) and table.lower() in ("", name.lower()):
            yield source, column
