"""Works out from a query's WHERE clause which days of a table it can read, for a given reference date.

A condition that is not understood leaves the range open, which costs time but never loses a row.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from sqlglot import exp

from fr_assets.pipelines.backtrack import time_macros
from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.trino.parsing import TYPED_LITERAL
from fr_assets.pipelines.backtrack.trino.syntax import CLOCKS
from fr_assets.resources.table import Days, Grain

# Placeholder for a time macro during parsing. It is all digits, which are valid in a string, a number and a name.
MARKER = re.compile(r"90817263(\d{6})")
ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d( \d\d:\d\d(:\d\d(\.\d{1,6})?)?)?")
MIRRORED = {exp.EQ: exp.EQ, exp.GT: exp.LT, exp.GTE: exp.LTE, exp.LT: exp.GT, exp.LTE: exp.GTE}

# The forms in which a query may express a row's time. Each sorts chronologically.
TIME, DAY, MONTH = "time", "%Y-%m-%d", "month"
TEXTS = {"%Y%m%d": Grain.DAY, "%Y-%m": Grain.MONTH, "%Y%m": Grain.MONTH}

Moment = Callable[[datetime], date]
Macros = Sequence[time_macros.Macro]


@dataclass(frozen=True)
class Limit:
    """One condition: a comparison between a row's time, in some form, and a moment."""

    comparison: type[exp.Expr]
    moment: Moment
    form: str
    moves: bool

    def days(self, reference: datetime) -> Days:
        try:
            moment = self.moment(reference)
            exact = _as_time(moment)
            # As text, a date sorts before its own midnight, so `<` still includes that day.
            before = self.comparison is exp.LT and (self.form == TIME or not isinstance(moment, datetime))
            first = exact.date() + timedelta(self.comparison is exp.GT and self.form != TIME)
            last = (exact - timedelta(microseconds=before)).date()
        except (ValueError, OverflowError, IndexError, TaskError):
            return Days()
        grain = Grain.MONTH if self.form == MONTH else TEXTS.get(self.form, Grain.DAY)
        return Days(
            date.min if self.comparison in (exp.LT, exp.LTE) else first,
            date.max if self.comparison in (exp.GT, exp.GTE) else grain.last_day(last),
        )


@dataclass(frozen=True)
class Either:
    """An OR or IN: the smallest range of days that covers all its branches."""

    branches: tuple[tuple["Limit | Either", ...], ...]

    @property
    def moves(self) -> bool:
        return any(each.moves for branch in self.branches for each in branch)

    def days(self, reference: datetime) -> Days:
        ranges = [days_within(branch, reference) for branch in self.branches]
        return Days(min(each.first for each in ranges), max(each.last for each in ranges))


def days_within(limits: Iterable[Limit | Either], reference: datetime) -> Days:
    """The days that satisfy all the limits. If there are none, `first` is after `last`."""
    ranges = [Days(), *(each.days(reference) for each in limits)]
    return Days(max(each.first for each in ranges), min(each.last for each in ranges))


def moves(node: exp.Expr, macros: Macros) -> bool:
    """True if the expression depends on the reference time, through a clock function or a macro outside comments."""
    marked = any(MARKER.search(leaf.name) for leaf in node.find_all(exp.Literal, exp.Identifier))
    return (marked and bool(macros)) or node.find(*CLOCKS) is not None


def limits_on(table: exp.Table, columns: Mapping[str, str], macros: Macros) -> tuple[Limit | Either, ...]:
    """The WHERE conditions that restrict the table's days. `columns` maps each of its time columns to its form."""
    select = table.parent.parent if isinstance(table.parent, exp.From | exp.Join) else None
    if not isinstance(select, exp.Select) or not select.args.get("where") or table.alias_column_names:
        return ()
    # A bare name is this table's even in a join: if another table had it too, the query would be refused.
    qualifiers = {table.alias_or_name.lower(), ""}
    forms = {(qualifier, name): form for qualifier in qualifiers for name, form in columns.items()}

    def limits(condition: exp.Expr) -> Iterator[Limit | Either]:
        for each in condition.walk(prune=lambda node: not isinstance(node, exp.And | exp.Paren)):
            branches = tuple(tuple(limits(branch)) for branch in _branches(each))
            if branches and all(branches):
                yield Either(branches)
            for side, comparison, other in _comparisons(each):
                if (form := _form(side, forms)) and (moment := _moment_in(form, other, macros)):
                    yield Limit(comparison, moment, form, moves(other, macros))

    return tuple(limits(select.args["where"].this))


def _branches(condition: exp.Expr) -> list[exp.Expr]:
    if isinstance(condition, exp.In):
        return [exp.EQ(this=condition.this.copy(), expression=each.copy()) for each in condition.expressions]
    return list(condition.flatten()) if isinstance(condition, exp.Or) else []


def _comparisons(condition: exp.Expr) -> list[tuple[exp.Expr, type[exp.Expr], exp.Expr]]:
    if isinstance(condition, exp.Between) and not condition.args.get("symmetric"):
        return [(condition.this, exp.GTE, condition.args["low"]), (condition.this, exp.LTE, condition.args["high"])]
    if isinstance(condition, exp.Like) and condition.expression.is_string and not condition.args.get("negate"):
        start = exp.Literal.string(condition.expression.name.rstrip("%").rstrip("- "))
        return [(exp.func("substring", condition.this, 1, length), exp.EQ, start) for length in (7, 10)]
    for comparison, mirrored in MIRRORED.items():
        if type(condition) is comparison:
            return [
                (condition.this, comparison, condition.expression),
                (condition.expression, mirrored, condition.this),
            ]
    return []


def _form(node: exp.Expr, columns: Mapping[tuple[str, str], str]) -> str | None:
    """The form in which the expression gives a row's time, or None if it does not."""
    node = node.unnest()
    if isinstance(node, exp.Column):
        return columns.get((node.table.lower(), node.name.lower()))
    inner = _form(node.this, columns) if isinstance(node.this, exp.Expr) else None
    if inner not in (TIME, DAY):
        return None
    match node:
        case _ if _is_cast_to_date(node):
            return DAY
        case exp.Cast() if node.to.is_type("timestamp") and not node.to.expressions:
            return inner
        case exp.Cast() if node.to.is_type("varchar") and not node.to.expressions:
            # Text that includes a time of day does not sort like time: "10 00:00" is after "10".
            plain = inner == DAY and (isinstance(node.this, exp.Column) or _is_cast_to_date(node.this))
            return inner if plain or isinstance(node.parent, exp.Substring) else None
        case exp.TimeToStr() if node.text("format") in (DAY, *TEXTS):
            return node.text("format")
        case exp.StrToTime() if inner == DAY == node.text("format"):
            return DAY
        case exp.DateTrunc() | exp.TimestampTrunc():
            return {"day": DAY, "month": MONTH}.get(node.text("unit").lower())
        case exp.Substring() if node.text("start") == "1":
            return {"10": DAY, "7": "%Y-%m"}.get(node.text("length"))
        case exp.Replace() if inner == DAY and node.expression == exp.Literal.string("-"):
            return "%Y%m%d" if node.args.get("replacement") in (None, exp.Literal.string("")) else None
    return None


def _is_cast_to_date(node: exp.Expr) -> bool:
    return isinstance(node, exp.Date) or (isinstance(node, exp.Cast) and node.to.is_type("date"))


def _as_time(moment: date) -> datetime:
    return moment if isinstance(moment, datetime) else datetime.combine(moment, time())


def _text(literal: exp.Expr, macros: Macros, reference: datetime) -> str:
    return MARKER.sub(lambda marker: macros[int(marker[1])].value(reference), literal.name)


def _moment_in(form: str, node: exp.Expr, macros: Macros) -> Moment | None:
    """Like `_moment`, but a text form accepts only text of the same form, since only that compares chronologically."""
    if form not in TEXTS:
        return _moment(node, macros)
    if node.is_string:
        return lambda reference: _read_day(_text(node, macros, reference), form)
    if isinstance(node, exp.TimeToStr) and node.text("format") == form and (inner := _moment(node.this, macros)):
        return lambda reference: _read_day(inner(reference).strftime(form), form)
    return None


def _moment(node: exp.Expr, macros: Macros) -> Moment | None:
    """A function from the reference time to the expression's date or time, or None if the expression is too complex."""
    node = node.unnest()
    if node.is_string:
        return lambda reference: _read_time(_text(node, macros, reference))
    if isinstance(node, exp.CurrentDate):
        return datetime.date
    if isinstance(node, exp.CurrentTimestamp | exp.Localtimestamp):
        return lambda reference: _rounded(reference, node.text("this"))
    if isinstance(node, exp.StrToTime) and (form := node.text("format")) in (DAY, *TEXTS) and node.this.is_string:
        return lambda reference: _as_time(_read_day(_text(node.this, macros, reference), form))
    if not isinstance(node.this, exp.Expr) or not (inner := _moment(node.this, macros)):
        return None
    if _is_cast_to_date(node) or (isinstance(node, exp.TimeToStr) and node.text("format") == DAY):
        return lambda reference: _as_time(inner(reference)).date()
    if isinstance(node, exp.Cast) and node.to.is_type("timestamp"):
        digits = "6" if node.meta.get(TYPED_LITERAL) else "".join(each.name for each in node.to.expressions)
        return lambda reference: _rounded(_as_time(inner(reference)), digits)
    if isinstance(node, exp.Cast) and node.to.is_type("varchar"):
        # A cast to varchar(n) may truncate the text.
        return None if node.to.expressions else inner
    if isinstance(node, exp.DateTrunc | exp.TimestampTrunc) and node.text("unit").lower() in ("day", "month"):
        return lambda reference: _truncated(inner(reference), Grain(node.text("unit").lower()))
    if isinstance(node, exp.Add | exp.Sub) and isinstance(span := node.expression, exp.Interval):
        return _shift(inner, span.text("this"), span.text("unit"), backwards=isinstance(node, exp.Sub))
    if isinstance(node, exp.DateAdd):
        return _shift(inner, node.expression.sql(), node.text("unit"), backwards=False)
    return None


def _rounded(moment: datetime, digits: str) -> datetime:
    """To the digits after the second that a type names, 3 by default. That can carry over into the next day."""
    step: int = 10 ** max(6 - int(digits or 3), 0)
    return moment.replace(microsecond=0) + timedelta(microseconds=(moment.microsecond + step // 2) // step * step)


def _truncated(moment: date, grain: Grain) -> date:
    day = grain.partition_of(_as_time(moment).date())
    return _as_time(day) if isinstance(moment, datetime) else day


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


def _read_day(text: str, form: str) -> date:
    day = datetime.strptime(text, form).date()
    if day.strftime(form) != text:
        raise ValueError(text)
    return day
