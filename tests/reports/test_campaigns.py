"""Which days Campaigns shows by default, and what it says of its impressions."""

import pytest

from tests.analysis.files import HEADER
from tests.events import banner, banner_file
from tests.reports.conftest import serving
from tests.reports.reading import downloaded, words
from tests.site import Site


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("old"))
    site.put(banner_file("20230301-101500"), [banner("2023-03-01T10:00:00Z", campaign="Old")])
    sampled = banner("2025-12-05T10:00:00Z", campaign="New", impressionEventSampleRate=0.01)
    site.put(banner_file("20251205-101500"), 20 * [sampled])
    days = {
        "Old": ["2023-03-01", "2023-03-03", "2024-06-01", "2024-06-01"],
        "Mail": [*20 * ["2023-03-01"], *10 * ["2023-03-20"], "2025-12-01"],
    }
    gifts = [f"{day},B1,{campaign},m,US" for campaign in days for day in days[campaign]]
    rows = [f"{gift},{number},5," for number, gift in enumerate(gifts, 1)]
    site.put("donations.csv", [f"{HEADER},is_instalment", *rows, "2025-12-01,B1,Old,m,US,999,7,1"])
    site.run()
    with serving(site) as client:
        yield client


@pytest.mark.parametrize(("campaign", "last_day", "gifts"), [("Old", "2023-03-03", 2), ("Mail", "2023-03-20", 30)])
def test_late_gifts_and_instalments_do_not_stretch_a_campaign(old, campaign, last_day, gifts):
    rows = downloaded(old, "campaigns/timeline", campaign=campaign)
    assert (rows[-1][0][:10], sum(int(row[4]) for row in rows)) == (last_day, gifts)
    assert "later activity, such as instalments, up to 2025-12-01" in words(old, "campaigns", campaign=campaign)


def test_instalments_are_reached_by_choosing_days(old):
    assert "from=2023-03-01&amp;to=2025-12-01" in old.get("/campaigns?campaign=old").text
    text = words(old, "campaigns", campaign="Old", **{"from": "2023-03-01", "to": "2025-12-01"})
    assert "Later instalments 7 " in text
    assert "later activity" not in text


def test_each_page_says_how_its_impressions_are_scaled(old):
    campaigns, explore = (words(old, page, campaign="New") for page in ("campaigns", "explore"))
    assert "Impressions 200 scaled by the log's sample rate" in campaigns
    assert "Explore and notices of a stop also scale by the browser's" in campaigns
    assert "Impressions 20,000 " in explore
    assert "of the log and of the browser. Campaigns scales by the log's only" in explore
