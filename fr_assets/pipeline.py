"""What a pipeline declares about itself."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from fr_assets.graph.step import Check, Step
from fr_assets.ingest.source import Source
from resources.table import Table


@dataclass(frozen=True)
class Showcase:
    """A query whose result the demo prints."""

    title: str
    query: str
    database: str = "lake"


@dataclass(frozen=True)
class Pipeline:
    name: str
    # Where its partitions start.
    first_day: date
    sources: Sequence[Source]
    steps: Sequence[Step]
    checks: Sequence[Check] = ()
    # Writes the demo's raw files into a folder, and its tasks into `backtrack` there, the same bytes every time.
    write_samples: Callable[[Path], None] = lambda _: None
    showcases: Sequence[Showcase] = ()

    @property
    def tables(self) -> list[Table]:
        return [table for each in self.sources for table in each.outputs] + [
            table for each in self.steps for table in each.outputs
        ]
