"""Building each pipeline from its package, so that one which fails takes only its dependants with it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fr_assets.catalog.validation import Names, check_declarations, check_graph
from fr_assets.discovery import PipelinePackage, collect_errors, find_packages
from fr_assets.ingest.tables import REJECTED_LINES
from fr_assets.pipeline import Pipeline, PipelineDeclaration
from fr_assets.resources.errors import DeclarationError
from fr_assets.resources.table import Table
from fr_assets.settings import Settings, pipeline_sections


@dataclass(frozen=True)
class Candidate:
    pipeline: Pipeline
    # Where an error sends the user.
    location: Path | str
    is_built_in: bool = False


def load_pipelines(
    settings: Settings, home_folder: Path, extra: Sequence[PipelineDeclaration]
) -> tuple[list[Pipeline], list[str]]:
    """The pipelines that work, and a sentence for each that does not. A fault in an `extra` one is raised."""
    packages = find_packages(home_folder)
    _, settings_errors = pipeline_sections(home_folder)
    errors, candidates = list(settings_errors.values()), []
    for package in packages:
        if package not in settings_errors:
            with collect_errors(f"The pipeline {package.name}", package.location, errors):
                candidates.append(_from_package(package, settings))
    candidates.sort(key=lambda each: (not each.is_built_in, each.pipeline.rank))

    names, accepted = Names(), []
    for candidate in candidates:
        with collect_errors(f"The pipeline {candidate.pipeline.name}", candidate.location, errors):
            check_declarations(candidate.pipeline)
            names.claim(candidate.pipeline)
            accepted.append(candidate)
    extra_pipelines = [_build(each, settings) for each in extra]
    for pipeline in extra_pipelines:
        check_declarations(pipeline)
        names.claim(pipeline)

    working = [*_drop_those_missing_inputs(accepted, extra_pipelines, errors), *extra_pipelines]
    tables = _tables_of(working)
    for pipeline in extra_pipelines:
        check_graph(pipeline, working, tables)
    return [replace(each, steps=[step.with_inputs_from(tables) for step in each.steps]) for each in working], errors


def _from_package(package: PipelinePackage, settings: Settings) -> Candidate:
    if (declared := package.load("assets", "pipeline")) is None:
        raise DeclarationError("it must be a folder with a file assets.py that defines `pipeline`")
    return Candidate(_build(declared, settings), Path(package.location, "assets.py"), package.is_built_in)


def _build(declared: PipelineDeclaration, settings: Settings) -> Pipeline:
    pipeline = declared(settings) if callable(declared) else declared
    if not isinstance(pipeline, Pipeline):
        raise DeclarationError("`pipeline` must be a Pipeline, or a function of the settings that returns one")
    # `rank` is checked now, so that a bad value fails only this pipeline.
    return replace(pipeline, rank=int(pipeline.rank))


def _drop_those_missing_inputs(candidates: list[Candidate], extra: list[Pipeline], errors: list[str]) -> list[Pipeline]:
    """Leaves out those that read a table which no pipeline makes, and then those that read theirs."""
    pipelines, complete = [*(each.pipeline for each in candidates), *extra], []
    tables = _tables_of(pipelines)
    for candidate in candidates:
        with collect_errors(f"The pipeline {candidate.pipeline.name}", candidate.location, errors):
            check_graph(candidate.pipeline, pipelines, tables)
            complete.append(candidate)
    if len(complete) < len(candidates):
        return _drop_those_missing_inputs(complete, extra, errors)
    return [each.pipeline for each in complete]


def _tables_of(pipelines: Sequence[Pipeline]) -> dict[str, Table]:
    return {table.key: table for table in (REJECTED_LINES, *(table for each in pipelines for table in each.tables))}
