"""The base data: ThinkingData's JSON lines, and the step that registers their projects and property types."""

from collections.abc import Iterator
from contextlib import suppress

from fr_assets.graph.derived import Derived
from fr_assets.graph.step import Run, Written
from fr_assets.ingest.json_lines import JsonLines
from fr_assets.ingest.source import Source
from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.registry import BASE, MAX_PROPERTIES, Registry
from fr_assets.pipelines.backtrack.tables import TA_PROPERTIES, TA_RECORDS
from fr_assets.resources import duck
from fr_assets.resources.change import Change
from fr_assets.resources.sql import sql_beside
from fr_assets.settings import Settings
from fr_assets.text.sentences import listed

sql = sql_beside(__file__)

FIELDS = tuple("#app_id #type #time #event_name #account_id #distinct_id #uuid".split())


def base_source(settings: Settings) -> Source:
    return Source(
        name="ta_event_logs",
        description="ThinkingData `track` and `user_set` records as JSON lines: what backtrack tasks start from.",
        pattern=r"ta-events.*",
        example="ta-events-20251202.jsonl",
        reader=JsonLines(FIELDS, ("properties",)),
        sql=(sql("ta_records"),),
        parameters={"first_day": settings.first_day, "max_properties": MAX_PROPERTIES},
        outputs={TA_RECORDS: None},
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
                row["shown"] = False
                with suppress(TaskError):
                    known = registry.projects[row["app_id"]].add_property(
                        row["kind"], row["name"] or "", row["type"], BASE
                    )
                    row["shown"] = known.takes(row["type"])
            change = Change(partitions={(TA_PROPERTIES, day): value for day, value in wanted.items()})
            if properties := [row for row in found if row["name"] is not None]:
                cursor.register("found", pa.Table.from_pylist(properties))
                duck.write(cursor, TA_PROPERTIES, "FROM found", {}, staging / "rows")
                change.pieces = duck.collect(cursor, TA_PROPERTIES, staging / "rows")
            registry.save(home)
            home.lake.commit(change)
        if hidden := sorted({f"{row['name']} ({row['type']})" for row in properties if not row["shown"]}):
            notices.append(f"Values of another type than their column's, or with unusable names: {listed(hidden)}.")
        run.report.notices += notices
        rows = {piece.partition: piece.rows for piece in change.pieces}
        yield from (Written(TA_PROPERTIES, day, rows.get(day, 0)) for day in wanted)
