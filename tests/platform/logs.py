"""Small files for both central pipelines whose rows collide: same cells, donors, editors and pages."""

import json
import random

from tests.events import banner, banner_file, landing, landing_file

DAYS = ["2025-11-30", "2025-12-01", "2025-12-02"]


def _time(rng):
    return f"{rng.choice(DAYS)}T{rng.choice(['22:10', '23:58', '23:59', '23:59'])}:{rng.randrange(3):02}Z"


def _banner(rng):
    fields = {"banner": rng.choice(["B_a", "b_A", "B2"]), "country": rng.choice(["US", "US", "FR"])}
    return banner(_time(rng), statusCode=rng.choice("6662"), **fields) if rng.random() < 0.9 else "not JSON"


def _landing(rng):
    return landing(
        _time(rng), utm_source=rng.choice(["mail", "MAIL"]), contact_id=rng.choice("123"), link_id=rng.choice("ab")
    )


def _edit(rng):
    revision = rng.randrange(1, 30)
    when = f"{DAYS[revision % 3]}T12:00:00Z"
    return {
        "page_change_kind": "edit",
        "wiki_id": "enwiki",
        "meta": {"domain": "en.wikipedia.org"},
        "page": {"page_id": revision % 5 + 1, "namespace_id": 0},
        "revision": {"rev_id": revision, "rev_dt": when, "editor": {"user_central_id": revision % 4 + 1}},
    }


def _views(rng):
    count = rng.randrange(1, 9)
    return f"en.wikipedia Title {rng.randrange(1, 6)} desktop {count} A{count}"


MAKERS = {
    banner_file("20251202-001500", 30): _banner,
    banner_file("20251202-003000", 100): _banner,
    landing_file("20251202-001500"): _landing,
    landing_file("20251202-003000"): _landing,
    "page_change-1.jsonl": _edit,
    "page_change-2.jsonl": _edit,
    "pageviews-20251130-user": _views,
    "pageviews-20251202-user": _views,
}


def lines_of(name, version):
    """Each version of a file of 00:30 is the one before it with more lines."""
    rng = random.Random(f"{name} {version}")
    earlier = lines_of(name, version - 1) if version and "003000" in name else []
    made = [MAKERS[name](rng) for _ in range(rng.randrange(4, 12))]
    return earlier + [json.dumps(each) if isinstance(each, dict) else each for each in made]


def put_all(site, version):
    for name in MAKERS:
        site.put(name, lines_of(name, version))
