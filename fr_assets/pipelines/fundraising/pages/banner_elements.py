"""Banner elements: gifts and closes by the attributes that `banners*.csv` gives each banner."""

from dataclasses import replace

from fr_assets.pipelines.fundraising.analysis.tables import BANNER_OUTCOMES, PERFORMANCE_DAILY
from fr_assets.pipelines.fundraising.attributes.tables import BANNER_ATTRIBUTES
from fr_assets.resources.sql import sql_beside
from fr_assets.text.formats import count, percent, rate, words
from fr_assets.web import charts
from fr_assets.web.page import Choice, Field, Notice, Page, Period, Section, View, values_of

sql = sql_beside(__file__)


def headline(view: View) -> list[Notice]:
    advice = "Put a file banners.csv in the inbox, with a column banner and one for each element, such as colour."
    return [] if view.values["attribute"] else [Notice("No banner is described yet.", "plain", advice)]


BANNER_ELEMENTS = Page(
    "banner-elements",
    "Banner elements",
    "Gifts and closes by what banners are made of, as a file banners.csv describes them.",
    tables=(PERFORMANCE_DAILY, BANNER_OUTCOMES, BANNER_ATTRIBUTES),
    period=Period(latest=31),
    filters=(
        Choice("attribute", "Element", values_of(BANNER_ATTRIBUTES, "attribute", words), everything=None, closed=True),
        Choice("campaign", "Campaign", values_of(PERFORMANCE_DAILY, "campaign")),
    ),
    headline=headline,
    group="Banner history",
    sections=(
        Section(
            "elements",
            "Gifts and closes by element",
            sql("banner_elements"),
            (
                Field("value", "Value"),
                Field("banners", "Banners", count),
                Field("impressions", "Impressions", count),
                Field("gifts", "Gifts", count),
                Field("gifts_per_1000", "Gifts per 1,000", rate),
                Field("later_gift_share", "Gave at a later banner", percent),
                Field("showings", "Shown in histories", count),
                Field("closes", "Closed", count),
                Field("close_rate", "Share closed", percent),
            ),
            [
                replace(
                    charts.ranking("value", "gifts_per_1000", "Gifts per 1,000", charts.GREEN),
                    title="Gifts per 1,000 impressions",
                ),
                replace(charts.ranking("value", "close_rate", "Share closed", charts.AMBER), title="Share closed"),
            ],
            note="This is no test: these banners may have run at other times, for other readers. Closes, and gifts "
            "at a reader's second or later banner, come from banner history.",
            rows_shown=25,
        ),
    ),
)
