"""Activity, performance and reach, with the faults that earlier loaders shipped."""

import json
from datetime import date, datetime
from decimal import Decimal
from urllib.parse import urlencode

import pytest

from tests.analysis.files import HEADER
from tests.events import banner, banner_file, landing, landing_file
from tests.site import Site


def request(url, sequence, dt="2025-12-02T00:01:02Z", **parameters):
    target = f"https://{url}?{urlencode(parameters)}"
    return "\t".join(["cp1", str(sequence), dt, "1e-05", "-", "hit/200", "0", "GET", target, *"---", "Firefox", *"--"])


def beacon(sequence, dt="2025-12-02T00:01:02Z", **fields):
    return request("en.wikipedia.org/beacon/impression", sequence, dt, **banner(**fields)["event"])


def visit(sequence, dt, **parameters):
    return request("donate.wikimedia.org/wiki/Special:LandingPage", sequence, dt, **parameters)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Each case has a campaign of its own."""
    site = Site(tmp_path_factory.mktemp("counts"))
    tried = json.dumps([{"campaign": "First", "statusCode": "2.10"}, {"campaign": "Last", "statusCode": "6"}])
    site.put(
        banner_file(),
        [
            *(banner(campaign="Rates", impressionEventSampleRate=rate) for rate in (0.5, 0.5, "Infinity", None)),
            banner(campaign="Unwanted", capsule={"userAgent": {"is_bot": True}}),
            banner(campaign="Unwanted", dt="-"),
            banner(campaign="Unwanted", debug=True),
            *[banner(campaign="Resent", capsule={"uuid": "u1"})] * 2,
            banner(campaign="Last", campaignStatuses=tried),
            banner("2025-12-02T00:01:59.9Z", campaign="100%", uselang="nb", db="nowiktionary", region="03", bucket=2,
                   device="iphone", anonymous=False, statusCode="2", reason="close", banner=""),
            banner(campaign="Both"),
            banner("2025-12-02T00:02:00Z", campaign="Both"),
            banner(campaign="Match", banner="b_cnt"),
            *(banner("2025-12-03T00:00:00Z", db=db) for db in ("enwiki", "commonswiki", "nlwiki", "zh_yuewiki")),
            banner("2025-12-03T00:00:00Z", statusCode="2.1"),
        ],
    )  # fmt: skip
    site.put(banner_file("20251202-003000", percent=30), [banner(campaign="Thirds")] * 3 + [banner(campaign="Rates")])
    site.put(
        "beaconImpressions-sampled100.tsv.20251202-001500.log.gz",
        [
            beacon(1, campaign="Both"),
            beacon(2**40, campaign="Old", statusCode="", result="show"),
            beacon(3, campaign="Old", statusCode="", result="hide", reason="waitdate"),
        ],
    )
    site.put(landing_file(), [landing(utm_source="B_CNT ", utm_campaign="MATCH", country="US")])
    site.put(
        "donations.csv",
        [
            HEADER,
            "2025-12-02 10:00,B_Cnt.no-LP.cc,match,sitenotice,US,1,0.10",
            "2025-12-02 11:00,b_cnt_optIn1.no-LP.cc,Match,sitenotice,US,2,0.20",
            "2025-12-02 11:00,b_cnt.no-LP.cc,Match,sitenotice,US,,9.00",
        ],
    )
    views = {"en.wikipedia": 100, "commons.wikimedia": 50, "nl.wikimedia": 5, "zh-yue.wikipedia": 20, "de.wikipedia": 9}
    site.put("pageviews-20251203-user", [f"{project} Page 1 desktop {n} A{n}" for project, n in views.items()])
    site.put(
        "pageview_hourly-20251203.tsv",
        [
            "project\tpage_id\tagent_type\tview_count\tyear\tmonth\tday\thour",
            *(f"en.wikipedia\t1\tuser\t{n}\t2025\t12\t3\t{n}" for n in (1, 2)),
        ],
    )
    site.run()
    return site


def activity(site, campaign, columns="sum(raw_requests), sum(requests)"):
    return site.rows(f"SELECT {columns} FROM banner_activity WHERE campaign = '{campaign}' ORDER BY ALL")


def performance(site, campaign, columns="impressions, raw_impressions, squared_weights"):
    return site.rows(f"SELECT {columns} FROM banner_performance_daily WHERE lower(campaign) = lower('{campaign}')")


def test_activity_is_scaled_by_both_rates_and_adds_up_over_files(site):
    assert activity(site, "Rates") == [(5, pytest.approx(20 + 20 + 10 + 10 + 10 / 3))]
    assert activity(site, "Thirds") == [(3, 10)]


def test_performance_is_scaled_by_the_file_alone(site):
    assert performance(site, "Rates") == [(pytest.approx(40 + 10 / 3), 5, pytest.approx(400 + 100 / 9))]
    assert performance(site, "Thirds", "impressions") == [(10,)]


def test_the_setting_also_divides_by_the_browsers_rate(tmp_path):
    site = Site(tmp_path, fundraising={"divide_by_client_rate": True})
    site.put(banner_file(), [banner(impressionEventSampleRate=0.5), banner()])
    site.run()
    assert performance(site, "C1") == [(30, 2, 500)]


def test_activity_has_no_bots_debug_requests_or_repeats(site):
    assert activity(site, "Unwanted", "*") == []
    assert activity(site, "Resent") == [(1, 10)]


def test_activity_keeps_what_pgehres_groups_or_drops(site):
    columns = "minute, project, language, region, device, bucket, logged_in, status, reason"
    expected = (datetime(2025, 12, 2, 0, 1), "nowiktionary", "nb", "03", "iphone", 2, True, "banner_canceled", "close")
    assert activity(site, "100%", columns) == [expected]


def test_a_beacon_without_a_status_code(site):
    assert activity(site, "Old", "status, reason, requests") == [
        ("banner_shown", "", 100),
        ("unknown", "waitdate", 100),
    ]


def test_a_fallback_does_not_hide_the_first_campaigns_cancellation(site):
    assert activity(site, "Last", "first_campaign, first_status_code, first_reason") == [("First", "2.10", "cookies")]
    query = "SELECT campaign, shown, status, reason, fell_back, requests FROM banner_status_daily"
    assert site.rows(f"{query} WHERE campaign IN ('First', 'Last') ORDER BY 1") == [
        ("First", False, "banner_canceled", "cookies", True, 10),
        ("Last", True, "banner_shown", "", False, 10),
    ]


def test_two_feeds_of_one_minute_are_not_added(site):
    assert activity(site, "Both", "minute(minute), requests") == [(1, 100), (2, 10)]
    assert performance(site, "Both") == [(110, 2, 10_100)]


def test_views_and_gifts_meet_their_banner_however_it_is_spelled(site):
    columns = "campaign, banner, impressions, landing_views, clicks, gifts, amount, squared_amounts"
    assert performance(site, "Match", columns) == [("Match", "b_cnt", 10, 1, 3, 2, Decimal("0.30"), Decimal("0.05"))]


def test_a_banner_whose_own_name_ends_like_an_answer_keeps_its_gifts(tmp_path):
    site = Site(tmp_path)
    gifts = [
        ("02 00:05", "B_optIn1", "C1"),
        ("02 09:00", "b_optin1_optIn0", "c1"),
        ("04 09:00", "B_optIn1", "C1"),
        ("02 00:05", "B_optIn0", "C1"),
        ("02 00:05", "B_optIn1", "C2"),
    ]
    rows = [f"2025-12-{at},{name}.no-LP.cc,{campaign},m,US,{n},{2**n}" for n, (at, name, campaign) in enumerate(gifts)]
    site.put("donations.csv", [HEADER, *rows])
    site.run()
    site.put(banner_file(), [banner(banner="B_optIn1"), banner(banner="B"), banner(campaign="C2", banner="B")])
    site.run()
    query = "SELECT campaign, banner, sum(amount) FROM banner_performance_daily GROUP BY ALL ORDER BY ALL"
    assert site.rows(query) == [("C1", "B", 8), ("C1", "B_optIn1", 1 + 2 + 4), ("C2", "B", 16)]


def test_reach_is_there_where_both_are_loaded_and_prefers_the_dump(site):
    assert site.rows("SELECT sum(view_count) FROM pageviews WHERE NOT from_dump") == [(3,)]
    assert site.rows("FROM banner_reach_daily ORDER BY project") == [
        (date(2025, 12, 3), "commonswiki", 10, 10, 50, 0.2),
        (date(2025, 12, 3), "enwiki", 10, 20, 100, 0.1),
        (date(2025, 12, 3), "zh_yuewiki", 10, 10, 20, 0.5),
    ]


def test_the_first_click_on_a_link_follows_late_files_and_retractions(tmp_path):
    def click(day, source="sp1", campaign="C1", link="a"):
        return landing(f"2025-{day}T00:00:00Z", utm_source=source, utm_campaign=campaign, contact_id="7", link_id=link)

    site = Site(tmp_path)
    repeats = [click("12-01"), click("12-01"), click("12-02", "SP1 "), landing(utm_source="sp1")]
    site.put(landing_file(), [*repeats, click("12-02", link="b"), click("12-03", campaign="C2"), click("12-04", "sp2")])
    query = "SELECT day::VARCHAR, link_id, first_in_email FROM email_link_clicks ORDER BY 1"
    later = [("2025-12-02", "b", False), ("2025-12-03", "a", False), ("2025-12-04", "a", True)]
    site.run()
    assert site.rows(query) == [("2025-12-01", "a", True), *later]
    late = "landingpages.tsv.20251205-001500.log"
    site.put(late, [visit(1, "2025-06-01T00:00:00", wmf_source="sp1", wmf_campaign="C1", contact_ID="7", link_id="a")])
    site.run()
    assert site.rows(query) == [("2025-06-01", "a", True), *later]
    site.run(retract=(late,))
    assert site.rows(query) == [("2025-12-01", "a", True), *later]
