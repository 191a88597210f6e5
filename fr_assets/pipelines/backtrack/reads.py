"""What a query reads: which tables, which days of them for a given date, and whether it needs user ids resolved."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime

from sqlglot import exp

from fr_assets.pipelines.backtrack import time_macros
from fr_assets.pipelines.backtrack.conditions import DAY, MARKER, TIME, Either, Limit, days_within, limits_on, moves
from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.tables import PROJECT_TABLE
from fr_assets.pipelines.backtrack.trino.parsing import name_of, parse, tables_read, with_native_calls
from fr_assets.resources.table import Days, Grain, Table


@dataclass(frozen=True)
class Mention:
    """One place where a query names a table."""

    name: str
    limits: tuple[Limit | Either, ...]

    def days(self, reference: datetime) -> Days:
        """The days read. If there are none, `first` is after `last`."""
        return days_within(self.limits, reference)

    def moving_days(self, reference: datetime) -> Days | None:
        """The range set by the conditions that depend on the reference time, or None unless it has both bounds."""
        days = days_within((each for each in self.limits if each.moves), reference)
        return None if days.first == date.min or days.last == date.max else days


@dataclass(frozen=True)
class Reads:
    mentions: tuple[Mention, ...]
    # Whether the result may depend on the reference time.
    dated: bool
    # Whether the result may depend on `#user_id`, and so on the ids in all earlier records.
    needs_user_ids: bool

    @property
    def names(self) -> list[str]:
        return sorted({each.name for each in self.mentions})

    def days(self, name: str, reference: datetime) -> Days:
        ranges = [each.days(reference) for each in self.mentions if each.name == name]
        first, last = min(each.first for each in ranges), max(each.last for each in ranges)
        return Days(min(first, last), last)


def analyse(sql: str, lake: Mapping[str, Sequence[Table]], some_time: datetime) -> Reads:
    """`lake` maps each queryable name to the lake tables behind it."""
    macros: list[time_macros.Macro] = []

    def mark(macro: time_macros.Macro) -> str:
        macros.append(macro)
        return f"90817263{len(macros) - 1:06}"

    query = parse(time_macros.expand(sql, some_time))
    # Expanded macros give the values for just one date. To analyse every date, parse again with placeholders.
    understood = not time_macros.OPENING.search(sql)
    if not understood and not MARKER.search(sql):
        with suppress(TaskError):
            query, understood = parse(time_macros.substitute(sql, mark)), True
    mentions = []
    for table in tables_read(with_native_calls(query)):
        name = name_of(table)
        if name not in lake and not PROJECT_TABLE.fullmatch(name):
            raise TaskError(
                f"the table {name} is unknown or private: a task reads v_event_N, v_user_N and the public lake "
                'tables, which `fr-assets sql "SHOW TABLES"` lists'
            )
        mentions.append(Mention(name, limits_on(table, _time_columns(name, lake), macros) if understood else ()))
    return Reads(tuple(mentions), not understood or moves(query, macros), _needs_user_ids(query))


def _needs_user_ids(query: exp.Query) -> bool:
    """A result's `#user_id` is dropped, so it matters only if the query reaches it by name or by position."""
    named = any(each.name.lower() == "#user_id" for each in query.find_all(exp.Identifier))
    natural = any(join.method for join in query.find_all(exp.Join))
    stars = [star for star in query.find_all(exp.Star) if not isinstance(star.parent, exp.Count)]
    sources = query.find_all(exp.Table, *((exp.Subquery, exp.CTE) if stars else ()))
    renamed = any(each.alias_column_names for each in sources)
    return named or natural or renamed or not all(map(_keeps_names, stars))


def _keeps_names(star: exp.Star) -> bool:
    """True if the columns of this `*` are used only by name, not by position as in a UNION or ORDER BY 1."""
    select = (star.parent if isinstance(star.parent, exp.Column) else star).parent
    if not isinstance(select, exp.Select) or any(star.args.values()):
        return False
    clauses = filter(None, map(select.args.get, ("group", "order")))
    if any(each.find(exp.Literal) or not each.find(exp.Column) for each in clauses):
        return False
    consumer = select.parent.parent if isinstance(select.parent, exp.Subquery) else select.parent
    return consumer is None or isinstance(consumer, exp.From | exp.Join | exp.CTE | exp.Exists)


def _time_columns(name: str, lake: Mapping[str, Sequence[Table]]) -> dict[str, str]:
    """The columns that determine a row's day, each with its form."""
    if name not in lake:
        return {"$part_date": DAY, "#event_time": TIME} if name.startswith("v_event") else {}
    table, *others = lake[name]
    if others or table.resolution is not Grain.DAY:
        return {}
    columns = {table.day_column or table.partition_column: DAY, "event_time": TIME}
    return {column: form for column, form in columns.items() if column in table.column_names}
