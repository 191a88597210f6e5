"""Asset and check specs, made from the declarations of sources, tables and checks."""

import warnings
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import dagster as dg

from fr_assets.catalog.catalog import Catalog
from fr_assets.orchestration.partitions import Spans, partitions_of_table
from fr_assets.resources.table import Grain, Table

KINDS = {"lake": {"parquet", "duckdb"}, "pgehres": {"mysql"}}
SHARED_GROUP = "ingest"
IO_MANAGER = "fr_lake_io_manager"


def asset_key(key: str) -> dg.AssetKey:
    return dg.AssetKey(key.split("/"))


def load_error_specs(errors: Sequence[str]) -> list[dg.AssetSpec]:
    """An asset for each pipeline or file that is left out, so that the lineage graph says what is missing from it."""
    return [
        dg.AssetSpec(["left_out", f"error_{number}"], description=error, group_name="left_out")
        for number, error in enumerate(errors, 1)
    ]


def source_specs(catalog: Catalog, inbox: Path) -> Iterator[dg.AssetSpec]:
    for feed in catalog.feeds:
        group = catalog.pipeline_of[feed.source.key].name
        yield dg.AssetSpec(asset_key(feed.key), description=feed.description, group_name=group, kinds={feed.kind})
    for source in catalog.sources:
        yield dg.AssetSpec(
            asset_key(source.key),
            description=f"{source.description}\n\nPut files named like `{source.example}` into `{inbox}`.",
            group_name=catalog.pipeline_of[source.key].name,
            kinds={"file"},
            deps=[asset_key(feed.key) for feed in catalog.feeds if feed.source is source],
            metadata={
                "inbox": dg.MetadataValue.path(inbox),
                "example name": source.example,
                "name pattern": source.pattern,
            },
        )


def table_specs(catalog: Catalog, spans: Spans) -> Iterator[dg.AssetSpec]:
    for key, table in catalog.tables.items():
        columns = [dg.TableColumn(each.name, each.type, each.description) for each in table.columns]
        yield dg.AssetSpec(
            asset_key(key),
            description=table.description,
            deps=[_dependency(table, catalog.tables.get(parent), parent) for parent in catalog.parents[key]],
            group_name=_group(catalog, table),
            kinds=KINDS.get(table.store, {table.store}),
            partitions_def=partitions_of_table(catalog, spans, key),
            code_version=catalog.writers[key].code_version(table),
            metadata={"dagster/column_schema": dg.TableSchema(columns), "dagster/table_name": table.name},
            skippable=True,
        ).with_io_manager_key(IO_MANAGER)


def _group(catalog: Catalog, table: Table) -> str:
    """The graph labels a node with the end of its key, so a copy that is named like its table gets a box of its own."""
    if not (pipeline := catalog.pipeline_of.get(table.key)):
        return SHARED_GROUP
    is_namesake = table.store != "lake" and table.name in catalog.tables
    return f"{pipeline.name}/{table.store}" if is_namesake else pipeline.name


def _dependency(table: Table, parent: Table | None, parent_key: str) -> dg.AssetDep:
    """The mapping only orders a backfill. What a partition really reads is in its fingerprint."""
    if parent is None or Grain.WHOLE in (table.grain, parent.grain):
        return dg.AssetDep(asset_key(parent_key))
    # The open month has days that do not exist yet.
    with warnings.catch_warnings(action="ignore", category=dg.BetaWarning):
        mapping = dg.TimeWindowPartitionMapping(allow_nonexistent_upstream_partitions=True)
    return dg.AssetDep(asset_key(parent_key), partition_mapping=mapping)


def check_specs(catalog: Catalog, assets: Collection[str]) -> Iterator[dg.AssetCheckSpec]:
    for key, description in catalog.described_checks.items():
        if key.asset in assets:
            yield dg.AssetCheckSpec(key.name, asset=asset_key(key.asset), description=description)
