"""What a query reads: which tables, and which days of them for a given date.

The days come from plain conditions on a table's day or time in the WHERE clause of the SELECT that names it. Whatever
is not understood leaves the range open, which costs time and never a row.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from sqlglot import exp

from fr_assets.backtrack import time_macros, trino
from fr_assets.backtrack.errors import TaskError
from fr_assets.backtrack.tables import PROJECT_TABLE
from resources.table import Days, Grain, Table

# Stands for a macro while the query is parsed: digits do in a string, a number and a name alike.
MARKER = re.compile(r"90817263(\d{6})")
ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d( \d\d:\d\d(:\d\d(\.\d{1,6})?)?)?")
MIRRORED = {exp.EQ: exp.EQ, exp.GT: exp.LT, exp.GTE: exp.LTE, exp.LT: exp.GT, exp.LTE: exp.GTE}

Moment = Callable[[datetime], date]


@dataclass(frozen=True)
class Limit:
    """One condition: the day or time of a row is so compared with a moment."""

    comparison: type[exp.Expr]
    moment: Moment
    on_day: bool
    moves: bool

    def days(self, reference: datetime) -> Days:
        try:
            moment = self.moment(reference)
            exact = _as_time(moment)
            # As text, a day sorts before its own midnight, so `<` lets it through.
            before = self.comparison is exp.LT and not (self.on_day and isinstance(moment, datetime))
            first = exact.date() + timedelta(self.comparison is exp.GT and self.on_day)
            last = (exact - timedelta(microseconds=before)).date()
        except (ValueError, OverflowError, IndexError, TaskError):
            return Days()
        return Days(
            date.min if self.comparison in (exp.LT, exp.LTE) else first,
            date.max if self.comparison in (exp.GT, exp.GTE) else last,
        )


@dataclass(frozen=True)
class Mention:
    """One place where a query names a table."""

    name: str
    limits: tuple[Limit, ...]

    def days(self, reference: datetime, moving_only: bool = False) -> Days:
        """The first is after the last if no day is read."""
        ranges = [Days(), *(each.days(reference) for each in self.limits if each.moves or not moving_only)]
        return Days(max(each.first for each in ranges), min(each.last for each in ranges))


@dataclass(frozen=True)
class Reads:
    mentions: tuple[Mention, ...]
    # Whether the result may depend on the reference time.
    dated: bool
    # Whether it may depend on `#user_id`, and so on the ids in all earlier records.
    needs_user_ids: bool

    @property
    def names(self) -> list[str]:
        return sorted({each.name for each in self.mentions})

    def days(self, name: str, reference: datetime) -> Days:
        ranges = [each.days(reference) for each in self.mentions if each.name == name]
        first, last = min(each.first for each in ranges), max(each.last for each in ranges)
        return Days(min(first, last), last)


def analyse(sql: str, lake: Mapping[str, Sequence[Table]], some_time: datetime) -> Reads:
    """`lake` has the tables that each name stands for."""
    macros: list[time_macros.Macro] = []

    def mark(macro: time_macros.Macro) -> str:
        macros.append(macro)
        return f"90817263{len(macros) - 1:06}"

    query = trino.parse(time_macros.expand(sql, some_time))
    # With macros, that query holds one date's values, which tell nothing of another's. A marked one does.
    understood = not time_macros.OPENING.search(sql)
    if not understood and not MARKER.search(sql):
        with suppress(TaskError):
            query, understood = trino.parse(time_macros.substitute(sql, mark)), True
    mentions = []
    for table in trino.tables_read(query):
        name = trino.name_of(table)
        if name not in lake and not PROJECT_TABLE.fullmatch(name):
            raise TaskError(
                f"the table {name} is unknown or private: a task reads v_event_N, v_user_N and the public lake "
                'tables, which `fr-assets sql "SHOW TABLES"` lists'
            )
        limits = _limits(table, _time_columns(name, lake), macros) if understood else ()
        mentions.append(Mention(name, tuple(limits)))
    stars = any(not isinstance(star.parent, exp.Count) for star in query.find_all(exp.Star))
    named = any(each.name.lower() == "#user_id" for each in query.find_all(exp.Identifier))
    natural = any(join.method for join in query.find_all(exp.Join))
    return Reads(tuple(mentions), not understood or _moves(query, macros), stars or named or natural)


def _moves(node: exp.Expr, macros: Sequence[time_macros.Macro]) -> bool:
    """Whether it holds a clock or a macro. One in a comment does not count."""
    marked = any(MARKER.search(leaf.name) for leaf in node.find_all(exp.Literal, exp.Identifier))
    return (marked and bool(macros)) or node.find(*trino.CLOCKS) is not None


def _time_columns(name: str, lake: Mapping[str, Sequence[Table]]) -> dict[str, bool]:
    """The columns that tell a row's day, and for each whether it is a day and not a time."""
    if name not in lake:
        return {"$part_date": True, "#event_time": False} if name.startswith("v_event") else {}
    table, *others = lake[name]
    if others or table.resolution is not Grain.DAY:
        return {}
    columns = {table.day_column or table.partition_column: True, "event_time": False}
    return {column: on_day for column, on_day in columns.items() if column in table.column_names}


def _limits(table: exp.Table, columns: Mapping[str, bool], macros: Sequence[time_macros.Macro]) -> Iterator[Limit]:
    select = table.parent.parent if isinstance(table.parent, exp.From | exp.Join) else None
    if not isinstance(select, exp.Select) or not select.args.get("where") or table.alias_column_names:
        return
    qualifiers = {table.alias_or_name.lower(), *(() if select.args.get("joins") else ("",))}
    joining = exp.Where | exp.And | exp.Paren
    for each in select.args["where"].walk(prune=lambda node: not isinstance(node, joining)):
        for side, comparison, other in _comparisons(each):
            to_day = _is_cast_to_date(side)
            column = side.this if to_day else side
            ours = isinstance(column, exp.Column) and column.table.lower() in qualifiers
            if ours and column.name.lower() in columns and (moment := _moment(other, macros)):
                yield Limit(comparison, moment, to_day or columns[column.name.lower()], _moves(other, macros))


def _comparisons(condition: exp.Expr) -> list[tuple[exp.Expr, type[exp.Expr], exp.Expr]]:
    if isinstance(condition, exp.Between) and not condition.args.get("symmetric"):
        return [(condition.this, exp.GTE, condition.args["low"]), (condition.this, exp.LTE, condition.args["high"])]
    for comparison, mirrored in MIRRORED.items():
        if type(condition) is comparison:
            return [
                (condition.this, comparison, condition.expression),
                (condition.expression, mirrored, condition.this),
            ]
    return []


def _is_cast_to_date(node: exp.Expr) -> bool:
    return isinstance(node, exp.Date) or (isinstance(node, exp.Cast) and node.to.is_type("date"))


def _as_time(moment: date) -> datetime:
    return moment if isinstance(moment, datetime) else datetime.combine(moment, time())


def _moment(node: exp.Expr, macros: Sequence[time_macros.Macro]) -> Moment | None:
    """The date or time that an expression gives for a reference time, if it is simple enough to tell."""
    node = node.unnest()
    if node.is_string:
        return lambda reference: _read_time(MARKER.sub(lambda m: macros[int(m[1])].value(reference), node.name))
    if isinstance(node, exp.CurrentDate):
        return datetime.date
    if isinstance(node, exp.CurrentTimestamp | exp.Localtimestamp):
        return lambda reference: reference
    if not isinstance(node.this, exp.Expr) or not (inner := _moment(node.this, macros)):
        return None
    if _is_cast_to_date(node) or (isinstance(node, exp.TimeToStr) and node.text("format") == "%Y-%m-%d"):
        return lambda reference: _as_time(inner(reference)).date()
    if isinstance(node, exp.Cast) and node.to.is_type("timestamp"):
        return lambda reference: _as_time(inner(reference))
    if isinstance(node, exp.Cast) and node.to.is_type("varchar"):
        return inner
    if isinstance(node, exp.Add | exp.Sub) and isinstance(span := node.expression, exp.Interval):
        return _shift(inner, span.text("this"), span.text("unit"), backwards=isinstance(node, exp.Sub))
    if isinstance(node, exp.DateAdd):
        return _shift(inner, node.expression.sql(), node.text("unit"), backwards=False)
    return None


def _shift(inner: Moment, count: str, unit: str, backwards: bool) -> Moment | None:
    if not re.fullmatch(r"-?[0-9]{1,6}", count) or unit.lower() not in ("minute", "hour", "day", "week", "month"):
        return None

    def moment(reference: datetime) -> date:
        start = inner(reference)
        end = time_macros.shifted(_as_time(start), -int(count) if backwards else int(count), unit.lower())
        return end if isinstance(start, datetime) else end.date()

    return moment


def _read_time(text: str) -> date:
    if not (match := ISO_TIME.fullmatch(text)):
        raise ValueError(text)
    return datetime.fromisoformat(text) if match[1] else date.fromisoformat(text)
