"""Whether a query's `#time` comes from a clock, such as `localtimestamp`."""

from sqlglot import exp

from fr_assets.pipelines.backtrack.trino.parsing import parse, with_native_calls
from fr_assets.pipelines.backtrack.trino.syntax import CLOCKS


def takes_time_from_clock(sql: str) -> bool:
    """Follows the clock from name to name, through subqueries and WITH clauses."""
    query = with_native_calls(parse(sql))
    aliases = list(query.find_all(exp.Alias))
    clocks = [each for each in query.find_all(*CLOCKS) if not isinstance(_clause(each), exp.Where | exp.Having)]
    # A column that is named by its position, as in VALUES or a UNION, cannot be followed.
    if query.find(exp.SetOperation) or any(each.columns for each in query.find_all(exp.TableAlias)):
        return bool(clocks) and not _is_constant("#time", query)
    names = {each.alias.lower() for each in aliases if each.find(*CLOCKS)}
    while more := {each.alias.lower() for each in aliases if names & _columns_in(each)} - names:
        names |= more
    return "#time" in names


def _clause(node: exp.Expr) -> exp.Expr | None:
    return node.find_ancestor(exp.Where, exp.Having, exp.Select)


def _columns_in(node: exp.Expr) -> set[str]:
    return {column.name.lower() for column in node.find_all(exp.Column)}


def _is_constant(name: str, query: exp.Query) -> bool:
    selected = [each for each in query.selects if each.alias_or_name.lower() == name]
    return not isinstance(query, exp.SetOperation) and any(not each.find(exp.Column, *CLOCKS) for each in selected)
