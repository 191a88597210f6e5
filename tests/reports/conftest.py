from contextlib import contextmanager
from threading import Thread

import httpx
import pytest
from playwright.sync_api import sync_playwright

from fr_assets.web.server import address_of, listen, server_for
from tests.reports.logs import filled_site, long_site, sparse_site
from tests.servers import UnavailableError, chromium, unavailable


@contextmanager
def serving(site, root_path=""):
    """A client of the real server."""
    with site.open() as (home, _), listen("127.0.0.1", 0) as listener:
        server = server_for(home, listener, root_path)
        thread = Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=address_of(listener), timeout=60, trust_env=False) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="package")
def filled(tmp_path_factory):
    return filled_site(tmp_path_factory.mktemp("filled"))


@pytest.fixture(scope="package")
def client(filled):
    with serving(filled) as client:
        yield client


@pytest.fixture(scope="package")
def long_client(tmp_path_factory):
    with serving(long_site(tmp_path_factory.mktemp("long"))) as client:
        yield client


@pytest.fixture(scope="package")
def sparse_client(tmp_path_factory):
    with serving(sparse_site(tmp_path_factory.mktemp("sparse"))) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    try:
        program = chromium()
    except UnavailableError as error:
        unavailable(str(error))
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)
