"""Pages and downloads give the numbers that follow from `logs.py`."""

from statistics import NormalDist

import pytest

from tests.reports.logs import BOLD, MARKUP
from tests.reports.reading import downloaded, words


@pytest.mark.parametrize(
    ("filters", "figures"),
    [
        ({}, ("4,200", 11, 145, 140, 520)),
        ({"campaign": "c1"}, ("2,000", 7, 75, 70, 450)),
        ({"campaign": MARKUP}, ("2,200", 0, 70, 70, 70)),
        ({"banner": "B_cnt"}, ("1,000", 0, 20, 20, 200)),
        ({"country": "de"}, ("900", 0, 10, 10, 50)),
        ({"language": "de"}, ("900", 0, 0, 0, 0)),
        ({"campaign": "C1", "to": "2025-12-01"}, ("1,100", 7, 65, 60, 400)),
        ({"from": "20251202"}, ("900", 0, 10, 10, 50)),
    ],
)
def test_campaign_totals(client, filters, figures):
    text = words(client, "campaigns", **filters)
    for label, figure in zip(("Impressions", "Landing views", "Clicks", "Gifts", "Amount"), figures, strict=True):
        assert f" {label} {figure} " in text
    assert ("only if their export has a language column" in text) == ("language" in filters)


def test_campaign_tables(client):
    assert downloaded(client, "campaigns/banners", campaign="C1") == [
        ["B_new", "C1", "1000", "7", "55", "50", "250.00", "50.0", "250.0"],
        ["B_cnt", "C1", "1000", "0", "20", "20", "200.00", "20.0", "200.0"],
    ]
    hours = downloaded(client, "campaigns/timeline", campaign="C1")
    assert [row[:2] for row in (hours[0], hours[1], hours[-1])] == [
        ["2025-12-01 10:00:00", "1100"],
        ["2025-12-01 11:00:00", "0"],
        ["2025-12-02 12:00:00", "900"],
    ]
    assert downloaded(client, "campaigns/not-shown") == [["close", "30", "0.75"], ["waitdate", "10", "0.25"]]
    assert downloaded(client, "campaigns/countries") == [["US", "3300", "130", "470.00"], ["DE", "900", "10", "50.00"]]
    assert downloaded(client, "campaigns/emails") == [["mail1", "2"]]
    assert downloaded(client, "campaigns/links") == [["mail1", "1", "2"], ["mail1", "2", "1"]]
    assert downloaded(client, "campaigns/links", campaign="C1") == []
    assert ["banner_event_logs", "2025-12-03 10:15:00"] in [
        row[:2] for row in downloaded(client, "campaigns/freshness")
    ]


def test_amount_per_thousand_impressions(client):
    assert "Amount per 1,000 225.00" in words(client, "campaigns", campaign="C1")


def test_a_campaign_shows_all_its_days_unless_days_are_chosen(long_client):
    assert " Impressions 40 " in words(long_client, "campaigns")
    assert " Impressions 50 " in words(long_client, "campaigns", campaign="C1")
    assert " Impressions 30 " in words(long_client, "campaigns", campaign="spring")
    assert " Impressions 20 " in words(long_client, "campaigns", campaign="Spring", to="2025-03-02")
    elsewhere = words(long_client, "campaigns", campaign="Spring", **{"from": "2025-12-01"})
    assert "ran outside these days: Mar 1 to Mar 3, 2025" in elsewhere


def test_the_link_to_a_test_carries_what_was_chosen(client):
    assert 'href="banner-test?campaign=C1"' in client.get("/campaigns").text
    chosen = client.get("/campaigns?country=de&language=de&from=2025-12-02").text
    assert 'href="banner-test?campaign=C1&amp;country=DE&amp;language=de&amp;from=2025-12-02"' in chosen


def test_the_banner_test_opens_on_the_latest_test(client):
    text = words(client, "banner-test", method="fixed")
    # R = 40 * 600/1100 + 10 * 400/900 = 26.263, and S = 20 * 500/1100 = 9.091.
    assert "B_new brings more gifts than the control. +188.9% per impression" in text
    assert "Money is undecided: +44.4%" in text
    assert "uneven" not in text
    control, other = downloaded(client, "banner-test/gifts", method="fixed")
    assert control == ["B_cnt", "Control", "20.0", "", "", "", "", "20", "1000", "100"]
    # V = (60 * 60 * 50 + 20 * 40 * 110 + 20 * 50 + 40 * 60) / 110² + (10 * 40 * 50 + 10 * 40) / 90² = 24.948
    assert float(other[6]) == pytest.approx(2 * NormalDist().cdf(-(26.263 - 9.091) / 24.948**0.5), rel=0.01)
    assert float(downloaded(client, "banner-test/amount")[1][3]) == pytest.approx(26.263 * 5 / 90.91 - 1, rel=0.001)


def test_the_banner_test_under_filters(client):
    assert "The control brings more gifts than B_cnt" in words(client, "banner-test", control="b_new", method="fixed")
    assert "+140.0% per impression" in words(client, "banner-test", country="US", method="fixed")
    assert "too little data" in words(client, "banner-test", country="DE")
    assert f"uneven: {BOLD} 90.9%, =1+1 9.1%" in words(client, "banner-test", campaign=MARKUP)


def test_banner_history(client):
    assert downloaded(client, "banner-history/gifts") == [["1", "1", "10.00", "0.5"], ["2", "1", "5.00", "0.5"]]
    assert downloaded(client, "banner-history/closes") == [["B_cnt", "2", "1", "0.5"], ["B_new", "1", "0", "0.0"]]


def test_editor(client):
    text = words(client, "editor")
    assert "Edits 5 by editor 5 Days edited 4" in text
    assert "Longest streak 3 days Nov 29 to Dec 1, 2025 Views 1,234" in text
    assert [edits for _, edits in downloaded(client, "editor/edits")] == ["1", "0", "1", "1", "2"]
    assert downloaded(client, "editor/views", id=6) == [["2025-12-01", "9"]]
    assert downloaded(client, "editor/top-pages", to="2025-11-30") == [["2025-11-01", "enwiki", "10", "1", "1200"]]


def test_monthly_trends_leave_the_running_month_out(client):
    def months(**filters):
        return [(row[0], *map(int, row[1:4])) for row in downloaded(client, "traffic/months", **filters)]

    assert months(count="raw") == [("2025-11-01", 600, 200, 400), ("2025-10-01", 500, 200, 300)]
    assert months(count="corrected")[1] == ("2025-10-01", 500 * 744, 200 * 744, 300 * 744)
    assert months(project="wiktionary")[1] == ("2025-10-01", 100 * 720, 100 * 720, 0)
    assert "Views in Nov 2025 432,000 from 1 of 720 hours, normalised to 30 days On mobile 66.7%" in words(
        client, "traffic"
    )
    assert "Since Oct 2025 +20.0%" in words(client, "traffic")


@pytest.mark.parametrize(
    ("address", "rows"),
    [
        ("countries/days", [["2025-12-01", "9000", "1000", "1000"]]),
        ("countries/views-by-country", [["US", "6000"], ["DE", "3000"]]),
        ("countries/saves-by-language", [["fr", "1000"]]),
        ("clients/browsers", [["Firefox", "10000"]]),
        ("clients/systems", [["Windows", "10000"]]),
        ("requests/origins", [["bing.com", "11000"]]),
        ("requests/methods", [["GET", "miss/200", "10000"], ["POST", "miss/302", "1000"]]),
        ("requests/file-types", [["text/html", "11000"]]),
        ("requests/scripts", [["index.php", "1000"]]),
        ("loss/servers", [["cp2", "0.5", "3000"], ["cp1", "0.0", "8000"]]),
    ],
)
def test_traffic(client, address, rows):
    assert [row[:-1] for row in downloaded(client, f"traffic-{address}")] == rows


def test_the_server_that_loses_messages_is_named(client):
    assert "50.0% of log messages were lost by cp2" in words(client, "traffic-loss")
    assert "cp1 did not clearly lose more than 2.0%" in words(client, "traffic-loss", server="cp1")


def test_data_health(client):
    page = words(client, "data-health")
    assert "Needs a look: 1 error and" in page
    assert "Files left out 2 refused, or of no source Missing slots 191" in page
    refused = [name for name, _ in downloaded(client, "data-health/refused")]
    assert refused == ["<i>notes.txt", "centralnotice-impressions-sampled10-20251201-103000.log.gz"]
    assert [row[1:] for row in downloaded(client, "data-health/rejected")] == [["1", "banner_event_logs"]]
    assert downloaded(client, "data-health/missing-slots") == [
        ["banner_event_logs", "2025-12-01 10:30:00", "2025-12-03 10:00:00", "191"]
    ]
    assert downloaded(client, "data-health/late") == [
        ["centralnotice-impressions-sampled10-20251203-101500.log", "2025-12-02", "90"]
    ]
    assert {row[0]: row[2:6] for row in downloaded(client, "data-health/sources")}["banner_event_logs"] == [
        "2",
        "420",
        "4",
        "1",
    ]
