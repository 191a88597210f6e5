"""What Dagster's UI shows of a home, read as its web server reads it."""

import dagster as dg
from dagster._core.asset_graph_view.asset_graph_view import AssetGraphView
from dagster._core.definitions.data_version import CachingStaleStatusResolver


def open_instance(site):
    return dg.DagsterInstance.from_config(str(site.folder / "dagster"))


def rows_shown(instance, key):
    """The row count in each partition's latest event."""
    records = instance.fetch_materializations(dg.AssetKey.from_user_string(key), limit=10_000, ascending=True).records
    events = [each.asset_materialization for each in records]
    return {
        e.partition: e.metadata["dagster/partition_row_count" if e.partition else "dagster/row_count"].value
        for e in events
    }


def failed_checks(instance, catalog):
    """The description of each check whose latest result is not a pass, by asset and name."""
    keys = [dg.AssetCheckKey(dg.AssetKey.from_user_string(each.asset), each.name) for each in catalog.described_checks]
    latest = instance.event_log_storage.get_latest_asset_check_execution_by_key(keys)
    return {
        (key.asset_key.to_user_string(), key.name): getattr(record.evaluation, "description", None)
        for key, record in latest.items()
        if record.status.name != "SUCCEEDED"
    }


def failed_partitions(instance, key):
    storage, asset = instance.event_log_storage, dg.AssetKey.from_user_string(key)
    attempts = storage.get_latest_asset_partition_materialization_attempts_without_materializations(asset)
    return {day for day, (run_id, _) in attempts.items() if instance.get_run_by_id(run_id).is_failure}


def unsynced(instance, definitions):
    """The keys of the assets that have a partition with this label."""
    graph = definitions.resolve_asset_graph()
    resolver = CachingStaleStatusResolver(instance, graph, AssetGraphView.for_test(definitions, instance))
    return {
        key.to_user_string()
        for key in graph.materializable_asset_keys
        for partition in (instance.get_materialized_partitions(key) if graph.get(key).is_partitioned else [None])
        if resolver.get_stale_causes(key, partition)
    }


def latest_events(instance, key):
    """Each partition's latest materialization, with its id."""
    records = instance.fetch_materializations(dg.AssetKey.from_user_string(key), limit=10_000, ascending=True).records
    return {each.partition_key: each for each in records}


def checks_shown(instance, keys):
    return instance.event_log_storage.get_latest_asset_check_execution_by_key(keys)
