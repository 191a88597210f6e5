"""Beacon and landing page requests, as tab-separated lines."""

import gzip
from collections import Counter
from datetime import datetime
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

from fr_assets.pipelines.fundraising.samples.requests import BEACON_TSV
from tests.events import DETAILS, KEPT_DETAILS, ORDINARY_TEXTS, banner, banner_file
from tests.fundraising.helpers import Ignored, Judged, Loader, beacon, beacon_file, landing_request_file, request, visit
from tests.site import problems

AT = datetime(2025, 12, 2, 0, 1, 2)
SHOWN, HIDDEN = {"shown": True}, {"shown": False}
DONATE = "https://donate.wikimedia.org"

BEACONS = {
    "plain": (beacon(), {"event_time": AT, "language": "en", "country": "XX", "file_weight": 10, "feed": "beacon"}),
    "Z and fraction": (beacon(dt="2025-12-02T00:01:02.5Z"), {"event_time": AT.replace(microsecond=500_000)}),
    "no time": (beacon(dt="-"), "dt is missing"),
    "15 fields": (beacon(forwarded=None), SHOWN),
    "15 fields, bot": (beacon(forwarded=None, agent="bot/1"), Ignored("bot")),
    "14 fields": (beacon(forwarded=None, referer=None), "not 15 or 16"),
    "17 fields": (beacon(agent="a\tb"), "not 15 or 16"),
    "unused fields": (beacon(firstbyte="7.2e-05", size="?", method="", address="2001:db8::1"), SHOWN),
    "ssl host, without parameters": (request("http://x/beacon/impression", host="ssl1001"), Ignored("ssl host")),
    **{status: (beacon(status=status), SHOWN) for status in ("-/000", "int-front/204", "206", "TCP_HIT/304")},
    "redirect": (beacon(status="miss/302"), Ignored("HTTP status 302")),
    "no status": (beacon(status="-/-"), Ignored("no HTTP status")),
    "PhantomJS": (beacon(agent="Mozilla/5.0 PhantomJS/2.1"), Ignored("bot")),
    "banner fetch": (request("http://x/wiki/Special:BannerRandom?db=enwiki"), Ignored("not an impression")),
    "long sequence": (beacon(sequence=2**32 + 5), SHOWN),
    "its low bits": (beacon(sequence=5), SHOWN),
    "delivered twice": (beacon(sequence=5), Ignored("duplicate")),
    "other host": (beacon(sequence=5, host="cp2"), SHOWN),
    "other time": (beacon(sequence=5, dt="2025-12-02T00:01:03"), SHOWN),
    "status wins": (beacon("statusCode=6&result=hide"), SHOWN),
    "loader error": (beacon("statusCode=7"), HIDDEN),
    "hidden": (beacon("result=hide&reason=close"), {"shown": False, "reason": "close"}),
    "case of names": (beacon("BANNER=B2&UseLang=de&Country=at"), {"banner": "B2", "language": "de", "country": "AT"}),
    "first wins": (beacon("campaign=First&Campaign=Second"), {"campaign": "First"}),
    "uselang": (beacon("language=it&userlang=fr&uselang=de"), {"language": "de"}),
    "userlang": (beacon("language=it&userlang=fr"), {"language": "fr"}),
    "language": (beacon("language=it&uselang="), {"language": "it"}),
    "percent": (beacon("campaign=50%25+off%2B"), {"campaign": "50% off+"}),
    "bare percent": (beacon("campaign=100%"), {"campaign": "100%"}),
    "name without a value": (beacon("campaign"), {"campaign": ""}),
    "name inside another": (beacon("requestedbanner=B9"), {"banner": "B1"}),
    "no db": (request("http://x/beacon/impression?banner=B1"), "db is missing"),
    "bad banner": (beacon("banner=a%27b"), "banner does not match"),
    **{text: (beacon(urlencode({"campaign": text})), {"campaign": text}) for text in ORDINARY_TEXTS},
    "details": (beacon(urlencode(DETAILS)), KEPT_DETAILS),
    "for analysts": (
        beacon("anonymous=false&debug=true&bucket=2&device=ipad&recordImpressionSampleRate=0.01"),
        {"logged_in": True, "debug": True, "bucket": 2, "device": "ipad", "client_rate": 0.01},
    ),
}

NO_PAGE = Ignored("not a landing page")
VISITS = {
    "plain": (visit(), {"landingpage": "default~default~default~default~default", "project": "donatewiki"}),
    "index.php": (request(f"{DONATE}/w/index.php?a=1&title=Special%3ALandingPage&country=nl"), {"country": "NL"}),
    "encoded path": (request(f"{DONATE}/wiki/Special%3ALandingPage?uselang=ja"), {"language": "ja"}),
    **{
        title: (request(f"{DONATE}/wiki/{title}/en/US?utm_source=s"), {"landingpage": title})
        for title in ("L11_a", "L12_a", "L2011a", "L2012a", "WMFJA085", "WP-Video")
    },
    "other page": (request(f"{DONATE}/wiki/Thank_You?country=bad"), NO_PAGE),
    "longer title": (request(f"{DONATE}/wiki/Special:LandingPages"), NO_PAGE),
    "no title": (request(f"{DONATE}/favicon.ico"), NO_PAGE),
    "other site": (request("https://wikimediafoundation.org/wiki/WMFJA085"), NO_PAGE),
    "similar site": (request(f"{DONATE}.example.org/wiki/WMFJA085"), NO_PAGE),
    "not found": (visit(status="miss/404"), Ignored("HTTP status 404")),
    "wmf wins": (
        visit("utm_source=u&utm_campaign=u&utm_medium=u&utm_key=u&wmf_source=s&wmf_campaign=c&wmf_medium=m&wmf_key=k"),
        {"utm_source": "s", "utm_campaign": "c", "utm_medium": "m", "utm_key": "k"},
    ),
    "utm": (visit("utm_source=s&wmf_source=&utm_key=k#top"), {"utm_source": "s", "utm_key": "k"}),
    "contact_ID": (visit("contact_ID=7&link_id=2"), {"contact_id": "7", "link_id": "2"}),
    "hyphens": (
        visit("template=T&appeal-template=A-AT&appeal=A&form_template=FT&form-countryspecific=F-C"),
        {"landingpage": "T~AT~A~FT~C"},
    ),
    "%26": (visit("utm_source=a%26country%3A1&utm_key=%2541"), {"utm_source": "a&country:1", "utm_key": "%41"}),
    "UTF-8": (visit("utm_campaign=M%C3%A4rz&utm_source=März"), {"utm_campaign": "März", "utm_source": "März"}),
    "Latin-1": (visit("utm_campaign=M%E4rz"), {"utm_campaign": "M%E4rz"}),
    "NUL": (visit("utm_campaign=a%00"), "utm_campaign does not match"),
}


@pytest.fixture(scope="module")
def beacons(tmp_path_factory):
    return Judged(Loader(tmp_path_factory.mktemp("home")), beacon_file(), "banner_events", BEACONS)


@pytest.fixture(scope="module")
def visits(tmp_path_factory):
    return Judged(Loader(tmp_path_factory.mktemp("home")), landing_request_file(), "landing_events", VISITS)


@pytest.fixture
def site(tmp_path):
    return Loader(tmp_path)


@pytest.mark.parametrize("case", BEACONS)
def test_beacon_request(beacons, case):
    beacons.check(case)


@pytest.mark.parametrize("case", VISITS)
def test_landing_request(visits, case):
    visits.check(case)


def test_each_spelling_of_a_name_is_read_with_its_own_rate(site):
    site.put("beaconImpressions-sampled100.tsv-20180101-001501.log.gz", [beacon("banner=A")])
    site.put("bannerImpressions-sampled1000.tab.20130101-001501.log", [beacon("banner=B")])
    site.put(beacon_file(one_in=1), [beacon("banner=C")])
    site.put("landingpages.tab-20130101-001501.log.gz", [visit()])
    site.put("landingpages-sampled10.tsv.20130101-001501.log.gz", [visit()])
    site.put(landing_request_file().removesuffix(".gz"), f"{visit()}\n{visit()[:80]}".encode())
    refusals = problems(site.run())["no_file_refused"]
    assert site.cells() == [("A", 100), ("B", 1000), ("C", 1)]
    assert site.stored("SELECT COUNT(*) FROM landingpageimpression_raw") == [(1,)]
    assert "not that of an unsampled landing page log" in refusals
    assert "stops in the middle of line 2" in refusals


def test_a_file_in_a_changed_format_raises_a_warning(site):
    site.put(beacon_file(), [beacon(), *[beacon().replace("\t", " ")] * 3])
    assert (
        "3 of 4 lines are invalid, mostly: not 15 or 16 tab-separated fields"
        in problems(site.run())["few_invalid_lines"]
    )


def test_the_cap_is_off_by_default_and_reports_what_it_removed(site):
    free = [beacon("result=hide"), beacon("db="), beacon(sequence=1), beacon(sequence=1)]
    others = [beacon(address="192.0.2.2"), *[beacon(address="-")] * 3]
    site.put(beacon_file(), [*free, beacon(), beacon("banner=Late"), beacon("banner=Late"), *others])
    site.put(beacon_file("20251202-003000"), [beacon()])
    site.run()
    assert site.cells() == [("B1", 70), ("Late", 20)]
    site.settings["fundraising"] = {"max_impressions_per_address": 2}
    first, _ = site.run().loaded
    assert first.ignored == {"banner not shown": 1, "duplicate": 1, "over the cap of 2 for one address": 2}
    assert site.cells() == [("B1", 70)]


def test_a_warning_when_both_feeds_cover_a_minute(site):
    site.put(beacon_file(), [beacon(), beacon(dt="2025-12-02T00:05:00")])
    site.put(banner_file(), [banner("2025-12-02T00:02:00Z")])
    assert "one_feed_a_minute" not in problems(site.run())
    site.put(banner_file("20251202-003000"), [banner("2025-12-02T00:05:59Z")])
    assert "1 minute(s) from 2025-12-02 00:05" in problems(site.run())["one_feed_a_minute"]


def test_a_workload_gives_the_cells_that_plain_python_counts(site):
    site.settings["fundraising"] = {"detail_projects": ".*", "detail_languages": []}
    expected = Counter()
    for path in BEACON_TSV.write(site.inbox, files=2, lines=500):
        for fields in (line.split("\t") for line in gzip.decompress(path.read_bytes()).decode().splitlines()):
            query = dict(parse_qsl(urlsplit(fields[8]).query))
            if query["result"] == "show":
                minute = fields[2][:16].replace("T", " ") + ":00"
                expected[minute, *(query[name] for name in ("banner", "campaign", "db", "uselang", "country"))] += 10
    site.run()
    columns = "timestamp, banner, campaign, p.project, l.iso_code, c.iso_code, count"
    assert site.cells(columns) == sorted((*cell, count) for cell, count in expected.items())
