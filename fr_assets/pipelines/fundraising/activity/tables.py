"""The lake tables of page views in campaigns."""

from dataclasses import replace

from fr_assets.pipelines.fundraising.analysis.tables import (
    BANNER,
    CAMPAIGN,
    HOUR,
    LANGUAGE,
    PROJECT,
    REASON,
    STATUS,
    STATUS_CODE,
)
from fr_assets.pipelines.fundraising.tables import BANNER_DETAILS, COUNTRY, DAY
from fr_assets.resources.table import Column, Table

SHOWN = Column("shown", "BOOLEAN", "Whether the banner was shown.")
REQUESTS = (
    Column("raw_requests", "BIGINT", "Requests in the logs."),
    Column("requests", "DOUBLE", "The page views that they stand for, by the file's sample rate and the browser's."),
)
LAST_CAMPAIGN = Column("campaign", "VARCHAR", "The last campaign tried.")
FIRST_CAMPAIGN = Column("first_campaign", "VARCHAR", "The first campaign tried, before any fallback.")
FIRST_OUTCOME = (
    Column("first_status", "VARCHAR", "The name of its status."),
    Column("first_reason", "VARCHAR", "The name of its reason."),
)
READER = (
    Column("device", "VARCHAR", "`desktop`, `android`, `iphone` and so on; empty if not sent."),
    Column("bucket", "INTEGER", "The reader's test group."),
    Column("logged_in", "BOOLEAN", "NULL if not sent."),
)
FIRST_CODE = Column("first_status_code", "VARCHAR", "The code of that first attempt.")

BANNER_ACTIVITY = Table(
    "banner_activity",
    "Page views in campaigns by minute, whether a banner was shown or not. No bots and no debug requests.",
    (
        DAY,
        Column("minute", "TIMESTAMP", "The start of the minute, in UTC."),
        *(LAST_CAMPAIGN, BANNER, PROJECT, LANGUAGE, COUNTRY),
        Column("region", "VARCHAR", "The part of the country; empty if not sent."),
        *(*READER, SHOWN, STATUS_CODE, STATUS, REASON, FIRST_CAMPAIGN, FIRST_CODE, *FIRST_OUTCOME),
        *(*REQUESTS, *BANNER_DETAILS),
    ),
    time_column="minute",
)

BANNER_SLICES_HOURLY = Table(
    "banner_slices_hourly",
    "`banner_activity` by hour, with all its columns.",
    (DAY, HOUR, *BANNER_ACTIVITY.columns[2:]),
    time_column=HOUR.name,
)

BANNER_ACTIVITY_HOURLY = Table(
    "banner_activity_hourly",
    "`banner_activity` by hour, without `region` and `banner_count`, which would multiply its rows.",
    (
        *(DAY, HOUR, LAST_CAMPAIGN, BANNER, PROJECT, LANGUAGE, COUNTRY, SHOWN, STATUS, REASON),
        *(FIRST_CAMPAIGN, *FIRST_OUTCOME, REQUESTS[0]),
        replace(REQUESTS[1], type="DECIMAL(38,6)"),
        *(*READER, STATUS_CODE, FIRST_CODE),
        *(column for column in BANNER_DETAILS if column.name != "banner_count"),
    ),
    time_column=HOUR.name,
)

BANNER_ACTIVITY_DAILY = Table(
    "banner_activity_daily",
    "`banner_activity_hourly` by day.",
    (DAY, *BANNER_ACTIVITY_HOURLY.columns[2:]),
)

BANNER_STATUS_DAILY = Table(
    "banner_status_daily",
    "What came of each campaign's page views. After a fallback, a view counts for the first campaign and the last.",
    (
        *(DAY, CAMPAIGN, BANNER, COUNTRY, LANGUAGE, SHOWN, STATUS, REASON),
        Column("fell_back", "BOOLEAN", "Another campaign was tried next. Leave these out to count each view once."),
        *REQUESTS,
    ),
)

BANNER_REACH = Table(
    "banner_reach_daily",
    "The share of each wiki's page views that showed a banner, on days for which both are loaded.",
    (
        *(DAY, PROJECT),
        Column("impressions", "DOUBLE", "Banners shown, scaled by both sample rates."),
        Column("requests", "DOUBLE", "Page views in a campaign, with a banner or without, scaled alike."),
        Column("pageviews", "BIGINT", "Views by people of the wiki's pages."),
        Column("reach", "DOUBLE", "Impressions over pageviews."),
    ),
)
