"""Impressions and landings in the access logs of one's own sites, which the traffic pipeline reads."""

from typing import Any

from fr_assets.ingest.extract import Extract
from fr_assets.pipelines.fundraising.privacy.contact_ids import contact_ids
from fr_assets.pipelines.fundraising.settings import FundraisingSettings
from fr_assets.pipelines.fundraising.sources import URL_MACROS, sql
from fr_assets.pipelines.fundraising.tables import BANNER_EVENTS, LANDING_EVENTS
from fr_assets.settings import Settings

ACCESS_LOGS = ("access_request_logs", "caddy_request_logs", "cloudfront_request_logs")
# The second is where CentralNotice reports to unless it is told otherwise.
BEACON = r"(?i)^[^?]*/beacon/impression/?\?|^(?:[^?]*/|[^?]*\?title=)Special(?::|%3A)RecordImpression[?&]"
TRACKED_LINK = r"(?i)[?&](?:utm|wmf)_|Special(?::|%3A)LandingPage"


def site_extracts(settings: Settings) -> list[Extract]:
    own = settings.section(FundraisingSettings)
    rules = own.model_dump() | {"first_day": settings.first_day, "beacon": BEACON}
    shared: dict[str, Any] = {
        "sources": ACCESS_LOGS,
        "prepare": lambda cursor: cursor.execute(URL_MACROS.text),
        "other_rules": URL_MACROS.logic,
    }
    return [
        Extract(
            table=BANNER_EVENTS,
            sql=(sql("requests.site"), sql("banner_fields.tsv"), sql("banner_events")),
            parameters=rules | {"likely_target": BEACON},
            kept_reasons=("banner not shown",),
            **shared,
        ),
        Extract(
            table=LANDING_EVENTS,
            sql=(sql("requests.site"), sql("landing_fields.site"), sql("landing_events")),
            parameters=rules | {"likely_target": TRACKED_LINK},
            identifier=contact_ids(own),
            **shared,
        ),
    ]
