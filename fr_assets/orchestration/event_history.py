"""Which events of old runs Dagster still needs to show each partition and check, and deleting the others.

What stays keeps its id, so no cursor of a sensor or an automation condition sees anything new.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import dagster as dg
import sqlalchemy as sa
from dagster._core.storage.event_log.schema import AssetCheckExecutionsTable as CHECKS
from dagster._core.storage.event_log.schema import AssetEventTagsTable as TAGS
from dagster._core.storage.event_log.schema import SqlEventLogStorageTable as EVENTS

from fr_assets.resources.batching import chunks

MATERIALIZATION = dg.DagsterEventType.ASSET_MATERIALIZATION.value
PLANNED = dg.DagsterEventType.ASSET_MATERIALIZATION_PLANNED.value
CHECK_RESULT = dg.DagsterEventType.ASSET_CHECK_EVALUATION.value
VALUES_PER_STATEMENT = 500

# An asset's key, as Dagster stores it, and a type of event.
Series = tuple[str, str]
Partition = str | None


def delete_superseded_events(connection: sa.Connection, run_ids: Sequence[str]) -> None:
    """Safe to repeat."""
    _delete_superseded_check_results(connection, run_ids)
    events = _events_of(connection, run_ids)
    needed: set[int] = set()
    for series, rows in _by_series(events).items():
        needed.update(_needed_events(connection, series, {row.partition for row in rows}, max(row.id for row in rows)))
    for ids in chunks([row.id for row in events if row.id not in needed], VALUES_PER_STATEMENT):
        connection.execute(TAGS.delete().where(TAGS.c.event_id.in_(ids)))
        connection.execute(EVENTS.delete().where(EVENTS.c.id.in_(ids)))


def runs_with_standing_failures(connection: sa.Connection, run_ids: Sequence[str]) -> set[str]:
    """Those that made the last attempt at a partition. Dagster shows it as failed only while that run exists."""
    found = set()
    for (asset, kind), rows in _by_series(_events_of(connection, run_ids)).items():
        if kind == PLANNED:
            partitions = {row.partition for row in rows}
            planned = _latest_ids(connection, (asset, PLANNED), partitions)
            written = _latest_ids(connection, (asset, MATERIALIZATION), partitions - {None})
            found |= {row.run_id for row in rows if row.id == planned[row.partition] > written.get(row.partition, 0)}
    return found


def _needed_events(
    connection: sa.Connection, series: Series, partitions: Collection[Partition], until: int
) -> Iterator[int]:
    """Of each partition: the first event, the latest, and those where the data version became or ceased to be today's.

    Dagster calls a child synced if its parent had today's version when the child was made, and looks that up in the
    parent's history. With these events, it gets the same answer for any moment.
    """
    latest, history = _latest_ids(connection, series, partitions), defaultdict(list)
    for condition in _in_partitions(series, partitions):
        query = sa.select(EVENTS.c.partition, EVENTS.c.id).where(condition, EVENTS.c.id <= until)
        for partition, event_id in connection.execute(query):
            history[partition].append(event_id)
    versions = _data_versions(connection, [*latest.values(), *(each for ids in history.values() for each in ids)])
    for partition, ids in history.items():
        was_current = None
        for event_id in sorted(ids):
            is_current = versions.get(event_id) == versions.get(latest[partition])
            if is_current != was_current or event_id == latest[partition]:
                yield event_id
            was_current = is_current


def _delete_superseded_check_results(connection: sa.Connection, run_ids: Sequence[str]) -> None:
    # The table of results has no index that starts with the run, so the events say which checks to look up.
    bodies = sa.select(EVENTS.c.event).where(EVENTS.c.run_id.in_(run_ids), _is_type_without_index(CHECK_RESULT))
    results = (json.loads(body)["dagster_event"]["event_specific_data"] for body in connection.scalars(bodies))
    superseded: list[int] = []
    for asset, name in {(dg.AssetKey(each["asset_key"]["path"]).to_string(), each["check_name"]) for each in results}:
        of_check = sa.select(CHECKS.c.id).where(CHECKS.c.asset_key == asset, CHECKS.c.check_name == name)
        if ids := sorted(connection.scalars(of_check.where(CHECKS.c.run_id.in_(run_ids)))):
            later = of_check.where(CHECKS.c.id > ids[-1], CHECKS.c.execution_status != "PLANNED")
            superseded += ids if connection.scalar(later.limit(1)) else ids[:-1]
    for some in chunks(superseded, VALUES_PER_STATEMENT):
        connection.execute(CHECKS.delete().where(CHECKS.c.id.in_(some)))


def _is_type_without_index(kind: str) -> sa.ColumnElement[bool]:
    """SQLite would otherwise read every run's events of that type, rather than go by the index of runs."""
    return sa.func.lower(EVENTS.c.dagster_event_type) == kind.lower()


def _events_of(connection: sa.Connection, run_ids: Sequence[str]) -> Sequence[Any]:
    columns = EVENTS.c["id", "run_id", "asset_key", "dagster_event_type", "partition"]
    return connection.execute(sa.select(*columns).where(EVENTS.c.run_id.in_(run_ids))).all()


def _by_series(events: Iterable[Any]) -> dict[Series, list[Any]]:
    grouped = defaultdict(list)
    for row in events:
        if row.asset_key:
            grouped[row.asset_key, row.dagster_event_type].append(row)
    return grouped


def _in_partitions(series: Series, partitions: Collection[Partition]) -> Iterator[sa.ColumnElement[bool]]:
    """Conditions that together match the series' events in these partitions."""
    in_series = sa.and_(EVENTS.c.asset_key == series[0], EVENTS.c.dagster_event_type == series[1])
    if None in partitions:
        yield in_series & EVENTS.c.partition.is_(None)
    for some in chunks([each for each in partitions if each is not None], VALUES_PER_STATEMENT):
        yield in_series & EVENTS.c.partition.in_(some)


def _latest_ids(connection: sa.Connection, series: Series, partitions: Collection[Partition]) -> dict[Partition, int]:
    found: dict[Partition, int] = {}
    # Every run adds to the events without a partition, and grouping would read them all.
    for condition in _in_partitions(series, {None} & set(partitions)):
        found[None] = connection.scalars(
            sa.select(EVENTS.c.id).where(condition).order_by(EVENTS.c.id.desc()).limit(1)
        ).one()
    latest = sa.select(EVENTS.c.partition, sa.func.max(EVENTS.c.id)).group_by(EVENTS.c.partition)
    for condition in _in_partitions(series, set(partitions) - {None}):
        found.update((partition, event_id) for partition, event_id in connection.execute(latest.where(condition)))
    return found


def _data_versions(connection: sa.Connection, event_ids: Sequence[int]) -> dict[int, str]:
    tags = sa.select(TAGS.c.event_id, TAGS.c.value).where(TAGS.c.key == "dagster/data_version")
    found = (
        connection.execute(tags.where(TAGS.c.event_id.in_(ids))) for ids in chunks(event_ids, VALUES_PER_STATEMENT)
    )
    return {event_id: version for rows in found for event_id, version in rows}
