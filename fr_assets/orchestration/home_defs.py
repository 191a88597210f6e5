"""A user's own Dagster definitions, from `defs/*.py` in the home. A file that does not load is left out."""

import sys
import warnings
from collections.abc import Collection
from contextvars import ContextVar
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import dagster as dg

from fr_assets.discovery import DEFS_FOLDER, as_package, reporting_failure
from fr_assets.orchestration.automation import after_update

_loading = ContextVar("loading the home's definitions", default=False)


@dataclass(frozen=True, eq=False)
class DefsFile:
    path: Path
    definitions: dg.Definitions


def is_loading_home_defs() -> bool:
    return _loading.get()


def with_home_defs(
    ours: dg.Definitions, tables: Collection[dg.AssetKey], home_folder: Path, sensor_seconds: int
) -> tuple[dg.Definitions, list[str]]:
    """Ours merged with the files that load, and a sentence for each that does not."""
    folder, errors = home_folder / DEFS_FOLDER, list[str]()
    files = []
    for path in sorted(folder.glob("[!._]*.py")):
        with reporting_failure(f"{DEFS_FOLDER}/{path.name}", folder, errors):
            files.append(DefsFile(path, _definitions_in(path)))
    if not (files := _valid_together(ours, files, errors)):
        return ours, errors
    return _automated(_merged(ours, files), files, tables, sensor_seconds), errors


def _definitions_in(path: Path) -> dg.Definitions:
    """The file's `Definitions` or, if it has none, all its assets, checks, jobs, schedules and sensors."""
    if str(path.parent) not in sys.path:
        # Last, so that a file can import its neighbours and cannot hide a library.
        sys.path.append(str(path.parent))
    token = _loading.set(True)
    try:
        module = import_module(f"{as_package(path.parent)}.{path.stem}")
    finally:
        _loading.reset(token)
    if whole := [each for each in vars(module).values() if isinstance(each, dg.Definitions)]:
        defs = getattr(module, "defs", None)
        return defs if isinstance(defs, dg.Definitions) else dg.Definitions.merge(*whole)
    with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
        return dg.load_definitions_from_module(module)


def _merged(ours: dg.Definitions, files: list[DefsFile]) -> dg.Definitions:
    return dg.Definitions.merge(ours, *(file.definitions for file in files))


def _valid_together(ours: dg.Definitions, files: list[DefsFile], errors: list[str]) -> list[DefsFile]:
    """The files that Dagster accepts. Each trial takes most of a second, so all are first tried at once."""

    def error_of(accepted: list[DefsFile], file: DefsFile) -> list[str]:
        found: list[str] = []
        with reporting_failure(f"{DEFS_FOLDER}/{file.path.name}", file.path, found):
            dg.Definitions.validate_loadable(_merged(ours, [*accepted, file]))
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


def _automated(
    merged: dg.Definitions, files: list[DefsFile], tables: Collection[dg.AssetKey], sensor_seconds: int
) -> dg.Definitions:
    """Has each asset that is made from our tables run after them, unless its file says when it runs."""
    graph = merged.resolve_asset_graph()
    downstream = dg.AssetSelection.assets(*tables).downstream().materializable().resolve(graph) - set(tables)
    self_started = [file.definitions for file in files if file.definitions.sensors or file.definitions.schedules]
    for definitions in self_started:
        for asset in definitions.assets or ():
            downstream -= asset.keys if isinstance(asset, dg.AssetsDefinition) else set()
    if not downstream:
        return merged

    def with_condition(spec: dg.AssetSpec) -> dg.AssetSpec:
        if spec.key in downstream and spec.automation_condition is None:
            return spec.replace_attributes(automation_condition=after_update())
        return spec

    sensor = dg.AutomationConditionSensorDefinition(
        "downstream_assets",
        target=dg.AssetSelection.assets(*sorted(downstream)),
        description=f"Runs the assets in the home's {DEFS_FOLDER}/ after the tables that they read.",
        minimum_interval_seconds=sensor_seconds * 5,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
        return dg.Definitions.merge(
            merged.map_resolved_asset_specs(func=with_condition), dg.Definitions(sensors=[sensor])
        )
