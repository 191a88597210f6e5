"""Building each pipeline from its package, so that one which fails takes only its dependants with it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from fr_assets.catalog.validation import Names, check_declarations, check_graph
from fr_assets.discovery import PipelinePackage, find_packages, reporting_failure
from fr_assets.ingest.tables import REJECTED_LINES
from fr_assets.pipeline import Pipeline, PipelineDeclaration
from fr_assets.resources.errors import DeclarationError
from fr_assets.resources.table import Table
from fr_assets.settings import Settings, pipeline_sections


@dataclass(frozen=True)
class Candidate:
    pipeline: Pipeline
    # Where an error sends the user.
    place: Path | str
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
            with reporting_failure(f"The pipeline {package.name}", package.place, errors):
                candidates.append(_from_package(package, settings))
    candidates.sort(key=lambda each: (not each.is_built_in, each.pipeline.rank))

    names, accepted = Names(), []
    for candidate in candidates:
        with reporting_failure(f"The pipeline {candidate.pipeline.name}", candidate.place, errors):
            check_declarations(candidate.pipeline)
            names.claim(candidate.pipeline)
            accepted.append(candidate)
    given = [_build(each, settings) for each in extra]
    for pipeline in given:
        check_declarations(pipeline)
        names.claim(pipeline)

    working = [*_with_all_inputs(accepted, given, errors), *given]
    tables = _tables_of(working)
    for pipeline in given:
        check_graph(pipeline, working, tables)
    return [replace(each, steps=[step.with_inputs_from(tables) for step in each.steps]) for each in working], errors


def _from_package(package: PipelinePackage, settings: Settings) -> Candidate:
    if (declared := package.load("assets", "pipeline")) is None:
        raise DeclarationError("it needs a file assets.py that defines `pipeline`")
    return Candidate(_build(declared, settings), Path(package.place, "assets.py"), package.is_built_in)


def _build(declared: PipelineDeclaration, settings: Settings) -> Pipeline:
    pipeline = declared(settings) if callable(declared) else declared
    if not isinstance(pipeline, Pipeline):
        raise DeclarationError("`pipeline` must be a Pipeline, or a function of the settings that returns one")
    # Raises here, and not in the sorting of all pipelines, if it is no number.
    return replace(pipeline, rank=int(pipeline.rank))


def _with_all_inputs(candidates: list[Candidate], given: list[Pipeline], errors: list[str]) -> list[Pipeline]:
    """Leaves out those that read a table which no pipeline makes, and then those that read theirs."""
    pipelines, complete = [*(each.pipeline for each in candidates), *given], []
    tables = _tables_of(pipelines)
    for candidate in candidates:
        with reporting_failure(f"The pipeline {candidate.pipeline.name}", candidate.place, errors):
            check_graph(candidate.pipeline, pipelines, tables)
            complete.append(candidate)
    if len(complete) < len(candidates):
        return _with_all_inputs(complete, given, errors)
    return [each.pipeline for each in complete]


def _tables_of(pipelines: Sequence[Pipeline]) -> dict[str, Table]:
    return {table.key: table for table in (REJECTED_LINES, *(table for each in pipelines for table in each.tables))}
