"""Translates a FROM clause in place: its tables, subqueries, VALUES, UNNEST and joins."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count, zip_longest

from sqlglot import exp

from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.trino.calls import Calls
from fr_assets.pipelines.backtrack.trino.expressions import Expressions, TranslateQuery
from fr_assets.pipelines.backtrack.trino.parsing import as_duckdb, raw
from fr_assets.pipelines.backtrack.trino.scope import Column, Scope
from fr_assets.pipelines.backtrack.trino.syntax import as_call
from fr_assets.pipelines.backtrack.trino.types import BIGINT, JSON, UNKNOWN, common_type, from_duckdb
from fr_assets.pipelines.backtrack.trino.values import Value, field_of, literal
from fr_assets.resources.sql import quote_name


@dataclass
class Tables:
    columns: list[Column] = field(default_factory=list)
    # What `*` selects. The columns of USING come first and once, which is not DuckDB's order.
    starred: list[Column] = field(default_factory=list)
    merged: bool = False


class Sources:
    def __init__(self, calls: Calls, expressions: Expressions, translate_query: TranslateQuery) -> None:
        self._calls, self._expressions, self._translate_query = calls, expressions, translate_query
        self._numbers = count()

    def translate(self, select: exp.Select, scope: Scope) -> Tables:
        first = select.args.get("from_")
        return self._joined(self._source(first.this, scope, Tables()), select, scope) if first else Tables()

    def _joined(self, left: Tables, owner: exp.Expr, scope: Scope) -> Tables:
        for join in owner.args.get("joins") or ():
            right = self._source(join.this, scope, left)
            both = Tables(left.columns + right.columns, left.starred + right.starred, left.merged or right.merged)
            if condition := join.args.get("on"):
                join.set("on", raw(self._expressions.value(condition, replace(scope, columns=both.columns)).sql))
            natural = [a.name for a in left.starred for b in right.starred if a.name == b.name] if join.method else []
            if shared := [each.name.lower() for each in join.args.get("using") or ()] or list(map(str.lower, natural)):
                types = (common_type(c.type for c in both.starred if c.name.lower() == name) for name in shared)
                keys = [Column(name, each or UNKNOWN) for name, each in zip(shared, types, strict=True)]
                others = [each for each in both.starred if each.name.lower() not in shared]
                both = Tables(keys + both.columns, keys + others, merged=True)
            left = both
        return left

    def _source(self, node: exp.Expr, scope: Scope, before: Tables) -> Tables:
        lateral = Scope(clauses=scope.clauses, outer=replace(scope, columns=before.columns))
        if isinstance(node, exp.Subquery) and not node.alias and _is_bracketed_join(node.this):
            return self._joined(self._source(node.this, scope, before), node, scope)
        if not node.alias and not isinstance(node, exp.Table):
            node.set("alias", exp.TableAlias(this=exp.to_identifier(f"_table{next(self._numbers)}")))
        alias = node.alias or node.name
        match node:
            case exp.Table():
                columns = self._table(node, scope)
            case exp.Values():
                columns = self.values(node, scope)
            case exp.Unnest():
                columns = self._unnest(node, lateral)
            case exp.Subquery() | exp.Lateral():
                inner, found = self._translate_query(node.this, lateral)
                node.set("this", inner)
                columns = list(found)
            case _:
                raise TaskError(f"{node.sql('trino')[:100]} cannot be translated")
        columns = [replace(each, table=alias) for each in renamed(columns, node)]
        return self._joined(Tables(columns, columns), node, scope)

    def _table(self, table: exp.Table, scope: Scope) -> list[Column]:
        if table.args.get("pivots"):
            raise TaskError("PIVOT is not Trino's SQL, and cannot be translated")
        if not table.db and table.name.lower() in scope.clauses:
            return list(scope.clauses[table.name.lower()])
        table.set("catalog", None)
        table.set("db", exp.to_identifier("ta"))
        described = self._calls.describe(f"FROM ta.{quote_name(table.name)}")
        return [
            Column(name, replace(JSON, origin=(table.name, name)) if held == "JSON" else from_duckdb(held))
            for name, held in described
        ]

    def values(self, node: exp.Values, scope: Scope) -> list[Column]:
        rows = [[self._expressions.value(cell, scope) for cell in _cells(row)] for row in node.expressions]
        if len(set(map(len, rows))) > 1:
            raise TaskError("the rows of VALUES have different numbers of columns")
        by_column = [self._calls.unified(cells) for cells in zip(*rows, strict=True)]
        node.set("expressions", [raw(f"({', '.join(map(str, row))})") for row in zip(*by_column, strict=True)])
        columns = [Column(unnamed(position), cells[0].type) for position, cells in enumerate(by_column)]
        if not node.alias_column_names:
            names = [exp.to_identifier(each.name) for each in columns]
            node.set("alias", exp.TableAlias(this=exp.to_identifier(node.alias or "_values"), columns=names))
        return columns

    def _unnest(self, node: exp.Unnest, scope: Scope) -> list[Column]:
        """DuckDB's UNNEST in FROM takes one list. In a SELECT list it takes several, and pads them as Trino does."""
        ordinality = node.args.get("offset")
        names = [*node.alias_column_names, *([ordinality.name] if isinstance(ordinality, exp.Expr) else ())]
        given = [self._calls.objects.as_array(self._expressions.value(each, scope)) for each in node.expressions]
        lists = [self._calls("map_entries", each) if each.type.name == "map" else each for each in given]
        if wrong := [each.type for each in lists if each.type.name != "array"]:
            raise TaskError(f"UNNEST takes arrays and maps, not {wrong[0]}")
        # A row becomes its fields, unless there is just one name for each list.
        whole = len(names) == len(lists) + bool(ordinality)
        values: list[tuple[str, Value]] = []
        for each in lists:
            item = Value(f"unnest({each})", each.type.items[0])
            if item.type.name == "row" and not (whole and len(item.type.items) > 1):
                values += [(name, field_of(item, n)) for n, name in enumerate(item.type.fields)]
            elif item.type.origin and len(lists) == 1 and not whole:
                values += self._fields_of_object(item, names[: len(names) - bool(ordinality)])
            else:
                values.append(("", item))
        if ordinality:
            longest = f"greatest({', '.join(f'len({each})' for each in lists)})"
            values.append(("", Value(f"unnest(generate_series(1, {longest}))", BIGINT)))
        if len(names) > len(values):
            raise TaskError(f"UNNEST gives {len(values)} columns, but {len(names)} are named")
        pairs = enumerate(zip_longest(names, values))
        columns = [Column(name or own or unnamed(n), value.type) for n, (name, (own, value)) in pairs]
        selected = ", ".join(value.sql for _, value in values)
        alias = f"{as_duckdb(node.args['alias'].this)}({', '.join(quote_name(each.name) for each in columns)})"
        node.replace(raw(f"LATERAL (SELECT {selected}) AS {alias}"))
        return columns

    def _fields_of_object(self, item: Value, names: Sequence[str]) -> list[tuple[str, Value]]:
        """By name, since JSON keeps no order of fields."""
        keys = sorted(shape) if isinstance(shape := self._calls.objects.shape(item.type), dict) else []
        if keys and names and not any(self._calls.objects.key(item.type, name) in keys for name in names):
            raise TaskError(f"name the columns of UNNEST as the objects' fields are named: {', '.join(keys)}")
        return [(name, self._calls("field", item, literal(name))) for name in names or keys] or [("", item)]


def unnamed(position: int) -> str:
    """Trino's name for a column that has none."""
    return f"_col{position}"


def renamed(columns: Sequence[Column], node: exp.Expr) -> list[Column]:
    """With the names that the node's alias gives them, as in `t(a, b)`."""
    names = node.alias_column_names[: len(columns)]
    return [replace(each, name=name or each.name) for each, name in zip_longest(columns, names)]


def _is_bracketed_join(node: exp.Expr) -> bool:
    return isinstance(node, exp.Table) or (isinstance(node, exp.Subquery | exp.Values) and bool(node.args.get("joins")))


def _cells(row: exp.Expr) -> list[exp.Expr]:
    """A row of VALUES is written `1`, `(1, 2)` or `ROW(1, 2)`."""
    cells: list[exp.Expr] = row.expressions
    return call[1] if len(cells) == 1 and (call := as_call(cells[0])) and call[0] == "row" else cells
