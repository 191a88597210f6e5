"""Every pipeline that loads, joined into one graph. A broken one is left out, with a sentence that says why."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from fr_assets.catalog.connected import iceberg_steps, topic_feeds
from fr_assets.catalog.loading import load_pipelines
from fr_assets.graph.built_in_checks import DESCRIPTIONS, CheckKey, built_in_checks
from fr_assets.graph.checking import key_of
from fr_assets.graph.graph import Graph
from fr_assets.ingest.overlap import overlap_checks
from fr_assets.ingest.step import Ingest
from fr_assets.ingest.tables import REJECTED_LINES
from fr_assets.pipeline import Pipeline, PipelineDeclaration
from fr_assets.resources.errors import UsageError
from fr_assets.settings import Settings


class Catalog(Graph):
    def __init__(
        self,
        settings: Settings,
        home_folder: Path,
        extra: Sequence[PipelineDeclaration] = (),
        replacing: Pipeline | None = None,
    ) -> None:
        """`extra` pipelines join those that are found; `replacing` stands in for the one of its name."""
        loaded, load_errors = load_pipelines(settings, home_folder, extra)
        loaded = [replacing if replacing and replacing.name == each.name else each for each in loaded]
        declared = [table for pipeline in loaded for table in pipeline.tables]
        to_iceberg = iceberg_steps(settings, [REJECTED_LINES, *declared], load_errors)
        self.pipelines = [
            replace(
                each,
                steps=[
                    *(step for step in each.steps if step.is_set_up(settings)),
                    *each.hooks.steps_reading(declared, home_folder),
                    *(to_iceberg.pop(table) for table in each.tables if table in to_iceberg),
                ],
            )
            for each in loaded
        ]
        self.hooks = [pipeline.hooks for pipeline in self.pipelines]
        self.pages = [page for pipeline in self.pipelines for page in pipeline.pages]
        extracts = [extract for pipeline in self.pipelines for extract in pipeline.extracts]
        self.sources = [source.with_extracts(extracts) for pipeline in self.pipelines for source in pipeline.sources]
        self.feeds = topic_feeds(settings, self.sources, load_errors)
        self.ingest = Ingest(self.sources, self.feeds)
        steps = [self.ingest, *(step for pipeline in self.pipelines for step in pipeline.steps), *to_iceberg.values()]
        super().__init__(
            steps=sorted(steps, key=lambda step: not step.precedes_ingest),
            checks=[*(check for each in self.pipelines for check in each.checks), *overlap_checks(self.sources)],
            load_errors=load_errors,
        )
        # Every check with its description, the built-in ones too.
        self.described_checks = {key_of(check): check.description for check in self.checks} | {
            key: DESCRIPTIONS[key.name] for key in built_in_checks(self.tables.values(), self.sources)
        }
        for feed in self.feeds:
            self.described_checks |= {CheckKey(feed.key, name): text for name, text in feed.checks.items()}
        self.queryable_tables = [table for table in self.lake_tables if table.queryable]
        # The pipeline of each asset, by key. `rejected_lines` belongs to none.
        self.pipeline_of: dict[str, Pipeline] = {}
        for pipeline in self.pipelines:
            self.pipeline_of |= {each.key: pipeline for each in pipeline.tables}
            self.pipeline_of |= {source.key: pipeline for source in pipeline.sources}

    def select(self, patterns: str) -> frozenset[str]:
        """The keys of the tables that a list of names or wildcards stands for: by key, table, pipeline or task."""
        selected = set()
        for given in patterns.replace(",", " ").split() or [patterns]:
            pattern = given.lower()
            matched = {key for key in self.tables if any(fnmatchcase(name, pattern) for name in self._names_of(key))}
            if not (matched := matched or self.tables.keys() & {hooks.resolve_alias(given) for hooks in self.hooks}):
                raise UsageError(f"No table or pipeline is named {pattern!r}. The tables: {', '.join(self.tables)}.")
            selected |= matched
        return frozenset(selected)

    def _names_of(self, key: str) -> list[str]:
        table, pipeline = self.tables[key], self.pipeline_of.get(key)
        return [key, table.name, table.top_folder, pipeline.name if pipeline else key]
