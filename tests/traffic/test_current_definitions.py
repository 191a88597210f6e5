"""A day of 2025 with a line for each newer rule, from the files in `cases` to the tables and the export."""

from datetime import date
from pathlib import Path

import pytest

from tests.site import Site
from tests.traffic.logs import line, requests_by_line, rows_of, run_export, write_geoip

NETWORKS = {"81.2.69.0/24": {"country_code": "GB"}, "2001:218::/32": {"country_code": "JP"}}
LINES = {
    "tagged ismobile": {"access": "mobile", "wiki": "%wp:en", "is_view": True},
    "tagged debug": {"is_view": False},
    "Wikitech": {"is_view": True, "project": "wikimedia", "language": "wikitech"},
    "Wikifunctions": {"is_view": True, "project": "wikifunctions"},
    "an anniversary's site": {"is_view": False},
    "Wikipedia Zero": {"is_view": True, "wiki": "%wp:en", "project": "wikipedia", "language": "en"},
    "IPv4 with a port": {"country": "GB"},
    "IPv6 with a port": {"country": "JP"},
    "Google's app": {"origin": "google (by referer)", "referer_class": "search"},
    "t.co": {"origin": "t", "suffix": ".co", "referer_class": "social media"},
    "t.me": {"origin": "t", "suffix": ".me", "referer_class": "social media"},
    "Python": {"crawler": "Python Requests"},
    "Java": {"crawler": "Java"},
    "a phone named M bot": {"crawler": None, "device": "mobile"},
}


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("current"))
    site.settings["geoip_db"] = write_geoip(tmp_path_factory.mktemp("geoip") / "a.mmdb", NETWORKS)
    for path in Path(__file__).with_name("cases").iterdir():
        lines = path.read_text().splitlines()
        if path.name.startswith("sampled"):
            lines.append(line(time="2025-12-02T10:00:01", client="81.2.69.1", agent="-"))
        site.put(path.name, lines)
    site.run()
    return site


def test_lines(loaded):
    rows = requests_by_line(loaded)
    found = {case: {name: rows[n][name] for name in LINES[case]} for n, case in enumerate(LINES, 1)}
    assert found == LINES


def test_hourly_codes(loaded):
    assert loaded.rows("SELECT project, language, access, view_count FROM project_views_monthly ORDER BY ALL") == [
        ("wikifunctions", "www", "desktop", 70),
        ("wikimedia", "wikimania", "desktop", 14),
        ("wikimedia", "wikitech", "desktop", 9),
        ("wikipedia", "en", "desktop", 1000),
    ]
    assert loaded.rows("FROM rejected_lines") == []


def test_origins_keep_their_suffix(loaded):
    assert loaded.rows("SELECT origin_site, referer_class, sampled_count FROM traffic_origins_daily ORDER BY 1") == [
        ("google.com", "search", 1),
        ("no referer", "none", 12),
        ("t.co", "social media", 1),
        ("t.me", "social media", 1),
    ]


def test_every_request_is_a_persons_or_a_bots(loaded):
    assert loaded.rows("SELECT sum(sampled_count) FROM traffic_clients_daily") == [(12,)]
    crawlers = loaded.rows("SELECT crawler, sampled_count FROM traffic_crawlers_daily ORDER BY 1")
    assert crawlers == [("Java", 1), ("Python Requests", 1), ("no agent", 1)]


def test_export_keeps_the_old_codes_and_names(loaded, tmp_path):
    run_export(loaded, tmp_path, date(2025, 12, 2))
    day = tmp_path / "2025-12/2025-12-02"
    views = day / "public/SquidDataCountriesViews.csv"
    assert rows_of(views) == [
        ["bot=N", "%wp:en", "GB", "2"],
        ["bot=N", "wf:www", "GB", "1"],
        ["bot=N", "wm:wikitech", "GB", "1"],
        ["bot=N", "wp:en", "GB", "5"],
        ["bot=N", "wp:en", "JP", "1"],
        ["bot=Y", "wp:en", "GB", "3"],
    ]
    for folder in (day, day / "public"):
        assert (folder / "SquidDataCountries2.csv").read_text() == views.read_text()
    assert ["2025-12-02", "%wp", "en", "GB", "U", "2"] in rows_of(
        tmp_path / "SquidDataVisitsPerCountryPerWikiDaily.csv"
    )
    assert rows_of(day / "public/SquidDataOrigins.csv") == [
        ["external", "google (by referer)", ".com", "page", "1"],
        ["external", "no referer", "", "page", "12"],
        ["external", "t", ".co", "page", "1"],
        ["external", "t", ".me", "page", "1"],
    ]
    crawlers = rows_of(day / "public/SquidDataCrawlers.csv")
    assert [agent for *_, agent in crawlers] == ["Java/17.0.2", "python-requests/2.32.3"]
