"""Serving under a proxy's sub-path. Links are relative, so only routing and redirects need to know about it."""

import re

from starlette.datastructures import Headers
from starlette.responses import RedirectResponse
from starlette.routing import Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

# No empty or dot segment, backslash, colon or escape, so that a redirect under it cannot lead to another host.
SUB_PATH = re.compile(r"(?:/[\w~-][\w.~-]{0,99}){1,20}", re.ASCII)


class UnderSubPath:
    """Sets ASGI's `root_path`, and redirects an address that has a slash too many or too few.

    The sub-path is `root_path`, whether or not the proxy strips it; else the `X-Forwarded-Prefix` that it has stripped.
    """

    def __init__(self, app: ASGIApp, router: Router, root_path: str) -> None:
        self._app, self._root_path = app, root_path
        self._paths = {route.path for route in router.routes if isinstance(route, Route)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app
        if scope["type"] == "http":
            root, path, raw_path = self._root_path or _forwarded_prefix(scope), scope["path"], scope["raw_path"]
            # Under the sub-path /traffic, the page /traffic must not be taken for the sub-path itself.
            if self._root_path and f"{path}/".startswith(f"{root}/") and path not in self._paths:
                path, raw_path = path[len(root) :], raw_path[len(root) :]
            scope = {**scope, "root_path": root, "path": root + path, "raw_path": root.encode() + raw_path}
            proper = path.rstrip("/") or "/"
            if proper != path and proper in self._paths:
                query = scope["query_string"].decode("latin-1")
                answer = redirect(scope, proper[1:] + (query and f"?{query}"))
        await answer(scope, receive, send)


def way_to_root(scope: Scope) -> str:
    """The relative address of our top, from the one that was asked for. An escaped slash starts no folder."""
    depth: int = scope["raw_path"].count(b"/") - scope["root_path"].count("/") - 1
    return "../" * depth


def redirect(scope: Scope, address: str) -> RedirectResponse:
    """To an address under our top. It names no host or scheme, since the proxy's are not ours."""
    root = scope["root_path"]
    return RedirectResponse(f"{root}/{address}" if root else way_to_root(scope) + address)


def _forwarded_prefix(scope: Scope) -> str:
    prefix = Headers(scope=scope).get("x-forwarded-prefix", "").removesuffix("/")
    return prefix if SUB_PATH.fullmatch(prefix) else ""
