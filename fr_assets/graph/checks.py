"""Declaring a check in SQL."""

from collections.abc import Mapping, Sequence
from datetime import date

import duckdb

from fr_assets.graph.step import Check
from fr_assets.home import Home
from fr_assets.resources import duck
from fr_assets.resources.errors import DeclarationError
from fr_assets.resources.sql import Sql, fingerprint
from fr_assets.resources.table import Days, Table
from fr_assets.text.sentences import listed


def sql_check(
    table: Table,
    sql: Sql,
    description: str,
    reads: Sequence[Table],
    parameters: Mapping[str, object] | None = None,
    warning: bool = True,
) -> Check:
    """A check that is named for its SQL file. The query selects a phrase for each problem, and no row if all is well.

    It sees the tables in `reads`, cut to the partitions of `table` that are being checked.
    """

    def find_problem(home: Home, partitions: list[date]) -> str | None:
        spans = [Days(day, table.grain.last_day(day)) for day in partitions]
        with home.duckdb.cursor() as cursor:
            for each in reads:
                duck.attach(cursor, each, sorted({file for days in spans for file in home.lake.files(each, days)}))
            try:
                problems = [row[0] for row in duck.execute(cursor, sql.text, parameters).fetchall()]
            except duckdb.ProgrammingError as error:
                raise DeclarationError(f"{str(error).splitlines()[0]}; see {sql.path}.") from None
        return listed(problems) + "." if problems else None

    others = tuple(each for each in reads if each != table)
    return Check(table, sql.name, description, find_problem, warning, others, fingerprint(sql.logic, parameters))
