"""What a translated expression is: DuckDB's SQL, with the type that Trino would give it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.trino.types import BIGINT, INTEGER, UNKNOWN, VARCHAR, Type, row_of
from fr_assets.resources.sql import quote_any_text

# Far above any real expression. A few forms repeat an argument, and nested in themselves would double at each level.
MAX_CHARACTERS = 4 << 20


@dataclass(frozen=True)
class Value:
    # Safe as an operand without further brackets.
    sql: str
    type: Type
    # The text or the integer, if the query has it as a literal.
    constant: str | int | None = None
    # True if it holds an aggregate, a window, a subquery or a random number. DuckDB allows none of those in TRY, and
    # they must not be computed twice.
    opaque: bool = False

    def __post_init__(self) -> None:
        if len(self.sql) > MAX_CHARACTERS:
            raise TaskError("an expression is too large once translated: compute parts of it in WITH clauses")

    def __str__(self) -> str:
        return self.sql


@dataclass(frozen=True)
class Lambda:
    """A translated lambda. Its body names its parameters by `placeholders`."""

    placeholders: tuple[str, ...]
    body: Value

    def __call__(self, *arguments: object) -> str:
        sql = self.body.sql
        for placeholder, argument in zip(self.placeholders, arguments, strict=True):
            sql = sql.replace(placeholder, f"({argument})")
        return sql


@dataclass(frozen=True)
class UntypedLambda:
    """A lambda in a query. It can be translated once the function that takes it has told its parameters' types."""

    parameter_count: int
    translate: Callable[[tuple[Type, ...]], Lambda]


@dataclass(frozen=True)
class Clauses:
    """What may stand in or after the call of an aggregate or a window function, as DuckDB's SQL."""

    distinct: str = ""
    order: str = ""
    nulls: str = ""
    condition: str = ""
    over: str = ""


NO_CLAUSES = Clauses()
NULL = Value("NULL", UNKNOWN)


def literal(constant: str | int) -> Value:
    if isinstance(constant, str):
        return Value(quote_any_text(constant), VARCHAR, constant)
    if not -(2**31) <= constant < 2**31:
        return Value(f"CAST('{constant}' AS BIGINT)", BIGINT, constant)
    return Value(f"CAST('{constant}' AS INTEGER)" if constant < 0 else str(constant), INTEGER, constant)


def composed(sql: str, result: Type, parts: Sequence[Value]) -> Value:
    """A value whose SQL holds that of `parts`."""
    return Value(sql, result, opaque=any(part.opaque for part in parts))


def field_of(row: Value, index: int) -> Value:
    return composed(f"struct_extract_at({row}, {index + 1})", row.type.items[index], [row])


def variable_for(value: Value, variable: str, held: list[Value]) -> Value:
    """Adds the value to those that `with_variables` will compute, and gives what stands for it."""
    held.append(value)
    return field_of(Value(variable, row_of(each.type for each in held)), len(held) - 1)


def with_variables(variable: str, held: Sequence[Value], sql: str) -> str:
    """Computes each value once, and outside `sql`."""
    return f"(list_transform([row({', '.join(map(str, held))})], lambda {variable}: {sql})[1])" if held else sql
