"""Translates DuckDB SQL to Spark SQL. SQLGlot handles syntax; the rules here make Spark's results match DuckDB's."""

import re
from collections.abc import Iterable, Mapping
from datetime import date, datetime

import sqlglot
from sqlglot import exp
from sqlglot.optimizer.annotate_types import annotate_types
from sqlglot.optimizer.qualify import qualify

from fr_assets.resources.table import Table

# A datetime is also a date, and a bool also an int, so the order matters.
_PARAMETER_TYPES = {
    datetime: "TIMESTAMP",
    date: "DATE",
    bool: "BOOLEAN",
    int: "INTEGER",
    float: "DOUBLE",
    str: "VARCHAR",
}
# What DuckDB trims: Unicode's space separators.
_SPACES = "".join(map(chr, [0x20, 0xA0, 0x1680, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000]))


def translate(query: str, parameters: Mapping[str, object], tables: Iterable[Table]) -> tuple[str, dict[str, object]]:
    """The query for Spark, and the values to bind to it."""
    schema: dict[str, object] = {table.name: dict(table.layout) for table in tables}
    tree = qualify(sqlglot.parse_one(query, "duckdb"), dialect="duckdb", schema=schema)
    bound: dict[str, object] = {}
    for call in list(tree.find_all(exp.RegexpLike, exp.RegexpFullMatch, exp.RegexpExtract, exp.RegexpReplace)):
        _bind_java_pattern(call, parameters, bound)
    for placeholder in [each for each in tree.find_all(exp.Placeholder) if each.name not in bound]:
        value = parameters[placeholder.name]
        # Bind dates as text, to avoid a time zone conversion on the way to Java.
        bound[placeholder.name] = value.isoformat() if isinstance(value, date) else value
        placeholder.replace(_typed(placeholder, value))
    # Innermost first, so that a rule that copies an operand copies the rewritten version.
    for node in reversed(list(annotate_types(tree, schema=schema, dialect="duckdb").dfs())):
        if rewritten := _match_duckdb_result(node):
            rewritten.type = node.type
            node.replace(rewritten)
    return tree.sql("spark", comments=False, unsupported_level=sqlglot.ErrorLevel.IMMEDIATE), bound


def translate_condition(condition: str) -> str:
    return sqlglot.transpile(condition, read="duckdb", write="spark")[0]


def spark_type(duckdb_type: str) -> str:
    return exp.DataType.build(duckdb_type, dialect="duckdb").sql("spark")


def _typed(placeholder: exp.Placeholder, value: object) -> exp.Expr:
    name = next((name for kind, name in _PARAMETER_TYPES.items() if isinstance(value, kind)), None)
    if isinstance(value, int) and abs(value) >= 2**31:
        name = "BIGINT"
    return exp.cast(placeholder, name, dialect="duckdb") if name else placeholder


def _match_duckdb_result(node: exp.Expr) -> exp.Expr | None:
    if isinstance(node, exp.Div):
        # DuckDB's `/` always divides doubles, and gives infinity for a zero divisor.
        return _spark(
            "CASE WHEN :b = 0 THEN CAST(:a AS DOUBLE) * CAST('Infinity' AS DOUBLE) "
            "ELSE CAST(:a AS DOUBLE) / CAST(:b AS DOUBLE) END",
            a=node.this,
            b=node.expression,
        )
    if isinstance(node, exp.Cast):
        return _rounding_cast(node)
    if isinstance(node, exp.Lower):
        # Spark lower-cases these two letters depending on context.
        return _spark("lower(translate(:text, '\u0130\u03a3', 'i\u03c3'))", text=node.this)
    if isinstance(node, exp.Trim) and not node.expression:
        node.set("expression", exp.Literal.string(_SPACES))
    return None


def _rounding_cast(cast: exp.Cast) -> exp.Expr | None:
    """Spark truncates where DuckDB rounds, and rounds a double's printed form where DuckDB scales its value."""
    from_double = cast.this.is_type(*exp.DataType.FLOAT_TYPES)
    if cast.to.is_type(*exp.DataType.INTEGER_TYPES) and (from_double or cast.this.is_type("decimal")):
        rounded = _spark("rint(:x)" if from_double else "round(:x)", x=cast.this)
    elif cast.to.is_type("decimal") and from_double:
        scale = int(cast.to.expressions[1].name) if len(cast.to.expressions) > 1 else 0
        units = _spark(f"round(:x * 1e{scale})", x=cast.this)
        # Convert in two halves, since only a cast to BIGINT keeps a double's exact digits.
        high, low = f"CAST(:n / {2**62} AS BIGINT)", f"CAST(:n % {2**62} AS BIGINT)"
        whole = f"{high} * CAST({2**62} AS DECIMAL(19, 0)) + {low}"
        rounded = _spark(f"({whole}) * {10**-scale:.{scale}f}", n=units)
    else:
        return None
    cast.set("this", rounded)
    return None


def _spark(template: str, **operands: exp.Expr) -> exp.Expr:
    """Parses a template in Spark SQL, substituting the operands for its `:name` placeholders."""
    tree = sqlglot.parse_one(f"({template})", "spark")
    for placeholder in list(tree.find_all(exp.Placeholder)):
        placeholder.replace(exp.paren(operands[placeholder.name]))
    return tree


def _bind_java_pattern(call: exp.Expr, parameters: Mapping[str, object], bound: dict[str, object]) -> None:
    """Rewrites a call with an RE2 pattern into an equivalent call with a Java pattern."""

    def constant(argument: str) -> str:
        node = call.args.get(argument)
        if node is None or isinstance(node, exp.Literal):
            return node.name if node else ""
        if isinstance(node, exp.Placeholder):
            return str(parameters[node.name])
        raise sqlglot.UnsupportedError(f"{call.sql('duckdb')} needs a constant {argument}")

    def bind(argument: str, text: str) -> None:
        name = f"_regex_{len(bound)}"
        bound[name] = text
        call.set(argument, exp.Placeholder(this=name))

    flags_at = next(name for name in ("modifiers", "flag", "options", "parameters") if name in call.arg_types)
    flags = constant(flags_at)
    call.set(flags_at, None)
    if set(flags) - set("gi"):
        raise sqlglot.UnsupportedError(f"only the options g and i of a regular expression are translated, not {flags}")
    # In Java, `$` also matches before a final line break, and without (?d) `.` excludes more than a line feed.
    tokens = re.findall(r"(?s)\\.|\[\^?\]?(?:\\.|[^\]])*\]|.", constant("expression"))
    pattern = ("(?diu)" if "i" in flags else "(?d)") + "".join(r"\z" if each == "$" else each for each in tokens)
    if isinstance(call, exp.RegexpReplace):
        # Spark replaces every match. To replace only the first, anchor the pattern at the start of the text.
        once = "g" not in flags
        if once:
            pattern = rf"\A((?s:.*?))({pattern})"
        parts = re.findall(r"(?s)\\(\d)|\\?(.)", constant("replacement"))
        replacement = "".join(f"${int(group) + 2 * once}" if group else "\\" + letter for group, letter in parts)
        bind("replacement", "$1" * once + replacement)
    bind("expression", rf"\A(?:{pattern})\z" if isinstance(call, exp.RegexpFullMatch) else pattern)
    if isinstance(call, exp.RegexpFullMatch):
        call.replace(exp.RegexpLike(this=call.this, expression=call.expression))
