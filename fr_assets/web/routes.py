"""The routes of the report pages."""

import logging
from collections.abc import Callable
from functools import partial
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

from fr_assets.resources.errors import FrAssetsError, UsageError
from fr_assets.web.coverage import days_with_data
from fr_assets.web.filters import FormError, Query
from fr_assets.web.page import Page, Section
from fr_assets.web.render import STATIC, TEMPLATES, Renderer
from fr_assets.web.sub_path import redirect, way_to_root
from fr_assets.web.vega import vega_bundle

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def add_pages(app: FastAPI, renderer: Renderer) -> None:
    home, pages = renderer.home, renderer.pages

    def first_filled_page(request: Request) -> Response:
        page = next((page for page in pages if days_with_data(home, page.tables)), pages[0])
        return redirect(request.scope, page.name)

    app.add_route("/", first_filled_page, include_in_schema=False)
    app.add_route("/static/vega.js", _vega, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=STATIC))
    for page in pages:
        app.add_route(f"/{page.name}", _answer(renderer, page), include_in_schema=False)
        for section in page.sections:
            app.add_route(f"/{page.name}/{section.name}.csv", _answer(renderer, page, section), include_in_schema=False)
    app.add_exception_handler(HTTPStatus.NOT_FOUND, partial(_not_found, renderer))


def _answer(renderer: Renderer, page: Page, section: Section | None = None) -> Callable[[Request], Response]:
    def answer(request: Request) -> Response:
        given = {name: request.query_params.getlist(name) for name in request.query_params}
        try:
            if section is None and page.gives_way_to and not page.applies(renderer.home):
                return redirect(request.scope, page.gives_way_to)
            if section is None:
                return _page(renderer, page, given)
            download = {"Content-Disposition": f'attachment; filename="{page.name}-{section.name}.csv"'}
            return Response(renderer.csv(page, section, given), 200, HEADERS | download, "text/csv")
        except UsageError as error:
            return _error(renderer, request, HTTPStatus.BAD_REQUEST, "This address has a mistake", str(error), page)
        except FrAssetsError as error:
            # Only to the log, since the cause may name hosts and files.
            logging.getLogger(__name__).warning("The page %s failed: %s", page.name, error)
            advice = "Try again later. The server's log has the cause."
            return _error(renderer, request, HTTPStatus.SERVICE_UNAVAILABLE, "The data cannot be read just now", advice)
        except Exception as error:  # the page may be a user's
            cause = str(error).partition("\n")[0]
            logging.getLogger(__name__).error("The page %s failed: %s: %s", page.name, type(error).__name__, cause)
            advice = "The server's log has the cause."
            return _error(renderer, request, HTTPStatus.INTERNAL_SERVER_ERROR, "This page has a fault", advice)

    return answer


def _page(renderer: Renderer, page: Page, given: Query) -> Response:
    try:
        return HTMLResponse(renderer.html(page, given), headers=HEADERS)
    except FormError as error:
        return HTMLResponse(renderer.form(page, error), HTTPStatus.BAD_REQUEST, HEADERS)


def _vega(_: Request) -> Response:
    return Response(vega_bundle(), headers={"Cache-Control": "max-age=86400"}, media_type="text/javascript")


def _not_found(renderer: Renderer, request: Request, _: Exception) -> Response:
    return _error(
        renderer, request, HTTPStatus.NOT_FOUND, "There is no such page", "The menu above has all the reports."
    )


def _error(
    renderer: Renderer, request: Request, status: int, title: str, message: str, page: Page | None = None
) -> Response:
    context = renderer.frame(page) | {"root": way_to_root(request.scope)}
    return HTMLResponse(
        TEMPLATES.get_template("error.html").render(context, title=title, message=message), status, HEADERS
    )
