"""Campaigns: from impressions to gifts."""

from collections.abc import Sequence
from urllib.parse import urlencode

from fr_assets.pipelines.fundraising.activity.tables import BANNER_STATUS_DAILY
from fr_assets.pipelines.fundraising.analysis.tables import (
    EMAIL_LINK_CLICKS,
    PERFORMANCE_DAILY,
    PERFORMANCE_HOURLY,
    REPORTING_CURRENCY,
)
from fr_assets.pipelines.fundraising.exports import UNDER_A_LANGUAGE, currency_of
from fr_assets.pipelines.fundraising.stops.on_page import end_of_timeline, stop_notices
from fr_assets.resources.sql import sql_beside
from fr_assets.resources.table import Days
from fr_assets.text import formats
from fr_assets.text.formats import MISSING, compact, count, moment, money, percent, plural, rate
from fr_assets.web import charts
from fr_assets.web.coverage import freshness, sources_of
from fr_assets.web.page import Choice, Field, Figure, Notice, Page, Period, Section, View, as_options, total, values_of
from fr_assets.web.reader import Row, Span
from fr_assets.web.render import Addresses

sql = sql_beside(__file__)
TIMELINE, BANNERS, LINKS = sql("campaign_timeline"), sql("campaign_banners"), sql("email_clicks")
CAMPAIGN_DAYS, MONEY = sql("campaign_days"), sql("campaign_money")

# The commonest of CentralNotice's reasons whose names do not explain themselves.
CAUSES = {
    "close": "Closed a banner earlier",
    "donate": "Gave earlier",
    "waitdate": "Saw enough banners for now",
    "waitimps": "Too few page views so far",
    "waitdaily": "Saw enough banners today",
    "waitnorestart": "Saw all banners allowed",
    "waitnostorage": "No storage to count banners in",
}
IMPRESSIONS = Field("impressions", "Impressions", count)
GIFTS = (Field("gifts", "Gifts", count), Field("amount", "Amount", money))
FUNNEL = (IMPRESSIONS, Field("landing_views", "Landing views", count), Field("clicks", "Clicks", count), *GIFTS)
LEFT_OUT = (
    Field("refunded_gifts", "Refunded gifts", count),
    Field("refunded_amount", "Refunded", money),
    Field("instalments", "Later instalments", count),
    Field("instalment_amount", "Their amount", money),
    Field("withheld_gifts", "Gifts with amount withheld", count),
)
EMAIL, UNIQUE_CLICKS = Field("email", "E-mail"), Field("unique_clicks", "Unique clicks", count)
NO_CLICKS = "None. They come from landing page logs whose events have a contact_id."
COUNTRY = Choice("country", "Country", values_of(PERFORMANCE_DAILY, "country", formats.country))
LANGUAGE = Choice("language", "Language", values_of(PERFORMANCE_HOURLY, "language", formats.language))
SCALING = (
    "Impressions are scaled by the log's sample rate only. Explore and notices of a stop also scale by the browser's, "
    "so theirs can be higher."
)


def campaigns(view: View) -> dict[str, Row]:
    """Every campaign, however old."""
    with view.reader.during(Span()):
        return {row["campaign"]: row for row in view.reader.rows(CAMPAIGN_DAYS.text)}


def campaign_days(view: View) -> dict[str, Days]:
    return {name: Days(row["first_day"], row["last_day"]) for name, row in view.once(campaigns).items()}


def later_rows(view: View) -> list[Notice]:
    """Says so if the default days leave out some of the chosen campaign."""
    row = view.once(campaigns).get(view.values["campaign"])
    if not row or "to" in view.given or row["last_row_day"] <= view.reader.days.last:
        return []
    text = f"This campaign has later activity, such as instalments, up to {row['last_row_day']}."
    link = Addresses().page(CAMPAIGNS.name, view.values | {"to": row["last_row_day"]})
    return [Notice(text, "plain", detail="Include it", link=link)]


def timeline(view: View) -> list[Row]:
    rows = view.reader.rows(TIMELINE.text, {"until": end_of_timeline(view)})
    return [row | {"time": row["time"].date()} if row["unit"] == "day" else row for row in rows]


def emails(view: View) -> list[Row]:
    donors = {row["email"]: row["donors"] for row in view.rows(LINKS)}
    return [{"email": email, "unique_clicks": clicks} for email, clicks in donors.items()]


def feeds(view: View) -> list[Row]:
    return freshness(view.reader.home, sources_of(view.catalog, [PERFORMANCE_HOURLY])) if view.rows(timeline) else []


def headline(view: View) -> Sequence[Figure | Notice]:
    if not (banners := view.rows(BANNERS)):
        return []
    impressions, views, clicks, gifts, amount = (total(banners, field.name) for field in FUNNEL)
    latest = max(row["last_hour"] for row in view.rows(timeline) if row["last_hour"])
    # Without e-mails, which raise money and have no impressions.
    by_banners = total([row for row in banners if row["impressions"]], "amount")
    refunds, refunded, instalments, instalment_amount, withheld = (total(view.rows(MONEY), f.name) for f in LEFT_OUT)
    mean_gift = f"{money(amount / max(gifts - withheld, 1))} {currency_of(view.reader)}".strip()
    figures: list[Figure | Notice] = [
        Figure("Impressions", compact(impressions), "scaled by the log's sample rate"),
        Figure("Landing views", compact(views), "of donation pages"),
        Figure("Clicks", compact(clicks), "went on to pay"),
        Figure("Gifts", compact(gifts), f"{percent(gifts / clicks)} of clicks" if clicks else ""),
        Figure("Amount", compact(amount), f"{mean_gift} a gift" if gifts > withheld else ""),
        Figure("Amount per 1,000", rate(1000 * by_banners / impressions) if impressions else MISSING, "from banners"),
        Figure("Latest data", f"{latest:%b} {latest.day}", f"{latest:%Y}, hour of {latest:%H:%M}"),
    ]
    if refunds or refunded:
        figures.insert(-1, Figure("Refunded", compact(refunded), f"taken off; {plural(refunds, 'gift')} in full"))
    if instalments:
        figures.insert(-1, Figure("Later instalments", compact(instalment_amount), plural(instalments, "payment")))
    if withheld:
        detail = "A currency, an exchange rate or the size of a refund is missing. Data health says what to do."
        figures.append(Notice(f"The amounts leave out {plural(withheld, 'gift')}.", detail=detail))
    figures += later_rows(view)
    return [*figures, *stop_notices(view), *([Notice(UNDER_A_LANGUAGE, "plain")] if view.values["language"] else [])]


def test_of_campaign(view: View, row: Row) -> str | None:
    """Carries only what the visitor chose: the default days might hide most of a test."""
    carried = ["country", "language", "from", "to"]
    values = {name: view.values[name] for name in carried if name in view.given}
    tested = row["impressions"] and row["campaign"]
    return "banner-test?" + urlencode({"campaign": row["campaign"], **values}) if tested else None


CAMPAIGNS = Page(
    "campaigns",
    "Campaigns",
    "From banners shown to gifts received.",
    tables=(PERFORMANCE_HOURLY, PERFORMANCE_DAILY, BANNER_STATUS_DAILY, EMAIL_LINK_CLICKS, REPORTING_CURRENCY),
    period=Period(latest=31),
    filters=(
        Choice(
            "campaign",
            "Campaign",
            lambda view: as_options(list(view.once(campaigns))),
            resets=["banner"],
            default_days=campaign_days,
        ),
        Choice("banner", "Banner or e-mail", values_of(PERFORMANCE_DAILY, "banner")),
        COUNTRY,
        LANGUAGE,
    ),
    headline=headline,
    sections=(
        Section(
            "timeline",
            "Over time",
            timeline,
            (Field("time", "Time", moment), *FUNNEL),
            [
                charts.over_time("time", field.name, field.label, colour, height=120)
                for field, colour in zip(FUNNEL, (charts.BLUE, charts.PURPLE, charts.AMBER, charts.GREEN), strict=False)
            ],
            note=f"By hour for up to a week, else by day. {SCALING}",
            folded=True,
            rows_shown=168,
        ),
        Section(
            "banners",
            "Banners and e-mails",
            BANNERS,
            (
                Field("banner", "Banner or e-mail"),
                Field("campaign", "Campaign", link=test_of_campaign),
                *FUNNEL,
                Field("gifts_per_thousand", "Gifts per 1,000", rate),
                Field("amount_per_thousand", "Amount per 1,000", rate),
            ),
            note="A campaign's name leads to its banner test.",
            rows_shown=25,
        ),
        Section(
            "money",
            "Refunds and later instalments",
            MONEY,
            (Field("banner", "Banner or e-mail"), Field("campaign", "Campaign"), *GIFTS, *LEFT_OUT),
            note="Gifts and amounts on this page are net of refunds, and leave out later instalments.",
            rows_shown=10,
        ),
        Section(
            "not-shown",
            "Why banners were not shown",
            sql("banners_not_shown"),
            (
                Field("cause", "Cause", lambda name: CAUSES.get(name) or formats.words(name)),
                Field("page_views", "Page views", count),
                Field("share", "Share", percent, bar=True),
            ),
            note="Page views in a campaign that had no banner, scaled by both sample rates.",
            half=True,
        ),
        Section(
            "countries",
            "Countries",
            sql("campaign_countries"),
            (Field("country", "Country", formats.country), IMPRESSIONS, *GIFTS),
            note="By the amount given.",
            half=True,
            rows_shown=8,
        ),
        Section(
            "emails",
            "Unique clicks by e-mail",
            emails,
            (EMAIL, UNIQUE_CLICKS),
            note="Donors who opened a landing page from the e-mail, each once, whether or not they went on to pay.",
            if_empty=NO_CLICKS,
            half=True,
        ),
        Section(
            "links",
            "Unique clicks by link",
            LINKS,
            (EMAIL, Field("link_id", "Link"), UNIQUE_CLICKS),
            note="A donor counts once for each link of an e-mail.",
            if_empty=NO_CLICKS,
            half=True,
        ),
        Section(
            "freshness",
            "How fresh the data is",
            feeds,
            (
                Field("source", "Source"),
                Field("latest_stamp", "Latest file is stamped", moment),
                Field("last_loaded", "Last load", moment),
                Field("files", "Files", count),
            ),
            note="Of all files, whatever the filters.",
        ),
    ),
)
