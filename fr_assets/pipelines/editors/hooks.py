"""What the editors pipeline adds to the core: its API, and its tables in the serving store."""

from types import MappingProxyType
from typing import TYPE_CHECKING

from fr_assets.catalog.hooks import Hooks
from fr_assets.pipelines.editors.serving import SERVED

if TYPE_CHECKING:
    from fastapi import FastAPI

    from fr_assets.cli.session import Session
    from fr_assets.web.render import Renderer


class EditorsHooks(Hooks):
    paths = ("metrics", "docs", "health")
    menu_links = MappingProxyType({"API": "docs"})

    def add_routes(self, app: "FastAPI", renderer: "Renderer") -> None:
        from fr_assets.pipelines.editors.api import add_api

        add_api(app, renderer)

    def migrate(self, session: "Session", dry_run: bool, drop_deprecated: bool) -> int:
        from fr_assets.cli.output import say

        home = session.home
        if dry_run:
            say(f"-- Whatever tables are missing in {home.serving.description} would be made.")
            return 0
        with home.lake.writing():
            home.serving.prepare(SERVED)
        say(f"{home.serving.description} is up to date.")
        return 0
