"""Asset and check specs, made from the declarations of sources, tables and checks."""

import warnings
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache

import dagster as dg

from fr_assets.catalog.catalog import Catalog
from fr_assets.resources.table import Grain, Table

KINDS = {"lake": {"parquet", "duckdb"}, "pgehres": {"mysql"}, "cassandra": {"cassandra"}}
SHARED_GROUP = "ingest"
IO_MANAGER = "fr_lake_io_manager"


def asset_key(key: str) -> dg.AssetKey:
    return dg.AssetKey(key.split("/"))


@cache
def _partitions(grain: Grain, first_day: date) -> dg.PartitionsDefinition[str] | None:
    """The open day and month are included, and so is tomorrow, where a clock that is ahead puts its events."""
    if grain is Grain.DAY:
        return dg.DailyPartitionsDefinition(start_date=first_day.isoformat(), end_offset=2)
    if grain is Grain.MONTH:
        return dg.MonthlyPartitionsDefinition(start_date=first_day.replace(day=1).isoformat(), end_offset=1)
    return None


def partitions_of_table(catalog: Catalog, key: str) -> dg.PartitionsDefinition[str] | None:
    pipeline = catalog.pipeline_of.get(key)
    return _partitions(catalog.tables[key].grain, pipeline.first_day) if pipeline else None


def load_error_specs(errors: Sequence[str]) -> list[dg.AssetSpec]:
    """An asset for each pipeline or file that is left out, so that the lineage graph says what is missing from it."""
    return [
        dg.AssetSpec(["left_out", f"error_{number}"], description=error, group_name="left_out")
        for number, error in enumerate(errors, 1)
    ]


def source_specs(catalog: Catalog) -> Iterator[dg.AssetSpec]:
    for source in catalog.sources:
        yield dg.AssetSpec(
            asset_key(source.key),
            description=source.description,
            group_name=catalog.pipeline_of[source.key].name,
            kinds={"file"},
            metadata={"example name": source.example, "name pattern": source.pattern},
        )


def table_specs(catalog: Catalog) -> Iterator[dg.AssetSpec]:
    for key, table in catalog.tables.items():
        pipeline = catalog.pipeline_of.get(key)
        columns = [dg.TableColumn(each.name, each.type, each.description) for each in table.columns]
        yield dg.AssetSpec(
            asset_key(key),
            description=table.description,
            deps=[_dependency(table, catalog.tables.get(parent), parent) for parent in catalog.parents[key]],
            group_name=pipeline.name if pipeline else SHARED_GROUP,
            kinds=KINDS[table.store],
            partitions_def=partitions_of_table(catalog, key),
            metadata={"dagster/column_schema": dg.TableSchema(columns), "dagster/table_name": table.name},
            skippable=True,
        ).with_io_manager_key(IO_MANAGER)


def _dependency(table: Table, parent: Table | None, parent_key: str) -> dg.AssetDep:
    """The mapping only orders a backfill. What a partition really reads is in its fingerprint."""
    if parent is None or Grain.WHOLE in (table.grain, parent.grain):
        return dg.AssetDep(asset_key(parent_key))
    # The open month has days that do not exist yet.
    with warnings.catch_warnings(action="ignore", category=dg.BetaWarning):
        mapping = dg.TimeWindowPartitionMapping(allow_nonexistent_upstream_partitions=True)
    return dg.AssetDep(asset_key(parent_key), partition_mapping=mapping)


def check_specs(catalog: Catalog) -> Iterator[dg.AssetCheckSpec]:
    for check in catalog.checks:
        yield dg.AssetCheckSpec(check.name, asset=asset_key(check.table.key), description=check.description)
