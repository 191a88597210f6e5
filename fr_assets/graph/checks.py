"""Declaring a check: of partitions in SQL, or of the present."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta

import duckdb

from fr_assets.graph.step import Check
from fr_assets.home import Home
from fr_assets.resources import duck
from fr_assets.resources.errors import DeclarationError
from fr_assets.resources.minutes import Span, any_of, minutes_in, spans_of
from fr_assets.resources.sql import Sql, fingerprint
from fr_assets.resources.table import Days, Table
from fr_assets.text.sentences import listed


def watching(table: Table, name: str, description: str, watch: Callable[[Home], Mapping[str, str]]) -> Check:
    """A warning that can come or go while no partition is written. `watch` runs at every look, so it must be cheap."""
    return Check(table, name, description, lambda home, partitions: None, warning=True, rules=name, watch=watch)


def sql_check(
    table: Table,
    sql: Sql,
    description: str,
    reads: Sequence[Table],
    parameters: Mapping[str, object] | None = None,
    warning: bool = True,
    period: timedelta | None = None,
) -> Check:
    """A check that is named for its SQL file. The query selects a phrase for each problem, and no row if all is well.

    It sees the tables in `reads`, cut to the partitions of `table` that are being checked. Give it a `period`,
    as for `Derived`, if it judges each such period by itself: it is then tried on those that changed first.
    """
    others = tuple(each for each in reads if each != table)
    if period and (others or not table.time_column):
        raise DeclarationError(f"the check {sql.name} has a period, so it must read only its table, with a time_column")
    minutes = minutes_in(period, f"the check {sql.name}") if period is not None else 1

    def ask(cursor: duck.Connection) -> str | None:
        try:
            problems = [row[0] for row in duck.execute(cursor, sql.text, parameters).fetchall()]
        except duckdb.ProgrammingError as error:
            raise DeclarationError(f"{str(error).splitlines()[0]}; see {sql.path}.") from None
        return listed(problems) + "." if problems else None

    def find_problem(home: Home, partitions: list[date]) -> str | None:
        spans = [Days(day, table.grain.last_day(day)) for day in partitions]
        with home.duckdb.cursor() as cursor:
            for each in reads:
                duck.attach(cursor, each, sorted({file for days in spans for file in home.lake.files(each, days)}))
            return ask(cursor)

    def passes_in(home: Home, changed: list[Span]) -> bool:
        spans = spans_of(changed[0].day, (minute for span in changed for minute in span.minutes), minutes)
        with home.duckdb.cursor() as cursor:
            files = home.lake.paths(home.lake.pieces_during(table, spans))
            duck.attach(cursor, table, files, where=any_of(spans, table))
            return not ask(cursor)

    rules = fingerprint(sql.logic, parameters)
    return Check(table, sql.name, description, find_problem, warning, others, rules, passes_in if period else None)
