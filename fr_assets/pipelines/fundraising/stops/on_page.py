"""What the page Campaigns needs to show a stop."""

from datetime import datetime, time

from fr_assets.pipelines.fundraising.analysis.tables import PERFORMANCE_HOURLY
from fr_assets.pipelines.fundraising.stops.coverage import latest_log
from fr_assets.pipelines.fundraising.stops.series import SLOT, start_of
from fr_assets.pipelines.fundraising.stops.site_views import latest_day_with_views, views_by_slot
from fr_assets.pipelines.fundraising.stops.steps import CAMPAIGN_SLOTS, sql
from fr_assets.pipelines.fundraising.stops.watch import noted_stops
from fr_assets.resources.table import Days
from fr_assets.web.coverage import days_with_data
from fr_assets.web.page import Notice, View
from fr_assets.web.reader import reading

LATEST_DATA = sql("latest_data")


def end_of_timeline(view: View) -> datetime:
    """The end of the chosen period or, if that is earlier, of the data of all campaigns, whatever the filters."""
    home, tables, times = view.reader.home, (PERFORMANCE_HOURLY, CAMPAIGN_SLOTS), []
    for day in days_with_data(home, tables)[-1:]:
        with reading(home, tables, Days(day, day)) as unfiltered:
            times += [row["time"] for row in unfiltered.rows(LATEST_DATA.text) if row["time"]]
    # An empty log tells that nothing was shown in the slot before its stamp.
    stamp, lines = latest_log(home) or (None, 0)
    times += [stamp - SLOT / 2] if stamp and not lines else []
    if viewed := latest_day_with_views(home):
        times += views_by_slot(home, Days(viewed, viewed))
    return min(max(times, default=datetime.min), _end_of_period(view))


def stop_notices(view: View) -> list[Notice]:
    chosen = view.values["campaign"]
    # By default the period ends with the last impressions, and a stop may have begun after that.
    until = _end_of_period(view) if "to" in view.given else datetime.max
    return [
        Notice(f"{each.campaign}: {each.finding}", detail=each.remedy)
        for each in noted_stops(view.reader.home)
        if (not chosen or chosen.lower() == each.campaign.lower()) and start_of(each.stop.first) <= until
    ]


def _end_of_period(view: View) -> datetime:
    return min(view.reader.span.last, datetime.combine(view.reader.days.last, time.max))
