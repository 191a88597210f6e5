"""What a pipeline declares about itself."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from datetime import date
from pathlib import Path

from fr_assets.catalog.hooks import Hooks
from fr_assets.graph.step import Check, Step
from fr_assets.ingest.extract import Extract
from fr_assets.ingest.source import Source
from fr_assets.resources.table import INTERNAL, Table
from fr_assets.settings import Settings
from fr_assets.web.page import Page


@dataclass(frozen=True)
class Showcase:
    """A query whose result the demo prints: as a table or, if it has one column, as a line."""

    title: str
    query: str
    database: str = "lake"


@dataclass(frozen=True)
class Pipeline:
    """Raw files, the tables that are made from them, their checks and their pages.

    - `name`: its group in Dagster, and a name for `backfill --select`.
    - `first_day`: where its partitions start in Dagster while its data gives no day.
    - `steps`: its `Derived` tables, in any order.
    - `write_samples`: writes made-up raw files into a folder for `fr-assets demo`, the same bytes every time.
    - `rank`: lower ranks come first in the menu, and get a file whose name matches two sources.
    """

    name: str
    first_day: date
    sources: Sequence[Source] = ()
    steps: Sequence[Step] = ()
    checks: Sequence[Check] = ()
    write_samples: Callable[[Path], None] = lambda _: None
    showcases: Sequence[Showcase] = field(default=(), metadata=INTERNAL)
    _: KW_ONLY
    pages: Sequence[Page] = ()
    rank: int = 100
    hooks: Hooks = field(default_factory=Hooks, metadata=INTERNAL)
    # More rows for tables that its own sources fill, from the lines of other pipelines' sources.
    extracts: Sequence[Extract] = field(default=(), metadata=INTERNAL)

    @property
    def tables(self) -> list[Table]:
        # Several sources may fill one table.
        loaded = {id(table): table for source in self.sources for table in source.outputs}
        return [*loaded.values(), *(table for step in self.steps for table in step.outputs)]


# What a pipeline's `assets.py` defines as `pipeline`, and what `build_defs` takes.
PipelineDeclaration = Pipeline | Callable[[Settings], Pipeline]
