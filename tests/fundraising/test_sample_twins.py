"""Made-up events with the oddities of Wikimedia's sample logs of 2018, for where those cannot be had."""

import json
from datetime import date, datetime
from itertools import count

import pytest

from tests.fundraising.helpers import Loader
from tests.site import Site

_numbers = count(1)

PERSON = {"browser_family": "Plover", "browser_major": "3", "browser_minor": "0", "device_family": "Other"}
PERSON |= {"is_bot": False, "is_mediawiki": False, "os_major": "9.1", "os_minor": None, "wmf_app_version": "-"}
UNKNOWN = PERSON | {"browser_family": "Other", "browser_major": None, "browser_minor": None}
BOT = PERSON | {"browser_family": "HeronBot", "device_family": "Spider", "is_bot": True}
SHOWN = {"banner": "P4242", "bannerCategory": "appeal", "result": "show", "status": "banner_shown", "statusCode": "6"}
# These have no field `banner` at all.
HIDDEN = {"reason": "empty", "result": "hide", "status": "no_banner_available", "statusCode": "3"}


def capsule(dt, wiki, event, agent=PERSON):
    number = next(_numbers)
    fields = {"ip": "192.0.2.9", "recvFrom": "cache7.example.net", "revision": 4242, "seqId": number}
    return {"dt": f"2019-{dt}Z", "event": event, **fields, "userAgent": agent, "uuid": f"{number:032x}", "wiki": wiki}


def impression(dt, outcome, agent=PERSON, **fields):
    event = {"anonymous": True, "bucket": 1, "campaign": "trial", "campaignCategoryUsesLegacy": False, "debug": False}
    event |= {"country": "XX", "region": "XX", "db": "fywikiquote", "project": "wikiquote", "uselang": "fy"}
    event |= {"impressionEventSampleRate": 1, "recordImpressionSampleRate": 0.05, "randombanner": 0.12345678901234567}
    return capsule(dt, "fywikiquote", event | outcome | fields, agent)


def view(page, **fields):
    return capsule("04-09T10:05:00", "donatewiki", {"landingpage": page, "sample_rate": 0.05, **fields})


# Stamped a second or two after the quarter of an hour, with gaps between them.
BANNERS = {
    "centralnotice-impressions-sampled10-20190314-091501.log.gz": [impression("03-14T09:04:05", SHOWN, region="07")],
    "centralnotice-impressions-sampled10-20190314-110002.log": [impression("03-14T10:50:00", SHOWN, BOT)],
    # A replay: its events are weeks older than the file, and one falls into the minute of the first file's.
    "centralnotice-impressions-sampled10-20190314-114501.log": [
        impression("03-14T09:04:59", SHOWN),
        impression("02-20T23:59:59", SHOWN, UNKNOWN),
        impression("02-21T00:00:00", HIDDEN),
        impression("02-22T08:00:00", HIDDEN, BOT),
        impression("02-23T08:00:00", SHOWN, BOT),
    ],
}
LANDINGS = {
    "landingpage-impressions.20190409-101501.json.log": [
        *(view("Other_ways", country="XX"), view("Other_ways", country="XX")),
        view("Many_thanks/fy"),
    ],
    "landingpage-impressions.20190409-110002.json.log": [
        view("Special:LandingPage", language="en-ca", utm_campaign="Z9_fy.wikipedia.org", utm_source="7.1.0.33"),
    ],
}


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    site = Loader(tmp_path_factory.mktemp("twins"))
    for folder, files in {"notices": BANNERS, "pages": LANDINGS}.items():
        for name, lines in files.items():
            site.put(f"{folder}/{name}", lines)
    site.run()
    return site


def test_each_file_has_its_counts_even_one_of_bots_alone(loaded):
    files = sorted(loaded.status()["files"], key=lambda each: each["filename"])
    assert [(each["consumed"], each["ignored_reasons"], each["invalid"]) for each in files] == [
        (1, {}, 0),
        (0, {"bot": 1}, 0),
        (2, {"bot": 2, "banner not shown": 1}, 0),
        (3, {}, 0),
        (1, {}, 0),
    ]
    stored = loaded.stored("SELECT consumed_events, ignored_events FROM files ORDER BY filename")
    assert stored == [(1, 0), (0, 1), (2, 3), (3, 0), (1, 0)]


def test_impressions_count_in_their_own_minute_by_the_files_rate_alone(loaded):
    cells = [(when[:16], *rest) for when, *rest in loaded.cells("timestamp, banner, project, count")]
    # Only names that end in "wiki" are kept in this table.
    assert cells == [
        ("2019-02-20 23:59", "P4242", "other_project", 10),
        ("2019-03-14 09:04", "P4242", "other_project", 20),
    ]


def test_a_region_keeps_its_zero_and_a_hidden_banner_its_reason(loaded):
    assert loaded.rows("SELECT banner, region, reason, logged_in FROM banner_events ORDER BY event_time") == [
        ("P4242", "XX", "", False),
        ("", "XX", "empty", False),
        ("P4242", "07", "", False),
        ("P4242", "XX", "", False),
    ]


def test_like_views_in_one_second_both_count_and_none_is_a_click(loaded):
    query = "SELECT landingpage, utm_campaign, utm_source FROM landingpageimpression_raw"
    assert sorted(loaded.stored(query)) == [
        ("Many_thanks", "", ""),
        *[("Other_ways", "", "")] * 2,
        ("default~default~default~default~default", "Z9_fy.wikipedia.org", "7.1.0.33"),
    ]
    assert loaded.rows("SELECT DISTINCT language, country FROM landing_events ORDER BY 1") == [
        ("en", "XX"),
        ("en-ca", "XX"),
    ]
    assert loaded.clicks() == []


def test_a_history_that_began_weeks_before_its_file_and_repeats_a_banner(tmp_path):
    # 1,550,000,000 s are 17,939 days, 19 hours, 33 minutes and 20 seconds.
    entries = ["Z9_big|Z9_fy|1550000000|6", *(f"Z9_small|Z9_fy|{1552500000 + n}|6" for n in (0, 13, 900))]
    site = Site(tmp_path)
    site.put("banner_history_2019_03_14.jsonl", [json.dumps({"i": "00ff", "l": entries, "n": 4, "r": 0.05})])
    site.run()
    assert site.rows("SELECT day, seen_at, sample_rate FROM banner_history WHERE position = 1") == [
        (date(2019, 3, 14), datetime(2019, 2, 12, 19, 33, 20), 0.05)
    ]
    assert site.rows("SELECT banners_seen, banner, showings, closes FROM banner_outcomes ORDER BY 1") == [
        (1, "Z9_big", 1, 0),
        *((n, "Z9_small", 1, 0) for n in (2, 3, 4)),
    ]
