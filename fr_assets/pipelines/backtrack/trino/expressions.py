"""Translates an expression, from its leaves up. Calls go to `calls.py`, and tests to `predicates.py`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import cache

from sqlglot import exp

from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.trino import literals, uncovered
from fr_assets.pipelines.backtrack.trino.calls import Calls
from fr_assets.pipelines.backtrack.trino.definitions import definitions
from fr_assets.pipelines.backtrack.trino.parsing import TYPED_LITERAL, as_duckdb, raw
from fr_assets.pipelines.backtrack.trino.predicates import Predicates
from fr_assets.pipelines.backtrack.trino.scope import Column, Scope
from fr_assets.pipelines.backtrack.trino.syntax import OPERATORS, as_call, tried
from fr_assets.pipelines.backtrack.trino.types import BOOLEAN, UNKNOWN, Type, parse_type, row_of, with_defaults
from fr_assets.pipelines.backtrack.trino.values import (
    Clauses,
    Lambda,
    UntypedLambda,
    Value,
    composed,
    field_of,
    literal,
    variable_for,
    with_variables,
)

AROUND_CALL = (exp.Window, exp.Filter, exp.IgnoreNulls, exp.RespectNulls, exp.WithinGroup)
# Parts of a clause that only group the expressions in them.
GROUPING = (
    exp.Where,
    exp.Having,
    exp.Order,
    exp.Ordered,
    exp.Group,
    exp.Cube,
    exp.Rollup,
    exp.GroupingSets,
)

# Translates a query in place, and gives it back with its columns.
TranslateQuery = Callable[[exp.Expr, Scope], tuple[exp.Expr, Sequence[Column]]]


class Expressions:
    def __init__(self, calls: Calls, translate_query: TranslateQuery) -> None:
        self._calls, self._translate_query = calls, translate_query
        self._predicates = Predicates(calls, self)
        # For each TRY that is open, the values that must be computed outside it.
        self._outside_try: list[list[Value]] = []

    def value(self, node: exp.Expr, scope: Scope) -> Value:
        # A long chain such as a + b + c leans to the left, and would be too deep to recurse into.
        chain = []
        while type(node) in OPERATORS and not isinstance(node, exp.Like) and not scope.key_like(node):
            chain.append(node)
            node = node.this
        value = scope.key_like(node) or self._value(node, scope)
        for each in reversed(chain):
            value = self._calls(OPERATORS[type(each)], value, self.value(each.expression, scope))
        return value

    def translate_clause(self, node: exp.Expr, scope: Scope, positions: bool = False) -> exp.Expr:
        """Translates the expressions of a clause in place. With `positions`, a number stands for a column."""
        if isinstance(node, GROUPING) or (isinstance(node, exp.Tuple) and not isinstance(node.parent, exp.Ordered)):
            for child in list(node.iter_expressions()):
                child.replace(self.translate_clause(child, scope, positions))
            return node
        if positions and node.is_int:
            return node
        value = self.value(node, scope)
        # An alias may stand for a number, which is no position.
        translated = raw(value.sql if value.constant is None else f"CAST({value} AS {value.type.in_duckdb})")
        return exp.Paren(this=translated) if isinstance(node, exp.Paren) else translated

    def translate_window(self, window: exp.Window, scope: Scope) -> None:
        ordered = order.expressions if (order := window.args.get("order")) else ()
        for key in (*(window.args.get("partition_by") or ()), *(each.this for each in ordered)):
            key.replace(raw(self._calls.for_duckdb(self.value(key, scope)).sql))
        if frame := window.args.get("spec"):
            for bound in list(frame.iter_expressions()):
                bound.replace(raw(self.value(bound, scope).sql))

    def _value(self, node: exp.Expr, scope: Scope) -> Value:
        match node:
            case exp.Subquery() | exp.Exists():
                return self._subquery(node, scope)
            case exp.Paren():
                return self.value(node.this, scope)
            case exp.Null() | exp.Boolean() | exp.Literal() | exp.HexString() | exp.UnicodeString():
                return literals.constant(node)
            case exp.Neg() if isinstance(node.this, exp.Literal) and node.this.is_number:
                return literals.number(f"-{node.this.name}")
            case exp.Column() | exp.Dot() | exp.Identifier():
                return self._named(node, scope)
            case exp.Cast():
                return self._cast(node, scope)
            case exp.Anonymous() if node.name.lower() == "try" and len(node.expressions) == 1:
                return self._try(lambda: self.value(tried(node.expressions[0], scope.keys), scope))
            case exp.Array():
                return self._calls("array", *(self.value(each, scope) for each in node.expressions))
            case exp.Case():
                return self._case(node, scope)
        return self._predicates.translate(node, scope) or self._call(node, scope)

    def inner_query(self, query: exp.Expr, scope: Scope) -> tuple[exp.Expr, Sequence[Column]]:
        with self._apart_from_try():
            return self._translate_query(query, Scope(clauses=scope.clauses, outer=scope))

    @contextmanager
    def _apart_from_try(self) -> Iterator[None]:
        """For a subquery or an aggregate, which is computed as a whole outside any TRY around it."""
        open_tries, self._outside_try = self._outside_try, []
        try:
            yield
        finally:
            self._outside_try = open_tries

    def _subquery(self, node: exp.Expr, scope: Scope) -> Value:
        inner = node.this if isinstance(node, exp.Exists) else node
        query, columns = self.inner_query(inner, scope)
        if isinstance(node, exp.Exists):
            return self.lifted(Value(f"(EXISTS ({as_duckdb(query)}))", BOOLEAN, opaque=True))
        if len(columns) == 1:
            return self.lifted(Value(f"({as_duckdb(query)})", columns[0].type, opaque=True))
        row = f"(SELECT row(*COLUMNS(*)) FROM ({as_duckdb(query)}))"
        return self.lifted(Value(row, row_of(each.type for each in columns), opaque=True))

    def _named(self, node: exp.Expr, scope: Scope) -> Value:
        """A column or a lambda's parameter, with the fields of rows that follow it."""
        if isinstance(node, exp.Dot):
            value, fields = self.value(node.this, scope), [node.name]
        else:
            names = [part.name for part in node.parts] if isinstance(node, exp.Column) else [node.name]
            # The column may come after a catalog, a schema and a table.
            places = [n for n in (1, 0, 2, 3) if n < len(names)]
            candidates = ((n, scope.find(names[n], names[n - 1] if n else "")) for n in places)
            place, found = next(((n, each) for n, each in candidates if each), (0, None))
            if not found:
                raise TaskError(f'the column "{names[-1]}" is in none of the tables that the query reads there')
            value, fields = self.lifted(found), names[place + 1 :]
        for name in fields:
            known = [each.lower() for each in value.type.fields]
            if value.type == UNKNOWN:
                break
            if name.lower() in known:
                value = field_of(value, known.index(name.lower()))
            else:
                value = self._calls("field", value, literal(name))
        return value

    def _cast(self, node: exp.Cast, scope: Scope) -> Value:
        # Trino puts a row's field names in lower case, unless they are quoted.
        for each in node.to.find_all(exp.Identifier):
            each.set("this", each.name if each.quoted else each.name.lower())
        written, value = parse_type(node.to.sql("trino")), self.value(node.this, scope)
        if bare := [each for each in written.walk() if each.name in ("array", "map", "row") and not each.items]:
            raise TaskError(f"a cast to {bare[0]} must name the types inside it, as in array(varchar)")
        if node.meta.get(TYPED_LITERAL) and (name := f"{written.name} literal") in definitions().signatures:
            return self._calls(name, value)
        if isinstance(node, exp.TryCast):
            # Only the cast is tried: an error in its argument stands.
            with self._calls.nested() as variable:
                outside: list[Value] = []
                is_plain = isinstance(node.this, exp.Column | exp.Literal) and not value.opaque
                given = value if is_plain else variable_for(value, variable, outside)
                cast = self._calls.cast(given, with_defaults(written), tried=True)
            return composed(with_variables(variable, outside, f"TRY({cast})"), cast.type, [value])
        return self._calls.cast(value, with_defaults(written))

    def _try(self, translate: Callable[[], Value]) -> Value:
        self._outside_try.append([])
        variable, value = f"_try{len(self._outside_try)}", translate()
        outside = self._outside_try.pop()
        sql = with_variables(variable, outside, f"TRY({value})")
        return self.lifted(composed(sql, value.type, outside))

    def lifted(self, value: Value) -> Value:
        """Within TRY, a variable in place of a value that DuckDB does not allow there."""
        if not value.opaque or not self._outside_try:
            return value
        return variable_for(value, f"_try{len(self._outside_try)}", self._outside_try[-1])

    def _case(self, node: exp.Case, scope: Scope) -> Value:
        whens = [each.this for each in node.args["ifs"]]
        tests = (
            self._predicates.comparable([node.this, *whens], scope)
            if node.this
            else [self.value(each, scope) for each in whens]
        )
        outcomes = [*(each.args["true"] for each in node.args["ifs"]), node.args.get("default") or exp.Null()]
        *results, default = self._calls.unified([self.value(each, scope) for each in outcomes])
        branches = (f"WHEN {test} THEN {result}" for test, result in zip(tests[-len(whens) :], results, strict=True))
        sql = f"(CASE {tests[0] if node.this else ''} {' '.join(branches)} ELSE {default} END)"
        return composed(sql, default.type, [*tests, *results, default])

    def _call(self, node: exp.Expr, scope: Scope) -> Value:
        call = node
        while isinstance(call, AROUND_CALL):
            call = call.this
        if not (found := as_call(call)) or any(isinstance(each, uncovered.HOLDERS) for each in found[1]):
            return self.lifted(uncovered.other_syntax(self._calls, node, lambda each: self.value(each, scope)))
        name, nodes = found
        aggregate = call is not node or definitions().is_aggregate(name)
        # An aggregate's arguments are computed before the result's columns.
        inner = replace(scope, first={}, last={**scope.first, **scope.last}) if aggregate else scope
        with self._apart_from_try() if aggregate else nullcontext():
            clauses, nodes = self._clauses(node, nodes, inner)
            arguments = [self._argument(each, inner) for each in nodes if not isinstance(each, exp.Star)]
        value = self.lifted(self._calls(name, *arguments, clauses=clauses))
        like = call.this if isinstance(call, exp.Escape) else call
        return replace(value, sql=f"(NOT {value})") if like.args.get("negate") else value

    def _clauses(self, node: exp.Expr, arguments: list[exp.Expr], scope: Scope) -> tuple[Clauses, list[exp.Expr]]:
        """The clauses of a call, and its arguments without them."""
        clauses: dict[str, str] = {}
        orders = [each for each in arguments if isinstance(each, exp.Order)]
        arguments = [each.this if isinstance(each, exp.Order) else each for each in arguments]
        if arguments and isinstance(arguments[0], exp.Distinct):
            clauses["distinct"], arguments = "DISTINCT", [*arguments[0].expressions, *arguments[1:]]
        while isinstance(node, AROUND_CALL):
            if isinstance(node, exp.Window):
                window = node.copy()
                window.set("this", raw("_"))
                self.translate_window(window, scope)
                clauses["over"] = as_duckdb(window).removeprefix("_ ")
            elif isinstance(node, exp.Filter):
                clauses["condition"] = self.value(node.expression.this, scope).sql
            elif isinstance(node, exp.WithinGroup):
                orders.append(node.expression)
            elif isinstance(node, exp.IgnoreNulls):
                clauses["nulls"] = "IGNORE NULLS"
            node = node.this
        for order in orders:
            keys = [as_duckdb(self.translate_clause(key.copy(), scope)) for key in order.expressions]
            clauses["order"] = f"ORDER BY {', '.join(keys)}"
        return Clauses(**clauses), arguments

    def _argument(self, node: exp.Expr, scope: Scope) -> Value | UntypedLambda:
        if not isinstance(node, exp.Lambda):
            return self.value(node, scope)

        @cache
        def translate(types: tuple[Type, ...]) -> Lambda:
            # Two levels down, since the function that takes it has variables at the next.
            with self._calls.nested(), self._calls.nested() as variable:
                # No name or text in a query can hold a NUL.
                placeholders = tuple(f"\0{variable}.{position}\0" for position in range(len(types)))
                names = (each.name.lower() for each in node.expressions)
                parameters = dict(zip(names, map(Value, placeholders, types), strict=True))
                inner = replace(scope, first={**scope.first, **parameters})
                return Lambda(placeholders, self.value(node.this, inner))

        return UntypedLambda(len(node.expressions), translate)
