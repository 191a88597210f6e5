"""People's views of one's own sites. Where beacons come from access logs, they should follow these."""

from datetime import date, datetime

from fr_assets.home import Home
from fr_assets.pipelines.fundraising.stops.coverage import has_banner_logs, latest_filled_day, latest_time
from fr_assets.pipelines.fundraising.tables import DAY
from fr_assets.resources.table import Column, Days, Table
from fr_assets.web.reader import reading

# The traffic pipeline makes it. No step here has it as an input, so that this pipeline runs without that one.
VIEW_SLOTS = Table("traffic_view_slots", "", (DAY, Column("slot", "TIMESTAMP", ""), Column("views", "BIGINT", "")))


def latest_day_with_views(home: Home) -> date | None:
    """None beside banner logs or a topic, whose campaigns have nothing to do with the sites' views."""
    day = latest_filled_day(home, VIEW_SLOTS)
    return day if day and not has_banner_logs(home) else None


def views_by_slot(home: Home, days: Days) -> dict[datetime, int]:
    with reading(home, [VIEW_SLOTS], days) as reader:
        rows = reader.rows(f"FROM {VIEW_SLOTS.name} WHERE slot <= $limit", {"limit": latest_time()})
    return {row["slot"]: row["views"] for row in rows}
