"""A feed fetches a source's records from another system, and keeps them as raw files in the inbox.

It writes as the lake's writer, just before the files are read, and only adds whole lines. From there on they are files
like any other.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from fr_assets.graph.step import Run
from fr_assets.home import Home
from fr_assets.ingest.source import Source

if TYPE_CHECKING:
    from fr_assets.health.problem import Problem


class Feed(ABC):
    # Its asset, which comes before the source's in the lineage.
    key: str
    kind: str
    description: str
    source: Source
    # The descriptions of the checks on that asset, by name.
    checks: Mapping[str, str]

    @abstractmethod
    def pending(self, home: Home) -> Mapping[str, str]:
        """A label and a fingerprint for each part that has more to fetch. Raises `StoreError` if it cannot tell."""

    @abstractmethod
    def fetch(self, run: Run) -> None:
        """Stopped at any point, it has lost and repeated nothing."""

    @abstractmethod
    def problems(self, home: Home) -> Iterator["Problem"]:
        """Raises `StoreError`, after those that it can tell alone, if the other system cannot be asked."""
