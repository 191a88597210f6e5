"""The analysts' tables, and what each is made from."""

from datetime import timedelta

from fr_assets.graph.derived import Derived, deriving
from fr_assets.graph.staleness import Input
from fr_assets.pipelines.fundraising.analysis import tables
from fr_assets.pipelines.fundraising.analysis.statuses import STATUS_NAMES
from fr_assets.pipelines.fundraising.settings import FundraisingSettings
from fr_assets.pipelines.fundraising.tables import (
    BANNER_EVENTS,
    INHERITED_BANNER_COUNTS,
    INHERITED_LANDING_COUNTS,
    LANDING_EVENTS,
)
from fr_assets.resources.sql import sql_beside
from fr_assets.settings import Settings

sql = sql_beside(__file__)

# A log's id lasts for one page view, so its resends and its gift follow within this many days. The windows are bounded
# so that a purge of banner history freezes only the days near it.
PAGE_VIEW_DAYS = 7


def analysis_steps(settings: Settings) -> list[Derived]:
    parameters = STATUS_NAMES | {
        "page_view_days": PAGE_VIEW_DAYS,
        "divide_by_client_rate": settings.section(FundraisingSettings).divide_by_client_rate,
    }
    derived = deriving(sql, parameters)
    return [
        derived(tables.DONATIONS, tables.DONATION_ROWS),
        derived(
            tables.BANNER_COUNTS_HOURLY,
            *(BANNER_EVENTS, LANDING_EVENTS, tables.DONATIONS, INHERITED_BANNER_COUNTS, INHERITED_LANDING_COUNTS),
            period=timedelta(hours=1),
        ),
        derived(tables.PERFORMANCE_HOURLY, tables.BANNER_COUNTS_HOURLY),
        derived(tables.PERFORMANCE_DAILY, tables.PERFORMANCE_HOURLY),
        derived(tables.BANNER_HISTORY, Input(tables.BANNER_HISTORY_ENTRIES, before=PAGE_VIEW_DAYS)),
        derived(
            tables.BANNER_OUTCOMES,
            tables.BANNER_HISTORY,
            Input(tables.DONATIONS, before=1, after=PAGE_VIEW_DAYS, drives=False),
        ),
        derived(tables.EMAIL_CLICKS_DAILY, LANDING_EVENTS),
        derived(tables.EMAIL_LINK_CLICKS, Input(tables.EMAIL_CLICKS_DAILY, before=None)),
    ]
