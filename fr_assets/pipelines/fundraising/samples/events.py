"""Made-up banner and landing events in the real formats."""

import json
import random
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

from fr_assets.ingest.samples import ISO, LANGUAGES, QUARTER_HOUR, Workload, address, moments, skewed

Fields = dict[str, Any]

COUNTRIES = "US GB CA AU IE NZ DE FR IT NL ES SE JP BR IN MX PL BE AT DK NO CZ ZA AR XX".split()
WIKIS = ["enwiki", "dewiki", "frwiki", "eswiki", "itwiki", "jawiki", "enwiktionary", "enwikivoyage", "commonswiki"]
DEVICES = ["desktop", "android", "iphone", "ipad"]
BANNERS = [f"B2526_1202{n:02}_en6C_{d}_p{n % 2 + 1}_lg_cnt" for n in range(10) for d in ("dsk", "mob")]


def banner_fields(rng: random.Random) -> Callable[[], Fields]:
    country, language = skewed(rng, COUNTRIES), skewed(rng, LANGUAGES, 2.5)
    wiki, banner, device = skewed(rng, WIKIS, 2.5), skewed(rng, BANNERS, 1), skewed(rng, DEVICES)

    def draw() -> Fields:
        name = banner()
        fields: Fields = {
            "anonymous": True, "bucket": rng.randrange(4),
            "campaign": f"C2526_en6C_{name.split('_')[3]}_FR", "campaignCategory": "fundraising",
            "campaignCategoryUsesLegacy": True, "country": country(), "db": wiki(), "debug": False,
            "device": device(), "impressionEventSampleRate": 1, "project": "wikipedia",
            "randombanner": rng.random(), "randomcampaign": rng.random(),
            "recordImpressionSampleRate": 1, "region": "XX", "uselang": language(),
        }  # fmt: skip
        if rng.random() < 0.6:
            shown = {"result": "show", "status": "banner_shown", "statusCode": "6"}
            return fields | shown | {"banner": name, "bannerCategory": "fundraising"}
        hidden = {"result": "hide", "status": "banner_canceled", "statusCode": "2"}
        return fields | hidden | {"reason": rng.choice(["close", "waitdate", "donate"])}

    return draw


def landing_fields(rng: random.Random) -> Callable[[], Fields]:
    country, language, banner = skewed(rng, COUNTRIES), skewed(rng, LANGUAGES, 2.5), skewed(rng, BANNERS, 1)

    def draw() -> Fields:
        fields: Fields = {
            "country": country(), "language": language(), "landingpage": "Special:LandingPage",
            "appeal": "Appeal-JimmyQuote", "form_template": "Form-template-default",
        }  # fmt: skip
        if rng.random() < 0.5:
            name = banner()
            campaign = f"C2526_en6C_{name.split('_')[3]}_FR"
            return fields | {"utm_medium": "sitenotice", "utm_source": name, "utm_campaign": campaign}
        return fields | {
            "utm_medium": "email", "utm_source": f"sp7{rng.randrange(8):07}",
            "utm_campaign": "C2526_Email1", "contact_id": str(rng.randrange(1, 200_000)),
            "link_id": str(rng.randrange(4)),
        }  # fmt: skip

    return draw


def capsule(rng: random.Random, at: datetime, schema: str, wiki: str, event: Fields) -> str:
    agent = {
        "browser_family": "Firefox", "browser_major": "133", "browser_minor": "0",
        "device_family": "Other", "is_bot": rng.random() < 0.02, "is_mediawiki": False,
        "os_family": "Windows", "os_major": "10", "os_minor": None, "wmf_app_version": "-",
    }  # fmt: skip
    return json.dumps({
        "dt": at.strftime(ISO), "event": event, "ip": address(rng),
        "recvFrom": f"cp{rng.randrange(1075, 1091)}.example.net", "revision": 17995347,
        "schema": schema, "seqId": rng.getrandbits(28), "userAgent": agent,
        "uuid": f"{rng.getrandbits(128):032x}", "webHost": "example.org", "wiki": wiki,
    })  # fmt: skip


def banner_events(rng: random.Random, start: datetime, lines: int) -> Iterator[str]:
    draw = banner_fields(rng)
    for at in moments(start, QUARTER_HOUR, lines):
        event = draw()
        yield capsule(rng, at, "CentralNoticeImpression", event["db"], event)


def landing_events(rng: random.Random, start: datetime, lines: int) -> Iterator[str]:
    draw = landing_fields(rng)
    for at in moments(start, QUARTER_HOUR, lines):
        yield capsule(rng, at, "LandingPageImpression", "donatewiki", draw() | {"sample_rate": 1})


BANNER = Workload("banner", banner_events, QUARTER_HOUR, "centralnotice-impressions-sampled10-%Y%m%d-%H%M%S.log.gz")
LANDING = Workload("landing", landing_events, QUARTER_HOUR, "landingpage-impressions.%Y%m%d-%H%M%S.json.log.gz")
