"""A task's query: checking that it only reads, and translating it from Trino's SQL to DuckDB's."""

import logging
from datetime import datetime

import sqlglot
from sqlglot import exp
from sqlglot.dialects.hive import Hive
from sqlglot.optimizer.scope import traverse_scope
from sqlglot.parsers.trino import TrinoParser
from sqlglot.time import format_time

from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.zones import has_zone, without_zone

CLOCKS: dict[type[exp.Expr], str] = {
    exp.CurrentDate: "DATE",
    exp.CurrentTimestamp: "TIMESTAMPTZ",
    exp.Localtimestamp: "TIMESTAMP",
    exp.CurrentTime: "TIME",
    exp.Localtime: "TIME",
}
# The fields of `extract` that DuckDB lacks or numbers differently.
FIELDS = {
    **dict.fromkeys(("dow", "day_of_week", "dayofweek"), "isodow"),
    **dict.fromkeys(("yow", "year_of_week"), "isoyear"),
    "day_of_month": "day",
    "day_of_year": "doy",
}
WRITING = (exp.DML, exp.DDL, exp.Drop, exp.Command, exp.Into)
SPARE_STEPS = 50_000
STEPS_PER_TOKEN = 30
TOO_DEEP = "the query is nested too deeply: move some of it into WITH clauses"

# SQLGlot warns about statements it does not know, which are refused here anyway.
logging.getLogger("sqlglot").setLevel(logging.ERROR)


class _BoundedParser(TrinoParser):
    """Limits backtracking, whose cost can double with each nesting level. SQLGlot's `max_nodes` misses some cases."""

    def __init__(self, tokens: int) -> None:
        super().__init__(dialect="trino")
        self._steps_left = SPARE_STEPS + STEPS_PER_TOKEN * tokens

    def _advance(self, times: int = 1) -> None:
        self._steps_left -= 1
        if self._steps_left < 0:
            raise TaskError(TOO_DEEP)
        super()._advance(times)


def parse(sql: str) -> exp.Query:
    try:
        tokens = sqlglot.tokenize(sql, "trino")
        parsed = _BoundedParser(len(tokens)).parse(tokens, sql)
    except sqlglot.errors.ParseError as error:
        if isinstance(error.__cause__, RecursionError):
            raise TaskError(TOO_DEEP) from None
        place = error.errors[0] if error.errors else None
        where = f" near `{place['highlight']}` (line {place['line']}, column {place['col']})" if place else ""
        raise TaskError(f"the query is not valid Trino SQL{where}") from None
    except sqlglot.errors.TokenError:
        raise TaskError("the query has a quote or a comment that is not closed") from None
    statements = [each for each in parsed if each and not isinstance(each, exp.Semicolon)]
    if len(statements) != 1 or not isinstance(query := statements[0], exp.Query) or query.find(*WRITING):
        raise TaskError("sql must be one statement that only reads, such as a SELECT")
    for source in query.find_all(exp.Table, exp.Lateral):
        if isinstance(source.this, exp.Func) and not isinstance(source.this, exp.Unnest | exp.Explode):
            raise TaskError(f"the query may read only tables, not {source.this.sql('trino')[:100]}")
    return query


def tables_read(query: exp.Query) -> list[exp.Table]:
    """Each mention of a table that is not one of the query's own WITH clauses."""
    own = {
        id(table)
        for scope in traverse_scope(query)
        for table in scope.tables
        if not table.db and table.name.lower() in map(str.lower, scope.cte_sources)
    }
    return [table for table in query.find_all(exp.Table) if id(table) not in own]


def name_of(table: exp.Table) -> str:
    """The table's name in lower case, without ThinkingData's catalog and schema (`hive.ta.`)."""
    return ".".join(part.name.lower() for part in table.parts).removeprefix("hive.").removeprefix("ta.")


def translate(sql: str, reference: datetime) -> str:
    """For a connection that has run `sql/trino.sql`, and has the tables in the schema `ta`."""
    query = parse(sql)
    for table in tables_read(query):
        table.set("catalog", None)
        table.set("db", exp.to_identifier("ta"))
    # Children first, so that a new node is built from rewritten ones.
    for node in reversed(list(query.walk())):
        parent, key, index = node.parent, node.arg_key, node.index
        if parent and key and (rewritten := _rewrite(node, reference)) is not node:
            parent.set(key, rewritten, index)
    try:
        return query.sql("duckdb", comments=False, unsupported_level=sqlglot.ErrorLevel.RAISE)
    except sqlglot.errors.UnsupportedError as error:
        raise TaskError(f"the query cannot be translated: {str(error).splitlines()[0].rstrip('.')}") from None
    except RecursionError:
        raise TaskError(TOO_DEEP) from None


def _call(name: str, *arguments: exp.Expr) -> exp.Expr:
    return exp.Anonymous(this=name, expressions=list(arguments))


def _rewrite(node: exp.Expr, reference: datetime) -> exp.Expr:
    if type(node) in CLOCKS:
        moment = exp.cast(exp.Literal.string(reference.isoformat(" ", "milliseconds")), "TIMESTAMP")
        return exp.Cast(this=moment, to=exp.DataType.build(CLOCKS[type(node)]))
    if has_zone(node):
        return without_zone(node)
    for rewrite in (_rewrite_time, _rewrite_text, _rewrite_other):
        if (rewritten := rewrite(node)) is not node:
            return rewritten
    return node


def _rewrite_time(node: exp.Expr) -> exp.Expr:
    unit = exp.Literal.string(node.text("unit").lower())
    match node:
        case exp.Add() if isinstance(node.left.unnest(), exp.Interval):
            return _call("trino_add", node.right, node.left)
        case exp.Add() | exp.Sub() if _is_interval(node.right):
            span = exp.Neg(this=exp.paren(node.right)) if isinstance(node, exp.Sub) else node.right
            return _call("trino_add", node.left, span)
        case exp.DateAdd():
            count = exp.cast(node.expression, "BIGINT")
            return _call("trino_add", node.this, exp.Interval(this=exp.paren(count), unit=exp.var(unit.name)))
        case exp.DateDiff():
            return _call("trino_diff", unit, node.expression, node.this)
        case exp.DateTrunc() | exp.TimestampTrunc():
            return _call("trino_trunc", unit, node.this)
        case exp.GenerateSeries() if isinstance(node.args.get("step"), exp.Interval):
            return _call("trino_sequence", node.args["start"], node.args["end"], node.args["step"])
        case exp.GenerateSeries() if not node.args.get("step"):
            return _call("trino_count", node.args["start"], node.args["end"])
        case exp.Extract():
            field = node.name.lower()
            return _call("date_part", exp.Literal.string(FIELDS.get(field, field)), node.expression)
        case exp.Anonymous() if node.name.lower() == "millisecond":
            return _call("trino_millisecond", *node.expressions)
        case exp.ParseDatetime() if node.args["format"].is_string:
            pattern = format_time(node.text("format").replace("'", ""), Hive.TIME_MAPPING | {"SSS": "%g"}) or ""
            return _call("strptime", node.this, exp.Literal.string(pattern.replace("strict", "")))
    return node


def _is_interval(node: exp.Expr) -> bool:
    node = node.unnest()
    if isinstance(node, exp.Mul):
        return _is_interval(node.left) or _is_interval(node.right)
    return isinstance(node, exp.Interval)


def _rewrite_text(node: exp.Expr) -> exp.Expr:
    match node:
        case exp.Cast() if node.to.is_type("varchar") and node.to.expressions:
            tried = exp.Boolean(this=isinstance(node, exp.TryCast))
            return _call("trino_varchar", node.this, node.to.expressions[0].this, tried)
        case exp.Cast() if any(map(_has_length, node.to.find_all(exp.DataType))):
            raise TaskError(f"a cast to {node.to.sql('trino')[:100]} cannot be translated: use varchar, and substr")
        case exp.Substring():
            length = node.args.get("length") or exp.Literal.number(2**31 - 1)
            return _call("trino_substr", node.this, node.args.get("start") or exp.Literal.number(1), length)
        case exp.Split() if limit := node.args.get("limit"):
            return _call("trino_join_rest", _call("string_split", node.this, node.expression), node.expression, limit)
        case exp.Split() if isinstance(node.expression, exp.Chr) or node.expression.name == "\t":
            return _call("trino_split", node.this, node.expression)
        case exp.SplitPart():
            return _call("trino_split_part", node.this, node.args["delimiter"], node.args["part_index"])
        case exp.RegexpExtract():
            group = node.args.get("group") or exp.Literal.number(0)
            return _call("trino_regexp_extract", node.this, node.expression, group)
        case exp.RegexpReplace() if node.args.get("replacement"):
            node.set("replacement", _call("trino_replacement", node.args["replacement"]))
    return node


def _has_length(kind: exp.DataType) -> bool:
    return kind.is_type("char") or (kind.is_type("varchar") and bool(kind.expressions))


def _rewrite_other(node: exp.Expr) -> exp.Expr:
    match node:
        case exp.Cast() if node.to.is_type(*exp.DataType.INTEGER_TYPES):
            node.set("this", _call("trino_round", node.this))
        case exp.ArrayPosition():
            return _call("trino_position", node.this, node.expression)
        case exp.ArrayContains():
            return _call("trino_contains", node.this, node.expression)
        case exp.ArrayMax() | exp.ArrayMin():
            node.set("this", _call("trino_without_null", node.this))
        case exp.ArrayDistinct():
            return _call("trino_distinct", node.this)
        case exp.ApproxDistinct():
            # DuckDB's estimate is several times further off than Trino's.
            return exp.Count(this=exp.Distinct(expressions=[node.this]))
        case exp.Reduce() if finish := node.args.get("finish"):
            node.set("finish", None)
            finished = _call("list_transform", exp.Array(expressions=[node]), finish)
            return _call("list_extract", finished, exp.Literal.number(1))
        case exp.Anonymous() if (name := node.name.lower()) in ("any_match", "all_match", "none_match"):
            found = _call("trino_all" if name == "all_match" else "trino_any", _call("apply", *node.expressions))
            return exp.paren(exp.not_(found)) if name == "none_match" else found
    return node
