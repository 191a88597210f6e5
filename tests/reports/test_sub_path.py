"""Addresses as a browser resolves them behind a proxy, which has another scheme, host and path than the server."""

import re
from urllib.parse import urljoin

import pytest

from tests.reports.conftest import serving
from tests.reports.pages import PAGES
from tests.reports.test_commands import run

PROXY = "https://example.org"
REDIRECTS = {
    "/": "/campaigns",
    "/traffic/": "/traffic",
    "/docs/": "/docs",
    "/traffic-loss/?server=a%26b": "/traffic-loss?server=a%26b",
    "/traffic/months.csv/": "/traffic/months.csv",
}


def assert_stays_under(top, get):
    for asked, meant in REDIRECTS.items():
        assert urljoin(top + asked, get(asked).headers["location"]) == top + meant
    for asked in ("/traffic", "/docs", "/no/such/page", "/no%2Fsuch", "/traffic/months.csv?count=x"):
        [styles] = re.findall(r'rel="stylesheet" href="([^"]*)"', get(asked).text)
        assert urljoin(top + asked, styles) == f"{top}/static/site.css"
    assert get("/static/site.css").status_code == get("/traffic/months.csv").status_code == 200
    [server] = get("/metrics/openapi.json").json()["servers"]
    assert urljoin(f"{top}/metrics/openapi.json", server["url"]) == f"{top}/metrics"


def test_a_proxy_that_strips_the_path_needs_no_setting(client):
    assert_stays_under(f"{PROXY}/a/b", client.get)
    for name in [page.name for page in PAGES] + ["docs"]:
        assert not re.findall(r'(?:href|src|action)="(?:/|\.\.|http://127)', client.get(f"/{name}").text)


@pytest.mark.parametrize("path", ["/a/b", "/traffic"])
def test_a_root_path_works_whether_or_not_the_proxy_strips_it(filled, path):
    with serving(filled, path) as client:
        assert_stays_under(PROXY + path, lambda asked: client.get(path + asked))
        assert client.get("/traffic").status_code == client.get("/traffic/months.csv").status_code == 200
        assert client.get("/").headers["location"] == f"{path}/campaigns"
        assert client.get("/a/b").headers.get("location") == ("/a/b/" if path == "/a/b" else None)


@pytest.mark.parametrize("path", ["/a/b", "/traffic", "/metrics"])
def test_a_forwarded_prefix_is_kept(client, path):
    def get(asked):
        return client.get(asked, headers={"X-Forwarded-Prefix": f"{path}/"})

    assert_stays_under(PROXY + path, get)
    # Such a proxy may also send the sub-path without its last slash to our top.
    assert urljoin(PROXY + path, get("/").headers["location"]) == f"{PROXY}{path}/campaigns"


@pytest.mark.parametrize("wrong", ["//example.com", "https://example.com", "/\\example.com", "/a/../b", "/a?b", "/%2f"])
def test_a_forwarded_prefix_that_is_no_plain_path_is_passed_over(client, wrong):
    assert client.get("/", headers={"X-Forwarded-Prefix": wrong}).headers["location"] == "campaigns"


def test_a_root_path_must_be_a_path(site):
    result = run(site, "serve", "--root-path", "https://example.org/reports")
    assert (result.exit_code, "is not a path such as /reports" in result.stderr) == (2, True)
