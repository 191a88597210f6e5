"""Banner history: what readers had seen before they gave, or closed a banner."""

from collections.abc import Sequence

from fr_assets.pipelines.fundraising.analysis.tables import BANNER_OUTCOMES
from fr_assets.resources.sql import sql_beside
from fr_assets.text.formats import MISSING, compact, count, money, percent
from fr_assets.web import charts
from fr_assets.web.page import Choice, Field, Figure, Page, Period, Section, View, total, values_of

sql = sql_beside(__file__)
GIFTS, CLOSES = sql("gifts_by_banners_seen"), sql("closes_by_banner")


def headline(view: View) -> Sequence[Figure]:
    by_seen, by_banner = view.rows(GIFTS), view.rows(CLOSES)
    gifts, showings, closes = total(by_seen, "gifts"), total(by_banner, "showings"), total(by_banner, "closes")
    at_once = total([row for row in by_seen if row["banners_seen"] == "1"], "gifts")
    return [
        Figure("Gifts with a history", compact(gifts), f"{money(total(by_seen, 'amount'))} in all"),
        Figure("Gave at the first banner", percent(at_once / gifts) if gifts else MISSING, "of those gifts"),
        Figure("Banners shown", compact(showings), "in sampled histories"),
        Figure("Closed", percent(closes / showings) if showings else MISSING, f"{count(closes)} of those banners"),
    ]


BANNER_HISTORY = Page(
    "banner-history",
    "Banner history",
    "How many banners readers see before they give, and which ones they close.",
    tables=(BANNER_OUTCOMES,),
    period=Period(latest=31),
    filters=(Choice("campaign", "Campaign", values_of(BANNER_OUTCOMES, "campaign")),),
    headline=headline,
    group="Banner history",
    sections=(
        Section(
            "gifts",
            "Gifts by number of banners seen",
            GIFTS,
            (
                Field("banners_seen", "Banners seen"),
                Field("gifts", "Gifts", count),
                Field("amount", "Amount", money),
                Field("share_of_gifts", "Share of gifts", percent, bar=True),
            ),
            [charts.columns("banners_seen", "gifts", axis="Banners seen", colour=charts.GREEN)],
            note="Gifts whose row in the donations export names a banner history log.",
            half=True,
        ),
        Section(
            "closes",
            "Closes by banner",
            CLOSES,
            (
                Field("banner", "Banner"),
                Field("showings", "Shown", count),
                Field("closes", "Closed", count),
                Field("close_rate", "Share closed", percent),
            ),
            [charts.ranking("banner", "close_rate", "Share closed", charts.AMBER)],
            note="The share of a banner's showings after which the reader closed it.",
            half=True,
            rows_shown=25,
        ),
    ),
)
