"""Banner elements: gifts, money and closes by the attributes that `banners*.csv` gives each banner."""

from dataclasses import replace

from fr_assets.pipelines.fundraising.analysis.tables import BANNER_OUTCOMES, PERFORMANCE_DAILY
from fr_assets.pipelines.fundraising.attributes.tables import BANNER_ATTRIBUTES
from fr_assets.resources.sql import sql_beside
from fr_assets.text.formats import count, percent, plural, rate, words
from fr_assets.web import charts
from fr_assets.web.page import Choice, Field, Notice, Page, Period, Section, View, total, values_of

sql = sql_beside(__file__)
ELEMENTS = sql("banner_elements")


def headline(view: View) -> list[Notice]:
    if not view.values["attribute"]:
        advice = "Put a file banners.csv in the inbox, with a column banner and one for each element, such as colour."
        return [Notice("No banner is described yet.", "plain", advice)]
    if withheld := total(view.rows(ELEMENTS), "withheld_gifts"):
        detail = "Their values have no amount per 1,000 until that is mended. Data health says what to do."
        return [Notice(f"The amount is withheld for {plural(withheld, 'gift')}.", detail=detail)]
    return []


BANNER_ELEMENTS = Page(
    "banner-elements",
    "Banner elements",
    "Gifts, money and closes by what banners are made of, as a file banners.csv describes them.",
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
            "Gifts, money and closes by element",
            ELEMENTS,
            (
                Field("value", "Value"),
                Field("banners", "Banners", count),
                Field("impressions", "Impressions", count),
                Field("gifts", "Gifts", count),
                Field("gifts_per_1000", "Gifts per 1,000", rate),
                Field("amount_per_1000", "Amount per 1,000", rate),
                Field("later_gift_share", "Gave at a later banner", percent),
                Field("showings", "Shown in histories", count),
                Field("closes", "Closed", count),
                Field("close_rate", "Share closed", percent),
            ),
            [
                replace(
                    charts.ranking("value", "amount_per_1000", "Amount per 1,000", charts.GREEN),
                    title="Amount per 1,000 impressions",
                ),
                replace(
                    charts.ranking("value", "gifts_per_1000", "Gifts per 1,000", charts.BLUE),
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
