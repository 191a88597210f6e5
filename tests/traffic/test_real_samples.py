"""Wikimedia's own lines, agents and referers."""

import csv
import gzip
import re
from urllib.parse import unquote

from tests.site import real_logs
from tests.traffic.logs import LOG, line, requests_by_line

CLASSES = {
    "external (search engine)": "search",
    "external (media sites)": "social media",
    "external (AI chatbot)": "AI assistant",
    "external": "other",
    "unknown": "other",
}


def test_space_separated_lines(site):
    site.put("sampled-1000.log-20120126", (real_logs("traffic") / "space-separated-lines.log").read_bytes())
    site.run()
    # The last line's status is TCP_MEM_HIT/50.
    assert site.rows("SELECT line_number, reason FROM rejected_lines") == [
        (10, "status does not end in an HTTP status code")
    ]
    rows = requests_by_line(site)
    assert sorted(rows) == list(range(1, 10))
    assert sorted(n for n, row in rows.items() if row["is_view"]) == [3, 6, 8]
    assert (str(rows[3]["event_time"]), rows[3]["browser"]) == ("2007-01-22 20:55:04.066000", "IE")


def test_ssl_lines_with_spaces_in_their_urls(site):
    sample = real_logs("traffic") / "ssl-lines-2013.tsv"
    fields = [text.split("\t") for text in sample.read_text().splitlines()]
    site.put("sampled-1000.tab.log-20130210", sample.read_bytes())
    site.put("sampled-1000.log-20130211", [" ".join(each[:14]) for each in fields])
    site.run()
    expected = [(each[0], each[5], "-", unquote(each[13]), False) for each in fields]
    query = "SELECT server, status, mime, agent, is_view FROM requests ORDER BY filename, line_number"
    assert site.rows(query) == expected * 2


def test_agents(site):
    with gzip.open(real_logs("traffic") / "user-agents-2013.txt.gz", "rt", errors="replace") as file:
        agents = [text.strip() for text in file if text.strip()]
    site.put(LOG, [line(agent=agent) for agent in agents])
    site.run()
    rows = requests_by_line(site)
    assert len(rows) == len(agents)
    for number, agent in enumerate(agents, 1):
        plain = re.sub(r"cubot|http://(www\.)?bsalsa\.com", "", unquote(agent).lower())
        if any(word in plain for word in ("http", "bot", "crawler", "parser", "spider")):
            assert rows[number]["crawler"] is not None, agent
    people = [row for row in rows.values() if row["crawler"] is None]
    assert {row["os"] for row in people if re.search(r"\(Linux; U; Android \d", row["agent"])} == {"Android"}
    assert {row["device"] for row in people if "iPad;" in row["agent"]} <= {"tablet", "app"}


def test_referers_agree_with_the_labels_of_refinery(site):
    with (real_logs("traffic") / "referer_test_data.csv").open(encoding="utf-8") as file:
        cases = list(csv.DictReader(file))
    site.put(LOG, [line(referer=case["referer"]) for case in cases])
    site.run()
    rows = requests_by_line(site)
    for number, case in enumerate(cases, 1):
        row, label = rows[number], case["referer_class"]
        assert row["referer_class"] == CLASSES.get(label, label), case
        assert (row["source"] == "internal") == (label == "internal"), case
        assert (row["origin"] == "no referer") == (label == "none"), case
        assert (row["origin"] in ("invalid origin", "ip address")) == (label == "unknown"), case
        if case["referer_name"] in ("Bing", "Yahoo", "Baidu", "Youtube"):
            assert row["origin"] == case["referer_name"].lower()


def test_maxminds_test_database(site):
    site.settings["geoip_db"] = real_logs("traffic") / "GeoIP2-Country-Test.mmdb"
    site.put(LOG, [line(client=each) for each in ("81.2.69.160", "89.160.20.112", "2001:218::1", "203.0.113.7")])
    site.run()
    assert site.rows("SELECT country FROM requests ORDER BY line_number") == [("GB",), ("SE",), ("JP",), ("--",)]
