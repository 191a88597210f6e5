"""Parses a task's query, and checks that it only reads."""

import logging
from contextlib import suppress
from typing import Any, ClassVar

import sqlglot
from sqlglot import exp
from sqlglot.optimizer.scope import traverse_scope
from sqlglot.parsers.trino import TrinoParser

from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.trino import json_syntax
from fr_assets.pipelines.backtrack.trino.literals import with_plain_numbers

# Marks the cast that SQLGlot makes of `DECIMAL '1.5'`, whose precision is that of the text.
TYPED_LITERAL = "typed literal"
CALLS_WITH_KEYWORDS = ("CAST", "TRY_CAST", "EXTRACT", "LISTAGG", "NORMALIZE", "POSITION", "SUBSTRING", "TRIM")
WRITING = (exp.DML, exp.DDL, exp.Drop, exp.Command, exp.Into)
SPARE_STEPS = 50_000
STEPS_PER_TOKEN = 30
TOO_DEEP = "the query is nested too deeply: move some of it into WITH clauses"

# SQLGlot warns about statements it does not know, which are refused here anyway.
logging.getLogger("sqlglot").setLevel(logging.ERROR)


def _typed_literal(_parser: TrinoParser, text: exp.Expr, kind: exp.DataType) -> exp.Expr:
    cast = exp.Cast(this=text, to=kind)
    cast.meta[TYPED_LITERAL] = True
    return cast


class _Parser(TrinoParser):
    """Leaves each call as it is written, a name with arguments, where SQLGlot would read its own meaning into it."""

    FUNCTIONS: ClassVar[dict[str, Any]] = {}
    FUNCTION_PARSERS: ClassVar[dict[str, Any]] = {
        name: TrinoParser.FUNCTION_PARSERS[name] for name in CALLS_WITH_KEYWORDS
    } | json_syntax.FUNCTION_PARSERS
    TYPE_LITERAL_PARSERS: ClassVar[dict[exp.DType, Any]] = dict.fromkeys(exp.DType, _typed_literal)

    def __init__(self, tokens: int) -> None:
        super().__init__(dialect="trino")
        self._steps_left = SPARE_STEPS + STEPS_PER_TOKEN * tokens

    def _advance(self, times: int = 1) -> None:
        """Limits backtracking, whose cost can double with each level. SQLGlot's `max_nodes` misses some cases."""
        self._steps_left -= 1
        if self._steps_left < 0:
            raise TaskError(TOO_DEEP)
        super()._advance(times)


def parse(sql: str) -> exp.Query:
    if "\0" in sql:
        raise TaskError("the query holds a NUL character: write chr(0)")
    try:
        tokens = list(with_plain_numbers(sqlglot.tokenize(sql, "trino"), sql))
        parsed = _Parser(len(tokens)).parse(tokens, sql)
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


def native_call(node: exp.Expr) -> exp.Expr:
    """SQLGlot's own node for a call, if it knows the function and takes these arguments. Any other node stays."""
    if isinstance(node, exp.Anonymous) and node.name.upper() in TrinoParser.FUNCTIONS:
        with suppress(Exception):
            return exp.func(node.name, *node.expressions, dialect="trino")
    return node


def with_native_calls(query: exp.Query) -> exp.Query:
    """Changes the query in place, for analysis: SQLGlot has one node for all spellings of a function."""
    for node in reversed(list(query.find_all(exp.Anonymous))):
        node.replace(native_call(node))
    return query


def raw(sql: str) -> exp.Expr:
    """A node for SQL that is translated already."""
    return exp.Var(this=sql)


def as_duckdb(node: exp.Expr) -> str:
    try:
        return node.sql("duckdb", comments=False, unsupported_level=sqlglot.ErrorLevel.RAISE)
    except sqlglot.errors.UnsupportedError as error:
        raise TaskError(f"the query cannot be translated: {str(error).splitlines()[0].rstrip('.')}") from None
