"""`v_event_N` and `v_user_N`: views of a project's base data and its tasks' output, with one column a property."""

import glob
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from fr_assets.home import Home
from fr_assets.pipelines.backtrack.property_sql import RECORD_COLUMNS, users_query, value_in
from fr_assets.pipelines.backtrack.receipts import part_for, receipts_of
from fr_assets.pipelines.backtrack.registry import BASE, Property, Registry
from fr_assets.pipelines.backtrack.tables import TA_KEYED_EVENTS, TA_RECORDS, task_table
from fr_assets.resources import duck
from fr_assets.resources.ledger_schema import Piece
from fr_assets.resources.piece_files import piece_name
from fr_assets.resources.sql import quote_any_text, quote_name, quote_text, sql_beside
from fr_assets.resources.table import Days, Table

IDENTITIES = sql_beside(__file__)("identities")
ALL_DAYS = Days()

BASE_COLUMNS = (
    'account_id AS "#account_id", distinct_id AS "#distinct_id", event_name AS "#event_name", '
    'event_time AS "#event_time"'
)
ID = """coalesce('a' || "#account_id", 'd' || "#distinct_id")"""
USER_ID = f"CAST(md5_number_lower(coalesce(who.person, {ID})) >> 1 AS BIGINT)"
WITH_PERSON = f"""
SELECT rows.*, {USER_ID} AS "#user_id", who.account AS "$account" FROM rows LEFT JOIN who ON who.id = {ID}
"""

ADDS = "('user_add', 'user_append', 'user_uniq_append')"
# The record stays, and so do its adds to properties that are not written.
WITHOUT_LATER_ADDS = f"""
SELECT * REPLACE (CASE WHEN "$type" IN {ADDS} AND "#event_time" > "$written_at" THEN map_from_entries([
    "$entry" FOR "$entry" IN map_entries("$properties")
    IF NOT list_contains("$written", split_part("$entry".key, ':', 2))
]) ELSE "$properties" END AS "$properties")
FROM {{source}}
LEFT JOIN (
    SELECT {USER_ID} AS "#user_id", max("#event_time") AS "$written_at"
    FROM written LEFT JOIN who ON who.id = {ID} GROUP BY 1
) USING ("#user_id")
CROSS JOIN (SELECT list(column_name) AS "$written" FROM (DESCRIBE FROM written))
"""
LATER_ADD = f"""
WITH written AS (FROM {{written}})
SELECT 1 FROM (SELECT unnest(map_keys(properties)) AS key {{records}} AND record_type IN {ADDS}
    AND event_time > (SELECT min("#event_time") FROM written))
WHERE split_part(key, ':', 2) IN (SELECT column_name FROM (DESCRIBE FROM written)) LIMIT 1
"""


@dataclass(frozen=True)
class ProjectView:
    home: Home
    registry: Registry
    appid: str
    kind: str
    # The tables of the tasks whose output it holds.
    tasks: Sequence[str]
    # Days outside these may be left out.
    days: Days = ALL_DAYS
    with_user_ids: bool = True
    # True if it is to find the files anew at each query, as a view that is kept must.
    live: bool = False
    # A file of a user task's rows. The adds and appends that would apply on top of them are left out.
    beneath: Path | None = None

    @property
    def properties(self) -> dict[str, Property]:
        writers = {BASE, *self.tasks}
        known = self.registry.projects[self.appid].properties[self.kind]
        return {name: each for name, each in known.items() if writers.intersection(each.writers)}

    def query(self) -> str:
        clauses, source = f"rows AS ({self._rows()})", '(SELECT *, NULL::BIGINT AS "#user_id" FROM rows)'
        if self.with_user_ids:
            # All days, since a task's rows may name an id before the base data does.
            days = ALL_DAYS if self.tasks else Days(last=self.days.last)
            clauses += f", records AS ({self._base(TA_RECORDS, days)}), who AS (\n{IDENTITIES.text}\n)"
            source = f"({WITH_PERSON})"
        if self.beneath:
            written = duck.read_files([self.beneath])
            clauses += f", written AS (FROM {written})"
            source = f"({WITHOUT_LATER_ADDS.format(source=source)})"
        if self.kind == "user":
            return f"WITH {clauses} {users_query(source, self.properties, self.live)}"
        columns = [
            '"#user_id", "#account_id", "#distinct_id", "#event_name", "#event_time"',
            '"#event_name" AS "$part_event", CAST(CAST("#event_time" AS DATE) AS VARCHAR) AS "$part_date"',
            *map(quote_name, self.properties),
        ]
        return f"WITH {clauses} SELECT {', '.join(columns)} FROM {source}"

    def later_add(self, written: Path) -> str:
        """A query that has a row if any add or append may apply on top of a file of a user task's rows."""
        return LATER_ADD.format(written=duck.read_files([written]), records=self._base(TA_RECORDS, ALL_DAYS))

    def _base(self, table: Table, days: Days) -> str:
        if self.live:
            rows = duck.scan_folder(table, self.home.lake.root)
        else:
            pieces = [piece for piece in self.home.ledger.pieces(table, days) if _has_rows_in(piece, days)]
            rows = duck.scan(table, self.home.lake.paths(pieces))
        return f"FROM ({rows}) WHERE app_id = {quote_any_text(self.appid)}"

    def _rows(self) -> str:
        records = f"{self._base(TA_RECORDS, self.days)} AND kind = {quote_text(self.kind)}"
        columns = [BASE_COLUMNS]
        columns += [
            f"{value_in('properties', name, each)} AS {quote_name(name)}" for name, each in self.properties.items()
        ]
        if self.kind == "event":
            records += f" AND event_key IS NULL UNION ALL BY NAME {self._base(TA_KEYED_EVENTS, self.days)}"
        else:
            columns.append(RECORD_COLUMNS)
        rows = f"SELECT {', '.join(columns)} FROM ({records})"
        return " UNION ALL BY NAME ".join([rows, *filter(None, map(self._task_rows, self.tasks))])

    def _task_rows(self, name: str) -> str | None:
        table, root = task_table(name), self.home.lake.root
        own = {
            (each.day, each.part)
            for each in receipts_of(self.home.ledger, table)
            if (each.appid, each.kind) == (self.appid, self.kind)
        }
        pieces = [
            piece
            for piece in self.home.ledger.pieces(table)
            if (piece.partition, piece.part) in own and _has_rows_in(piece, self.days)
        ]
        if not pieces:
            return None
        if self.live:
            # No run writes part 0 any more, so the files of that name are all known.
            patterns = [glob.escape(str(root / piece.path)) + "*" for piece in pieces if not piece.part]
            name_of_files = piece_name("", part_for(self.appid, self.kind))
            patterns.append(f"{glob.escape(str(root / table.folder))}/*/{name_of_files}")
        else:
            patterns = [glob.escape(str(file)) for file in self.home.lake.paths(pieces)]
        rows = (
            f"FROM read_parquet([{', '.join(map(quote_text, patterns))}], union_by_name = true, "
            f"hive_partitioning = false, filename = '$file', allow_empty = {self.live})"
        )
        # The first SELECT keeps the column `$file` once no file is left. The date is taken from the file's name, as
        # Hive partitioning would hide a property `run_date`.
        return (
            f"""SELECT *, 'user_set' AS "$type", {quote_text(name)} AS "$origin", 0 AS "$line", """
            """CAST(regexp_extract("$file", '=([0-9-]+)/[^/]+$', 1) AS DATE) AS "$run_date" """
            f"""FROM (SELECT '' AS "$file" WHERE false UNION ALL BY NAME {rows})"""
        )


def _has_rows_in(piece: Piece, days: Days) -> bool:
    return any(date.fromisoformat(day) in days for day in piece.digests)


def project_views(home: Home, live: bool, wanted: Callable[[str], bool]) -> Iterator[str]:
    """Statements that create the projects' tables, with all tasks' output, also in the schema `ta`."""
    registry = Registry.load(home)
    yield f"CREATE OR REPLACE VIEW ta_dictionary AS {_dictionary(registry)}"
    yield "CREATE SCHEMA IF NOT EXISTS ta"
    for appid, project in registry.projects.items():
        for kind in project.properties:
            # Creating one opens each file of its tasks, which a query of other tables need not wait for.
            if wanted(name := f"v_{kind}_{project.number}"):
                view = ProjectView(home, registry, appid, kind, list(registry.tasks), live=live)
                yield f"CREATE OR REPLACE VIEW ta.{name} AS {view.query()}"
                yield f"CREATE OR REPLACE VIEW {name} AS FROM ta.{name}"


def _dictionary(registry: Registry) -> str:
    cells = (["NULL" if each is None else quote_any_text(each) for each in row] for row in _entries(registry))
    rows = [f"({', '.join(row)})" for row in cells]
    columns = "CAST(project AS INTEGER) AS project, CAST(COLUMNS(* EXCLUDE (project)) AS VARCHAR)"
    values = ", ".join(["(NULL, NULL, NULL, NULL, NULL, NULL)", *rows])
    names = "project, appid, kind, name, type, display_name"
    return f"SELECT {columns} FROM (VALUES {values}) AS entries({names}) WHERE project IS NOT NULL"


def _entries(registry: Registry) -> Iterator[tuple[object, ...]]:
    for appid, project in registry.projects.items():
        yield project.number, appid, "project", None, None, None
        for name, shown in project.event_display_names.items():
            yield project.number, appid, "event", name, None, shown
        for kind, properties in project.properties.items():
            for name, each in properties.items():
                yield project.number, appid, f"{kind} property", name, each.type, each.display_name
