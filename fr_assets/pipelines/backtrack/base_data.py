"""The base data: ThinkingData's JSON lines, and the step that registers their properties."""

from collections.abc import Iterator, Mapping
from typing import Any

from fr_assets.graph.derived import Derived
from fr_assets.graph.step import Run, Written
from fr_assets.ingest.json_lines import JsonLines
from fr_assets.ingest.source import Source
from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.registry import BASE, MAX_PROPERTIES, Project, Registry
from fr_assets.pipelines.backtrack.settings import BacktrackSettings
from fr_assets.pipelines.backtrack.tables import TA_KEYED_RECORDS, TA_PROPERTIES, TA_RECORDS
from fr_assets.resources import duck
from fr_assets.resources.change import Change
from fr_assets.resources.sql import sql_beside
from fr_assets.settings import Settings
from fr_assets.text.sentences import listed

sql = sql_beside(__file__)

FIELDS = tuple("#app_id #type #time #event_name #account_id #distinct_id #uuid #ip #event_id #first_check_id".split())
# What the SDKs call their logs: perhaps a prefix, the day, perhaps the hour, and perhaps a number.
SDK_LOG = r".*log\.\d{4}(-\d\d){2,3}(_\d+)?"


def base_source(settings: Settings) -> Source:
    return Source(
        name="ta_event_logs",
        description="ThinkingData's records as JSON lines: what backtrack tasks start from. Also its SDKs' logs, "
        "such as `log.2025-12-02` or `game.log.2025-12-02-10_0`, if no other source wants the name.",
        pattern=r"ta-events.*",
        fallback_pattern=SDK_LOG,
        example="ta-events-20251202.jsonl",
        reader=JsonLines(FIELDS, ("properties",)),
        sql=(sql("ta_records"),),
        parameters={
            "first_day": settings.first_day,
            "max_properties": MAX_PROPERTIES,
            "default_appid": settings.section(BacktrackSettings).default_appid,
        },
        outputs={TA_RECORDS: None, TA_KEYED_RECORDS: sql("ta_keyed_records")},
        line_by_line=True,
    )


class RegisterProperties(Derived):
    def __init__(self) -> None:
        super().__init__(TA_PROPERTIES, sql("ta_properties"), [TA_RECORDS])

    def run(self, run: Run) -> Iterator[Written]:
        import pyarrow as pa

        home = run.home
        if not (wanted := self._stale(home, run.request)):
            return
        registry, notices = Registry.load(home), []
        with home.duckdb.cursor() as cursor, home.lake.staging() as staging:
            duck.attach(cursor, TA_RECORDS, home.lake.files_in(TA_RECORDS, wanted))
            found = cursor.sql(self.sql.text).to_arrow_table().to_pylist()
            for row in found:
                notices += registry.add_project(row["app_id"])
                row["shown"] = _register(registry.projects[row["app_id"]], row)
            change = Change(partitions={(TA_PROPERTIES, day): value for day, value in wanted.items()})
            if properties := [row for row in found if row["name"] is not None]:
                cursor.register("found", pa.Table.from_pylist(properties))
                duck.write(cursor, TA_PROPERTIES, "FROM found", {}, staging / "rows")
                change.pieces = duck.collect(cursor, TA_PROPERTIES, staging / "rows")
            registry.save(home)
            home.lake.commit(change)
        if hidden := sorted({f"{row['name']} ({row['type']})" for row in properties if not row["shown"]}):
            notices.append(
                f"Values of another type than their column or #type needs, or with unusable names: {listed(hidden)}."
            )
        run.report.notices += notices
        rows = {piece.partition: piece.rows for piece in change.pieces}
        yield from (Written(TA_PROPERTIES, day, rows.get(day, 0)) for day in wanted)


def _register(project: Project, found: Mapping[str, Any]) -> bool:
    """Takes a row of `ta_properties.sql`. True if its values show in the project's table."""
    if not found["suits_record"]:
        return False
    try:
        known = project.add_property(found["kind"], found["name"] or "", found["type"], BASE)
    except TaskError:
        return False
    known.is_amended |= found["amends"]
    return known.takes(found["type"]) or (found["is_empty_array"] and known.type == "object")
