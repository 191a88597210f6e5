"""What a run must tell Dagster beyond the news, so that the UI shows each table as the ledger has it.

Dagster paints red whatever a failed run planned and did not materialize, and a backfill ends only when each of its
partitions has an event.
"""

from collections.abc import Collection, Sequence
from datetime import date

import dagster as dg
from dagster._core.events import AssetMaterializationPlannedData

from fr_assets.catalog.catalog import Catalog
from fr_assets.graph.built_in_checks import NO_FILE_REFUSED
from fr_assets.graph.step import Report
from fr_assets.health.look import Health
from fr_assets.home import Home
from fr_assets.orchestration.specs import asset_key
from fr_assets.resources.table import Days, Grain, Table


def sound_partitions(
    home: Home, catalog: Catalog, health: Health, report: Report, tables: Collection[Table], days: Sequence[date]
) -> tuple[dict[Table, list[date]], list[str]]:
    """The run's partitions that may show as materialized, and the reasons why the others may not."""
    failed = report.held_up | catalog.with_descendants(report.failed)
    sound, reasons = {}, []
    for table in (table for table in tables if table.key not in failed):
        if not (wanted := [date.min] if table.grain is Grain.WHOLE else list(days)):
            continue
        rows = {each.partition: each.rows for each in home.health.states(table, days=Days(wanted[0], wanted[-1]))}
        unfit = dict.fromkeys(
            home.ledger.damaged_partitions(table) if table.store == "lake" else (), "A file of the lake is damaged."
        )
        for problem in health.problems if table.grain is not Grain.WHOLE else ():
            if problem.check == NO_FILE_REFUSED and problem.days:
                day, fed = table.grain.partition_of(problem.days.first), (key.asset for key in problem.shown_on)
                if not rows.get(day) and table.key in catalog.with_descendants(fed):
                    unfit[day] = str(problem)
        reasons += [unfit[day] for day in wanted if day in unfit]
        sound[table] = [day for day in wanted if day not in unfit]
        if uncounted := [day for day in sound[table] if rows.get(day) is None]:
            counts = catalog.writers[table.key].count_rows(home, table, uncounted)
            home.health.update(["rows"], ((table.key, day, count) for day, count in counts.items()))
    return sound, list(dict.fromkeys(reasons))


def mark_failed_partitions(context: dg.AssetExecutionContext, home: Home, catalog: Catalog, report: Report) -> None:
    """Turns red the partitions whose input this run wrote, and which it then could not write."""
    written = {(each.table.key, each.partition) for each in report.written}
    reached = {
        key: catalog.with_descendants([key]) - {key}
        for key, _ in written
        if catalog.tables[key].grain is not Grain.WHOLE
    }
    for key in sorted(report.held_up):
        table = catalog.tables[key]
        if table.grain is Grain.WHOLE or asset_key(key) not in context.selected_asset_keys:
            continue
        days = {table.grain.partition_of(day) for parent, day in written if key in reached.get(parent, ())}
        days = {day for day in days if (key, day) not in written}
        # So that each is reported once it is no longer behind, even if it then has nothing to write.
        if table.store == "lake":
            home.health.update(["reported_code"], ((key, day, None) for day in days))
        else:
            home.health.begin_writing({table: days})
        for day in sorted(days):
            # Dagster has no public way to fail a partition that the run was not launched for.
            planned = AssetMaterializationPlannedData(asset_key(key), partition=day.isoformat())
            event = dg.DagsterEvent.build_asset_materialization_planned_event(
                context.job_name, context.op_execution_context.op.name, planned
            )
            context.instance.report_dagster_event(event, context.run.run_id)
