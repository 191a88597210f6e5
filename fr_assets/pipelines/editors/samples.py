"""Made-up edits and pageviews in the real formats, for the demo, benchmarks and tests."""

import json
import random
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from fr_assets.ingest.samples import DAY, DEMO_START, ISO, Workload, heavy_tail, moments
from fr_assets.pipeline import Showcase

SITES = [("enwiki", "en.wikipedia.org"), ("dewiki", "de.wikipedia.org"), ("wikidatawiki", "www.wikidata.org")]
HISTORY_SPAN = 28 * DAY


def page_changes(rng: random.Random, start: datetime, lines: int) -> Iterator[str]:
    for n, at in enumerate(moments(start, DAY, lines)):
        wiki, domain = rng.choice(SITES)
        user, page = heavy_tail(rng, lines // 5, 4), heavy_tail(rng, lines * 2, 2)
        editor = {"user_text": f"Editor {user}", "is_temp": user % 50 == 49, "is_bot": user % 40 == 3,
                  "is_system": False, "user_id": user + 7, "user_central_id": user}  # fmt: skip
        yield json.dumps({
            "$schema": "/mediawiki/page/change/1.3.0", "wiki_id": wiki, "dt": at.strftime(ISO),
            "page_change_kind": rng.choices(["edit", "create", "move", "delete"], [87, 11, 1, 1])[0],
            "page": {"page_id": page, "page_title": f"Page_{page}", "namespace_id": int(page % 7 == 0)},
            "performer": editor,
            "revision": {"rev_id": start.toordinal() * 10**7 + n, "rev_dt": at.strftime(ISO), "editor": editor},
            "meta": {"id": f"{rng.getrandbits(128):032x}", "domain": domain, "dt": at.strftime(ISO)},
        })  # fmt: skip


def history_rows(rng: random.Random, start: datetime, lines: int) -> Iterator[str]:
    """In the layout with 78 columns, of which only those that are read are filled."""
    for n, at in enumerate(moments(start, HISTORY_SPAN, lines)):
        user, page = heavy_tail(rng, lines // 5, 3), heavy_tail(rng, lines * 2, 2)
        fields = {1: "enwiki", 3: "revision", 4: "create", 5: f"{at:%Y-%m-%d %H:%M:%S}.0", 8: user, 21: "false",
                  22: "true", 29: page, 32: int(page % 7 == 0), 61: n + 1}  # fmt: skip
        yield "\t".join(str(fields.get(position, "")) for position in range(1, 79))


def pageview_rows(rng: random.Random, start: datetime, lines: int) -> Iterator[str]:
    for _ in range(lines):
        project = rng.choice(SITES)[1].removeprefix("www.").removesuffix(".org")
        page, views = heavy_tail(rng, lines * 2, 2), heavy_tail(rng, 500, 8)
        access = rng.choices(["desktop", "mobile-web", "mobile-app"], [45, 50, 5])[0]
        page_id = "null" if access == "mobile-app" else page
        yield f"{project} Page_{page} {page_id} {access} {views} {chr(65 + rng.randrange(24))}{views}"


EDITS = Workload("edits", page_changes, DAY, "page_change-%Y%m%d.jsonl.gz", named_for_end=False)
HISTORY = Workload("history", history_rows, HISTORY_SPAN, "%Y-%m.enwiki.%Y-%m.tsv.bz2", named_for_end=False)
PAGEVIEWS = Workload("pageviews", pageview_rows, DAY, "pageviews-%Y%m%d-user.bz2", named_for_end=False)


def write_samples(folder: Path) -> None:
    HISTORY.write(folder, files=1, lines=400, start=DEMO_START - 3 * DAY - HISTORY_SPAN)
    EDITS.write(folder, files=4, lines=500, start=DEMO_START - 3 * DAY)
    PAGEVIEWS.write(folder, files=4, lines=3000, start=DEMO_START - 3 * DAY)


SHOWCASES = [
    Showcase(
        "Most read editors",
        "SELECT format('no. {} ({:,} views)', user_central_id, sum(view_count)::BIGINT) FROM pageviews_per_editor "
        "WHERE granularity = 'monthly' GROUP BY user_central_id ORDER BY sum(view_count) DESC LIMIT 2",
    )
]
