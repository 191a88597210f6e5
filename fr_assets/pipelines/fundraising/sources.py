"""The logs of banner impressions and landing page views."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from fr_assets.ingest.json_lines import JsonLines
from fr_assets.ingest.lines import TextLines
from fr_assets.ingest.source import Source
from fr_assets.pipelines.fundraising.settings import FundraisingSettings
from fr_assets.pipelines.fundraising.tables import BANNER_EVENTS, LANDING_EVENTS
from fr_assets.resources.sql import sql_beside
from fr_assets.settings import Settings

sql = sql_beside(__file__)

ROTATION = timedelta(minutes=15)
FEWEST_REQUEST_FIELDS = 15
URL_MACROS = sql("url_macros")
CAPSULE = "dt uuid wiki meta.dt meta.id meta.domain userAgent.is_bot http.request_headers.user-agent".split()
BANNER_FIELDS = "banner campaign project db uselang country region device statusCode reason".split()
# Only `banner_activity` needs these fields, so a bad value in them does not invalidate an impression.
BANNER_EXTRAS = (
    "bucket anonymous debug campaignStatuses impressionEventSampleRate campaignCategory bannerCategory "
    "testIdentifiers result banner_count requestedBanner errorMsg campaignCategoryUsesLegacy "
    "bannersNotGuaranteedToDisplay alterFunctionMissing"
).split()
LANDING_FIELDS = (
    "landingpage language country utm_source utm_campaign utm_medium utm_key contact_id link_id "
    "template appeal_template appeal form_template form_countryspecific"
).split()


def event_reader(fields: Sequence[str], extras: Sequence[str] = ()) -> JsonLines:
    return JsonLines((*CAPSULE, *(f"event.{name}" for name in fields)), tuple(f"event.{name}" for name in extras))


@dataclass(frozen=True)
class RequestLines(TextLines):
    def looks_cut(self, line: str) -> bool:
        return 0 < line.count("\t") < FEWEST_REQUEST_FIELDS - 1


def impression_sources(settings: Settings) -> list[Source]:
    own = settings.section(FundraisingSettings)
    rules = own.model_dump() | {"first_day": settings.first_day}
    cap = [sql("capped")] if own.max_impressions_per_address else []
    return [
        Source(
            name="banner_event_logs",
            description="CentralNoticeImpression events as JSON lines, a file every 15 minutes.",
            pattern=own.banner_file_pattern,
            example="centralnotice-impressions-sampled10-20251202-001500.log",
            near_misses={"(?i)centralnotice-impressions.*": "its name is not that of a banner log"},
            max_rate=100,
            slot=ROTATION,
            reader=event_reader(BANNER_FIELDS, BANNER_EXTRAS),
            sql=(sql("capsules"), sql("banner_fields.json"), sql("banner_events")),
            parameters=rules,
            kept_reasons=("banner not shown",),
            outputs={BANNER_EVENTS: None},
            line_by_line=True,
            is_proven_by_line=True,
        ),
        Source(
            name="landing_event_logs",
            description="LandingPageImpression events as JSON lines, a file every 15 minutes.",
            pattern=own.landing_file_pattern,
            example="landingpage-impressions.20251202-001500.json.log",
            near_misses={"(?i)landingpage-impressions.*": "its name is not that of a landing page log"},
            slot=ROTATION,
            reader=event_reader(LANDING_FIELDS),
            sql=(sql("capsules"), sql("landing_fields.json"), sql("landing_events")),
            parameters=rules,
            outputs={LANDING_EVENTS: None},
            line_by_line=True,
            is_proven_by_line=True,
        ),
        Source(
            name="beacon_request_logs",
            description="Requests for beacon/impression as tab-separated lines, a file every 15 minutes.",
            pattern=own.beacon_file_pattern,
            example="beaconImpressions-sampled10.tsv.20251202-001500.log",
            near_misses={"(?i)(beacon|banner)Impressions.*": "its name is not that of a beacon log"},
            slot=ROTATION,
            reader=RequestLines(),
            sql=(sql("requests"), sql("banner_fields.tsv"), sql("banner_events"), *cap),
            parameters=rules,
            kept_reasons=("banner not shown",),
            outputs={BANNER_EVENTS: None},
            # The cap counts an address's lines in the whole file.
            line_by_line=not cap,
            is_proven_by_line=True,
            prepare=lambda cursor: cursor.execute(URL_MACROS.text),
            other_rules=URL_MACROS.logic,
        ),
        Source(
            name="landing_request_logs",
            description="Requests for landing pages as tab-separated lines, a file every 15 minutes.",
            pattern=own.landing_request_file_pattern,
            example="landingpages.tsv.20251202-001500.log",
            near_misses={"(?i)landingpages[.-].*": "its name is not that of an unsampled landing page log"},
            slot=ROTATION,
            reader=RequestLines(),
            sql=(sql("requests"), sql("landing_fields.tsv"), sql("landing_events")),
            parameters=rules,
            outputs={LANDING_EVENTS: None},
            line_by_line=True,
            is_proven_by_line=True,
            prepare=lambda cursor: cursor.execute(URL_MACROS.text),
            other_rules=URL_MACROS.logic,
        ),
    ]
