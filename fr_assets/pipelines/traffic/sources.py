"""The request logs, and the hourly files of views."""

import re
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any

from fr_assets.ingest.lines import TextLines
from fr_assets.ingest.source import Source
from fr_assets.pipelines.traffic import look_ups
from fr_assets.pipelines.traffic.access_logs.sources import access_logs
from fr_assets.pipelines.traffic.hosts import EDITION
from fr_assets.pipelines.traffic.settings import UNNAMED_SITE, TrafficSettings
from fr_assets.pipelines.traffic.tables import FIRST_DAY, PRIVATE_REQUESTS, PROJECT_VIEWS_HOURLY, REQUESTS
from fr_assets.resources.geoip import GeoIp
from fr_assets.resources.sql import sql_beside
from fr_assets.settings import Settings

sql = sql_beside(__file__)

# Match only Squid's hierarchy codes and registered MIME types, since a URL may contain text such as " AC/DC ".
PEER = r"-|-/\S*|[A-Z_]*(?:NONE|DIRECT|PARENT|CARP|SIBLING|HIT|MISS|SOURCE|PINNED|DST)[A-Z_]*/\S*"
MIME = r"-|(?i:text|image|application|audio|video|font|model|message|multipart)/[\w.+-]+(?:; ?[\w-]+=\S*|;)*"
HOP = r"(?:[0-9a-fA-F]*[.:][0-9a-fA-F.:]+|\[[0-9a-fA-F.:]+\](?::\d+)?|unknown)"
SPACED_LINE = rf"^(?:\S+ ){{8}}(.+?) ({PEER}) ({MIME}) (.+?) (-|{HOP}(?:,(?: |%20)?{HOP})*) (.*)$"

PROJECT_SUFFIXES = {
    "b": "wikibooks",
    "d": "wiktionary",
    "n": "wikinews",
    "q": "wikiquote",
    "s": "wikisource",
    "v": "wikiversity",
    "voy": "wikivoyage",
    "wd": "wikidata",
    "w": "mediawiki",
    "f": "wikimediafoundation",
    "wf": "wikifunctions",
}
# The subdomains of wikimedia.org that look like a language's code, though no Wikipedia has it. Most are chapters.
NO_WIKIPEDIAS = "ae api bd cn dk ec fdc ge gr il in-tech mx noc nyc nz pa-us pk rs slo ua wb www".split()


@dataclass(frozen=True)
class RequestLines(TextLines):
    def looks_cut(self, line: str) -> bool:
        return len(line.split("\t" if re.match(r"\S*\t", line) else " ")) < 14


@dataclass(frozen=True)
class CountLines(TextLines):
    def looks_cut(self, line: str) -> bool:
        return len(line.split()) < 4


def request_logs(settings: Settings) -> list[Source]:
    countries = GeoIp(settings.geoip_db) if settings.geoip_db else None
    own = settings.section(TrafficSettings)
    google = [[int(each[0]), int(each[-1])] for each in own.google_networks]
    octets = [str(n) for first, last in google for n in range(first >> 24, (last >> 24) + 1)]
    shared: dict[str, Any] = {
        "outputs": {REQUESTS: sql("requests"), PRIVATE_REQUESTS: sql("private_requests")},
        "parameters": {
            "first_day": FIRST_DAY,
            "sites": own.sites,
            "sites_without_www": [each.removeprefix("www.") for each in own.sites],
            "unnamed_site": UNNAMED_SITE,
            "peer": PEER,
            "spaced_line": SPACED_LINE,
            "google_networks": google,
            # A cheap pre-filter, so that most addresses skip the slower network test.
            "google_first_octet": rf"^(?:{'|'.join(octets)})\.",
        },
        "prepare": partial(look_ups.prepare, countries),
        "other_rules": (look_ups.rules(), countries and [countries.version]),
    }
    wikimedias: dict[str, Any] = shared | {
        "reader": RequestLines(),
        "sql": (sql("request_fields"), sql("request_lines")),
        "slot": timedelta(days=1),
        "line_by_line": True,
        "is_proven_by_line": True,
    }
    return [
        Source(
            name="sampled_logs",
            description="One in N of all requests to the caches, a day to a file.",
            pattern=r"sampled-(?P<rate>\d+)(?:\.tab|\.tsv)?\.log-(?P<stamp>\d{8})",
            example="sampled-1000.tsv.log-20251202.gz",
            near_misses={r"sampled-\d+(\.tab|\.tsv)?\.log.*": "its name does not end in the day of its rotation"},
            **wikimedias,
        ),
        Source(
            name="edit_logs",
            description="Every edit request to the caches, a day to a file.",
            pattern=r"edits(?:\.tab|\.tsv)?\.log-(?P<stamp>\d{8})",
            example="edits.tsv.log-20251202.gz",
            # The SQL tells the two logs apart by the start of the file's name.
            feed_prefix="edits",
            near_misses={r"edits(\.tab|\.tsv)?\.log.*": "its name does not end in the day of its rotation"},
            **wikimedias,
        ),
        *access_logs(shared),
    ]


PROJECT_COUNTS = Source(
    name="project_counts",
    description="Wikimedia's public projectcounts and projectviews: each wiki's views in one hour.",
    pattern=r"project(?:counts|views)-(?P<stamp>\d{8}-\d{6})",
    example="projectviews-20251202-130000",
    near_misses={r"project(counts|views)-\d{4}\.tar": "it is a year's archive, and must be unpacked"},
    reader=CountLines(),
    is_whole_files=True,
    sql=(sql("project_view_rows"),),
    parameters={
        "edition": EDITION,
        "no_wikipedias": NO_WIKIPEDIAS,
        "suffixes": list(PROJECT_SUFFIXES),
        "projects": list(PROJECT_SUFFIXES.values()),
    },
    outputs={PROJECT_VIEWS_HOURLY: None},
)
