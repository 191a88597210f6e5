"""The formats of access logs. `cases/` has what Apache 2.4, nginx 1.22, Varnish 7.1 and Caddy 2.6 really wrote.

Each server ran at UTC+1 and got the same requests: those in `SENT`, a TLS handshake and an SSH greeting.
"""

import json
from datetime import datetime
from pathlib import Path

import pytest

from tests.access_logs.logs import FIREFOX, HOST, IPHONE, file_problems, line, load
from tests.site import Site

CASES = Path(__file__).with_name("cases")
# Method, status, page, whether it is a bot's, and the referer's class.
SENT = [
    ("GET", "200", "/", False, "search"),
    ("GET", "200", "/wiki/Main_Page.html", False, "internal"),
    ("GET", "200", "", False, "internal"),
    ("GET", "200", "/wiki/Käse.html", False, "none"),
    ("GET", "200", "/wiki/Käse.html", False, "none"),
    ("GET", "404", "", False, "none"),
    ("HEAD", "200", "", False, "none"),
    ("GET", "200", "/", True, "none"),
    ("GET", "200", "/", True, "none"),
]
NOON = datetime(2025, 12, 2, 12)
COMMON = '10.0.0.1 - - [02/Dec/2025:12:00:00 +0000] "GET / HTTP/1.1" 200 5'
# A line, and what some columns of its row are.
LINES = {
    line(time="03/Dec/2025:01:30:00 +1330"): {"event_time": NOON},
    line(time="02/Dec/2025:04:00:00 -0800"): {"event_time": NOON},
    line(time="2025-12-02T13:00:00+01:00"): {"event_time": NOON},
    line(who="WWW.Wiki.Example.org:443 203.0.113.9 - -"): {"site": HOST, "address": "203.0.113.9"},
    line(who="shop.example.org 2001:db8::1 - jane doe"): {"site": "shop.example.org", "address": "2001:db8::1"},
    line(who="other.example.net 203.0.113.9 - -"): {"is_view": False, "unlisted_host": "other.example.net"},
    line(who="_ 203.0.113.9 - -"): {"site": HOST, "address": "203.0.113.9"},
    line(who="203.0.113.9 - jane doe"): {"site": HOST, "address": "203.0.113.9"},
    line(who='203.0.113.9 - ""'): {"site": HOST, "address": "203.0.113.9"},
    line(who="203.0.113.9 jane -"): {"site": HOST, "address": "203.0.113.9"},
    line(who="10.1.1.1, 203.0.113.9 - -"): {"site": HOST, "address": "203.0.113.9"},
    line(who="10.0.0.1 - -", after=' "203.0.113.9, 10.0.0.2"'): {"address": "203.0.113.9"},
    line(who="10.0.0.1 - -", after=" 203.0.113.9"): {"address": "203.0.113.9"},
    line(who="10.0.0.1 - -", after=' "203.0.113.9" rt=0.004'): {"address": "203.0.113.9"},
    line(who="198.51.100.7 - -", after=' "203.0.113.9"'): {"address": "198.51.100.7"},
    line(who="203.0.113.9 10.0.0.1 - -"): {"site": HOST, "address": "203.0.113.9"},
    line(who="2001:db8::1, 10.0.0.2 10.0.0.1 - -"): {"site": HOST, "address": "2001:db8::1"},
    line(who="- 10.0.0.1 - -"): {"site": HOST, "address": "10.0.0.1"},
    line(who="shop.example.org - - -"): {"site": "shop.example.org", "address": "-"},
    line(who="203.0.113.9:80 198.51.100.7 - -"): {"unlisted_host": "ip address"},
    COMMON + ' "203.0.113.9"': {"address": "203.0.113.9", "referer": "-"},
    COMMON + " 203.0.113.9": {"address": "203.0.113.9"},
    COMMON + " 1234": {"address": "10.0.0.1"},
    line("/leave/jane@example.org.php"): {"script": ".."},
    line(agent="Uptime-Kuma/1.23.11"): {"crawler": "Uptime-Kuma"},
    line("http://en.wikipedia.org/wiki/X"): {"is_view": False, "wiki": "other"},
    line(size="-"): {"bytes": 0},
    line(agent=IPHONE): {"access": "mobile"},
    line(referer="https://en.wikipedia.org/wiki/X"): {"source": "external", "origin": "wikipedia"},
    line(referer="https://www.shop.example.org/?q=1"): {"source": "internal", "origin": "shop.example.org"},
    line("/w/index.php?title=X&action=submit", method="POST", status=302): {"is_save": True, "is_view": False},
    line("/a b"): {"page": "/a b"},
}
# What each target's page is, if it is a view.
PAGES = {
    "/about/?email=jane@example.org#top": "/about/",
    "/wiki/Node.js": "/wiki/Node.js",
    "/releases/1.2": "/releases/1.2",
    "/donate.php?amount=5": "/donate.php",
    "/index.php?title=Crop+rotation&oldid=5": "/index.php/Crop_rotation",
    "/index.php/Steins;Gate": "/index.php/Steins;Gate",
    "/wiki/Special:Search/my_illness": "/wiki/Special:Search",
    "/wiki/User:203.0.113.9": "/wiki/User:..",
    "/cart.jsp;jsessionid=ab12": "/cart.jsp",
    "/leave%3Femail%3Djane": "/leave",
    "/leave/jane@example.org/now": "/leave/../now",
    "/reset/9f86d081884c7d659a2feaa0c55ad015/": "/reset/../",
    "/order/123e4567-e89b-12d3-a456-426614174000": "/order/..",
    "/wiki/List_of_2020_Summer_Olympics_medal_winners": "/wiki/List_of_2020_Summer_Olympics_medal_winners",
    "/wiki/2026AnnualGeneralMeeting": "/wiki/2026AnnualGeneralMeeting",
    "/invite/Xy3kQ9_aB7-LmN2pQr5_tUv8WxYz": "/invite/..",
    "/leave/jane%2540example.org/": "/leave/../",
    "/wiki/Spezial:E-Mail_senden/jane": "/wiki/Spezial:E-Mail_senden",
    "/doku.php?do=show&id=garden:tomato": "/doku.php/garden:tomato",
    "/health/": "/health/",
    "/M%E4rz": "/M%E4rz",
    **dict.fromkeys(
        "/logo.png /report.pdf /robots.txt /.env /api/users /feed/ /healthz /w/load.php?lang=en /w/api.php "
        "/wiki/images/a/ab/X.jpg /wiki/load.php /wiki/X?action=edit /index.php?title=X&action=raw "
        "/wiki/Special:UserLogin /index.php?title=Special%3AUserLogin /beacon/impression?x=1 "
        "/?wc-ajax=get_refreshed_fragments /?feed=rss2 /wp-admin/ /wp-login.php /lib/exe/taskrunner.php".split(),
        "",
    ),
}
REJECTED = {
    "PHP Warning: something": "not in the common or combined format",
    line()[:-10]: "a quote or a quoted field is missing",
    line(time="32/Dec/2025:12:00:00 +0000"): "time is missing or not a usable time",
    line(time="02/Dec/1999:12:00:00 +0000"): "time is before 2007-01-01",
    line(status="OK"): "status is not an HTTP status code",
    line(size="12k"): "size is not a whole number",
}
NOISE = ["", "-", r"\x16\x03\x01 a b", r"\x03\x00\x00/*\xE0 Cookie: HTTP/1", "GET /", "PRI * HTTP/2.0"]
NOISE += ["CONNECT example.com:443 HTTP/1.1", "OPTIONS * HTTP/1.0"]
CLOUDFRONT = [
    "#Version: 1.0",
    "#Fields: date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status cs(Referer) "
    "cs(User-Agent) cs-uri-query x-host-header sc-content-type",
    f"2025-12-02\t12:00:00\tFRA2\t392\t203.0.113.9\tGET\td1.cloudfront.net\t/K%25C3%25A4se\t200\t-\t"
    f"{FIREFOX.replace(' ', '%2520')}\tutm_source=Mail%25201\t{HOST}\ttext/html",
    f"2025-12-02\t12:00:00\tFRA2\t50\t203.0.113.9\tGET\td1.cloudfront.net\t/data\t200\t-\t-\t-\t{HOST}\tapplication/json",
    "2025-12-02\t12:00:00\tFRA2",
    "#Fields: cs-uri-stem sc-status cs-method time date",
    "/other-order\t304\tGET\t12:00:00\t2025-12-02",
]


def caddy(uri, time, **more):
    request = {"client_ip": "203.0.113.9", "remote_ip": "10.0.0.1", "method": "GET", "host": HOST, "uri": uri}
    return json.dumps({"ts": time, "logger": "http.log.access", "request": request, "status": 200, "size": 1} | more)


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("formats"), traffic={"sites": [f"https://{HOST}/", "Shop.Example.org"]})
    # The real logs are of a later day than a clock may show.
    for case in CASES.iterdir():
        site.put(case.name, case.read_bytes().replace(b"Dec/2026", b"Dec/2025").replace(b":1798698", b":1767162"))
    site.put("lines/access.log", LINES)
    site.put("pages/access_log.2025-12-02", map(line, PAGES))
    site.put("shop.example.org-access.log.1", [line("/in-the-name")])
    site.put("www/shop.example.org/logs/access.log", [line("/in-the-folder")])
    site.put("example.co.uk-Dec-2025.gz", [line("/any-name")])
    site.put("bad/example.org-access.log.1", [line("/first"), *REJECTED])
    site.put("noise/ssl_access_log", [line().replace("GET / HTTP/1.1", each) for each in NOISE])
    site.put("cloudfront/E2EXAMPLE4ABCD.2025-12-02-12.a1b2c3d4.gz", CLOUDFRONT)
    site.put(
        "caddy/access.json",
        [
            '{"level": "info", "ts": 1764676800.1, "msg": "serving initial configuration"}',
            caddy("/millis", 1764676800000),
            caddy("/iso", "2025-12-02T13:00:00+01:00"),
            caddy("/error", 1764676800, logger="http.log.error"),
            caddy("/typed", 1764676800, resp_headers={"Content-Type": ["application/json"]}),
            "{cut",
        ],
    )
    load(site)
    return site


def record_of(site, place):
    [record] = [each for each in site.status()["files"] if f"/{place}" in each["path"].removeprefix(str(site.inbox))]
    return record


def rows_of(site, place, columns):
    joined = "requests JOIN private_requests USING (filename, line_number, day, event_time)"
    name = record_of(site, place)["filename"]
    return site.rows(f"SELECT {columns} FROM {joined} WHERE filename = '{name}' ORDER BY line_number")


@pytest.mark.parametrize("case", sorted(each.name for each in CASES.iterdir()))
def test_each_servers_real_output_gives_the_requests_that_were_sent(loaded, case):
    columns = "method, status, coalesce(page, ''), crawler IS NOT NULL, referer_class"
    rows = rows_of(loaded, case, f"{columns}, site, date_trunc('minute', event_time), agent")
    has_agents = case != "apache-common.log"
    assert [row[:5] for row in rows] == (SENT if has_agents else [(*each[:3], False, "none") for each in SENT])
    assert {row[5:7] for row in rows} == {(HOST, datetime(2025, 12, 31, 6, 21))}
    assert rows[4][7] == (f'{FIREFOX} "quoted" \\ ü\\' if has_agents else "not logged")
    record = record_of(loaded, case)
    assert (record["ignored"], record["invalid"]) == (0 if case == "caddy.log" else 2, 0)


def test_the_variants_of_a_line(loaded):
    columns = sorted({name for expected in LINES.values() for name in expected})
    for (text, expected), row in zip(LINES.items(), rows_of(loaded, "lines/", ", ".join(columns)), strict=True):
        assert {name: row[columns.index(name)] for name in expected} == expected, text


def test_lines_without_a_host_belong_to_the_site_in_their_files_path_or_the_first(loaded):
    assert rows_of(loaded, "shop.example.org-", "site") == [("shop.example.org",)]
    assert rows_of(loaded, "www/", "site") == [("shop.example.org",)]
    assert rows_of(loaded, "example.co.uk", "site") == [(HOST,)]


def test_what_is_a_page_view_and_what_is_kept_of_its_path(loaded):
    assert dict(zip(PAGES, rows_of(loaded, "pages/", "coalesce(page, ''), is_view"), strict=True)) == {
        target: (page, bool(page)) for target, page in PAGES.items()
    }
    assert not loaded.rows("FROM requests WHERE regexp_matches(requests::VARCHAR, 'jane|secret|203.0.113|illness')")


def test_bad_lines_are_rejected_and_noise_is_only_counted(loaded):
    bad = record_of(loaded, "bad/")["filename"]
    assert dict(loaded.rows(f"SELECT line, reason FROM rejected_lines WHERE filename = '{bad}'")) == REJECTED
    noise = record_of(loaded, "noise/")
    assert noise["ignored_reasons"] == {"not an HTTP request": 5, "not a request for a path": 3}
    assert (noise["consumed"], noise["invalid"]) == (0, 0)
    assert noise["filename"] not in file_problems(loaded)
    assert bad in file_problems(loaded)


def test_cloudfronts_columns_go_by_the_heading_above_them(loaded):
    assert rows_of(loaded, "cloudfront/", "event_time, coalesce(page, ''), coalesce(bytes, -1), browser, site") == [
        (NOON, "/Käse", 392, "Firefox", HOST),
        (NOON, "", 50, "Other", HOST),
        (NOON, "/other-order", -1, "Other", HOST),
    ]
    assert loaded.rows("SELECT landingpage, utm_source FROM landing_events") == [("/Käse", "Mail 1")]
    record = record_of(loaded, "cloudfront/")
    assert record["ignored_reasons"] == {"a heading": 3}
    assert record["invalid_reasons"] == {"not as many fields as #Fields names": 1}


def test_caddys_other_times_and_messages(loaded):
    assert rows_of(loaded, "caddy/", "event_time, coalesce(page, ''), address") == [
        (NOON, page, "203.0.113.9") for page in ("/millis", "/iso", "")
    ]
    record = record_of(loaded, "caddy/")
    assert (record["ignored_reasons"], record["invalid"]) == ({"not from the access log": 2}, 1)


def test_an_unknown_format_is_refused_once_and_other_logs_are_left_alone(site):
    log = site.put("access.log", ["2025-12-02 12:00:00 GET / 200"] * 3)
    site.put("error.log.2025-12-02", ["2025/12/02 12:00:00 [error] 7#7: something"])
    site.put("mail.log", ["Dec  2 12:00:00 postfix: something"])
    site.put("other_vhosts_access.log", b"")
    assert load(site).refused == [str(log)]
    problems = file_problems(site)
    assert problems.keys() == {"access.log", "mail.log"}
    assert all(word in problems["access.log"] for word in ("no known format", "combined", "Caddy", "CloudFront"))
    assert not site.rows("FROM rejected_lines")

    site.put("access.log", ["2025-12-02 12:00:00 GET / 200"] * 4)
    assert not load(site).refused
    log.write_bytes(b"")
    assert file_problems(site).keys() == {"mail.log"}
