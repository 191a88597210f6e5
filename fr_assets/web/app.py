"""The web application."""

from fastapi import FastAPI

from fr_assets.home import Home
from fr_assets.web.api import add_api
from fr_assets.web.routes import add_pages


def create_app(home: Home) -> FastAPI:
    app = FastAPI(title="fr-assets", docs_url=None, redoc_url=None)
    add_api(app, home)
    add_pages(app, home)
    return app
