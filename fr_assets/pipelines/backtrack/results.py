"""A query's result as events or user properties: which columns it must have, and how each is stored."""

import glob
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.registry import RESERVED, SQL_TYPES, Project
from fr_assets.pipelines.backtrack.sandbox import Execute
from fr_assets.pipelines.backtrack.task import END_OF_DAY
from fr_assets.resources import duck
from fr_assets.resources.minutes import DIGEST_RANGE
from fr_assets.resources.piece_files import StagedPiece
from fr_assets.resources.sql import quote_name, quote_text
from fr_assets.resources.table import Table

IDS = ("#account_id", "#distinct_id")
NULL = '"NULL"'
TIME_TEXT = r"[12]\d{3}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?Z?)?"

# The property type for each DuckDB type. The first match wins, and the default is text.
PROPERTY_TYPES = {
    r"(STRUCT|MAP|TUPLE)\(.*|JSON.*|.*\]\[\d*\]": "object",
    r".*\]": "list",
    r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL.*": "number",
    r"DATE|TIMESTAMP.*": "time",
    r"BOOLEAN": "boolean",
}

REJECTION = """
CASE
    WHEN "#account_id" IS NULL AND "#distinct_id" IS NULL THEN 'no #account_id or #distinct_id'
    WHEN "#event_time" IS NULL THEN 'no usable #time'
    WHEN {needs_name} AND "#event_name" IS NULL THEN 'no #event_name'
END
"""


@dataclass(frozen=True)
class Result:
    # None if no row was kept.
    piece: StagedPiece | None
    # The number of rejected rows for each reason.
    rejected: Counter[str]
    # As in a receipt.
    doubt: str = ""

    @property
    def rows(self) -> int:
        return self.piece.rows if self.piece else 0

    def has_rows_beyond(self, connection: duck.Connection, other: Path) -> bool:
        """True if it has an id and a time that another result's file lacks."""
        if not self.piece:
            return False
        keys = 'SELECT "#account_id", "#distinct_id", "#event_time" FROM'
        query = f"{keys} {duck.read_files([self.piece.file])} EXCEPT {keys} {duck.read_files([other])} LIMIT 1"
        return bool(duck.execute(connection, query).fetchall())


def stored_columns(
    described: Sequence[tuple[str, str]], kind: str, project: Project, writer: str, stamp: datetime | None
) -> dict[str, str]:
    """The expression for each column to store, given the result's names and types. Adds its properties to `project`.

    A `stamp` takes the place of a `#time` at the start of its day. One at the end of the day also takes that of any
    `#time` less than a day from there, as a clock gives in another time zone.
    """
    types = {name.lower(): sql_type for name, sql_type in described}
    for name, times in Counter(name.lower() for name, _ in described).items():
        if times > 1:
            raise TaskError(f"the result has the column {name} twice")
    missing = [name for name in ("#event_name", "#time") if name not in types and (kind == "event" or name == "#time")]
    if missing := missing + [" or ".join(IDS)] * types.keys().isdisjoint(IDS):
        raise TaskError(f"the result lacks the column {', and '.join(missing)}")
    moment = _time("#time", types["#time"])
    if stamp:
        start = f"TIMESTAMP '{stamp.date()}'"
        near = f"abs(epoch({moment}) - epoch({start})) < 86400" if stamp.time() == END_OF_DAY else f"{moment} = {start}"
        moment = f"if({near}, TIMESTAMP '{stamp}', {moment})"
    columns = {"#event_time": moment}
    for name in ("#event_name", *IDS):
        wanted = name in types and (kind == "event" or name in IDS)
        columns[name] = _name(name, types[name]) if wanted else "NULL::VARCHAR"
    for name, sql_type in types.items():
        # Skip a bare NULL, which has no type, and the views' own columns, which `SELECT *` includes.
        if sql_type != NULL and name not in (*RESERVED, "$part_event", "$part_date"):
            given = _property_type(sql_type)
            registered = project.add_property(kind, name, given, writer).type
            columns[name] = _value(name, sql_type, given, registered)
    return columns


def _property_type(sql_type: str) -> str:
    return next((each for pattern, each in PROPERTY_TYPES.items() if re.fullmatch(pattern, sql_type, re.S)), "text")


def _time(name: str, sql_type: str) -> str:
    column = quote_name(name)
    if sql_type in ("VARCHAR", NULL):
        # The pattern rejects text that a cast would accept, such as `epoch`, `18-07-01` or an offset (which it drops).
        return f"CASE WHEN regexp_full_match({column}, '{TIME_TEXT}') THEN try_cast({column} AS TIMESTAMP) END"
    if _property_type(sql_type) != "time":
        raise TaskError(f"the column {name} is {sql_type}, and must be a timestamp, a date or yyyy-MM-dd HH:mm:ss text")
    # Convert via microseconds, since casting a zoned time goes through a calendar and is slow.
    moment = f"make_timestamp(epoch_us({column}))" if "ZONE" in sql_type else f"CAST({column} AS TIMESTAMP)"
    return f"CASE WHEN {moment} BETWEEN '0001-01-01' AND '9999-12-31' THEN {moment} END"


def _name(name: str, sql_type: str) -> str:
    if _property_type(sql_type) in ("list", "object"):
        raise TaskError(f"the column {name} is {sql_type}, and must be text")
    text = f"CAST({quote_name(name)} AS VARCHAR)"
    # An id that comes from a number property is 7, not 7.0.
    return f"regexp_replace({text}, '\\.0$', '')" if sql_type == "DOUBLE" else f"nullif({text}, '')"


def _value(name: str, sql_type: str, given: str, registered: str) -> str:
    column = quote_name(name)
    conflict = (
        f"the column {name} is {given}, but that property's type is {registered}, as first written: "
        "cast the column or give it another name"
    )
    if (given, registered) == ("text", "time"):
        moment = _time(name, "VARCHAR")
        return f"CASE WHEN {column} IS NOT NULL THEN coalesce({moment}, error({quote_text(conflict)})) END"
    if given != registered:
        raise TaskError(conflict)
    if sql_type.endswith(("BIGINT", "HUGEINT")):
        inexact = quote_text(f"the column {name} has a number beyond 9e15, which would be rounded: cast it to varchar")
        return f"CASE WHEN {column} NOT BETWEEN {-(2**53)} AND {2**53} THEN error({inexact}) ELSE {column}::DOUBLE END"
    return f"to_json({column})" if given == "object" else f"CAST({column} AS {SQL_TYPES[given]})"


def write_result(
    execute: Execute, query: str, columns: dict[str, str], kind: str, table: Table, day: date, folder: Path
) -> Result:
    """Runs the query once, streaming to a file. The file is rewritten only if some rows are rejected."""
    selected = ", ".join(f"{expression} AS {quote_name(name)}" for name, expression in columns.items())
    file, rejection = folder / "all.parquet", REJECTION.format(needs_name=kind == "event")
    execute(f"COPY (SELECT {selected} FROM (\n{query}\n) AS result) TO {quote_text(file)} ({duck.PARQUET})")
    rows = f"read_parquet({quote_text(glob.escape(str(file)))}, hive_partitioning = false)"
    digest = f"sum({duck.named_row_hash(list(columns))})"
    sums = execute(f'SELECT {rejection}, "#event_time"::DATE, count(*), {digest} FROM {rows} GROUP BY 1, 2')
    rejected: Counter[str] = Counter()
    digests, kept = {}, 0
    for reason, of_day, count, total in sums:
        if reason:
            rejected[reason] += count
        else:
            digests[of_day.isoformat()] = total % DIGEST_RANGE
            kept += count
    if rejected and kept:
        file = folder / "kept.parquet"
        execute(f"COPY (FROM {rows} WHERE {rejection} IS NULL) TO {quote_text(file)} ({duck.PARQUET})")
    return Result(StagedPiece(table, day, "", file, kept, digests) if kept else None, rejected)
