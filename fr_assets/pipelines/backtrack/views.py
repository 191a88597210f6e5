"""`v_event_N` and `v_user_N`: views of a project's base data and its tasks' output, with one column a property."""

import glob
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from fr_assets.home import Home
from fr_assets.pipelines.backtrack.receipts import receipts_of
from fr_assets.pipelines.backtrack.registry import BASE, SQL_TYPES, Property, Registry
from fr_assets.pipelines.backtrack.tables import TA_RECORDS, task_table
from fr_assets.resources import duck
from fr_assets.resources.sql import quote_name, quote_text, sql_beside
from fr_assets.resources.table import Days

IDENTITIES = sql_beside(__file__)("identities")
ALL_DAYS = Days()

ID = """coalesce('a' || "#account_id", 'd' || "#distinct_id")"""
WITH_PERSON = f"""
SELECT rows.*, CAST(md5_number_lower(coalesce(who.person, {ID})) >> 1 AS BIGINT) AS "#user_id",
    who.account AS "$account"
FROM rows LEFT JOIN who ON who.id = {ID}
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
            clauses += f", records AS ({self._records(days)}), who AS (\n{IDENTITIES.text}\n)"
            source = f"({WITH_PERSON})"
        names = list(map(quote_name, self.properties))
        if self.kind == "event":
            columns = [
                '"#user_id", "#account_id", "#distinct_id", "#event_name", "#event_time"',
                '"#event_name" AS "$part_event", CAST(CAST("#event_time" AS DATE) AS VARCHAR) AS "$part_date"',
                *names,
            ]
            return f"WITH {clauses} SELECT {', '.join(columns)} FROM {source}"
        columns = [
            '"#user_id", max(coalesce("#account_id", "$account")) AS "#account_id"',
            _latest('"#distinct_id"'),
            'max("#event_time") AS "#update_time"',
            *map(_latest, names),
        ]
        return f'WITH {clauses} SELECT {", ".join(columns)} FROM {source} GROUP BY "#user_id"'

    def _records(self, days: Days) -> str:
        lake = self.home.lake
        records = (
            duck.scan_folder(TA_RECORDS, lake.root)
            if self.live
            else duck.scan(TA_RECORDS, lake.files(TA_RECORDS, days))
        )
        return f"FROM ({records}) WHERE app_id = {_literal(self.appid)}"

    def _rows(self) -> str:
        values = "".join(f", {_value(name, each.type)} AS {quote_name(name)}" for name, each in self.properties.items())
        rows = (
            'SELECT account_id AS "#account_id", distinct_id AS "#distinct_id", event_name AS "#event_name", '
            'event_time AS "#event_time", DATE \'0001-01-01\' AS "$run_date", filename AS "$origin", '
            f'line_number AS "$line"{values} FROM ({self._records(self.days)}) WHERE kind = {quote_text(self.kind)}'
        )
        return " UNION ALL BY NAME ".join([rows, *filter(None, map(self._task_rows, self.tasks))])

    def _task_rows(self, name: str) -> str | None:
        table = task_table(name)
        receipts = receipts_of(self.home.ledger, table)
        # A task that was edited may have written some of its dates to another project.
        elsewhere = [day for day, each in receipts.items() if (each.appid, each.kind) != (self.appid, self.kind)]
        first, last = self.days.first.isoformat(), self.days.last.isoformat()
        pieces = [
            piece
            for piece in self.home.ledger.pieces(table)
            if piece.partition not in elsewhere and any(first <= day <= last for day in piece.digests)
        ]
        if not pieces:
            return None
        if self.live:
            patterns = [duck.folder_pattern(table, self.home.lake.root)]
        else:
            patterns = [glob.escape(str(file)) for file in self.home.lake.paths(pieces)]
        rows = (
            f"FROM read_parquet([{', '.join(map(quote_text, patterns))}], union_by_name = true, "
            f"hive_partitioning = false, filename = '$file', allow_empty = {self.live})"
        )
        # The first SELECT keeps the column `$file` once no file is left. The date is taken from the file's name, as
        # Hive partitioning would hide a property `run_date`.
        return (
            f'SELECT *, {quote_text(name)} AS "$origin", 0 AS "$line", '
            """CAST(regexp_extract("$file", '=([0-9-]+)/[^/]+$', 1) AS DATE) AS "$run_date" """
            f"""FROM (SELECT '' AS "$file" WHERE false UNION ALL BY NAME {rows}) """
            f'WHERE NOT list_contains([{", ".join(map(quote_text, elsewhere))}]::DATE[], "$run_date")'
        )


def _literal(text: object) -> str:
    """For users' text, in which a NUL would end the statement."""
    return "(" + " || chr(0) || ".join(map(quote_text, str(text).split("\0"))) + ")"


def _value(name: str, value_type: str) -> str:
    text = f"properties[{quote_text(f'{value_type}:{name}')}]"
    if value_type == "text":
        return f"coalesce({text}, properties[{quote_text(f'time:{name}')}])"
    if value_type == "list":
        return f"json_extract_string({text}, '$[*]')"
    return f"try_cast({text} AS {SQL_TYPES[value_type]})"


def _latest(column: str) -> str:
    """The value itself breaks the last tie, so that the result does not depend on the order of rows."""
    order = '"#event_time", "$run_date", "$origin", "$line"'
    return f"(max(({order}, {column})) FILTER ({column} IS NOT NULL))[5] AS {column}"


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
    rows = [f"({', '.join('NULL' if each is None else _literal(each) for each in row)})" for row in _entries(registry)]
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
