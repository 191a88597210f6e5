"""Translates a query in place, and works out the names and types of its columns."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from sqlglot import exp

from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.trino.calls import Calls
from fr_assets.pipelines.backtrack.trino.expressions import Expressions
from fr_assets.pipelines.backtrack.trino.parsing import as_duckdb, raw
from fr_assets.pipelines.backtrack.trino.scope import Column, Scope
from fr_assets.pipelines.backtrack.trino.sources import Sources, renamed, unnamed
from fr_assets.pipelines.backtrack.trino.types import common_type
from fr_assets.pipelines.backtrack.trino.values import Value
from fr_assets.resources.sql import quote_name

Translated = tuple[exp.Expr, list[Column]]


class Queries:
    def __init__(self, calls: Calls) -> None:
        self._calls = calls
        self._expressions = Expressions(calls, self.translate)
        self._sources = Sources(calls, self._expressions, self.translate)

    def translate(self, query: exp.Expr, scope: Scope, recursive: exp.CTE | None = None) -> Translated:
        """The query may be replaced by another node, so use the one that is returned."""
        if (fetch := query.args.get("limit")) and any(each.args.get("with_ties") for each in fetch.iter_expressions()):
            raise TaskError("WITH TIES is not supported: filter on rank() in a subquery")
        scope = self._with_clauses(query, scope)
        match query:
            case exp.Select():
                return query, self._select(query, scope)
            case exp.Values():
                columns = self._sources.values(query, scope)
                return exp.Select(expressions=[exp.Star()], from_=exp.From(this=query.copy())), columns
            case exp.SetOperation():
                columns = self._set_operation(query, scope, recursive)
            case exp.Subquery():
                inner, columns = self.translate(query.this, scope, recursive)
                query.set("this", inner)
            case _:
                raise TaskError(f"{query.sql('trino')[:100]} cannot be translated")
        if order := query.args.get("order"):
            self._expressions.translate_clause(order, replace(scope, columns=columns), positions=True)
        return query, columns

    def _with_clauses(self, query: exp.Expr, scope: Scope) -> Scope:
        with_ = query.args.get("with_") or exp.With()
        for clause in with_.expressions:
            inner, columns = self.translate(clause.this, scope, clause if with_.recursive else None)
            clause.set("this", inner)
            scope = _with_clause(scope, clause, columns)
        return scope

    def _set_operation(self, query: exp.SetOperation, scope: Scope, recursive: exp.CTE | None) -> list[Column]:
        nodes = query.dfs(prune=lambda node: not isinstance(node, exp.SetOperation))
        leaves = [each for each in nodes if isinstance(each, exp.Query | exp.Values)]
        branches: list[Translated] = []
        for leaf in [each for each in leaves if not isinstance(each, exp.SetOperation)]:
            translated, columns = self.translate(leaf, scope)
            branches.append((leaf.replace(translated), columns))
            if recursive and len(branches) == 1:
                scope = _with_clause(scope, recursive, columns)
        first = branches[0][1]
        if query.args.get("by_name"):
            return list({each.name.lower(): each for _, columns in branches for each in columns}.values())
        if any(len(columns) != len(first) for _, columns in branches):
            raise TaskError(f"the queries of a {query.key.upper()} have different numbers of columns")
        # Where Trino knows of no common type, DuckDB finds one, which is text.
        types = [common_type(each.type for each in same) for same in zip(*(each for _, each in branches), strict=True)]
        for node, columns in branches:
            if any(common not in (None, each.type) for common, each in zip(types, columns, strict=True)):
                wider = converted(node, columns, lambda n, value: self._calls.cast(value, types[n] or value.type))
                node.replace(raw(f"({wider})"))
        return [Column(each.name, common or each.type) for each, common in zip(first, types, strict=True)]

    def _select(self, select: exp.Select, scope: Scope) -> list[Column]:
        tables = self._sources.translate(select, scope)
        aliases: dict[str, Value] = {}
        scope = replace(scope, columns=tables.columns, last=aliases)
        written = [each.unalias() for each in select.expressions]
        scope = replace(scope, keys=self._keys(select, scope))
        columns: list[Column] = []
        projections: list[exp.Expr] = []
        for node in select.expressions:
            if node.is_star:
                columns += self._star(node, scope, tables.starred, projections, spelt_out=tables.merged)
                continue
            value = self._expressions.value(node.unalias(), scope)
            named = isinstance(node, exp.Alias) or isinstance(node.unnest(), exp.Column | exp.Dot)
            name = (node.alias or node.unnest().name) if named else unnamed(len(columns))
            aliases.setdefault(name.lower(), value)
            columns.append(Column(name, value.type))
            projections.append(raw(f"{value} AS {quote_name(name)}"))
        for window in select.args.get("windows") or ():
            self._expressions.translate_window(window, scope)
        for key in ("where", "group", "having"):
            if clause := select.args.get(key):
                self._expressions.translate_clause(clause, scope, positions=key == "group")
        if (distinct := select.args.get("distinct")) and (keys := distinct.args.get("on")):
            self._expressions.translate_clause(keys, scope, positions=True)
        if order := select.args.get("order"):
            names = [each.name.lower() for each in columns]
            for key in order.expressions:
                # A bare name is first of all a column of the result, which may be another than the table's.
                if isinstance(key.this, exp.Column) and not key.this.table and key.this.name.lower() in aliases:
                    key.set("this", exp.Literal.number(names.index(key.this.name.lower()) + 1))
                elif key.this in written and len(written) == len(columns):
                    key.set("this", exp.Literal.number(written.index(key.this) + 1))
            self._expressions.translate_clause(order, replace(scope, first=aliases, keys={}), positions=True)
        select.set("expressions", projections)
        return columns

    def _keys(self, select: exp.Select, scope: Scope) -> dict[exp.Expr, Value]:
        keys: dict[exp.Expr, Value] = {}
        for key in (select.args.get("group") or exp.Group()).expressions:
            # One that uses an alias is translated later, where it stands.
            with suppress(TaskError):
                if isinstance(key, exp.Func | exp.Binary) and not key.find(exp.Query):
                    keys[key.copy()] = self._expressions.value(key.copy(), scope)
        return keys

    def _star(
        self, node: exp.Expr, scope: Scope, starred: Sequence[Column], projections: list[exp.Expr], spelt_out: bool
    ) -> list[Column]:
        """Adds what `*`, `t.*` or a row's `r.*` selects to `projections`, and returns its columns."""
        star = node.find(exp.Star) or node
        table = node.text("table").lower()
        columns = [each for each in scope.columns if each.table.lower() == table] if table else list(starred)
        if not isinstance(node, exp.Star) and not (table and columns):
            row = self._expressions.value(_without_star(node), scope)
            projections.append(raw(f"unnest({row})"))
            return [Column(name, item) for name, item in zip(row.type.fields, row.type.items, strict=True)]
        left_out = {each.name.lower() for each in star.args.get("except_") or ()}
        columns = [each for each in columns if each.name.lower() not in left_out]
        for each in star.args.get("replace") or ():
            value = self._expressions.value(each.this, scope)
            each.set("this", raw(value.sql))
            columns = [replace(c, type=value.type) if c.name.lower() == each.alias.lower() else c for c in columns]
        projections += [raw(each.sql) for each in columns] if spelt_out and not any(star.args.values()) else [node]
        return [Column(each.name, each.type) for each in columns]


def converted(query: exp.Expr, columns: Sequence[Column], convert: Callable[[int, Value], Value]) -> str:
    """A translated query with each column converted. `convert` gets its position and its value."""
    names = list(map(unnamed, range(len(columns))))
    values = (
        f"{convert(position, Value(names[position], each.type))} AS {quote_name(each.name)}"
        for position, each in enumerate(columns)
    )
    return f"SELECT {', '.join(values)} FROM ({as_duckdb(query)}) AS _rows({', '.join(names)})"


def _without_star(node: exp.Expr) -> exp.Expr:
    if isinstance(node, exp.Column):
        return exp.Column(this=node.args["table"].copy(), table=node.args.get("db"))
    row: exp.Expr = node.this
    return row


def _with_clause(scope: Scope, clause: exp.CTE, columns: Sequence[Column]) -> Scope:
    return replace(scope, clauses={**scope.clauses, clause.alias.lower(): renamed(columns, clause)})
