"""Agreement with the requests that Wikimedia labelled for its own tests, and with its list of wikis."""

import csv
import os
from pathlib import Path

import pytest

from tests.site import real_logs
from tests.traffic.logs import LOG, line

FOLDER = os.environ.get("FR_TEST_REFINERY")
pytestmark = pytest.mark.skipif(not FOLDER, reason="Set FR_TEST_REFINERY to a folder: docs/traffic.md says of what.")
# On the allow list, but not in the list of wikis.
NO_WIKIS = {"wikipedia", "wikimedia", "commons.wikipedia", "incubator.wikipedia", "outreach.wikipedia"}
NO_WIKIS |= {"fixcopyright.wikimedia", "in-tech.wikimedia"}


def labelled(name):
    """The files have no quoting, and spaces around their fields."""
    lines = Path(FOLDER, name).read_text(encoding="utf-8").splitlines()
    header, *rows = ([field.strip() for field in text.split(",")] for text in lines)
    return [dict(zip(header, row, strict=True)) for row in rows]


def allow_list():
    rows = (text.split("\t") for text in Path(FOLDER, "allowlist.tsv").read_text().splitlines())
    return {value for kind, value, *_ in rows if kind == "project"}


def verdicts(site, lines, column):
    site.put(LOG, lines)
    site.run(selection=frozenset({"requests"}))
    return [verdict for (verdict,) in site.rows(f"SELECT {column} FROM requests ORDER BY line_number")]


def logged(case):
    path, query = (case[name] if case[name] != "-" else "" for name in ("uri_path", "uri_query"))
    return line(
        url=f"https://{case['uri_host']}{path}{'?' * bool(query)}{query.removeprefix('?')}",
        status=f"hit/{case['http_status']}",
        mime=case["content_type"],
        agent=case["user_agent"],
        analytics=case["x_analytics_header"] or "-",
    )


def test_page_views(site):
    cases = labelled("pageview_test_data.csv")
    found = verdicts(site, [logged(case) for case in cases], "is_view")
    assert not [case for case, is_view in zip(cases, found, strict=True) if is_view != (case["is_pageview"] == "true")]


def test_spiders(site):
    cases = labelled("isSpider_test_data.csv")
    found = verdicts(site, [line(agent=case["user_agent"]) for case in cases], "crawler IS NOT NULL")
    assert not [case for case, is_bot in zip(cases, found, strict=True) if is_bot != (case["isSpider"] == "true")]


def test_wikis_count_if_they_are_on_the_allow_list(site):
    with (real_logs("editors") / "wikis.tsv").open(encoding="utf-8") as file:
        wikis = {row["domain_name"] for row in csv.DictReader(file, delimiter="\t")}
    allowed = allow_list()
    hosts = sorted(wikis | {f"{name}.org" for name in allowed})
    found = verdicts(site, [line(url=f"https://{host}/wiki/A") for host in hosts], "is_view")
    names = [host.removeprefix("www.").removesuffix(".org") for host in hosts]
    assert {name for name, is_view in zip(names, found, strict=True) if is_view != (name in allowed)} == NO_WIKIS
