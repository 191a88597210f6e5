"""The demo's made-up campaigns: 48 hours in which one banner wins, with every log that they would leave."""

import json
import math
import random
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from fr_assets.ingest.samples import DAY, DEMO_START, QUARTER_HOUR, moments, skewed, write_lines
from fr_assets.pipeline import Showcase
from fr_assets.pipelines.fundraising.samples.events import BANNER, DEVICES, LANDING, Fields, capsule

# Each file has a fixed cost, so the demo is short. Running from noon to noon, it still spans three days.
START = DEMO_START - 1.5 * DAY
SLOTS = 2 * 96
# Each logged page view represents this many, matching the sample rate in the banner files' names.
WEIGHT = 10
# The events of LATE_SLOT reach the log a day late, and the landing file of LOST_SLOT is missing.
LATE_SLOT, LOST_SLOT = 22, 62
SLOTS_WITH_A_BAD_LINE = (30, 110, 170)
EMAILS = {8: "sp70000001", 96 + 16: "sp70000002"}
AMOUNTS = ["2.75", "5.00", "10.00", "20.00", "25.00", "50.00"]
HIDDEN = {"close": "2.1", "waitdate": "2.2", "waitimps": "2.3", "donate": "2.9"}
HEADER = "id,ts,utm_source,utm_campaign,utm_medium,country,language,contribution_id,total_amount,banner_history_log_id"


@dataclass(frozen=True)
class Banner:
    name: str
    gifts_per_impression: float
    closes_per_impression: float
    # Its cells in banners.csv.
    attributes: str


@dataclass(frozen=True)
class Campaign:
    name: str
    wiki: str
    # Country and language, the most frequent first.
    readers: list[tuple[str, str]]
    devices: list[str]
    busiest_hour: int
    lines_per_slot: int
    banners: list[Banner]


CAMPAIGNS = [
    Campaign(
        "C2526_en6C_dsk_FR",
        "enwiki",
        [("US", "en"), ("GB", "en"), ("CA", "en"), ("AU", "en"), ("US", "es"), ("CA", "fr")],
        DEVICES[:1],
        busiest_hour=18,
        lines_per_slot=44,
        banners=[
            Banner("B2526_en6C_dsk_cnt", 0.010, 0.12, "white,facts,long"),
            Banner("B2526_en6C_dsk_match", 0.016, 0.09, "white,matching gift,long"),
            Banner("B2526_en6C_dsk_blue", 0.0102, 0.2, "blue,facts,long"),
        ],
    ),
    Campaign(
        "C2526_deDE_mob_FR",
        "dewiki",
        [("DE", "de"), ("AT", "de"), ("CH", "de")],
        DEVICES[1:],
        busiest_hour=16,
        lines_per_slot=12,
        banners=[
            Banner("B2526_deDE_mob_cnt", 0.008, 0.15, "white,facts,long"),
            Banner("B2526_deDE_mob_short", 0.009, 0.1, "white,facts,short"),
        ],
    ),
]


class Story:
    def __init__(self) -> None:
        self.rng = random.Random("fundraising demo")
        self.banner_lines: dict[int, list[str]] = defaultdict(list)
        self.landing_lines: dict[int, list[str]] = defaultdict(list)
        self.history: dict[str, list[str]] = defaultdict(list)
        self.tracking: list[tuple[datetime, str]] = []
        # Banners take turns and earn gifts at their exact rates, so that the verdicts do not depend on the seed.
        self.turns: dict[str, int] = defaultdict(int)
        self.gifts_due: dict[str, float] = defaultdict(float)

    def write(self, folder: Path) -> None:
        for slot in range(SLOTS):
            for campaign in CAMPAIGNS:
                self._page_views(campaign, slot)
            self._email_clicks(slot)
        self.banner_lines[LATE_SLOT + 96] += self.banner_lines.pop(LATE_SLOT)
        for slot in SLOTS_WITH_A_BAD_LINE:
            self.banner_lines[slot].append(self.banner_lines[slot][0].replace('"country": "', '"country": "?'))

        folder /= "fundraising"
        folder.mkdir(parents=True, exist_ok=True)
        for slot in range(SLOTS):
            end = START + QUARTER_HOUR * (slot + 1)
            write_lines(folder / end.strftime(BANNER.name_format), iter(self.banner_lines[slot]))
            if slot != LOST_SLOT:
                write_lines(folder / end.strftime(LANDING.name_format), iter(self.landing_lines[slot]))
        for day, logs in self.history.items():
            write_lines(folder / f"banner_history_{day}.jsonl", iter(logs))
        # Two exports, which overlap by a day.
        for first in (DEMO_START - 2 * DAY, DEMO_START - DAY):
            rows = [row for at, row in self.tracking if first <= at < first + 2 * DAY]
            write_lines(folder / f"donations-{first + DAY:%Y-%m-%d}.csv", iter([HEADER, *rows]))
        described = [f"{banner.name},{banner.attributes}" for campaign in CAMPAIGNS for banner in campaign.banners]
        write_lines(folder / "banners.csv", iter(["banner,colour,appeal,length", *described]))

    def _page_views(self, campaign: Campaign, slot: int) -> None:
        rng, reader = self.rng, skewed(self.rng, campaign.readers)
        rhythm = 1 + 0.6 * math.cos(2 * math.pi * (START.hour + slot / 4 - campaign.busiest_hour) / 24)
        lines = round(campaign.lines_per_slot * rhythm * rng.uniform(0.9, 1.1) * (0.85 + 0.3 * slot / SLOTS))
        for at in moments(START + QUARTER_HOUR * slot, QUARTER_HOUR, lines):
            country, language = reader()
            event: Fields = {
                "campaign": campaign.name, "project": "wikipedia", "db": campaign.wiki, "country": country,
                "uselang": language, "device": rng.choice(campaign.devices), "anonymous": True,
                "impressionEventSampleRate": 1, "campaignCategory": "fundraising",
            }  # fmt: skip
            if rng.random() < 0.3:
                event |= {"statusCode": HIDDEN[reason := skewed(rng, list(HIDDEN), 1)()], "reason": reason}
            else:
                self.turns[campaign.name] += 1
                bucket = self.turns[campaign.name] % len(campaign.banners)
                event |= {"statusCode": "6", "banner": campaign.banners[bucket].name, "bucket": bucket}
                event["bannerCategory"] = "fundraising"
                self._after_impression(campaign.banners[bucket], event, slot, at)
            self.banner_lines[slot].append(capsule(rng, at, "CentralNoticeImpression", campaign.wiki, event))

    def _after_impression(self, banner: Banner, event: Fields, slot: int, at: datetime) -> None:
        rng = self.rng
        if rng.random() < 0.01 * WEIGHT:
            self._history_log(banner, event["campaign"], at, sampled=True)
        self.gifts_due[banner.name] += banner.gifts_per_impression * WEIGHT
        gave = self.gifts_due[banner.name] >= 1
        self.gifts_due[banner.name] -= gave
        if gave or rng.random() < 0.25:
            visit = {"utm_source": banner.name, "utm_campaign": event["campaign"], "utm_medium": "sitenotice"}
            visit |= {"country": event["country"], "language": event["uselang"]}
            self._landing_view(visit, slot, at)
            if gave or rng.random() < 0.35:
                self._click(visit, at, gave, self._history_log(banner, event["campaign"], at, sampled=False))

    def _email_clicks(self, slot: int) -> None:
        rng = self.rng
        for sent, email in EMAILS.items():
            clicks = round(25 * 0.95 ** (slot - sent)) if slot >= sent else 0
            for at in moments(START + QUARTER_HOUR * slot, QUARTER_HOUR, clicks):
                visit = {"utm_source": email, "utm_campaign": "C2526_Email1", "utm_medium": "email", "language": "en"}
                visit |= {"country": rng.choice(["US", "US", "GB", "CA"]), "contact_id": str(rng.randrange(1, 900))}
                self._landing_view(visit | {"link_id": skewed(rng, "123")()}, slot, at)
                if rng.random() < 0.3:
                    self._click(visit, at, gave=rng.random() < 0.6)

    def _landing_view(self, visit: Fields, slot: int, at: datetime) -> None:
        event = visit | {"landingpage": "Special:LandingPage", "appeal": "Appeal-JimmyQuote"}
        self.landing_lines[slot].append(capsule(self.rng, at, "LandingPageImpression", "donatewiki", event))

    def _click(self, visit: Fields, at: datetime, gave: bool, log_id: str = "") -> None:
        number, method = len(self.tracking) + 1, skewed(self.rng, ["cc", "paypal", "apple", "rcc"])()
        source = f"{visit['utm_source']}.default~default~JimmyQuote~default~default.{method}"
        cells = [str(number), f"{at:%Y-%m-%d %H:%M:%S}", source]
        cells += [visit[name] for name in ("utm_campaign", "utm_medium", "country", "language")]
        cells += [str(50_000 + number), skewed(self.rng, AMOUNTS, 1)()] if gave else ["", ""]
        self.tracking.append((at, ",".join([*cells, log_id])))

    def _history_log(self, banner: Banner, campaign: str, at: datetime, sampled: bool) -> str:
        """Most donors give on one of their first banners."""
        rng, entries = self.rng, []
        for _ in range(skewed(rng, range(1, 9), 0.7 if sampled else 1.4)()):
            entries.append((banner.name, "6"))
            if sampled and rng.random() < banner.closes_per_impression:
                entries.append(("", HIDDEN["close"]))
                break
        seconds = (at - datetime(1970, 1, 1)) // timedelta(seconds=1)
        log = [f"{name}|{campaign}|{seconds - 3000 * (len(entries) - n)}|{s}" for n, (name, s) in enumerate(entries, 1)]
        log_id = f"{rng.getrandbits(64):016x}"
        blob = {"i": log_id, "l": log, "n": len(log)} | ({"r": 0.01} if sampled else {})
        self.history[f"{at:%Y_%m_%d}"].append(json.dumps(blob))
        return log_id


def write_samples(folder: Path) -> None:
    Story().write(folder)


SHOWCASES = [
    Showcase(
        "Which banner raises most",
        "SELECT banner, CAST(sum(impressions) AS BIGINT) AS impressions, sum(gifts) AS gifts, sum(amount) AS amount, "
        "round(1000 * sum(gifts) / sum(impressions), 1) AS gifts_per_1000 FROM banner_performance_daily "
        "GROUP BY campaign, banner HAVING sum(impressions) > 0 ORDER BY campaign DESC, gifts_per_1000 DESC",
    ),
]
