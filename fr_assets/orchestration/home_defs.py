"""A user's own Dagster definitions, from the files in the home's `defs/` folder."""

import warnings
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

import dagster as dg

from fr_assets.discovery import DEFS_FOLDER, collect_errors
from fr_assets.orchestration.automation import after_update
from fr_assets.orchestration.home_imports import import_with_neighbours

Combine = Callable[[list["DefsFile"]], dg.Definitions]


@dataclass(frozen=True, eq=False)
class DefsFile:
    path: Path
    definitions: dg.Definitions


def with_home_defs(
    ours: dg.Definitions, tables: Collection[dg.AssetKey], home_folder: Path, sensor_seconds: int
) -> tuple[dg.Definitions, list[str]]:
    """Ours merged with the files that load, and a sentence for each that does not."""
    folder, errors = home_folder / DEFS_FOLDER, list[str]()
    files = []
    for path in sorted(folder.glob("[!._]*.py")):
        with collect_errors(f"{DEFS_FOLDER}/{path.name}", folder, errors):
            files.append(DefsFile(path, _definitions_in(path)))

    def combine(some: list[DefsFile]) -> dg.Definitions:
        merged = dg.Definitions.merge(ours, *(file.definitions for file in some))
        return _add_default_automation(merged, some, tables, sensor_seconds)

    files = _valid_together(combine, files, errors)
    return combine(files) if files else ours, errors


def _definitions_in(path: Path) -> dg.Definitions:
    """The file's `Definitions` or, if it has none, all its assets, checks, jobs, schedules and sensors."""
    module = import_with_neighbours(path)
    if whole := [each for each in vars(module).values() if isinstance(each, dg.Definitions)]:
        defs = getattr(module, "defs", None)
        return defs if isinstance(defs, dg.Definitions) else dg.Definitions.merge(*whole)
    with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
        return dg.load_definitions_from_module(module)


def _valid_together(combine: Combine, files: list[DefsFile], errors: list[str]) -> list[DefsFile]:
    """The files that Dagster accepts. Each trial takes most of a second, so all are first tried at once."""

    def error_of(accepted: list[DefsFile], file: DefsFile) -> list[str]:
        found: list[str] = []
        with collect_errors(f"{DEFS_FOLDER}/{file.path.name}", file.path, found):
            dg.Definitions.validate_loadable(combine([*accepted, file]))
        return found

    if not files or not error_of(files[:-1], files[-1]):
        return files
    accepted: list[DefsFile] = []
    # A file may need an asset or a resource of a later one, so those that fail are tried again.
    while True:
        count, failures = len(accepted), []
        for file in (each for each in files if each not in accepted):
            failures += (found := error_of(accepted, file))
            if not found:
                accepted.append(file)
        if len(accepted) == count:
            errors += failures
            return accepted


def _add_default_automation(
    merged: dg.Definitions, files: list[DefsFile], tables: Collection[dg.AssetKey], sensor_seconds: int
) -> dg.Definitions:
    """Gives `after_update()` and a sensor to the assets downstream of the tables, unless they have their own."""
    graph = merged.resolve_asset_graph()
    downstream = dg.AssetSelection.assets(*tables).downstream().materializable().resolve(graph) - set(tables)
    self_started = [file.definitions for file in files if file.definitions.sensors or file.definitions.schedules]
    for definitions in self_started:
        for asset in definitions.assets or ():
            downstream -= asset.keys if isinstance(asset, dg.AssetsDefinition) else set()

    def with_condition(spec: dg.AssetSpec) -> dg.AssetSpec:
        if spec.key in downstream and spec.automation_condition is None:
            return spec.replace_attributes(automation_condition=after_update())
        return spec

    # An asset is listed again by each file that imports it.
    assets = [
        dg.map_asset_specs(with_condition, [asset])[0]
        if isinstance(asset, dg.AssetsDefinition) and asset.keys & downstream
        else asset
        for asset in {id(asset): asset for asset in merged.assets or ()}.values()
    ]
    sensors, unwatched = list(merged.sensors or ()), set(downstream)
    # Dagster lets only one automation sensor watch an asset.
    for sensor in sensors:
        if isinstance(sensor, dg.AutomationConditionSensorDefinition):
            unwatched -= sensor.asset_selection.resolve(graph)
    if unwatched:
        sensors.append(
            dg.AutomationConditionSensorDefinition(
                "downstream_assets",
                target=dg.AssetSelection.assets(*sorted(unwatched)),
                description=f"Runs the assets in the home's {DEFS_FOLDER}/ after the tables that they read.",
                minimum_interval_seconds=sensor_seconds * 5,
                default_status=dg.DefaultSensorStatus.RUNNING,
            )
        )
    return dg.Definitions(
        assets=assets,
        sensors=sensors,
        schedules=merged.schedules,
        jobs=merged.jobs,
        resources=merged.resources,
        executor=merged.executor,
        loggers=merged.loggers,
        asset_checks=merged.asset_checks,
        metadata=merged.metadata,
    )
