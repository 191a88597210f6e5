"""A few files of each kind, with round numbers that the tests work out by hand."""

from itertools import count
from urllib.parse import quote

from tests.access_logs.logs import line as access_line
from tests.analysis.files import LINKED_HEADER, log
from tests.editors.files import dump_file, edit, viewed
from tests.events import banner, banner_file, landing, landing_file
from tests.site import Site
from tests.traffic import logs

MARKUP = "<img src=x onerror=alert(1)>\"'&</script>{{7*7}}"
BOLD, FORMULA = "<b>März</b>", "=1+1"
MARKUP_AGENT = "<b>Heron<img> (http)"
FIREFOX = "Mozilla/5.0 (Windows NT 6.1; rv:15.0) Gecko/20100101 Firefox/15.0"
ADDRESS, SECRET = "203.0.113.7", "hunter2"
MONDAY, TUESDAY = "2025-12-01T10:05:00Z", "2025-12-02T12:05:00Z"
LONG_NAMES = [f"B2526_120216_en6C_dsk_p1_lrg_{arm}_heartfelt_appeal_with_image_{end}" for arm in "ab" for end in "12"]


def long_site(folder):
    """A campaign of three days in March, and one of 200 days up to December 2 whose banners have long names."""
    site = Site(folder)
    events = [banner(f"2025-03-0{day}T10:00:00Z", campaign="Spring") for day in (1, 2, 3)]
    events += [banner("2025-05-17T10:00:00Z"), *(banner(banner=name) for name in LONG_NAMES)]
    site.put(banner_file(), events)
    site.put("banner_history_2025_12_01.out", [log("a" * 16, *(f"{name}:6" for name in LONG_NAMES), ":2.1", r=0.01)])
    site.run()
    return site


def sparse_site(folder):
    """Two hours of a running month, and request logs of December 28 and 29 and of January 3."""
    site = Site(folder)
    site.put("projectviews-20251201-010000", ["en - 6000 0", "en.m - 2000 0", "de.d - 300 0"])
    site.put("projectviews-20251201-040000", ["en.m - 1000 0", "fr.b - 1234567891 0"])
    referers = 4 * ["https://t.co/a"] + 2 * ["https://t.me/b"] + 3 * ["https://www.google.de/"] + 5 * ["-"]
    referers += ["https://chatgpt.com/", "https://example.co.uk/", "https://en.wikipedia.org/wiki/A"]
    # Of 37 + 12 steps, cp2's are 1,081 and not 1,000. Its readers are in Germany.
    lines = [{"server": "cp1", "sequence": 1000 * n, "client": f"{ADDRESS}|US"} for n in range(1, 39)]
    lines += [{"server": "cp2", "sequence": 1081 * n, "client": f"{ADDRESS}|DE"} for n in range(1, 14)]
    for number, fields in enumerate(lines):
        fields |= {"referer": referers[number % 17], "agent": "-" if number < 5 else FIREFOX}
    lines[16]["mime"] = "image/png"
    day = [logs.line(time=f"2025-12-28T12:00:{second:02}", **fields) for second, fields in enumerate(lines)]
    site.put("sampled-1000.tsv.log-20251228", day)
    for day in ("2025-12-29", "2026-01-03"):
        site.put(f"sampled-1000.tsv.log-{day.replace('-', '')}.gz", [logs.line(server="cp3", time=f"{day}T01:00:00")])
    site.run()
    return site


def filled_site(folder):
    site = Site(folder, fundraising={"banner_pattern": ".*"})
    for put in (_banners, _gifts, _emails, _edits, _requests, _hourly_counts, _own_site):
        put(site)
    site.run()
    return site


def _own_site(site):
    """Long before the sampled requests, and so outside their pages' days."""
    targets = [f"/{quote(MARKUP)}?password={SECRET}", f"/{quote(FORMULA)}"]
    who = f"wiki.example.org {ADDRESS} - -"
    site.put("access.log", [access_line(each, "02/Jun/2025:12:00:00 +0000", who=who) for each in targets])


def _banners(site):
    """One in ten is logged."""
    german = {"country": "DE", "uselang": "de"}
    monday = 60 * [banner(MONDAY, banner="B_cnt")] + 50 * [banner(MONDAY, banner="B_new")]
    monday += 200 * [banner(MONDAY, campaign=MARKUP, banner=BOLD)]
    monday += 20 * [banner(MONDAY, campaign=MARKUP, banner=FORMULA)]
    monday += 3 * [banner(MONDAY, statusCode="2.1")] + [banner(MONDAY, statusCode="2.2")]
    site.put(banner_file("20251201-101500"), [*monday, f"not JSON, from {ADDRESS} with password {SECRET}"])
    # Tuesday's events come a day late, and one banner is spelled in another case.
    tuesday = 40 * [banner(TUESDAY, banner="b_CNT", **german)] + 50 * [banner(TUESDAY, banner="B_new", **german)]
    site.put(banner_file("20251203-101500"), tuesday)
    site.put(banner_file("20251201-103000") + ".gz", f"{ADDRESS} {SECRET}".encode())
    site.put("<i>notes.txt", ["hello"])


def _gifts(site):
    ids, quoted = count(1), '"' + MARKUP.replace('"', '""') + '"'

    def gifts(number, time, name, campaign, country, amount, log_id=""):
        return [
            f"{time},{name}.L.cc,{campaign},sitenotice,{country},{next(ids)},{amount},{log_id}" for _ in range(number)
        ]

    rows = gifts(19, MONDAY, "B_cnt", "C1", "US", 10) + gifts(1, MONDAY, "B_cnt", "C1", "US", 10, "a" * 16)
    rows += gifts(39, MONDAY, "B_new", "C1", "US", 5) + gifts(1, MONDAY, "B_new", "C1", "US", 5, "b" * 16)
    rows += gifts(10, TUESDAY, "B_new", "C1", "DE", 5)
    rows += gifts(30, MONDAY, BOLD, quoted, "US", 1) + gifts(40, MONDAY, FORMULA, quoted, "US", 1)
    rows += [f"2025-12-01T10:0{minute}:00Z,B_new.L.cc,C1,sitenotice,US,,," for minute in range(5)]
    site.put("donations.csv", [LINKED_HEADER, *rows])
    histories = [log("a" * 16, "B_cnt:6"), log("b" * 16, "B_cnt:6", "B_new:6")]
    histories += [log("c" * 16, "B_cnt:6", ":2.1", r=0.01), log("d" * 16, "B_cnt:6", "B_new:6", r=0.01)]
    site.put("banner_history_2025_12_01.out", histories)


def _emails(site):
    clicks = [("donor77001", "1"), ("donor77001", "1"), ("donor77001", "2"), ("donor77002", "1")]
    mail = {"utm_source": "mail1", "utm_campaign": "Mail", "country": "US"}
    views = [landing(MONDAY, contact_id=donor, link_id=link, **mail) for donor, link in clicks]
    views += 7 * [landing(MONDAY, utm_source="B_new.L.cc", utm_campaign="C1", utm_medium="sitenotice", country="US")]
    site.put(landing_file("20251201-101500"), views)


def _edits(site):
    days = ["2025-11-27", "2025-11-29", "2025-11-30", "2025-12-01", "2025-12-01"]
    site.put("page_change.jsonl", [*(edit(day, editor=5) for day in days), edit("2025-12-01", editor=6, page=11)])
    site.put(dump_file("2025-11-30"), [viewed(10, 1200), viewed(11, 3)])
    site.put(dump_file("2025-12-01"), [viewed(10, 34), viewed(11, 9)])


def _requests(site):
    """One in a thousand is logged, and cp2 loses every second message."""
    seconds = count()

    def line(server, sequence, country="US", wiki="en", path="wiki/A", agent=FIREFOX, method="GET", status=200):
        time, url = f"2025-12-01T12:00:{next(seconds):02}", f"http://{wiki}.wikipedia.org/{path}"
        referer = f"http://www.bing.com/search?q={SECRET}"
        fields = [server, sequence, time, 1, f"{ADDRESS}|{country}", f"miss/{status}", 9, method, url, "-"]
        return "\t".join(map(str, [*fields, "text/html", referer, "-", agent, "en", "-"]))

    lines = [line("cp1", 1000 * n) for n in range(1, 7)]
    lines += [line("cp1", 7000, agent=MARKUP_AGENT)]
    lines += [line("cp1", 8000, "FR", "fr", "w/index.php?title=A&action=submit", method="POST", status=302)]
    lines += [line("cp2", 2000 * n, "DE", "de") for n in range(1, 3 + 1)]
    site.put("sampled-1000.tsv.log-20251202", lines)


def _hourly_counts(site):
    site.put("projectviews-20251015-120000", ["en - 100 0", "en.m - 300 0", "en.d - 100 0"])
    site.put("projectviews-20251115-120000", ["en - 100 0", "en.m - 400 0", "en.d - 100 0"])
    site.put("projectviews-20251201-010000", ["en - 7 0"])
