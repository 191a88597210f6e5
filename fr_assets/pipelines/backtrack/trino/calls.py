"""Translates a call or a cast whose arguments are translated already, by the first signature that fits them."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from functools import cache

from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.sandbox import Execute
from fr_assets.pipelines.backtrack.trino import templates, uncovered
from fr_assets.pipelines.backtrack.trino.definitions import CAST, TRY_CAST, Signature, alternatives, definitions
from fr_assets.pipelines.backtrack.trino.matching import Argument, Match, match
from fr_assets.pipelines.backtrack.trino.objects import ITEM, Objects
from fr_assets.pipelines.backtrack.trino.support import RowFunction, python_function
from fr_assets.pipelines.backtrack.trino.types import JSON, UNKNOWN, VARCHAR, Type, array_of, common_type
from fr_assets.pipelines.backtrack.trino.values import (
    NO_CLAUSES,
    Clauses,
    Lambda,
    UntypedLambda,
    Value,
    composed,
    literal,
    variable_for,
    with_variables,
)

# A longer argument that is needed twice is computed once, or nested calls would double the SQL at each level.
MAX_REPEATED_CHARACTERS = 300
# Where an argument may stand in a lambda or in TRY, or be repeated out of sight.
ENCLOSING = re.compile(r"lambda|TRY\(|trino_")
RANDOM = re.compile(r"\b(random|uuid)\(")


class Calls:
    """One query's calls. It notes what they need, and which of them the record of Trino's answers does not cover."""

    def __init__(self, reference: datetime, execute: Execute) -> None:
        self.now = f"TIMESTAMP '{reference.isoformat(' ', 'milliseconds')}'"
        self.objects = Objects(execute)
        # The names and DuckDB's types of a query's columns.
        self.describe = cache(lambda query: [row[:2] for row in execute(f"DESCRIBE {query}")])
        self.row_functions: set[RowFunction] = set()
        self.signatures_used: set[Signature] = set()
        self.uncovered: set[str] = set()
        self.depth = 0

    @contextmanager
    def nested(self) -> Iterator[str]:
        """For writing the body of a lambda. Gives a name for its parameter that hides no other."""
        self.depth += 1
        try:
            yield f"_{self.depth}"
        finally:
            self.depth -= 1

    def __call__(self, name: str, *arguments: Value | UntypedLambda, clauses: Clauses = NO_CLAUSES) -> Value:
        if reason := definitions().refused.get(name):
            raise TaskError(f"the function {name} is not supported: {reason}")
        match name, arguments:
            case "field" | "subscript" | "element_at", [Value() as whole, Value() as step] if whole.type.origin:
                return self._part_of_object(name, whole, step)
        if value := self._first_fitting(name, arguments, clauses):
            return value
        arrays = [self.objects.as_array(each) if isinstance(each, Value) else each for each in arguments]
        return self._first_fitting(name, arrays, clauses) or uncovered.call(self, name, arguments, clauses)

    def _first_fitting(self, name: str, arguments: Sequence[Value | UntypedLambda], clauses: Clauses) -> Value | None:
        for signature in definitions().signatures.get(name, ()):
            if (found := match(signature, arguments)) and (value := self._apply(signature, found, clauses)):
                return value
        return None

    def _part_of_object(self, name: str, whole: Value, step: Value) -> Value:
        plain = replace(whole, type=JSON)
        if isinstance(step.constant, str):
            key = self.objects.key(whole.type, step.constant)
            return self.objects.typed(self(name, plain, literal(key)), whole.type, key)
        part = self(name, plain, step)
        return part if step.type == VARCHAR else self.objects.typed(part, whole.type, ITEM)

    def cast(self, value: Value, target: Type, tried: bool = False) -> Value:
        if value.type == target:
            return value
        if value.type == UNKNOWN:
            return composed(f"CAST({value} AS {target.in_duckdb})", _without_lengths(target), [value])
        if target.name == "varchar" and target.precision is not None:
            fitting = "truncate to length" if value.type == VARCHAR else "check length"
            return self(fitting, self.cast(value, VARCHAR), literal(target.precision))
        for signature in definitions().signatures[TRY_CAST] * tried + definitions().signatures[CAST]:
            if target.name not in (each.name for each in alternatives(signature.returns)):
                continue
            found = match(signature, [value])
            exact = found and found.arguments[0].wanted == value.type
            if found and exact and (result := self._apply(signature, found, NO_CLAUSES, target)):
                return result
        self.uncovered.add(f"a cast from {value.type.name} to {target.name}")
        return composed(f"CAST({value} AS {target.in_duckdb})", _without_lengths(target), [value])

    def unified(self, values: Sequence[Value]) -> list[Value]:
        """The values in their common type. Where Trino knows of none, DuckDB is asked for one."""
        if not (common := common_type(each.type for each in values)):
            values = [self.for_duckdb(each) for each in values]
            listed = f"[{', '.join(map(uncovered.stand_in, values))}]"
            common = uncovered.type_of(self, listed, "a mix of these types").items[0]
            return [composed(f"CAST({each} AS {common.in_duckdb})", common, [each]) for each in values]
        return [self.cast(each, common) for each in values]

    def comparable(self, values: Sequence[Value]) -> list[Value]:
        """The values as DuckDB should compare them. Where Trino would refuse their types, DuckDB decides."""
        # A plain timestamp is in UTC already. Left as it is, a filter on it can skip row groups.
        values = [self.for_duckdb(each) if each.type.name == "timestamptz" else each for each in values]
        common = common_type(each.type for each in values)
        moment = common_type(each.type for each in values if each.type != VARCHAR)
        if not common and moment and moment.name in ("date", "timestamp"):
            # Such as "$part_date" >= current_date, which DuckDB would refuse as Trino does.
            return [composed(f"CAST({each} AS {moment.in_duckdb})", moment, [each]) for each in values]
        if common and common.name == "timetz":
            return [self("at_timezone", each, literal("UTC")) for each in values]
        if common and common.name == "map":
            # DuckDB also compares the order of the keys.
            return [self("array_sort", self("map_entries", self.cast(each, common))) for each in values]
        return [self.for_duckdb(self.cast(each, common or each.type)) for each in values]

    def for_duckdb(self, value: Value) -> Value:
        """The value as DuckDB's own functions take it: a time with a zone is its instant."""
        if value.type.name == "timestamptz":
            return replace(value, sql=f"struct_extract({value}, 'utc')", type=replace(value.type, name="timestamp"))
        if value.type.name == "array" and any(each.name == "timestamptz" for each in value.type.walk()):
            return self.transformed(value, self.for_duckdb)
        return value

    def transformed(self, items: Value, convert: Callable[[Value], Value]) -> Value:
        with self.nested() as variable:
            item = convert(Value(variable, items.type.items[0]))
        return composed(f"list_transform({items}, lambda {variable}: {item})", array_of(item.type), [items, item])

    def _apply(self, signature: Signature, found: Match, clauses: Clauses, target: Type | None = None) -> Value | None:
        aggregate = signature.is_aggregate
        if clauses != NO_CLAUSES and not aggregate:
            return None
        given = [self._widened(each) for each in found.arguments]
        shared: list[Value] = []
        with self.nested() as variable:
            for position, (argument, value) in enumerate(zip(found.arguments, given, strict=True)):
                if isinstance(value, Value) and not aggregate and _is_computed_once(signature, argument, value):
                    given[position] = variable_for(value, variable, shared)
            result = target or (found.result_type(signature.returns) if signature.returns else UNKNOWN)
            if (made := self._body(signature, found, given, clauses, result, target)) is None:
                return None
        self.signatures_used.add(signature)
        if isinstance(made, str):
            made = Value(f"CAST({made} AS {result.in_duckdb})", _without_lengths(result))
        parts = [made, *shared, *(each.body if isinstance(each, Lambda) else each for each in given)]
        opaque = aggregate or bool(RANDOM.search(signature.body)) or any(each.opaque for each in parts)
        return replace(made, sql=with_variables(variable, shared, made.sql), opaque=opaque)

    def _widened(self, argument: Argument) -> Value | Lambda:
        if isinstance(argument.given, Lambda):
            with self.nested():
                return replace(argument.given, body=self.cast(argument.given.body, argument.wanted))
        return replace(self.cast(argument.given, argument.wanted), constant=argument.given.constant)

    def _body(
        self,
        signature: Signature,
        found: Match,
        given: Sequence[Value | Lambda],
        clauses: Clauses,
        result: Type,
        target: Type | None,
    ) -> Value | str | None:
        if signature.kind == "BUILT BY":
            last = clauses if signature.is_aggregate else target
            built: Value | str | None = python_function(signature.body.lstrip("@"))(self, *given, *filter(None, [last]))
            return built
        if signature.kind == "CALLS":
            function = RowFunction(
                signature.body, tuple(each.wanted.in_duckdb for each in found.arguments), result.in_duckdb
            )
            self.row_functions.add(function)
            return f"{function.name}({', '.join(map(str, given))})"
        fillings: dict[str, templates.Filling] = {name: each.in_duckdb for name, each in found.variables.items()}
        fillings |= {"RESULT": result.in_duckdb, "PRECISION": str(result.precision), "SCALE": str(result.scale)}
        for parameter in signature.parameters:
            own = [value for each, value in zip(found.arguments, given, strict=True) if each.parameter is parameter]
            fillings[parameter.name] = (
                [each for each in own if isinstance(each, Value)] if parameter.repeats else own[0]
            )
        return templates.fill(signature.body, {**fillings, "NOW": self.now}, clauses, self.depth)


def _is_computed_once(signature: Signature, argument: Argument, value: Value) -> bool:
    if value.constant is not None or not (value.opaque or len(value.sql) > MAX_REPEATED_CHARACTERS):
        return False
    if signature.kind != "AS":
        return signature.kind == "BUILT BY"
    return templates.mentions(signature.body, argument.parameter.name) > 1 or bool(ENCLOSING.search(signature.body))


def _without_lengths(target: Type) -> Type:
    """The length in varchar(n) matters only to the cast that names it."""
    return VARCHAR if target.name == "varchar" else replace(target, items=tuple(map(_without_lengths, target.items)))
