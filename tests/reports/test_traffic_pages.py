"""The traffic pages under filters and with sparse data. The values are worked out from `sparse_site`."""

import pytest

from tests.reports.conftest import serving
from tests.reports.reading import downloaded, table, words
from tests.traffic.logs import LOG, line

DAY = {"from": "2025-12-28", "to": "2025-12-28"}


def test_a_chosen_servers_loss_is_not_that_of_all(sparse_client):
    # 1 - 1000 / 1081, and 1 - 49,000 / (37 * 1000 + 12 * 1081).
    text = words(sparse_client, "traffic-loss", server="CP2")
    assert "7.5% of log messages were lost by cp2 on 2025-12-28." in text
    assert "Lost by this server 7.5% cp2 Lost by all servers together 1.9% 3 servers" in text
    assert "lost by all servers" not in text
    assert text.count("of log messages were lost") == 1
    text = words(sparse_client, "traffic-loss", server="cp1", **DAY)
    assert "cp1 did not clearly lose more than 2.0%" in text
    assert "Lost by this server 0.0% cp1 Lost by all servers together 1.9% 2 servers" in text
    assert "Lost by all servers together 1.9%" in words(sparse_client, "traffic-loss")


def test_a_loss_that_cannot_be_measured_is_no_good_news(sparse_client):
    assert "Too few requests were logged to tell" in words(sparse_client, "traffic-loss", server="cp3")


def test_shares_say_what_they_are_of(sparse_client):
    # 38 lines from the US, less five without an agent and an image, and 13 from Germany.
    assert "Top country United States 71.1% of views" in words(sparse_client, "traffic-countries", **DAY)
    text = words(sparse_client, "traffic-countries", country="de", project="wikipedia")
    assert "of this selection only: Wikipedia, Germany." in text
    assert "Top language English (en) 100.0% of these views" in text
    assert "Top country" not in text
    assert "Shares are of all of Wiktionary." in words(sparse_client, "traffic", project="wiktionary")


@pytest.mark.parametrize("count", ["normalised", "corrected", "raw"])
def test_a_running_month_is_shown_as_counted_and_marked(sparse_client, count):
    def rows(section):
        return downloaded(sparse_client, f"traffic/{section}", count=count, project="wikipedia")

    text = words(sparse_client, "traffic", count=count)
    assert "Views in Dec 2025 so far 1,234,577,191 unfinished: counted in 2 of its 744 hours" in text
    assert table(sparse_client, "traffic", "projects", count=count) == [
        ["Dec 2025", "Wikibooks", "1,234,567,891", "Unfinished"],
        ["Dec 2025", "Wikipedia", "9,000", "Unfinished"],
        ["Dec 2025", "Wiktionary", "300", "Unfinished"],
    ]
    assert rows("months") == [["2025-12-01", "9000", "6000", "3000", str(1 / 3), "Running"]]
    assert rows("projects") == [["2025-12-01", "wikipedia", "9000", "Running"]]
    assert rows("wikis") == [["wikipedia", "en", "9000", "6000", "3000", "1.0", "Running"]]
    assert rows("coverage") == [["2025-12-01", "Running", "2", "4", "9000", "18000", ""]]


def test_a_running_month_beside_ended_ones(client):
    assert "Dec 2025 is unfinished: 7 views so far, in 1 of its 744 hours." in words(client, "traffic")
    assert [row[-1] for row in downloaded(client, "traffic/months")] == ["Ended", "Ended"]


def test_origins_keep_their_suffix(sparse_client):
    # The 17 referers go three times into 51 lines.
    lines = {"no referer": 5, "t.co": 4, "google.de": 3, "t.me": 2, "chatgpt.com": 1, "example.co.uk": 1}
    rows = downloaded(sparse_client, "traffic-requests/origins", **DAY)
    assert rows == [[name, str(3000 * each), str(each / 16)] for name, each in lines.items()]
    assert [row[0] for row in table(sparse_client, "traffic-requests", "origins", **DAY)] == list(lines)
    assert "Top outside origin t.co 25.0%" in words(sparse_client, "traffic-requests", **DAY)


def test_referers_by_class(sparse_client):
    assert table(sparse_client, "traffic-requests", "referers", **DAY) == [
        ["Social media", "18,000", "35.3%"],
        ["No referer", "15,000", "29.4%"],
        ["Search engines", "9,000", "17.6%"],
        ["AI assistants", "3,000", "5.9%"],
        ["Wikimedia's own sites", "3,000", "5.9%"],
        ["Other sites", "3,000", "5.9%"],
    ]
    assert downloaded(sparse_client, "traffic-requests/page-referers", **DAY)[-1] == ["internal", "2000", "0.04"]


def test_requests_without_an_agent_are_counted_and_named(sparse_client):
    text = words(sparse_client, "traffic-clients", **DAY)
    assert "Requests without a user agent: 5,000, or 9.8% of all. They count as bots' requests" in text
    assert "Requests by people 46,000 and 5,000 by bots" in text
    assert downloaded(sparse_client, "traffic-clients/crawlers") == [["no agent", "5000", "1.0"]]


def test_rare_agents_are_not_named_and_wikis_have_their_proper_names(site):
    common, rare = "<script>alert(1)</script>bot", "JaneBot/1.0 (User:Jane_Doe; jane at example.org)"
    lines = [line(agent=agent) for agent in (*[common] * 5, *[rare] * 4, "User:Jane_Doe")]
    site.put(LOG, [*lines, line(), *[line(url="https://www.mediawiki.org/wiki/A")] * 2])
    site.put("projectviews-20121001-010000", ["www.w - 2 0", "www.f - 1 0"])
    site.run()
    with serving(site) as client:
        assert table(client, "traffic-clients", "agents") == [
            [each, "5,000", "50.0%"] for each in (common, "rare agents")
        ]
        assert [row[0] for row in downloaded(client, "traffic-clients/agents")] == [common, "rare agents"]
        assert "Jane_Doe" not in words(client, "traffic-clients")
        wikis = [row[:2] for row in table(client, "traffic", "wikis")]
        assert wikis == [["MediaWiki", "Multilingual"], ["Wikimedia Foundation", "Multilingual"]]
        assert "Top language English (en) 33.3%" in words(client, "traffic-countries")
