"""The points at which a pipeline can extend the core's commands and servers. They are not public yet."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING

from fr_assets.graph.step import Step
from fr_assets.home import Home
from fr_assets.resources.table import Table

if TYPE_CHECKING:
    from fastapi import FastAPI

    from fr_assets.cli.session import Session
    from fr_assets.web.render import Renderer


class Hooks:
    """Each does nothing until a subclass overrides it."""

    # Folders in the home whose files define steps. `up` reloads when they change, and samples may be put there.
    folders: Collection[str] = ()
    # The top-level paths that `add_routes` takes, and the menu's links to them, by label.
    paths: Collection[str] = ()
    menu_links: Mapping[str, str] = MappingProxyType({})
    # The names of its tables and views in MySQL.
    mysql_names: Collection[str] = ()

    def steps_reading(self, tables: Sequence[Table], home_folder: Path) -> Sequence[Step]:
        """More steps, which may read the tables of any pipeline."""
        return ()

    def resolve_alias(self, name: str) -> str | None:
        """The key of the table that an alias stands for, such as a task's name."""
        return None

    def views(self, home: Home, live: bool, wanted: Callable[[str], bool]) -> Iterable[str]:
        """Statements that create more views of the lake. `query.views.view_statements` explains the arguments."""
        return ()

    def prepare_mysql_query(self, home: Home) -> None:
        """Called before a user's query of MySQL or its embedded stand-in."""

    def add_routes(self, app: "FastAPI", renderer: "Renderer") -> None:
        """Adds routes that are not report pages."""

    def migrate(self, session: "Session", dry_run: bool, drop_deprecated: bool) -> int:
        """Creates or upgrades the pipeline's tables in a store, and returns the exit status."""
        return 0

    def retractable(self, home: Home, names: Sequence[str]) -> list[str]:
        """Those of the names given to `retract` that are not raw files, and that this pipeline can take out."""
        return []

    def retract(self, home: Home, names: Sequence[str]) -> None:
        """Takes out what `retractable` returned."""
