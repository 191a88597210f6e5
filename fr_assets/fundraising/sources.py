"""The logs of banner impressions and landing page views."""

import json
from datetime import timedelta

from fr_assets.fundraising.tables import BANNER_EVENTS, LANDING_EVENTS
from fr_assets.ingest.lines import JsonLines
from fr_assets.ingest.source import Source
from fr_assets.settings import Settings
from resources.sql import sql_beside

sql = sql_beside(__file__)

ROTATION = timedelta(minutes=15)
TEXT = "VARCHAR"
BANNER_FIELDS = """
    banner campaign project db uselang country region device bucket anonymous debug
    statusCode reason campaignStatuses impressionEventSampleRate
"""
LANDING_FIELDS = """
    landingpage language country utm_source utm_campaign utm_medium utm_key contact_id link_id
    template appeal_template appeal form_template form_countryspecific
"""


def event_shape(fields: str) -> str:
    """Fields are declared, never sniffed: sparse ones such as `contact_id` may first show up late in a file."""
    return json.dumps(
        {
            "dt": TEXT,
            "uuid": TEXT,
            "wiki": TEXT,
            "meta": {"dt": TEXT, "id": TEXT, "domain": TEXT},
            "userAgent": {"is_bot": TEXT},
            "http": {"request_headers": {"user-agent": TEXT}},
            "event": dict.fromkeys(fields.split(), TEXT),
        }
    )


def impression_sources(settings: Settings) -> list[Source]:
    rules = settings.fundraising.model_dump() | {"first_day": settings.first_day}
    return [
        Source(
            name="banner_event_logs",
            description="CentralNoticeImpression events as JSON lines, a file every 15 minutes.",
            pattern=settings.fundraising.banner_file_pattern,
            example="centralnotice-impressions-sampled10-20251202-001500.log",
            near_misses={"(?i)centralnotice-impressions.*": "its name is not that of a banner log"},
            max_rate=100,
            slot=ROTATION,
            reader=JsonLines(),
            sql=(sql("capsules"), sql("banner_fields.json"), sql("banner_events")),
            parameters=rules | {"event_shape": event_shape(BANNER_FIELDS)},
            kept_reasons=("banner not shown",),
            outputs={BANNER_EVENTS: None},
        ),
        Source(
            name="landing_event_logs",
            description="LandingPageImpression events as JSON lines, a file every 15 minutes.",
            pattern=settings.fundraising.landing_file_pattern,
            example="landingpage-impressions.20251202-001500.json.log",
            near_misses={"(?i)landingpage-impressions.*": "its name is not that of a landing page log"},
            slot=ROTATION,
            reader=JsonLines(),
            sql=(sql("capsules"), sql("landing_fields.json"), sql("landing_events")),
            parameters=rules | {"event_shape": event_shape(LANDING_FIELDS)},
            outputs={LANDING_EVENTS: None},
        ),
    ]
