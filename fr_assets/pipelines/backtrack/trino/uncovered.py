"""A call that no signature fits, or syntax that Trino lacks. SQLGlot translates it, and DuckDB tells its type."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from sqlglot import exp

from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.trino import templates
from fr_assets.pipelines.backtrack.trino.definitions import definitions
from fr_assets.pipelines.backtrack.trino.parsing import as_duckdb, native_call, raw
from fr_assets.pipelines.backtrack.trino.syntax import OPERATORS
from fr_assets.pipelines.backtrack.trino.types import UNKNOWN, Type, from_duckdb
from fr_assets.pipelines.backtrack.trino.values import NO_CLAUSES, Clauses, UntypedLambda, Value, composed

if TYPE_CHECKING:
    from fr_assets.pipelines.backtrack.trino.calls import Calls

# Stands for an argument while SQLGlot writes the call. No text in a query can hold a NUL.
SLOT = re.compile(r"\0(\d+)\0")
LITERAL = re.compile(r"TRUE|FALSE|CAST\('[^']*' AS [\w(,)]+\)")
# DuckDB's own syntax around operands: `a[1:2]`, `{'x': 1}` and `f(x := 1)`.
HOLDERS = (exp.Slice, exp.PropertyEQ)


def stand_in(value: Value) -> str:
    """SQL of the value's type that needs no table."""
    return (
        value.sql
        if value.constant is not None or LITERAL.fullmatch(value.sql)
        else f"CAST(NULL AS {value.type.in_duckdb})"
    )


def type_of(calls: "Calls", sql: str, what: str) -> Type:
    try:
        return from_duckdb(calls.describe(f"SELECT {sql}")[0][1])
    except TaskError as error:
        cause = re.sub(r"^the query failed: (\w+ Error: )?| Candidate functions:.*", "", str(error))
        raise TaskError(f"{what} is not supported ({cause})") from None


def call(calls: "Calls", name: str, arguments: Sequence[Value | UntypedLambda], clauses: Clauses) -> Value:
    types = [each.type if isinstance(each, Value) else Type("function") for each in arguments]
    # Where the function is known, it is these arguments that are not.
    what = f"{name}({', '.join(map(str, types))})" if name in definitions().signatures else name
    # The name goes into the SQL as it is, and in quotes it could be any text.
    if not re.fullmatch(r"\w+", name) and name not in OPERATORS.values():
        raise TaskError(f"{what[:100]} is not supported")
    pairs = [_argument(calls, each, types) for each in arguments]
    slots = [_slot(each, position) for position, each in enumerate(arguments)]
    template = as_duckdb(_node(name, slots))

    def filled(texts: Sequence[str], clauses: Clauses) -> str:
        if clauses == NO_CLAUSES:
            return SLOT.sub(lambda slot: texts[int(slot[1])], template)
        marked = "@" + SLOT.sub(r"$a\1 ", template)
        return templates.fill(marked, {f"a{n}": text for n, text in enumerate(texts)}, clauses, calls.depth)

    probe = filled([stand for _, stand in pairs], Clauses(over="OVER ()") if clauses.over else NO_CLAUSES)
    result = type_of(calls, probe, f"the {'function' if name.isidentifier() else 'operator'} {what}")
    calls.uncovered.add(what)
    sql = f"CAST({filled([value.sql for value, _ in pairs], clauses)} AS {result.in_duckdb})"
    return Value(sql, result, opaque=any(value.opaque for value, _ in pairs) or not _is_allowed_in_try(calls, probe))


def other_syntax(calls: "Calls", node: exp.Expr, translate: Callable[[exp.Expr], Value]) -> Value:
    """What Trino lacks and SQLGlot reads all the same, such as ILIKE."""
    if isinstance(node, exp.Anonymous) and not isinstance(node.this, str):
        raise TaskError(f"{node.name[:100]} is not supported")
    real, probe, values = node.copy(), node.copy(), []
    for child, twin in list(zip(_operands(real), _operands(probe), strict=True)):
        if isinstance(child, exp.Unnest):
            raise TaskError("UNNEST may stand only in a FROM clause: use contains(), or a subquery")
        if isinstance(child, exp.Condition | exp.Subquery) and not isinstance(child, exp.Literal):
            values.append(calls.for_duckdb(translate(child)))
            child.replace(raw(values[-1].sql))
            twin.replace(raw(stand_in(values[-1])))
    name = node.name.lower() if isinstance(node, exp.Anonymous) else node.key
    result = type_of(calls, as_duckdb(probe), name)
    calls.uncovered.add(name)
    return composed(f"CAST({as_duckdb(real)} AS {result.in_duckdb})", result, values)


def _operands(node: exp.Expr) -> Iterator[exp.Expr]:
    for child in node.iter_expressions():
        yield from _operands(child) if isinstance(child, HOLDERS) else [child]


def _node(name: str, slots: list[exp.Expr]) -> exp.Expr:
    for kind, symbol in OPERATORS.items():
        if symbol == name and len(slots) == 2:
            return kind(this=slots[0], expression=slots[1])
    return native_call(exp.Anonymous(this=name, expressions=slots))


def _slot(argument: Value | UntypedLambda, position: int) -> exp.Expr:
    """A literal stays one, since SQLGlot translates formats and units."""
    if isinstance(argument, Value) and argument.constant is not None:
        return exp.convert(argument.constant)
    return exp.Column(this=raw(f"\0{position}\0"))


def _argument(calls: "Calls", argument: Value | UntypedLambda, types: Sequence[Type]) -> tuple[Value, str]:
    """The argument and its stand-in. A lambda is taken to get the items of the call's array."""
    if isinstance(argument, Value):
        plain = calls.for_duckdb(argument)
        return plain, stand_in(plain)
    item = next((each.items[0] for each in types if each.name == "array"), UNKNOWN)
    typed = argument.translate((item,) * argument.parameter_count)
    names = [f"_item{position}_{calls.depth}" for position in range(argument.parameter_count)]
    start = f"lambda {', '.join(names)}: "
    return replace(typed.body, sql=start + typed(*names)), start + stand_in(typed.body)


def _is_allowed_in_try(calls: "Calls", sql: str) -> bool:
    try:
        return bool(calls.describe(f"SELECT TRY({sql})"))
    except TaskError:
        return False
