"""The small table from which campaigns are watched."""

from fr_assets.graph.derived import Derived
from fr_assets.pipelines.fundraising.analysis.tables import DONATIONS
from fr_assets.pipelines.fundraising.stops.series import SLOT
from fr_assets.pipelines.fundraising.tables import BANNER_EVENTS, DAY
from fr_assets.resources.sql import sql_beside
from fr_assets.resources.table import Column, Table

sql = sql_beside(__file__)

CAMPAIGN_SLOTS = Table(
    "campaign_slots",
    "Each campaign's impressions and gifts by 15 minutes, to notice when it stops. Both banner feeds are here in full.",
    (
        DAY,
        Column("slot", "TIMESTAMP", "The start of the 15 minutes, in UTC."),
        Column("campaign", "VARCHAR", "In one of its spellings; empty if none was chosen."),
        Column("feed", "VARCHAR", "`event` or `beacon` for page views, `export` for rows of `donations`."),
        Column("export", "VARCHAR", "The name of the donations export; empty for page views."),
        Column("first_time", "TIMESTAMP", "Of the earliest page view or click."),
        Column("last_time", "TIMESTAMP", "Of the latest."),
        Column("raw_requests", "BIGINT", "Page views in the logs, with a banner or without."),
        Column("requests", "DOUBLE", "Those, scaled by the file's sample rate and the browser's."),
        Column("file_weight", "DOUBLE", "The most events that one of them stands for, by its file's sample rate."),
        Column("raw_impressions", "BIGINT", "Banners shown, in the logs."),
        Column("impressions", "DOUBLE", "Those, scaled by both sample rates."),
        Column("gifts", "BIGINT", "Gifts, other than those from e-mails."),
    ),
    time_column="slot",
)

CAMPAIGN_SLOTS_STEP = Derived(CAMPAIGN_SLOTS, sql(CAMPAIGN_SLOTS.name), [BANNER_EVENTS, DONATIONS], period=SLOT)
