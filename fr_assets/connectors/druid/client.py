"""Requests to Druid's router."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fr_assets.resources.errors import StoreError
from fr_assets.settings import Settings, secret
from fr_assets.settings.druid import parse_druid_url

if TYPE_CHECKING:
    from requests import Response

CONNECT_SECONDS, ANSWER_SECONDS, QUERY_SECONDS = 5, 15, 600
POLL_SECONDS = 0.25
LONGEST_CAUSE = 600
TASKS = "/druid/indexer/v1"
TASK_PREFIX = "fr_assets_"
ALL_TIME = "-146136543-09-08T08:23:32.096Z/146140482-04-24T15:36:27.903Z"


class Druid:
    def __init__(self, settings: Settings) -> None:
        self.address = parse_druid_url(secret(settings.druid_url) or "")
        self._task_seconds = settings.druid.task_seconds

    @contextmanager
    def _response(self, method: str, path: str, body: Any, seconds: float) -> Iterator["Response"]:
        # Not at the top, since every command imports this module for the declarations.
        import requests
        import urllib3

        url, timeout = self.address.url + path, (CONNECT_SECONDS, seconds)
        try:
            with requests.request(method, url, json=body, auth=self.address.login, timeout=timeout, stream=True) as got:
                if not got.ok:
                    raise _failure("Druid refused a request.", f"{got.status_code} {_cause_in(got)}")
                yield got
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            raise _failure("Cannot use Druid: check druid_url.", f"{_root_of(error)} ({self.address.url})") from None

    def ask(self, method: str, path: str, body: Any = None) -> Any:
        with self._response(method, path, body, ANSWER_SECONDS) as response:
            return response.json() if response.content else None

    def sql(self, query: str) -> list[list[Any]]:
        with self._response("POST", "/druid/v2/sql", {"query": query, "resultFormat": "array"}, QUERY_SECONDS) as got:
            return list(got.json())

    def sql_to_file(self, query: str, file: Path) -> None:
        """As JSON lines."""
        body = {"query": query, "resultFormat": "objectLines", "context": {"timeout": QUERY_SECONDS * 1000}}
        with self._response("POST", "/druid/v2/sql", body, QUERY_SECONDS) as response, file.open("wb") as target:
            response.raw.decode_content = True
            shutil.copyfileobj(response.raw, target)

    def used_segments(self, data_source: str, *, described: bool = False) -> list[Any]:
        """The ids of the segments that Druid is to serve, or all that it records of them."""
        path = f"/druid/coordinator/v1/metadata/datasources/{data_source}/segments{'?full' if described else ''}"
        return list(self.ask("POST", path, [ALL_TIME]))

    def served_segments(self, data_source: str, column: str) -> dict[str, tuple[str, ...]]:
        """By the id of each segment that queries see: a column's least and greatest value, if it has that column."""
        query = {
            "queryType": "segmentMetadata",
            "dataSource": data_source,
            "intervals": [ALL_TIME],
            "toInclude": {"type": "list", "columns": [column]},
            "analysisTypes": ["minmax"],
        }
        found = {each["id"]: each["columns"].get(column) for each in self.ask("POST", "/druid/v2", query)}
        return {name: (each["minValue"], each["maxValue"]) if each else () for name, each in found.items()}

    def drop(self, data_source: str, interval: str) -> None:
        self.ask("POST", f"/druid/coordinator/v1/datasources/{data_source}/markUnused", {"interval": interval})

    def unfinished_tasks(self, data_source: str) -> list[str]:
        paths = (f"{TASKS}/tasks?datasource={data_source}&state={each}" for each in ("waiting", "pending", "running"))
        return [task["id"] for path in paths for task in self.ask("GET", path)]

    def stop_task(self, task_id: str) -> None:
        with suppress(StoreError):  # it may have ended meanwhile
            self.ask("POST", f"{TASKS}/task/{task_id}/shutdown")

    def run_task(self, task: dict[str, Any]) -> None:
        def status() -> Any:
            return self.ask("GET", f"{TASKS}/task/{task['id']}/status")["status"]

        try:
            self.ask("POST", f"{TASKS}/task", task)
            if not wait_until(lambda: status()["status"] != "RUNNING", self._task_seconds):
                raise StoreError(
                    "A task of Druid's took longer than druid.task_seconds. Does Druid have a free worker?"
                )
        except BaseException:
            self.stop_task(task["id"])
            raise
        if (ended := status())["status"] != "SUCCESS":
            # Without its id, the same failure is the same problem, and is no new alert.
            cause = str(ended.get("errorMsg")).replace(task["id"], "...")
            raise _failure("A task failed, whose log is in Druid's console.", cause)


def wait_until(condition: Callable[[], object], seconds: float) -> bool:
    started = time.monotonic()
    while not condition():
        if (waited := time.monotonic() - started) > seconds:
            return False
        time.sleep(min(POLL_SECONDS + waited / 30, 5))
    return True


def _failure(sentence: str, cause: str) -> StoreError:
    return StoreError(f"{sentence} Druid says: {' '.join(cause.split())[:LONGEST_CAUSE].rstrip('.')}.")


def _cause_in(response: "Response") -> str:
    with suppress(ValueError, AttributeError):
        return str(response.json().get("errorMessage") or response.json().get("error") or response.reason)
    return response.reason


def _root_of(error: BaseException) -> str:
    """The outer ones name objects by their addresses in memory."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return "an answer that is not JSON" if isinstance(error, ValueError | StopIteration) else str(error)
