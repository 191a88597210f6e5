"""What an own site's log gives: pages, checks, and the fundraising tables."""

import re
from datetime import date

import pytest

from fr_assets.health.verify import verify
from fr_assets.resources.errors import UsageError
from fr_assets.resources.table import Days
from fr_assets.settings import load_settings
from fr_assets.web.static_site import write_site
from tests.access_logs.logs import BEACON, GOOGLEBOT, HOST, IPHONE, file_problems, line, load
from tests.reports.conftest import serving
from tests.reports.reading import downloaded, words
from tests.site import Site
from tests.traffic import logs as wikimedias

LINK = "/donate/?utm_source=B1&utm_campaign=C1&utm_medium=sitenotice"


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    geoip = tmp_path_factory.mktemp("geoip") / "countries.mmdb"
    wikimedias.write_geoip(geoip, {"203.0.113.0/24": {"country": {"iso_code": "NZ"}}})
    site = Site(tmp_path_factory.mktemp("own"), traffic={"sites": [HOST]}, geoip_db=geoip)
    october = [line("/wiki/Old", f"{day}/Oct/2025:12:00:00 +0000") for day in (20, 20, 21)]
    site.put("access.log.1", october)
    site.put(
        "access.log",
        [
            line("/wiki/Tomato?token=secret", who="203.0.113.9 - -", referer="https://example.com/?q=secret"),
            line("/wiki/Tomato", agent=IPHONE),
            line("/wiki/Tomato", agent=GOOGLEBOT),
            line("/<script>", referer=f"https://{HOST}/wiki/Tomato"),
            line("/logo.png", size=2000),
        ],
    )
    site.run()
    return site


def test_the_pages_speak_of_the_site_and_leave_out_the_rest(own):
    assert not own.problems()
    with serving(own) as client:
        for path in ("", "traffic", "traffic-loss", "traffic-countries"):
            assert client.get(f"/{path}", follow_redirects=True).url.path == "/traffic-sites"
        text = words(client, "traffic-sites")
        assert "Page views 3 by people, and 1 by bots On mobile 33.3% 1 views" in text
        assert f"Requests 5 to {HOST} Sent 2.4 kB" in text
        assert downloaded(client, "traffic-sites/pages") == [
            ["/wiki/Tomato", HOST, "2", str(2 / 3), "1"],
            ["/<script>", HOST, "1", str(1 / 3), "0"],
        ]
        assert downloaded(client, "traffic-sites/months") == [
            ["2025-12-01", "1", "", "3", "1", "5", "2400"],
            ["2025-10-01", "2", "1.5", "3", "0", "3", "300"],
        ]
        assert [row[:2] for row in downloaded(client, "traffic-sites/countries")] == [["--", "2"], ["NZ", "1"]]
        assert "The sites' own pages 1 25.0%" in words(client, "traffic-requests")


def test_the_static_site_has_nothing_personal_and_nothing_of_wikimedias(own, tmp_path):
    with own.open() as (home, catalog):
        write_site(home, catalog, [page for page in catalog.pages if page.public], tmp_path)
    assert {each.name for each in tmp_path.glob("*.html")} == {
        "index.html",
        "traffic-clients.html",
        "traffic-requests.html",
    }
    published = "".join(each.read_text() for each in [*tmp_path.glob("*.html"), *tmp_path.glob("csv/*")])
    assert "/wiki/Tomato" in published
    assert not re.findall(
        r"secret|203\.0\.113|198\.51\.100|Wikimedia|Wikistats|Message loss|sample|<td[^>]*>/<script>", published
    )


def test_the_export_takes_an_access_log_as_a_sample_of_all_requests(own, tmp_path):
    wikimedias.run_export(own, tmp_path, date(2025, 12, 2))
    assert wikimedias.rows_of(tmp_path / "2025-12/2025-12-02/public/SquidDataMethods.csv") == [["GET", "200", "5"]]


def test_the_first_run_says_what_to_set_and_a_log_that_counts_twice_is_found(site):
    views = [line(f"/p{n}", f"02/Dec/2025:12:00:0{n} +0000", referer=f"https://{HOST}/") for n in range(6)]
    site.put("access.log", views)
    site.put("anonymised/access.log", [each.replace("198.51.100.7", "198.51.100.0") for each in views])
    site.run()
    problems = site.problems()
    assert f'traffic.sites = ["{HOST}"]' in problems.pop("traffic.sites")
    assert "have 6 views in common" in problems.pop("traffic_pages_daily 2025-12-02")
    assert not problems

    site.run(retract=(site.status()["files"][0]["filename"],))
    site.settings["traffic"] = {"sites": [HOST]}
    site.run()
    assert not site.problems()
    assert site.rows("SELECT site, views FROM traffic_sites_daily") == [(HOST, 6)]


def test_an_own_host_counts_in_wikimedias_format_too(site):
    url = f"https://{HOST}/about?x=1"
    site.put(wikimedias.LOG, [wikimedias.line(url=url, sequence=1000 * n**3) for n in (1, 2, 3)])
    site.run()
    assert f"asked of {HOST}, which it does not list" in site.problems()["traffic.sites"]
    site.settings["traffic"] = {"sites": [HOST]}
    site.run()
    assert site.rows("SELECT site, page, views FROM traffic_pages_daily") == [(HOST, "/about", 3000)]
    assert not site.problems()


def test_a_misspelled_site_and_missing_days_are_found(site):
    site.settings["traffic"] = {"sites": [HOST, "shpo.example.org"]}
    hosts = [HOST] * 90 + ["shop.example.org"] * 10
    times = [f"{day}/Dec/2025:12:00:00 +0000" for day in (10, 13)]
    site.put("access.log", [line(time=time, who=f"{host} 203.0.113.9 - -") for time in times for host in hosts])
    site.run()
    problems = site.problems()
    assert problems.keys() == {"traffic.sites", "access logs after 2025-12-10"}
    assert "shop.example.org, which it does not list" in problems["traffic.sites"]
    assert "until 2025-12-13" in problems["access logs after 2025-12-10"]


def test_the_banner_test_takes_a_beacon_without_a_country(site):
    site.settings["traffic"] = {"sites": [HOST]}
    beacon = "/beacon/impression?campaign=Winter&banner={}&db=charity&uselang=en"
    site.put("access.log", [line(beacon.format(banner)) for banner in ("B1", "B2") * 50])
    banners = ["B1", "B2", "B2"]
    gifts = [
        f"{n},2025-12-02 12:10:00,{banner}.no-LP.cc,Winter,sitenotice,GB,{n},10" for n, banner in enumerate(banners, 1)
    ]
    site.put("donations.csv", ["id,ts,utm_source,utm_campaign,utm_medium,country,contribution_id,total_amount", *gifts])
    site.run()
    with serving(site) as client:
        assert "Impressions 100 from 100 logged Gifts 3 30.00 per 1,000" in words(client, "banner-test")


def test_sites_as_people_write_them(site, monkeypatch):
    (site.folder / "fr-assets.toml").write_text('traffic.sites = "https://Wiki.Example.org:8443/wiki/, bücher.example"')
    assert load_settings(site.folder).traffic.sites == [HOST, "xn--bcher-kva.example"]
    monkeypatch.setenv("FR_TRAFFIC__SITES", '["*.example.org"]')
    with pytest.raises(UsageError, match="is not a host name"):
        load_settings(site.folder)


def test_impressions_and_landings_reach_the_database_and_campaigns(site, mariadb_url):
    site.settings |= {"traffic": {"sites": [HOST]}, "mysql_url": mariadb_url}
    impressions = [
        line(BEACON, status=204),
        line(BEACON, status=403, method="POST"),
        line(BEACON.replace("/beacon/impression?", "/index.php?title=Special:RecordImpression&")),
    ]
    landings = [line(LINK), line(LINK.replace("/donate/", "/wiki/Give/Now") + "&country=Germany&contact_id=77")]
    neither = [
        line(BEACON, agent=GOOGLEBOT),
        line(BEACON, status=301),
        line(BEACON, who="other.example.net 203.0.113.9 - -"),
        line(LINK, status=301),
        line(LINK, status=404),
        line(LINK, agent=GOOGLEBOT),
        line("/donate/"),
        line("/pixel.gif?utm_source=B1"),
    ]
    log = site.put("access.log", [*impressions, line(BEACON.replace("=6", "=2.1")), *landings, *neither])
    site.put("access.log.1", [line("/no-campaign")])
    site.run()
    assert site.rows("SELECT banner, shown FROM banner_events ORDER BY line_number") == [
        *[("B1", True)] * 3,
        ("B1", False),
    ]
    assert site.rows("SELECT landingpage, project, country, contact_id FROM landing_events ORDER BY 1") == [
        ("/donate/", HOST, "XX", ""),
        ("Give/Now", HOST, "XX", "77"),
    ]
    assert site.rows("SELECT impressiontype FROM files", "pgehres") == [("access",)]
    assert not site.problems()

    with log.open("a") as file:
        file.write(line(BEACON) + "\n")
    site.run()
    assert site.rows("SELECT banner, sum(count) FROM bannerimpressions GROUP BY 1", "pgehres") == [("B1", 4)]
    with serving(site) as client:
        assert re.search(r"Impressions 4 .* Landing views 2 ", words(client, "campaigns", campaign="C1"))
    with site.open() as (home, catalog):
        assert not verify(home, catalog, catalog.tables.values(), Days(), print)
    assert not site.problems()


def test_an_invalid_impression_is_rejected_and_stays_a_request(site):
    bad = BEACON.replace("B1", "B-1")
    site.put("access.log", [line(BEACON), *[line(bad)] * 10, *[line()] * 300])
    [record] = load(site).loaded
    # One scanner's nonsense is a large share of a quiet log.
    site.put("access.log.1", [line("/quiet"), line(bad)])
    load(site)
    assert site.rows("SELECT DISTINCT reason, line FROM rejected_lines") == [
        ("for banner_events, banner does not match its pattern", bad)
    ]
    assert site.rows("SELECT count(*) FROM requests") == [(313,)]
    assert file_problems(site) == {
        f"{record.filename} for banner_events": "10 of its 11 lines for banner_events are invalid, mostly: "
        "banner does not match its pattern."
    }


def test_the_monthly_trend_leaves_out_the_day_that_is_still_filling(site):
    def views_a_day(day, count):
        site.put(f"access.log.{day}", [line(time=f"0{day}/Dec/2025:08:00:00 +0000")] * count)
        site.run()
        with serving(site) as client:
            return [row[2] for row in downloaded(client, "traffic-sites/months")]

    assert views_a_day(1, 9) == ["9.0"]
    assert views_a_day(2, 1) == ["9.0"]
