"""Made-up request logs and hourly counts in the real formats, for the demo, benchmarks and tests."""

import random
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import partial
from itertools import accumulate
from pathlib import Path

from fr_assets.ingest.samples import BROWSER, DAY, DEMO_START, LANGUAGES, Workload, write_lines
from fr_assets.pipeline import Showcase

HOUR = timedelta(hours=1)
ROTATION = 6.5 * HOUR
CHUNK = 50_000

THUMBNAILS = "http://upload.wikimedia.org/wikipedia/commons/thumb/a/ab"
BITS = "http://bits.wikimedia.org"
# Weight, status, method, URL and mime type.
REQUESTS = [
    (150, "TCP_MISS/200", "GET", "http://{site}.wikipedia.org/wiki/{page}", "text/html"),
    (50, "hit/200", "GET", "http://{site}.m.wikipedia.org/wiki/{page}", "text/html; charset=UTF-8"),
    (500, "TCP_HIT/200", "GET", THUMBNAILS + "/{page}.jpg/220px-{page}.jpg", "image/jpeg"),
    (200, "hit/200", "GET", BITS + "/{site}.wikipedia.org/load.php?lang={site}&skin=vector", "text/javascript"),
    (90, "hit/304", "GET", BITS + "/skins-1.18/common/ajax.js", "application/x-javascript"),
    (8, "TCP_MISS/200", "GET", "http://{site}.wikipedia.org/w/index.php?title={page}&action=edit", "text/html"),
    (2, "TCP_MISS/302", "POST", "http://{site}.wikipedia.org/w/index.php?title={page}&action=submit", "text/html"),
]  # fmt: skip
REFERERS = ["http://{site}.wikipedia.org/wiki/{page}", "-", "http://www.google.com/search?q=x"]
OTHER_REFERERS = [
    "https://duckduckgo.com/", "https://www.bing.com/", "https://search.yahoo.co.jp/", "https://t.co/x",
    "https://t.me/x", "android-app://com.google.android.googlequicksearchbox/", "https://chatgpt.com/",
    "https://www.example.org/links",
]  # fmt: skip
OUTSIDE_REFERERS = ["-", "-", *["https://www.google.com/"] * 4, *OTHER_REFERERS]
FROM_OWN_PAGE = '"https://wiki.example.org/wiki/{page}"'
# Weight, and the fields from the request to the referer.
SITE_REQUESTS = [
    (100, '"GET /wiki/{page} HTTP/2.0" 200 {size} "{outside}"'),
    (100, '"GET /wiki/{page} HTTP/2.0" 200 {size} "https://wiki.example.org/wiki/Main_Page"'),
    (490, '"GET /images/thumb/a/ab/{page}.jpg/220px-{page}.jpg HTTP/2.0" 200 {size} ' + FROM_OWN_PAGE),
    (200, '"GET /w/load.php?lang=en&modules=startup&skin=vector HTTP/2.0" 200 {size} ' + FROM_OWN_PAGE),
    (90, '"GET /w/resources/assets/logo.svg HTTP/2.0" 304 0 ' + FROM_OWN_PAGE),
    (8, '"GET /w/index.php?title={page}&action=edit HTTP/2.0" 200 {size} ' + FROM_OWN_PAGE),
    (2, '"POST /w/index.php?title={page}&action=submit HTTP/2.0" 302 0 ' + FROM_OWN_PAGE),
    (9, '"GET /wp-login.php HTTP/1.1" 404 153 "-"'),
    (1, r'"\x16\x03\x01" 400 157 "-"'),
]
SITE_PAGES = "Main_Page Tomato Compost Crop_rotation Basil Seed_saving Raised_bed Aphid Pruning Mulch".split()
WEBKIT = "AppleWebKit/537.36 (KHTML, like Gecko)"
AGENTS = [
    f"Mozilla/5.0 (Windows NT 10.0; Win64; x64) {WEBKIT} Chrome/{{major}}.0.{{build}}.0 Safari/537.36",
    f"Mozilla/5.0 (Linux; Android 14; K) {WEBKIT} Chrome/{{major}}.0.{{build}}.0 Mobile Safari/537.36",
    "Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) AppleWebKit/605 Version/18.1 Mobile/{build} Safari/604",
    "Mozilla/5.0 (X11; Linux x86_64; de-DE; rv:{major}.0) Gecko/20100101 Firefox/{major}.0.{build}",
    f"Mozilla/5.0 (Windows NT 10.0; Win64; x64) {WEBKIT} Chrome/{{major}}.0 Safari/537.36 Edg/{{major}}.0.{{build}}",
    "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 Version/18.1 Safari/605.1.{build}",
    "Mozilla/5.0 (iPad; CPU OS 17_7 like Mac OS X) AppleWebKit/605.1.15 Version/17.7 Mobile/{build} Safari/604",
]  # fmt: skip
GOOGLEBOT = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"
BOTS = [GOOGLEBOT, "Mozilla/5.0 (compatible; bingbot/2.0; +http://www.bing.com/bingbot.htm)", "ExampleSpider/1.0"]
COUNTRIES = {
    "en": ["US", "US", "US", "GB", "IN", "CA", "AU", "DE"],
    "de": ["DE", "DE", "DE", "AT", "CH"],
    "fr": ["FR", "FR", "BE", "CA"],
    "es": ["ES", "MX", "AR"],
    **{
        language: [country]
        for language, country in zip(LANGUAGES[4:12], "IT JP NL BR SE PL RU TW".split(), strict=True)
    },
}
DEMO_SERVERS = ["cp1001.eqiad.wmnet", "cp1002.eqiad.wmnet", "cp3001.esams.wmnet", "cp3002.esams.wmnet"]
# The last server loses three messages in ten, for six hours from this time.
OUTAGE = DEMO_START + 12 * HOUR


def _agents(count: int) -> list[str]:
    """The most common first."""
    browsers = [AGENTS[n % 7].format(major=131 - n // 7 % 20, build=1000 + n) for n in range(count)]
    return [each.replace(" ", "%20") for each in (*browsers[:3], BROWSER, *BOTS, *browsers[3:])]


def _draw(rng: random.Random, values: Sequence[str], power: float, count: int) -> list[str]:
    return rng.choices(values, cum_weights=list(accumulate(n**-power for n in range(1, len(values) + 1))), k=count)


def _requests(
    rng: random.Random, start: datetime, lines: int, agents: int, referers: list[str], kinds: int = 0
) -> Iterator[tuple[datetime, str, str, str]]:
    """Each request's time, language and agent, and its fields from the status on. Drawn in bulk, for speed."""
    every_agent, step, first, chosen = _agents(agents), DAY / lines, start + ROTATION, REQUESTS[-kinds:]
    forms = [
        f"{status}\t9120\t{method}\t{url}\tNONE/-\t{mime}\t{referer}\t-"
        for weight, status, method, url, mime in chosen
        for referer in referers * weight
    ]
    for done in range(0, lines, CHUNK):
        count = min(CHUNK, lines - done)
        drawn = rng.choices(forms, k=count), _draw(rng, LANGUAGES[:12], 1.5, count), _draw(rng, every_agent, 1.1, count)
        for n, (form, site, agent) in enumerate(zip(*drawn, strict=True), done):
            fields = form.replace("{site}", site).replace("{page}", f"Page_{int(rng.random() ** 2 * 50_000) + 1}")
            yield first + step * n, site, agent, f"{fields}\t{agent}\ten\t-"


def sampled_requests(rng: random.Random, start: datetime, lines: int) -> Iterator[str]:
    """A 1:1000 log with 8,000 agents and hardly an address twice, from 40 servers that lose about 2%."""
    sequences = [0] * 40
    for at, _, _, fields in _requests(rng, start, lines, 8000, REFERERS):
        server, bits = int(rng.random() * 40), rng.getrandbits(32)
        sequences[server] += 1 + int(rng.random() * 2039)
        time, address = at.isoformat(timespec="milliseconds"), f"2001:db8::{bits >> 16:x}:{bits & 65535:x}"
        yield f"sq{41 + server}.wikimedia.org\t{sequences[server]}\t{time}\t1\t{address}\t{fields}"


def tagged_requests(rng: random.Random, start: datetime, lines: int, kinds: int = 0) -> Iterator[str]:
    """A log with country tags, from four servers, one of which loses messages during `OUTAGE`."""
    sequences = [0] * len(DEMO_SERVERS)
    for n, (at, site, agent, fields) in enumerate(
        _requests(rng, start, lines, 20, REFERERS * 6 + OTHER_REFERERS, kinds)
    ):
        server = n % len(DEMO_SERVERS)
        sequences[server] += rng.randrange(980, 1021)
        if server == len(DEMO_SERVERS) - 1 and OUTAGE <= at < OUTAGE + 6 * HOUR and n // 4 % 10 in (0, 3, 6):
            continue
        address = f"2001:db8::{rng.getrandbits(16):x}|{rng.choice(COUNTRIES[site])}"
        address = "66.249.66.1|US" if "Googlebot" in agent else address
        # Since 2025 the mobile site has had a tag in place of hosts of its own.
        if ".m.wikipedia.org" in fields:
            fields = fields.replace(".m.wikipedia.org", ".wikipedia.org").removesuffix("-") + "ismobile=1"
        time = at.isoformat(timespec="milliseconds")
        yield f"{DEMO_SERVERS[server]}\t{sequences[server]}\t{time}\t1\t{address}\t{fields}"


def access_lines(rng: random.Random, start: datetime, lines: int, agents: int = 8000) -> Iterator[str]:
    """A wiki's nginx log in the combined format, with hardly an address twice."""
    every_agent, step = [each.replace("%20", " ") for each in _agents(agents)], DAY / lines
    weights, forms = zip(*SITE_REQUESTS, strict=True)
    for done in range(0, lines, CHUNK):
        count = min(CHUNK, lines - done)
        drawn = zip(rng.choices(forms, weights, k=count), _draw(rng, every_agent, 1.1, count), strict=True)
        for n, (form, agent) in enumerate(drawn, done):
            rank, bits = int(50_000 ** (rng.random() ** 2)) - 1, rng.getrandbits(32)
            page = SITE_PAGES[rank] if rank < len(SITE_PAGES) else f"Page_{rank}"
            fields = form.format(page=page, size=500 + bits % 40_000, outside=rng.choice(OUTSIDE_REFERERS))
            time = f"{start + step * n:%d/%b/%Y:%H:%M:%S} +0000"
            yield f'2001:db8::{bits >> 16:x}:{bits & 65535:x} - - [{time}] {fields} "{agent}"'


def hourly_counts(rng: random.Random, hour: datetime) -> Iterator[str]:
    """Readers move to the mobile site, and read less in summer."""
    months = (hour - DEMO_START).days / 30
    season, mobile_share = 0.88 if hour.month in (6, 7, 8) else 1, 0.62 + 0.012 * months
    for suffix, size in (("", 9_000_000), (".d", 300_000), (".b", 40_000), (".voy", 15_000)):
        for place, language in enumerate(LANGUAGES[:6], 1):
            views = size / place**1.5 * season * rng.uniform(0.96, 1.04)
            yield f"{language}{suffix} - {round(views * (1 - mobile_share))} 0"
            yield f"{language}.m{suffix} - {round(views * mobile_share)} 0"
    for code, views in (("commons.m", 400_000), ("commons.m.m", 150_000), ("www.wd", 90_000), ("m.wd", 20_000)):
        yield f"{code} - {round(views * season * rng.uniform(0.96, 1.04))} 0"


SAMPLED = Workload("traffic", sampled_requests, DAY, "sampled-1000.tsv.log-%Y%m%d.gz")
TAGGED = Workload("tagged-traffic", tagged_requests, DAY, "sampled-1000.tsv.log-%Y%m%d.gz")
SAVES = Workload("saves", partial(tagged_requests, kinds=1), DAY, "edits.tsv.log-%Y%m%d.gz")
ACCESS = Workload("access", access_lines, DAY, "access.log-%Y%m%d.gz")


def write_samples(folder: Path) -> None:
    TAGGED.write(folder, files=3, lines=4000, start=DEMO_START - 2 * DAY)
    SAVES.write(folder, files=3, lines=300, start=DEMO_START - 2 * DAY)
    # An own site's, of a month before, so that its requests do not mix with the sampled ones.
    ACCESS.write(folder, files=2, lines=300, start=datetime(2025, 10, 31))
    # The running month lacks three hours. The year before it has one file a month, in place of ten thousand.
    running = [DEMO_START - DAY + n * HOUR for n in range(1, 25) if n not in (7, 8, 9)]
    earlier = [(DEMO_START + 13 * DAY - n * 30.5 * DAY).replace(day=15, hour=12) for n in range(1, 14)]
    for hour in (*earlier, *running):
        write_lines(folder / f"projectviews-{hour:%Y%m%d-%H%M%S}", hourly_counts(random.Random(str(hour)), hour))


SHOWCASES = [
    Showcase(
        "Most page views by country",
        "SELECT format('{} ({:,})', country, sum(scaled_count)::BIGINT) FROM traffic_countries_daily "
        "WHERE kind = 'view' AND NOT is_bot GROUP BY country ORDER BY sum(scaled_count) DESC, country LIMIT 3",
    )
]
