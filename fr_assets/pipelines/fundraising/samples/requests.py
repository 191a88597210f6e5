"""Made-up request logs in the real format, for benchmarks and tests."""

import json
import random
from collections.abc import Iterator
from datetime import datetime
from urllib.parse import urlencode

from fr_assets.ingest.samples import BROWSER, ISO, QUARTER_HOUR, Workload, address, moments
from fr_assets.pipelines.fundraising.samples.events import banner_fields, landing_fields


def request_line(rng: random.Random, at: datetime, status: str, url: str) -> str:
    host, sequence = f"cp{rng.randrange(1075, 1091)}.example.net", str(rng.getrandbits(34))
    return "\t".join([
        host, sequence, at.strftime(ISO), "0.000131", address(rng), status, "0", "GET", url, "-",
        "text/html; charset=UTF-8", "https://en.wikipedia.org/wiki/Ada_Lovelace", "-", BROWSER,
        "en-US,en;q=0.5", "https=1",
    ])  # fmt: skip


def beacon_requests(rng: random.Random, start: datetime, lines: int) -> Iterator[str]:
    draw = banner_fields(rng)
    for at in moments(start, QUARTER_HOUR, lines):
        query = urlencode({name: json.dumps(v) if isinstance(v, bool) else v for name, v in draw().items()})
        yield request_line(rng, at, "int-front/204", f"https://en.wikipedia.org/beacon/impression?{query}")


def landing_requests(rng: random.Random, start: datetime, lines: int) -> Iterator[str]:
    draw = landing_fields(rng)
    for at in moments(start, QUARTER_HOUR, lines):
        fields = draw()
        title = fields.pop("landingpage")
        fields["uselang"], fields["form-template"] = fields.pop("language"), fields.pop("form_template")
        url = f"https://donate.wikimedia.org/w/index.php?title={title}&{urlencode(fields)}"
        yield request_line(rng, at, "miss/200", url)


BEACON_TSV = Workload(
    "beacon-tsv", beacon_requests, QUARTER_HOUR, "beaconImpressions-sampled10.tsv.%Y%m%d-%H%M%S.log.gz"
)
LANDING_TSV = Workload("landing-tsv", landing_requests, QUARTER_HOUR, "landingpages.tsv.%Y%m%d-%H%M%S.log.gz")
