"""The editor metrics API: its routes, its errors, its health route and its description."""

import logging
import re
from datetime import date, timedelta
from http import HTTPStatus
from importlib.resources import files
from typing import Annotated, Any, Literal, TypeVar

from fastapi import APIRouter, Depends, FastAPI, Path, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.routing import APIRoute
from pydantic import BaseModel, BeforeValidator
from starlette.exceptions import HTTPException
from starlette.routing import Mount

from fr_assets.pipelines.editors import metrics, responses, serving
from fr_assets.pipelines.editors.examples import example_from
from fr_assets.pipelines.editors.metrics import Granularity, PageType, Summary
from fr_assets.pipelines.editors.responses import Asked, EditCount, Items, RankedPage, ViewCount
from fr_assets.pipelines.editors.settings import EditorsSettings
from fr_assets.resources.errors import FrAssetsError
from fr_assets.resources.serving import ServingStore
from fr_assets.resources.table import Days
from fr_assets.web.render import TEMPLATES, Renderer
from fr_assets.web.routes import HEADERS

Found = TypeVar("Found")

PREFIX = "/metrics"
PROBLEM_JSON = "application/problem+json"
DESCRIPTION = (
    "Each editor's edits, and the views of the pages that they have edited. Days are UTC, and both ends of a range "
    "of days are included. {} Counts of 0 are left out. Each series repeats its request as its context."
)
# By the setting `editors.monthly_end`.
MONTHLY_RULES = {
    "included": (
        "A monthly series has each month that the range touches, whole. Wikimedia's own client instead takes its end "
        "as the first month not counted: the setting editors.monthly_end = excluded gives that rule."
    ),
    "excluded": (
        "The end of a monthly series is in the first month not counted, as Wikimedia's own client takes it, since the "
        "setting editors.monthly_end is excluded."
    ),
}
END = "The last day, as YYYYMMDD. For a monthly series, see the rule at the top."
# The table that each route reads, from which its example comes.
EXAMPLES_FROM = {
    "edits": serving.EDITS_PER_EDITOR,
    "pageviews": serving.PAGEVIEWS_PER_EDITOR,
    "top_pages": serving.TOP_PAGES_PER_EDITOR,
    "summary": serving.EDITS_PER_EDITOR,
}


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    method: str
    uri: str


CAUSES = {
    "400": "A parameter is wrong.",
    "404": "The editor has no data in the range.",
    "503": "The store is down.",
    # Without a default response, FastAPI would document its own 422.
    "default": "Any other error.",
}
PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"description": cause, "content": {PROBLEM_JSON: {"schema": Problem.model_json_schema()}}}
    for status, cause in CAUSES.items()
}


def _digits(text: str) -> str:
    """pydantic alone would also take +1, 1.0 and 1_000."""
    if not re.fullmatch(r"[0-9]+", text):
        raise ValueError("Input should be a whole number")
    return text


Editor = Annotated[
    int,
    Path(alias="id", ge=1, le=metrics.MAX_EDITOR_ID, description="The editor's central id.", examples=[1]),
    BeforeValidator(_digits),
]


async def _days(
    start: Annotated[str, Path(description="The first day, as YYYYMMDD.", examples=["20251201"])],
    end: Annotated[str, Path(description=END, examples=["20251231"])],
) -> Days:
    days = Days(_day("start", start), _day("end", end))
    if days.first > days.last:
        raise HTTPException(400, "start is after end.")
    return days


def _day(name: str, text: str) -> date:
    try:
        return date.fromisoformat(_digits(text) if len(text) == len("YYYYMMDD") else "")
    except ValueError:
        raise HTTPException(400, f"{name}: Input should be a day as YYYYMMDD.") from None


async def _store(request: Request) -> ServingStore:
    store: ServingStore = request.app.state.store
    return store


Range = Annotated[Days, Depends(_days)]
Store = Annotated[ServingStore, Depends(_store)]
routes = APIRouter(responses=PROBLEMS)


def _counted(request: Request, asked: Asked) -> Days:
    if asked.granularity == "daily" or request.app.state.monthly_end == "included":
        return Days(asked.start, asked.end)
    if (first_not_counted := asked.end.replace(day=1)) <= asked.start:
        raise HTTPException(
            400, "end: It is in the first month not counted, so it must be in a later month than start."
        )
    return Days(asked.start, first_not_counted - timedelta(days=1))


@routes.get("/edits/v3/per_editor/{id}/{page_type}/{granularity}/{start}/{end}")
def edits(
    request: Request, editor: Editor, page_type: PageType, granularity: Granularity, days: Range, store: Store
) -> Items[EditCount]:
    """The editor's edits on all wikis, by day or month."""
    asked = Asked(editor, granularity, days.first, days.last)
    counts = metrics.edits(store, editor, _counted(request, asked), granularity, page_type)
    return responses.edit_counts(_found(counts), asked, page_type)


@routes.get("/pageviews/v3/per_editor/{id}/{granularity}/{start}/{end}")
def pageviews(
    request: Request, editor: Editor, granularity: Granularity, days: Range, store: Store
) -> Items[ViewCount]:
    """Views of the pages that the editor had edited by the day of the view, by day or month."""
    asked = Asked(editor, granularity, days.first, days.last)
    return responses.view_counts(_found(metrics.views(store, editor, _counted(request, asked), granularity)), asked)


@routes.get("/pageviews/v3/top_pages_per_editor/{id}/{granularity}/{start}/{end}")
def top_pages(
    request: Request, editor: Editor, granularity: Literal["monthly"], days: Range, store: Store
) -> Items[RankedPage]:
    """The most viewed of the editor's pages in each month. Equal counts share a rank."""
    asked = Asked(editor, granularity, days.first, days.last)
    return responses.ranked_pages(_found(metrics.top_pages(store, editor, _counted(request, asked))), asked)


@routes.get("/editors/v1/summary/{id}/{start}/{end}")
def summary(editor: Editor, days: Range, store: Store) -> Summary:
    """Total edits, days edited, the longest streak of days with an edit, and total views."""
    totals = metrics.summary(store, editor, days)
    return _found(None if totals.is_empty else totals)


def _found(result: Found | None) -> Found:
    if not result:
        raise HTTPException(404, "The editor has no data in this range.")
    return result


async def _problem(request: Request, error: Exception) -> JSONResponse:
    headers = None
    if isinstance(error, HTTPException):
        status, detail, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, RequestValidationError):
        wrong = (f"{each['loc'][-1]}: {each['msg'].removeprefix('Value error, ')}." for each in error.errors())
        status, detail = 400, " ".join(wrong)
    else:
        # The cause goes only to the log, since it may name hosts and files.
        logging.getLogger(__name__).warning("%s", error)
        status, detail = 503, "The store cannot be read: try again later. The server's log has the cause."
    title, method = HTTPStatus(status).phrase, request.method.lower()
    problem = Problem(title=title, status=status, detail=detail, method=method, uri=request.url.path)
    return JSONResponse(problem.model_dump(), status, headers, media_type=PROBLEM_JSON)


def _examples(store: ServingStore) -> dict[str, dict[str, str] | None] | None:
    """By each route's path; None if the store cannot be read."""
    try:
        found = {table.name: example_from(store, table) for table in serving.SERVED}
    except FrAssetsError as error:
        logging.getLogger(__name__).warning("%s", error)
        return None
    return {each.path: found[EXAMPLES_FROM[each.name].name] for each in routes.routes if isinstance(each, APIRoute)}


def add_api(app: FastAPI, renderer: Renderer) -> None:
    """Mounts the API as a separate application, so that its errors are problem JSON and the pages' errors are not."""
    store, monthly_end = renderer.home.serving, renderer.home.settings.section(EditorsSettings).monthly_end
    api = FastAPI(
        title="Editor metrics",
        description=DESCRIPTION.format(MONTHLY_RULES[monthly_end]),
        version="1",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        # Relative to the description's own address, so that it holds under any proxy's sub-path.
        servers=[{"url": f"..{PREFIX}"}],
        root_path_in_servers=False,
        exception_handlers=dict.fromkeys((HTTPException, RequestValidationError, FrAssetsError), _problem),
    )
    api.state.store, api.state.monthly_end = store, monthly_end
    api.include_router(routes)
    mount = Mount(PREFIX, api)
    # Without DOTALL, a path with a line feed in a parameter would fall through to the pages.
    mount.path_regex = re.compile(mount.path_regex.pattern, re.DOTALL)
    app.routes.append(mount)

    @app.get("/health", include_in_schema=False)
    async def health(request: Request) -> JSONResponse:
        try:
            await run_in_threadpool(metrics.edits, store, 0, Days())
        except FrAssetsError as error:
            return await _problem(request, error)
        return JSONResponse({"status": "ok"})

    @app.get("/docs", include_in_schema=False)
    def docs() -> HTMLResponse:
        # FastAPI's own page loads its scripts from other hosts.
        template = TEMPLATES.from_string(files(__package__).joinpath("api.html").read_text(encoding="utf-8"))
        page = template.render(
            renderer.frame(), current_link="API", api=api.openapi(), prefix=PREFIX, examples=_examples(store)
        )
        return HTMLResponse(page, headers=HEADERS)
