"""Traffic: the views and top pages of one's own sites."""

from collections.abc import Sequence
from datetime import timedelta

from fr_assets.pipelines.traffic import tables
from fr_assets.pipelines.traffic.pages.presence import SITES_PAGE, has_own_sites
from fr_assets.pipelines.traffic.pages.requests import of_earlier_rules
from fr_assets.pipelines.traffic.settings import UNNAMED_SITE
from fr_assets.resources.sql import sql_beside
from fr_assets.text import formats
from fr_assets.text.formats import MISSING, compact, count, moment, percent, plural
from fr_assets.web import charts
from fr_assets.web.coverage import days_with_data
from fr_assets.web.page import Choice, Field, Figure, Notice, Page, Period, Section, View, total, values_of
from fr_assets.web.reader import Row, Span

sql = sql_beside(__file__)

SITE, SHARE = Field("site", "Site"), Field("share", "Share", percent, bar=True)
VIEWS, BOT_VIEWS = Field("views", "Views", count), Field("bot_views", "By bots", count)
TOTALS = (VIEWS, BOT_VIEWS, Field("requests", "Requests", count), Field("bytes", "Bytes", count))


def all_months(view: View) -> list[Row]:
    reader = view.reader
    day = max(days_with_data(reader.home, [tables.SITES]), default=None)
    with reader.during(Span.between(day, day, timedelta(days=1))):
        [latest] = reader.rows("SELECT max(day) AS latest_day, sum(views) AS latest_views FROM traffic_sites_daily")
    with reader.during(Span()):
        return reader.rows(sql("site_months").text, latest)


DAYS = Section(
    "days",
    "Views by day",
    sql("site_days"),
    (Field("day", "Day", moment), *TOTALS),
    [charts.over_time("day", "views")],
    note="By people, in UTC. A day counts so far as the logs cover it.",
    folded=True,
    half=True,
    rows_shown=62,
)
MONTHS = Section(
    "months",
    "Monthly trend",
    all_months,
    (
        Field("month", "Month", formats.month),
        Field("days_found", "Days logged", count),
        Field("views_a_day", "Views a day", count),
        *TOTALS,
    ),
    [charts.over_time("month", "views_a_day", colour=charts.TEAL)],
    note="Views per day logged, without the latest, so that a part of a month is no drop. All months.",
    folded=True,
    half=True,
    rows_shown=36,
)
PAGES = Section(
    "pages",
    "Top pages",
    sql("site_pages"),
    (Field("page", "Page"), SITE, VIEWS, SHARE, BOT_VIEWS),
    note="At most 1,000, without query strings.",
    if_empty="No page was viewed.",
    rows_shown=10,
)
BY_SITE = Section("sites", "Sites", sql("site_totals"), (SITE, *TOTALS, SHARE), rows_shown=10)
COUNTRIES = Section(
    "countries",
    "Views by country",
    sql("site_countries"),
    (Field("country", "Country", formats.country), VIEWS, SHARE),
    note="A country is known only by a GeoIP database.",
    if_empty="No page was viewed.",
    rows_shown=10,
)


def headline(view: View) -> Sequence[Figure | Notice]:
    days, sites = view.rows(DAYS.rows), [row["site"] for row in view.rows(BY_SITE.rows)]
    views, mobile, saves = (total(days, name) for name in ("views", "mobile_views", "saves"))
    of = sites[0] if len(sites) == 1 else plural(len(sites), "site")
    figures: list[Figure | Notice] = [
        Figure("Page views", compact(views), f"by people, and {compact(total(days, 'bot_views'))} by bots"),
        Figure("On mobile", percent(mobile / views) if views else MISSING, f"{compact(mobile)} views"),
        Figure("Requests", compact(total(days, "requests")), f"to {of}"),
        Figure("Sent", _size(total(days, "bytes")), f"in {plural(len(days), 'day')}"),
    ]
    if saves:
        figures.append(Figure("Saves", compact(saves), "of wiki pages"))
    if UNNAMED_SITE in sites:
        text = "The logs name no host, so links within the site count as coming from outside."
        figures.append(Notice(text, advice="Name the site in the setting traffic.sites, and run again."))
    return [*figures, *of_earlier_rules(view)]


def _size(size: int) -> str:
    power = min((len(str(size)) - 1) // 3, 5)
    return f"{size / 1000**power:.1f}\N{NO-BREAK SPACE}{' kMGTP'[power]}B" if power else plural(size, "byte")


SITES = Page(
    SITES_PAGE,
    "Sites and pages",
    "How often your sites were read, and which pages.",
    tables=(tables.SITES, tables.SITES_MONTHLY, tables.PAGES),
    filters=(Choice("site", "Site", values_of(tables.SITES, "site")),),
    headline=headline,
    sections=(DAYS, MONTHS, PAGES, BY_SITE, COUNTRIES),
    group="Traffic",
    public=True,
    period=Period(latest=31),
    applies=has_own_sites,
)
