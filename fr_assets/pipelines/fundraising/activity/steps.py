"""The tables of page views in campaigns, and what each is made from."""

from datetime import timedelta

from fr_assets.graph.derived import Derived, deriving
from fr_assets.graph.staleness import Input
from fr_assets.pipelines.fundraising.activity import tables
from fr_assets.pipelines.fundraising.analysis.statuses import STATUS_NAMES
from fr_assets.pipelines.fundraising.tables import BANNER_EVENTS
from fr_assets.resources.sql import sql_beside

sql = sql_beside(__file__)


def activity_steps() -> list[Derived]:
    derived, hour = deriving(sql, STATUS_NAMES), timedelta(hours=1)
    return [
        # These two may have nearly as many groups as input rows, and take twice as long once they do not fit in memory.
        derived(tables.BANNER_ACTIVITY, BANNER_EVENTS, rows_per_query=1_000_000, period=timedelta(minutes=1)),
        derived(tables.BANNER_SLICES_HOURLY, tables.BANNER_ACTIVITY, rows_per_query=1_000_000, period=hour),
        derived(tables.BANNER_ACTIVITY_HOURLY, tables.BANNER_SLICES_HOURLY, period=hour),
        derived(tables.BANNER_ACTIVITY_DAILY, tables.BANNER_ACTIVITY_HOURLY),
        derived(tables.BANNER_STATUS_DAILY, tables.BANNER_ACTIVITY_DAILY),
        derived(tables.BANNER_REACH, tables.BANNER_ACTIVITY_DAILY, Input("pageviews", drives=False)),
    ]
