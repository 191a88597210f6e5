"""The mistakes in a pipeline that would otherwise harm other pipelines, or lose its rows in silence."""

import keyword
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date

import duckdb

from fr_assets.graph.built_in_checks import built_in_checks
from fr_assets.graph.checking import key_of
from fr_assets.graph.step import Check, Step
from fr_assets.ingest.lines import TextLines
from fr_assets.ingest.raw_file import Refused, filename_of
from fr_assets.ingest.source import Source
from fr_assets.ingest.tables import REJECTED_LINES
from fr_assets.pipeline import Pipeline
from fr_assets.resources.errors import DeclarationError
from fr_assets.resources.sql import Sql
from fr_assets.resources.table import Grain, Table
from fr_assets.web.page import Page

# Fit for a folder, for SQL and for Dagster.
NAME = re.compile(r"[a-z][a-z0-9_]{0,99}")
NAME_RULE = "lower-case letters, digits and underscores, starting with a letter"
RESERVED_BY_DAGSTER = {
    *keyword.kwlist,
    *"bool dict float int str type conf config context meta".split(),
    *"input output arg_dict input_arg_dict output_arg_dict".split(),
}
PAGE_NAME = re.compile(r"[a-z][a-z0-9_-]{0,99}")
CORE = "fr-assets itself"
CORE_NAMES = (
    ("table", REJECTED_LINES.name),
    ("pipeline", "ingest"),
    *(("page", name) for name in ("data-health", "prometheus", "static")),
)


class Names:
    """The names that the pipelines so far have taken."""

    def __init__(self) -> None:
        self._owners = dict.fromkeys(CORE_NAMES, CORE)
        self._sources: list[Source] = []

    def claim(self, pipeline: Pipeline) -> None:
        """Takes all of a pipeline's names or, if one is taken, none."""
        claimed: dict[tuple[str, str], str] = {}
        for kind, name in _names_of(pipeline):
            if (kind, name) in claimed:
                raise DeclarationError(f"it declares the {kind} {name} twice")
            if owner := self._owners.get((kind, name)):
                raise DeclarationError(f"the {kind} name {name} is taken by {owner}")
            claimed[kind, name] = f"the pipeline {pipeline.name}"
        sources = [*self._sources, *pipeline.sources]
        for source in (each for each in pipeline.sources if not each.is_rotated):
            _check_not_shadowed(source, sources)
        self._owners |= claimed
        self._sources = sources


def _names_of(pipeline: Pipeline) -> Iterator[tuple[str, str]]:
    tables = pipeline.tables
    yield "pipeline", pipeline.name
    yield from (("table", table.key) for table in tables)
    yield from (("table", name) for name in {table.top_folder for table in tables if table.location})
    yield from (("source", source.name) for source in pipeline.sources)
    yield from (("page", name) for name in (*(page.name for page in pipeline.pages), *pipeline.hooks.paths))
    checks = [*built_in_checks(tables, pipeline.sources), *map(key_of, pipeline.checks)]
    yield from (("check", str(check)) for check in checks)
    # Dagster names the inputs and outputs of its one op so: the check `daily` of `gifts` is `gifts_daily`.
    keys = [*(each.key for each in tables), *(each.key for each in pipeline.sources)]
    keys += [f"{check.asset}_{check.name}" for check in checks]
    yield from (("Dagster output", key.replace("/", "__")) for key in keys)


def _check_not_shadowed(source: Source, sources: Sequence[Source]) -> None:
    """A file goes to the first source that matches, so an earlier pattern can hide a later one."""
    taker = None
    with suppress(Refused):
        taker = next((each for each in sources if each.read_name(filename_of(source.example))), None)
    if taker is None:
        raise DeclarationError(f"the pattern of {source.name} does not fit its example, {source.example}")
    if taker is not source:
        raise DeclarationError(f"files like {source.example} go to the source {taker.name}, not to {source.name}")


def check_declarations(pipeline: Pipeline) -> None:
    """What can be told from the pipeline alone."""
    _check_name("pipeline", pipeline.name)
    if type(pipeline.first_day) is not date:
        raise DeclarationError("its first_day must be a datetime.date")
    for field, kind in {"sources": Source, "steps": Step, "checks": Check, "pages": Page}.items():
        if wrong := [each for each in getattr(pipeline, field) if not isinstance(each, kind)]:
            raise DeclarationError(f"a {type(wrong[0]).__name__} does not belong among its {field}")
    for source in pipeline.sources:
        _check_name("source", source.name)
        if not source.outputs:
            raise DeclarationError(f"the source {source.name} has no outputs")
        if source.line_by_line and not isinstance(source.reader, TextLines):
            raise DeclarationError(f"the source {source.name} is line_by_line, so it needs TextLines or JsonLines")
        # Reads the SQL files, so that a missing one shows now.
        _ = source.rules
    for table in pipeline.tables:
        _check_table(table)
    _check_types(pipeline.tables)
    for check in pipeline.checks:
        _check_name("check", check.name)
    for page in pipeline.pages:
        _check_page(page)


def _check_name(kind: str, name: str) -> None:
    if not NAME.fullmatch(name):
        raise DeclarationError(f"the {kind} name {name!r} must be {NAME_RULE}")
    if name in RESERVED_BY_DAGSTER:
        raise DeclarationError(f"the {kind} name {name!r} is reserved by Dagster")


def _check_table(table: Table) -> None:
    _check_name("table", table.name)
    _check_name("store", table.store)
    names = [name.lower() for name in table.column_names]
    if not names or len(set(names)) < len(names):
        raise DeclarationError(f"the table {table.name} needs columns, each with a name of its own")
    if not isinstance(table.grain, Grain):
        raise DeclarationError(f"the grain of {table.name} must be Grain.DAY, Grain.MONTH or Grain.WHOLE")
    kinds = {column.name: column.type.upper() for column in table.columns}
    if table.time_column and (table.grain is not Grain.DAY or kinds.get(table.time_column) != "TIMESTAMP"):
        raise DeclarationError(f"the time_column of {table.name} must be a TIMESTAMP column of a daily table")


def _check_types(tables: Sequence[Table]) -> None:
    """Asks DuckDB once for each type, which hundreds of columns may share."""
    in_lake = (table for table in tables if table.store == "lake")
    examples = {column.type: f"{table.name}.{column.name}" for table in in_lake for column in table.columns}
    for kind, column in examples.items():
        try:
            duckdb.sqltype(kind)
        except duckdb.Error:
            raise DeclarationError(f"{column} has the unknown type {kind}") from None


def _check_page(page: Page) -> None:
    for name in (page.name, *(section.name for section in page.sections)):
        if not PAGE_NAME.fullmatch(name):
            raise DeclarationError(f"{name!r} is part of an address, so it must be {NAME_RULE}, or hyphens")
    if private := [table.name for table in page.tables if table.private]:
        raise DeclarationError(f"the page {page.name} must not read the private table {private[0]}")
    for section in page.sections:
        if isinstance(section.rows, Sql):
            _ = section.rows.text


def check_graph(pipeline: Pipeline, pipelines: Sequence[Pipeline], tables: Mapping[str, Table]) -> None:
    """Whether all that the pipeline reads exists, and none of its tables is made from itself."""
    parents = {table.key: step.parents(table) for each in pipelines for step in each.steps for table in step.outputs}
    for table in pipeline.tables:
        ancestors = set(parents.get(table.key, ()))
        if unknown := sorted(ancestors - tables.keys()):
            raise DeclarationError(f"{table.key} reads {unknown[0]}, which no working pipeline makes")
        if table.store == "lake" and (stored := sorted(key for key in ancestors if tables[key].store != "lake")):
            raise DeclarationError(f"{table.key} reads {stored[0]}, which is not in the lake")
        while more := {parent for key in ancestors for parent in parents.get(key, ())} - ancestors:
            ancestors |= more
        if table.key in ancestors:
            raise DeclarationError(f"{table.key} is made from itself, directly or through other tables")
    used = [*(check.table for check in pipeline.checks), *(table for page in pipeline.pages for table in page.tables)]
    if unknown := sorted({table.key for table in used} - tables.keys()):
        raise DeclarationError(f"a check or a page uses {unknown[0]}, which no source or step makes")
