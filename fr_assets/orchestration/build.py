"""The Dagster definitions: the one place that wires assets, checks, sensors, the schedule and resources."""

import logging
import os
from collections.abc import Sequence
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import dagster as dg

from fr_assets.catalog.catalog import Catalog
from fr_assets.discovery import home_folder
from fr_assets.health.broken_defs import note_broken_defs
from fr_assets.home import Home
from fr_assets.orchestration.assets import RUN_REQUEST, RunRequestResource, source_checks, table_assets
from fr_assets.orchestration.automation import (
    find_slow_work,
    find_work,
    health_sensor,
    purge_schedule,
    sensors,
    slow_sensor,
)
from fr_assets.orchestration.home_defs import with_home_defs
from fr_assets.orchestration.partitions import Spans, data_spans, partitions_of_table
from fr_assets.orchestration.specs import IO_MANAGER, load_error_specs, source_specs, table_specs
from fr_assets.pipeline import PipelineDeclaration
from fr_assets.resources.dagster_io import LakeIOManager
from fr_assets.resources.dagster_stores import CassandraResource, LakeResource, MySQLResource
from fr_assets.resources.errors import FrAssetsError, UsageError
from fr_assets.settings import Settings

# Set while the files in defs/ are imported, since they may call the functions below.
_being_built: ContextVar["_Loaded | None"] = ContextVar("the home whose definitions are being built", default=None)


@dataclass(frozen=True)
class _Loaded:
    folder: Path
    inbox: Path
    settings: Settings
    catalog: Catalog
    spans: Spans


def _load(home: str | os.PathLike[str] | None, extra: Sequence[PipelineDeclaration] = ()) -> _Loaded:
    with Home(home_folder(home)) as opened:
        catalog = Catalog(opened.settings, opened.folder, extra)
        return _Loaded(opened.folder, opened.inbox, opened.settings, catalog, data_spans(opened, catalog))


def build_defs(
    home: str | os.PathLike[str] | None = None, pipelines: Sequence[PipelineDeclaration] = ()
) -> dg.Definitions:
    """The Dagster definitions of a home: its tables, checks, sensors, schedule and resources, and its `defs/*.py`.

    `home` defaults to `FR_HOME`. `pipelines` join those that are installed or in the home; each is a `Pipeline`, or
    a function of the settings that returns one.
    """
    if _being_built.get():
        # A file in defs/ may merge ours into its own, as in any Dagster project. Ours are there already.
        return dg.Definitions()
    loaded = _load(home, pipelines)
    folder, settings, catalog = loaded.folder, loaded.settings, loaded.catalog
    tables, find = table_assets(catalog, loaded.spans), partial(find_work, folder, pipelines, catalog)
    watching = [*sensors(settings, tables, find), health_sensor(folder, pipelines, settings, loaded.spans)]
    if catalog.slow_steps:
        watching.append(slow_sensor(settings, tables, partial(find_slow_work, folder, pipelines, catalog)))
    ours = dg.Definitions(
        assets=[*source_specs(catalog, loaded.inbox), tables],
        asset_checks=[source_checks(catalog)],
        sensors=watching,
        schedules=[purge_schedule(find)],
        resources={
            RUN_REQUEST: RunRequestResource(partial(Home, folder, settings)),
            **_stores(folder, catalog, pipelines),
        },
        executor=dg.in_process_executor,
    )
    token = _being_built.set(loaded)
    try:
        definitions, defs_errors = with_home_defs(ours, tables.keys, folder, settings.sensor_seconds)
    finally:
        _being_built.reset(token)
    with suppress(FrAssetsError), Home(folder, settings) as opened:
        note_broken_defs(opened, defs_errors)
    errors = [*catalog.load_errors, *defs_errors]
    for error in errors:
        logging.getLogger(__name__).error("Error: %s", error)
    return dg.Definitions.merge(definitions, dg.Definitions(assets=load_error_specs(errors)))


def external_defs(home: str | os.PathLike[str] | None = None) -> dg.Definitions:
    """For another code location: the tables as external assets, which its assets can read, and the resources."""
    if _being_built.get():
        return dg.Definitions()
    loaded = _load(home)
    assets = [*source_specs(loaded.catalog, loaded.inbox), *table_specs(loaded.catalog, loaded.spans)]
    return dg.Definitions(assets=assets, resources=_stores(loaded.folder, loaded.catalog))


def partitions_of(table: str, home: str | os.PathLike[str] | None = None) -> dg.PartitionsDefinition[str] | None:
    """The partitions of a table's asset, for an asset of your own that is to have the same. None if it has none.

    `home` defaults to that of the file in `defs/` that asks, and elsewhere to `FR_HOME`.
    """
    loaded = (None if home else _being_built.get()) or _load(home)
    catalog = loaded.catalog
    if table not in catalog.tables:
        raise UsageError(f"No table is named {table!r}. The tables: {', '.join(catalog.tables)}.")
    return partitions_of_table(catalog, loaded.spans, table)


def _stores(folder: Path, catalog: Catalog, extra: Sequence[PipelineDeclaration] = ()) -> dict[str, object]:
    """The keys have a prefix, since Dagster cannot merge these with a user's own `mysql` or `lake`."""

    class Lake(LakeResource):
        __doc__ = LakeResource.__doc__
        pipelines = extra

    return {
        "fr_lake": Lake(home=str(folder)),
        "fr_mysql": MySQLResource(home=str(folder)),
        "fr_cassandra": CassandraResource(home=str(folder)),
        IO_MANAGER: LakeIOManager(folder, catalog.tables),
    }
