"""Telling Dagster what the health record owes it: partitions, loaded files and the results of checks.

Each event is marked as reported only after it was taken, so a crash can repeat one, and cannot lose one.
"""

import secrets
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from itertools import islice
from typing import Any

import dagster as dg
from dagster._core.storage.event_log import SqliteEventLogStorage
from filelock import Timeout

from fr_assets.catalog.catalog import Catalog
from fr_assets.graph.built_in_checks import CheckKey
from fr_assets.health.look import Health
from fr_assets.health.problem import Problem, Severity
from fr_assets.health.unreported import result_of, unreported_checks, unreported_states
from fr_assets.home import Home
from fr_assets.orchestration.specs import asset_key
from fr_assets.resources.batching import chunks
from fr_assets.resources.health_record import State, Topic
from fr_assets.resources.ledger_schema import FileRecord, Partition
from fr_assets.resources.sql import fingerprint
from fr_assets.resources.table import Days, Grain, Table

Event = dg.AssetMaterialization | dg.AssetObservation | dg.AssetCheckEvaluation

EVENTS_PER_COMMIT = 100
FILES_PER_EVENT = 200
PROBLEMS_PER_CHECK = 20
INSTANCE = "dagster instance"
IDENTITY_KEY = "fr-assets/instance"
# What Dagster takes for the version of an asset that has none.
NO_DATA_VERSION = "INITIAL"


def is_adopted(home: Home, instance: dg.DagsterInstance) -> bool:
    return home.health.notes(Topic.LEDGER).get(INSTANCE) == _identity(instance)


def adopt_instance(home: Home, catalog: Catalog, instance: dg.DagsterInstance) -> None:
    """An instance that is new, or was not the last to be told, is told everything again, unless it is a throwaway."""
    if is_adopted(home, instance):
        return
    if not instance.is_ephemeral:
        home.health.report_again((table, Days()) for table in catalog.tables.values())
        home.health.replace_notes(Topic.REPORTED_CHECKS, {})
    home.health.note(Topic.LEDGER, {INSTANCE: _identity(instance)})


def _identity(instance: dg.DagsterInstance) -> str:
    if instance.is_ephemeral:
        return "ephemeral"
    storage = instance.daemon_cursor_storage
    if not (identity := storage.get_cursor_values({IDENTITY_KEY}).get(IDENTITY_KEY)):
        storage.set_cursor_values({IDENTITY_KEY: (identity := secrets.token_hex(8))})
    return identity


@dataclass
class Reporter:
    """Use it as the lake's writer."""

    home: Home
    catalog: Catalog
    instance: dg.DagsterInstance
    health: Health
    # Partitions and checks for which Dagster wants an event from this run, whether or not there is news.
    demanded: Mapping[Table, Collection[date]] = field(default_factory=dict)
    demanded_checks: Collection[CheckKey] = ()

    def events(self) -> Iterator[Event]:
        yield from self._observations()
        for step in self.catalog.steps:
            for table in step.outputs:
                yield from self._materializations(table)
        due = unreported_checks(self.home, self.catalog, self.health, self.demanded_checks)
        for some in chunks(list(due), EVENTS_PER_COMMIT):
            yield from (evaluation(key, due[key]) for key in some)
            self.home.health.note(Topic.REPORTED_CHECKS, {str(key): result_of(due[key]) for key in some})

    def _observations(self) -> Iterator[dg.AssetObservation]:
        if not (names := self.home.health.notes(Topic.UNREPORTED_FILES)):
            return
        records = self.home.ledger.files_named(names).values()
        for source in self.catalog.sources:
            for some in chunks([each for each in records if each.source == source.name], FILES_PER_EVENT):
                yield _observation(source.key, list(some))
                self.home.health.note(Topic.UNREPORTED_FILES, dict.fromkeys(each.filename for each in some))
        self.home.health.replace_notes(Topic.UNREPORTED_FILES, {})

    def _materializations(self, table: Table) -> Iterator[dg.AssetMaterialization]:
        health, catalog = self.home.health, self.catalog
        due = {
            each.partition: each
            for each in unreported_states(self.home, catalog, table, table.key in self.health.behind)
        }
        if demanded := self.demanded.get(table):
            span = Days(min(demanded), max(demanded))
            due |= {each.partition: each for each in health.states(table, days=span) if each.partition in demanded}
        if not due:
            return
        code, inputs = catalog.writers[table.key].code_version(table), self._input_tags(table)
        sources = [table] if table.store == "lake" else [catalog.tables[key] for key in catalog.parents[table.key]]
        held = [self.home.ledger.partitions(each) for each in sources]
        # Dagster hides a check's result once its asset has a later materialization.
        shown = health.notes(Topic.REPORTED_CHECKS)
        health.note(
            Topic.REPORTED_CHECKS,
            {str(key): "" for key in catalog.described_checks if key.asset == table.key and shown.get(str(key))},
        )
        for some in chunks([due[day] for day in sorted(due)], EVENTS_PER_COMMIT):
            versions = {each.partition: _data_version(table, each, held, code) for each in some}
            # Dagster would call their partitions unsynced, although the ledger knows whether they are.
            health.report_again(
                (child, Days(each.partition, table.grain.last_day(each.partition)))
                for each in some
                if versions[each.partition] != each.reported_data
                for child in catalog.children(table)
                if child.grain is not Grain.WHOLE or table.grain is Grain.WHOLE
            )
            yield from (_materialization(table, each, code, versions[each.partition], inputs) for each in some)
            health.update(
                ["unreported", "reported_code", "reported_data"],
                ((table.key, day, False, code, version) for day, version in versions.items()),
            )

    def _input_tags(self, table: Table) -> dict[str, str]:
        """Says that the table is in step with its inputs as Dagster now shows them."""
        tags = {}
        for parent in self.catalog.parents[table.key]:
            latest = self.instance.fetch_materializations(asset_key(parent), limit=1).records
            event = latest[0].asset_materialization if latest else None
            version = (event.tags or {}).get("dagster/data_version") if event else None
            tags[f"dagster/input_data_version/{parent}"] = version or NO_DATA_VERSION
            tags[f"dagster/input_event_pointer/{parent}"] = str(latest[0].storage_id) if latest else "NULL"
        return tags


def _data_version(table: Table, state: State, held: list[dict[date, Partition]], code: str) -> str | None:
    """From the content of the lake's partition or, for a store, of those that it is made from."""
    if not state.rows:
        return None
    days = list(held[0] | held[-1]) if table.grain is Grain.WHOLE else [state.partition]
    digests = [each[day].digests for each in held for day in days if day in each]
    return fingerprint(digests) if table.store == "lake" else fingerprint(digests, code, state.rows)


def _materialization(
    table: Table, state: State, code: str, version: str | None, inputs: Mapping[str, str]
) -> dg.AssetMaterialization:
    whole = table.grain is Grain.WHOLE
    metadata = {"dagster/row_count" if whole else "dagster/partition_row_count": state.rows, **(state.details or {})}
    why = None if state.rows else "0 rows: no file that is loaded gives it any input."
    tags = {**inputs, "dagster/code_version": code, "dagster/data_version_is_user_provided": "true"}
    return dg.AssetMaterialization(
        asset_key(table.key),
        why,
        metadata | ({"why it is empty": why} if why else {}),
        partition=None if whole else state.partition.isoformat(),
        tags=tags | ({"dagster/data_version": version} if version else {}),
    )


def _observation(source_key: str, loaded: list[FileRecord]) -> dg.AssetObservation:
    by_file = {
        each.filename: {
            "consumed": each.consumed,
            "ignored": sum(each.ignored.values()),
            "invalid": sum(each.invalid.values()),
        }
        for each in loaded
    }
    counts = {
        f"lines {name}": sum(each[name] for each in by_file.values()) for name in ("consumed", "ignored", "invalid")
    }
    listing = dg.MetadataValue.table([dg.TableRecord({"file": name, **lines}) for name, lines in by_file.items()])
    metadata: dict[str, Any] = {
        "files loaded": len(loaded),
        "last file": loaded[-1].filename,
        **counts,
        "files": listing,
    }
    return dg.AssetObservation(asset_key(source_key), metadata=metadata)


def evaluation(key: CheckKey, problems: list[Problem]) -> dg.AssetCheckEvaluation:
    # Not an AssetCheckResult, which Dagster cannot resolve in a step with both daily and monthly assets.
    lines = [f"{each.subject}: {each.message}" for each in problems[:PROBLEMS_PER_CHECK]]
    if rest := len(problems[PROBLEMS_PER_CHECK:]):
        lines.append(f"`fr-assets status --format json` lists {rest:,} more.")
    is_warning = problems and all(each.severity == Severity.WARNING for each in problems)
    return dg.AssetCheckEvaluation(
        asset_key=asset_key(key.asset),
        check_name=key.name,
        passed=not problems,
        description="\n\n".join(lines) or None,
        metadata={"problems": len(problems)},
        severity=dg.AssetCheckSeverity.WARN if is_warning else dg.AssetCheckSeverity.ERROR,
    )


def report_without_run(
    home: Home, catalog: Catalog, instance: dg.DagsterInstance, health: Health, most: int | None = None
) -> None:
    """If a run is going on, it is left to that."""
    if not health.is_complete:
        return
    with suppress(Timeout), home.lake.writing(wait=False):
        adopt_instance(home, catalog, instance)
        for event in islice(Reporter(home, catalog, instance, health).events(), most):
            instance.report_runless_asset_event(event)


@contextmanager
def event_log_kept_open(instance: dg.DagsterInstance, run_id: str) -> Iterator[None]:
    """Speeds up a run with many events.

    Dagster connects anew for each, and SQLite checkpoints its write-ahead log whenever the last connection closes.
    The UI's live log follows those checkpoints, so it shows the events in bursts.
    """
    with ExitStack() as connections:
        if isinstance(events := instance.event_log_storage, SqliteEventLogStorage):
            for shard in ("index", run_id):
                with suppress(sqlite3.Error):
                    connection = sqlite3.connect(events.path_for_shard(shard), timeout=0)
                    # The file is opened by the first statement.
                    connections.enter_context(closing(connection)).execute("PRAGMA schema_version").fetchall()
        yield
