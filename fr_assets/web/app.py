"""The web application: every pipeline's pages and routes, Data health, and its metrics."""

from fastapi import FastAPI, Request, Response

from fr_assets.catalog.catalog import Catalog
from fr_assets.health.page import DATA_HEALTH
from fr_assets.health.prometheus import CONTENT_TYPE, metrics
from fr_assets.home import Home
from fr_assets.web.render import Addresses, Renderer
from fr_assets.web.routes import add_pages
from fr_assets.web.sub_path import UnderSubPath


def create_app(home: Home, root_path: str = "") -> FastAPI:
    # FastAPI's own redirects would lose a proxy's host and sub-path.
    app = FastAPI(title="fr-assets", docs_url=None, redoc_url=None, redirect_slashes=False)
    app.add_middleware(UnderSubPath, app.router, root_path)
    catalog = Catalog(home.settings, home.folder)
    renderer = Renderer(home, catalog, [*catalog.pages, DATA_HEALTH], Addresses())
    # Opened now, since two threads that both came first would each open their own.
    _ = home.lake, home.duckdb
    for hooks in catalog.hooks:
        hooks.add_routes(app, renderer)

    def prometheus(_: Request) -> Response:
        return Response(metrics(home, catalog), media_type=CONTENT_TYPE)

    app.add_route("/prometheus", prometheus, include_in_schema=False)
    add_pages(app, renderer)
    return app
