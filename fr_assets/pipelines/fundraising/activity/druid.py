"""Banner activity in Druid, under the names that Wikimedia's Turnilo and Superset queries use."""

from fr_assets.connectors.druid.publish import ToDruid
from fr_assets.pipelines.fundraising.tables import BANNER_EVENTS
from fr_assets.resources.sql import sql_beside
from fr_assets.resources.table import Column, Table
from fr_assets.settings import Settings

sql = sql_beside(__file__)

BANNER_ACTIVITY_MINUTELY = Table(
    "banner_activity_minutely",
    "The page views of `banner_activity`, by minute. What was not sent is NULL.",
    (
        Column("dt", "TIMESTAMP", "The start of the minute, as `__time`."),
        Column("campaign", "VARCHAR", "The last campaign tried."),
        Column("banner", "VARCHAR", "The banner."),
        Column("project", "VARCHAR", "The wiki's family, such as `wikipedia`."),
        Column("uselang", "VARCHAR", "The reader's language."),
        Column("bucket", "INTEGER", "The reader's test group."),
        Column("anonymous", "BOOLEAN", "`true` unless the reader was logged in."),
        Column("status_code", "VARCHAR", "CentralNotice's status and reason."),
        Column("first_campaign", "VARCHAR", "The first campaign tried."),
        Column("first_campaign_status_code", "VARCHAR", "The code of that first attempt."),
        Column("is_campaign_fallback", "BOOLEAN", "`true` if the two campaigns differ."),
        Column("country", "VARCHAR", "As the browser sent it; `XX` if unknown."),
        Column("country_matches_geocode", "BOOLEAN", "Always NULL, since the lake keeps no reader's address."),
        Column("region", "VARCHAR", "The part of the country, as the browser sent it."),
        Column("device", "VARCHAR", "`desktop`, `android`, `iphone` and so on."),
        Column("sample_rate", "DOUBLE", "The share of page views that browsers reported."),
        Column("request_count", "BIGINT", "Requests in the logs."),
        Column("normalized_request_count", "DOUBLE", "The page views that they stand for, by both sample rates."),
    ),
)


def banner_activity_in_druid(settings: Settings) -> ToDruid:
    # From the events, since `banner_activity` adds up those of all sample rates.
    return ToDruid(
        BANNER_EVENTS,
        "dt",
        ["request_count", "normalized_request_count"],
        settings.druid.banner_activity,
        sql("banner_activity_minutely"),
        BANNER_ACTIVITY_MINUTELY,
    )
