"""Every pipeline, joined into one graph."""

from fnmatch import fnmatchcase
from pathlib import Path

from fr_assets.backtrack.assets import Import, backtrack
from fr_assets.backtrack.tables import is_task_table, task_table_name
from fr_assets.editors.assets import editors
from fr_assets.fundraising.analysis.assets import analysis
from fr_assets.fundraising.assets import fundraising
from fr_assets.graph.graph import Graph
from fr_assets.ingest.checks import ingest_checks
from fr_assets.ingest.step import Ingest
from fr_assets.pipeline import Pipeline
from fr_assets.settings import Settings
from fr_assets.traffic.assets import traffic
from resources.errors import UsageError


def pipelines(settings: Settings, home_folder: Path, given: Import | None = None) -> list[Pipeline]:
    built_in = [fundraising(settings), analysis(settings), editors(settings), traffic(settings)]
    return [*built_in, backtrack(settings, home_folder, built_in, given)]


class Catalog(Graph):
    def __init__(self, settings: Settings, home_folder: Path, given: Import | None = None) -> None:
        self.pipelines = pipelines(settings, home_folder, given)
        self.sources = [source for pipeline in self.pipelines for source in pipeline.sources]
        self.ingest = Ingest(self.sources)
        steps = [self.ingest, *(step for pipeline in self.pipelines for step in pipeline.steps)]
        super().__init__(
            steps=sorted(steps, key=lambda step: not step.precedes_ingest),
            checks=[*ingest_checks(self.sources), *(check for each in self.pipelines for check in each.checks)],
        )
        # A task's columns vary by date, so its rows are read through `v_event_N` and `v_user_N` alone.
        self.lake_tables = [table for table in self.lake_tables if not is_task_table(table)]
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
            if not (matched := matched or self.tables.keys() & {task_table_name(given)}):
                raise UsageError(f"No table or pipeline is named {pattern!r}. The tables: {', '.join(self.tables)}.")
            selected |= matched
        return frozenset(selected)

    def _names_of(self, key: str) -> list[str]:
        table, pipeline = self.tables[key], self.pipeline_of.get(key)
        return [key, table.name, table.folder.partition("/")[0], pipeline.name if pipeline else key]
