"""Connects through whichever listed host answers first. The driver would wait out each silent one in turn."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from cassandra import UnresolvableContactPoints
from cassandra.cluster import NoHostAvailable

# A healthy host answers within this, so that usually only one is tried.
HEAD_START_SECONDS = 0.5


def connect_to_any(hosts: Sequence[str], cluster_at: Callable[[str], Any]) -> Any:
    """A driver session, which learns of the other nodes from the host that answered."""
    untried = list(hosts)
    attempts: dict[Future[Any], str] = {}
    errors: dict[str, BaseException] = {}
    try:
        while untried or attempts:
            if untried:
                attempt: Future[Any] = Future()
                attempts[attempt] = host = untried.pop(0)
                threading.Thread(target=_connect, args=(cluster_at, host, attempt), daemon=True).start()
            for attempt in wait(attempts, HEAD_START_SECONDS if untried else None, FIRST_COMPLETED).done:
                host = attempts.pop(attempt)
                try:
                    return attempt.result()
                except NoHostAvailable as error:
                    errors |= error.errors if isinstance(error.errors, dict) else {}
                except UnresolvableContactPoints as error:
                    errors[host] = error
        raise NoHostAvailable("Unable to connect to any servers", errors)
    finally:
        for attempt in attempts:
            attempt.add_done_callback(_shut_down)


def _connect(cluster_at: Callable[[str], Any], host: str, attempt: Future[Any]) -> None:
    cluster = None
    try:
        cluster = cluster_at(host)
        attempt.set_result(cluster.connect())
    except BaseException as error:
        attempt.set_exception(error)
        if cluster:
            cluster.shutdown()


def _shut_down(attempt: Future[Any]) -> None:
    if not attempt.exception():
        attempt.result().cluster.shutdown()
