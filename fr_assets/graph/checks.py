"""Checks that suit any lake table."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import partial
from heapq import nlargest

import duckdb

from fr_assets.graph.step import Check
from fr_assets.home import Home
from fr_assets.resources import duck
from fr_assets.resources.errors import DeclarationError
from fr_assets.resources.sql import Sql
from fr_assets.resources.table import Days, Table
from fr_assets.text.sentences import listed

FILES_OPENED = 100


def files_match_ledger(table: Table) -> Check:
    description = "The Parquet files in each partition's folder are those in the ledger; the newest have as many rows."
    return Check(table, "files_match_ledger", description, partial(_compare_with_ledger, table))


def _compare_with_ledger(table: Table, home: Home, partitions: list[date]) -> str | None:
    import pyarrow.parquet

    pieces = home.ledger.pieces_in(table, partitions)
    recorded = {home.lake.root / piece.path: piece.rows for piece in pieces}
    found = {file for folder in {file.parent for file in recorded} for file in folder.glob("*.parquet")}
    wrong = found ^ recorded.keys()
    # A file that was just written or altered is among the newest, and a partition may have thousands.
    newest = nlargest(FILES_OPENED, found - wrong, key=lambda file: file.stat().st_ctime_ns)
    wrong |= {file for file in newest if pyarrow.parquet.read_metadata(file).num_rows != recorded[file]}
    if not wrong:
        return None
    return f"Missing, altered or foreign: {listed(sorted(wrong))}. Remove foreign files, and backfill those days."


def sql_check(
    table: Table,
    sql: Sql,
    description: str,
    reads: Sequence[Table],
    parameters: Mapping[str, object] | None = None,
    warning: bool = True,
) -> Check:
    """A check that is named for its SQL file. The query selects a phrase for each problem, and no row if all is well.

    It sees the tables in `reads`, cut to the partitions of `table` that were just written.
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

    return Check(table, sql.name, description, find_problem, warning)
