"""The queries of docs/analysts.md, on a campaign small enough to work out on paper."""

import re
from datetime import date, datetime

import pytest

from tests.analysis.files import EXPORT_PAGE, LINKED_HEADER, documented_queries, log, outcome
from tests.events import banner, banner_file, landing, landing_file
from tests.site import Site

CAMPAIGN, CONTROL, TEST = "C2526_en6C_dsk_FR", "B2526_en6C_dsk_cnt", "B2526_en6C_dsk_match"
ONE, TWO = "2025-12-02T01:10:00Z", "2025-12-02T02:20:30Z"

ANSWERS = {
    # 500 impressions each. The control has 3 clicks and one gift of 10; the test has 4 clicks and 3 gifts, of 55.
    "1": [(TEST, 6, 110, 8, 0.75), (CONTROL, 2, 20, 6, 1 / 3)],
    # The ratio is 3. The variance of its log is 1/3 + 1/50 + 1/1 + 1/50, and exp(1.96 * its root) is 9.94388.
    "2": [(TEST, 2, 3 / 9.94388 - 1, 3 * 9.94388 - 1)],
    "3": [(CONTROL, "US", "en", 500), (TEST, "CA", "fr", 200)],
    "4": [(datetime(2025, 12, 2, 1), 700, 3, 1, 10), (datetime(2025, 12, 2, 2), 300, 4, 3, 55)],
    "5": [(datetime(2025, 12, 2, 2, 20), True)],
    "6": [("Short", 4, 3, 0.75), ("Long", 5, 1, 0.2), ("Mail", 4, 0, 0)],
    "7": [("sp1", "a", 2, 1), ("sp1", "b", 1, 1)],
    "8": [(1, 2, 15), (3, 1, 20)],
    "9 reach": [(date(2025, 12, 2), "enwiki", 0.25)],
    "9 reasons": [("banner_shown", "", 0.8), ("banner_canceled", "close", 0.12), ("banner_canceled", "waitimps", 0.08)],
    "10": [("cc", "GB", 3, 2 / 3, 25, 2), ("cc", "US", 3, 1 / 3, 10, 0), ("paypal", "GB", 1, 1, 5, 0)],
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("questions"))
    fallback = f'[{{"campaign":"{CAMPAIGN}","statusCode":"2.3"}},{{"campaign":"Other","statusCode":"3"}}]'
    site.put(
        banner_file(),
        [banner(ONE, campaign=CAMPAIGN, banner=CONTROL)] * 50
        + [banner(ONE, campaign=CAMPAIGN, banner=TEST, country="CA", uselang="fr")] * 20
        + [banner(TWO, campaign=CAMPAIGN, banner=TEST, country="GB")] * 30
        + [banner(ONE, campaign=CAMPAIGN, banner="", statusCode="2.1")] * 15
        + [banner(ONE, campaign="Other", banner="", statusCode="3", campaignStatuses=fallback)] * 10,
    )
    clicks = [("7", "b", ONE), ("7", "a", TWO), ("8", "a", ONE), ("8", "a", TWO)]
    site.put(
        landing_file(),
        [landing(ONE, landingpage="Long", utm_source=CONTROL, utm_campaign=CAMPAIGN)] * 5
        + [landing(TWO, landingpage="Short", utm_source=TEST, utm_campaign=CAMPAIGN)] * 4
        + [landing(at, landingpage="Mail", utm_source="sp1", contact_id=c, link_id=link) for c, link, at in clicks],
    )
    site.put(
        "donations.csv",
        [
            LINKED_HEADER,
            f"{ONE},{CONTROL}.Long.cc,{CAMPAIGN},sitenotice,US,1,10,a1",
            *[f"{ONE},{CONTROL}.Long.cc,{CAMPAIGN},sitenotice,US,,,"] * 2,
            f"{TWO},{TEST}.Short.paypal,{CAMPAIGN},sitenotice,GB,2,5,a2",
            f"{TWO},{TEST}.Short.cc,{CAMPAIGN},sitenotice,GB,3,20,a3",
            f"{TWO},{TEST}.Short.cc,{CAMPAIGN},sitenotice,GB,4,30,",
            f"{TWO},{TEST}.Short.cc,{CAMPAIGN},sitenotice,GB,,,a4",
        ],
    )
    site.put(
        "banner_history_2025_12_02.out",
        [log("a1", "B:6"), log("a2", ":2.2", "B:6"), log("a3", "B:6", "B:6", "B:6"), log("a4", "B:6", "B:6")],
    )
    site.put("pageviews-20251202-user", ["en.wikipedia Page 1 desktop 4000 A4000"])
    site.run()
    return site


@pytest.mark.parametrize(
    ("query", "answer"), list(zip(documented_queries(), ANSWERS.values(), strict=True)), ids=list(ANSWERS)
)
def test_answer(site, query, answer):
    expected = [tuple(pytest.approx(v, rel=1e-4) if isinstance(v, float) else v for v in row) for row in answer]
    assert site.rows(query) == expected


def test_the_example_export_loads(tmp_path):
    site = Site(tmp_path)
    site.put("donations.csv", re.search(r"```\n(ts,.*?)```", EXPORT_PAGE, re.DOTALL)[1].encode())
    assert outcome(site.run(), "donations.csv") == (2, {"title or header": 1}, {})
