"""Traffic: pages about the request logs. They are public, so they show no address and no full referer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from fr_assets.pipelines.traffic import tables
from fr_assets.pipelines.traffic.settings import TrafficSettings
from fr_assets.pipelines.traffic.tables import CLIENTS, COUNTRIES, CRAWLERS, FILES, MESSAGE_LOSS, METHODS, ORIGINS
from fr_assets.resources.sql import sql_beside
from fr_assets.resources.table import Table
from fr_assets.text import formats
from fr_assets.text.formats import MISSING, compact, count, moment, percent
from fr_assets.text.sentences import listed
from fr_assets.web import charts
from fr_assets.web.page import Choice, Field, Figure, Notice, Page, Period, Section, View, total, values_of

sql = sql_beside(__file__)
BY_DAY, SERVERS = sql("views_and_saves_by_day"), sql("loss_by_server")
FEW_MESSAGES_LOST = sql_beside(tables.__file__)("few_messages_lost")
SHARED: dict[str, Any] = {"group": "Traffic", "public": True, "period": Period(latest=31)}


def breakdown(
    name: str, title: str, table: Table, by: Sequence[Field], where: str = "true", unit: str = "requests", **more: Any
) -> Section:
    """A table's scaled counts by some of its columns, the largest first."""
    columns = ", ".join(field.name for field in by)
    query = (
        f"SELECT {columns}, sum(scaled_count) AS {unit}, {unit} / sum({unit}) OVER () AS share "
        f"FROM {table.name} WHERE {where} GROUP BY {columns} ORDER BY {unit} DESC, {columns}"
    )
    fields = (*by, Field(unit, unit.title(), count), Field("share", "Share", percent, bar=True))
    return Section(name, title, lambda view: view.reader.rows(query), fields, half=True, rows_shown=10, **more)


def leader(view: View, label: str, section: Section, of: str) -> Figure:
    rows = view.rows(section.rows)
    if not rows:
        return Figure(label, MISSING)
    return Figure(label, section.fields[0].text(rows[0]), f"{percent(rows[0]['share'])} of {of}")


COUNTRY, LANGUAGE = Field("country", "Country", formats.country), Field("language", "Language", formats.language)
VIEWS: dict[str, Any] = {"where": "kind = 'view' AND NOT is_bot", "unit": "views"}
SAVES: dict[str, Any] = {"where": "kind = 'save' AND NOT is_bot", "unit": "saves"}
VIEWS_BY_COUNTRY = breakdown("views-by-country", "Views by country", COUNTRIES, [COUNTRY], **VIEWS)
VIEWS_BY_LANGUAGE = breakdown("views-by-language", "Views by language", COUNTRIES, [LANGUAGE], **VIEWS)


def readers_headline(view: View) -> Sequence[Figure | Notice]:
    days = view.rows(BY_DAY)
    figures = [
        Figure(label, compact(total(days, name)), f"and {compact(total(days, 'bot_' + name))} by bots")
        for name, label in (("views", "Page views"), ("saves", "Saves"))
    ]
    figures += [
        leader(view, "Top country", VIEWS_BY_COUNTRY, "views"),
        leader(view, "Top language", VIEWS_BY_LANGUAGE, "views"),
    ]
    if not view.values["country"] and [row["country"] for row in view.rows(VIEWS_BY_COUNTRY.rows)] == ["--"]:
        return [*figures, Notice("No country is known. Set FR_GEOIP_DB to a MaxMind-format database.")]
    return figures


READERS = Page(
    "traffic-countries",
    "Countries and languages",
    "Where people read and edit, and in which language. Scaled up from the sampled request logs.",
    tables=(COUNTRIES,),
    filters=(
        Choice("project", "Project", values_of(COUNTRIES, "project", formats.words)),
        Choice("country", "Country", values_of(COUNTRIES, "country", formats.country)),
        Choice("language", "Language", values_of(COUNTRIES, "language", formats.language)),
    ),
    headline=readers_headline,
    sections=(
        Section(
            "days",
            "By day",
            BY_DAY,
            (
                Field("day", "Day", moment),
                *(Field(name, formats.words(name), count) for name in ("views", "saves", "bot_views", "bot_saves")),
            ),
            [charts.over_time("day", "views", "Views"), charts.over_time("day", "saves", "Saves", charts.TEAL)],
            note="By people. A day counts so far as the logs cover it.",
            folded=True,
            rows_shown=62,
        ),
        VIEWS_BY_COUNTRY,
        breakdown("saves-by-country", "Saves by country", COUNTRIES, [COUNTRY], **SAVES),
        VIEWS_BY_LANGUAGE,
        breakdown("saves-by-language", "Saves by language", COUNTRIES, [LANGUAGE], **SAVES),
        breakdown("views-by-both", "Views by country and language", COUNTRIES, [COUNTRY, LANGUAGE], **VIEWS),
        breakdown("saves-by-both", "Saves by country and language", COUNTRIES, [COUNTRY, LANGUAGE], **SAVES),
    ),
    **SHARED,
)


def charted(name: str, title: str, table: Table, by: Field, colour: str, **more: Any) -> Section:
    drawing = charts.ranking(by.name, "share", "Share", colour)
    return breakdown(name, title, table, [by], charts=[drawing], folded=True, **more)


BROWSER, SYSTEM = Field("browser", "Browser"), Field("os", "System")
BROWSERS = charted("browsers", "Browsers", CLIENTS, BROWSER, charts.BLUE, note="People's requests.")
SYSTEMS = charted("systems", "Operating systems", CLIENTS, SYSTEM, charts.TEAL, note="People's requests.")
DEVICES = breakdown("devices", "Devices", CLIENTS, [Field("device", "Device", formats.words)])
BOTS = breakdown("crawlers", "Crawlers", CRAWLERS, [Field("crawler", "Crawler")])


def clients_headline(view: View) -> Sequence[Figure]:
    people, bots = (total(view.rows(section.rows), "requests") for section in (BROWSERS, BOTS))
    return [
        Figure("Requests by people", compact(people), f"and {compact(bots)} by bots"),
        leader(view, "Top browser", BROWSERS, "people's requests"),
        leader(view, "Top system", SYSTEMS, "people's requests"),
        leader(view, "Top crawler", BOTS, "bots' requests"),
    ]


SOFTWARE = Page(
    "traffic-clients",
    "Browsers and crawlers",
    "The software that asks for pages and files.",
    tables=(CLIENTS, CRAWLERS),
    headline=clients_headline,
    sections=(
        BROWSERS,
        SYSTEMS,
        breakdown("browser-versions", "Browser versions", CLIENTS, [BROWSER, Field("browser_version", "Version")]),
        breakdown("system-versions", "System versions", CLIENTS, [SYSTEM, Field("os_version", "Version")]),
        DEVICES,
        BOTS,
        replace(breakdown("agents", "Crawlers' agents", CRAWLERS, [Field("agent", "Agent")]), half=False),
    ),
    **SHARED,
)

ORIGIN = Field("origin", "Origin")
EXTERNAL = charted("origins", "Origins outside Wikimedia", ORIGINS, ORIGIN, charts.BLUE, where="source = 'external'")
FILE_TYPES = charted("file-types", "File types", FILES, Field("mime", "Type"), charts.PURPLE)
BY_METHOD = breakdown("methods", "Methods and results", METHODS, [Field("method", "Method"), Field("status", "Result")])
SCRIPTS = breakdown("scripts", "Scripts and style sheets", FILES, [Field("script", "File")], "script IS NOT NULL")


def requests_headline(view: View) -> Sequence[Figure]:
    return [
        Figure("Requests", compact(total(view.rows(BY_METHOD.rows), "requests")), "scaled up from the sample"),
        leader(view, "Top outside origin", EXTERNAL, "those from outside"),
        leader(view, "Top file type", FILE_TYPES, "requests"),
        leader(view, "Top script", SCRIPTS, "those for scripts"),
    ]


REQUESTS = Page(
    "traffic-requests",
    "Origins and files",
    "What led to each request, and what it asked for.",
    tables=(ORIGINS, METHODS, FILES),
    headline=requests_headline,
    sections=(
        EXTERNAL,
        FILE_TYPES,
        breakdown("internal-origins", "Origins within Wikimedia", ORIGINS, [ORIGIN], "source = 'internal'"),
        breakdown("extensions", "File extensions", FILES, [Field("extension", "Extension")]),
        BY_METHOD,
        SCRIPTS,
    ),
    **SHARED,
)


def loss_headline(view: View) -> Sequence[Figure | Notice]:
    """Reuses the pipeline's hourly check, since an average over many days would hide a short outage."""
    servers, limit = view.rows(SERVERS), view.reader.home.settings.section(TrafficSettings).max_loss
    losses = [str(*row.values()) for row in view.reader.rows(FEW_MESSAGES_LOST.text, {"max_loss": limit})]
    logged, corrected = total(servers, "requests"), total(servers, "corrected")
    verdict = Notice(f"No server clearly lost more than {percent(limit)} of its messages.", "good", leading=True)
    if losses:
        verdict = Notice(f"{losses[0]}.", detail=f"Also: {listed(losses[1:])}." if losses[1:] else "", leading=True)
    return [
        verdict,
        Figure("Requests logged", compact(logged), "scaled up from the sample"),
        Figure("Corrected for loss", compact(corrected), f"{formats.change(corrected / logged - 1)} on those logged"),
        Figure("Servers", count(len(servers)), "logged requests"),
    ]


SERVER, LOST = Field("server", "Server"), Field("loss", "Lost", percent)
LOSS = Page(
    "traffic-loss",
    "Message loss",
    "Log messages that never arrived, as told by the gaps in each server's sequence numbers.",
    tables=(MESSAGE_LOSS,),
    filters=(Choice("server", "Server", values_of(MESSAGE_LOSS, "server")),),
    headline=loss_headline,
    sections=(
        Section(
            "timeline",
            "Loss over time",
            sql("loss_by_hour"),
            (Field("time", "Time", moment), SERVER, LOST),
            [charts.lines_by("time", "loss", "server", share=True)],
            note="The five servers that lose most. By hour for up to a week, else by day.",
            folded=True,
            rows_shown=60,
        ),
        Section(
            "servers",
            "Loss by server",
            SERVERS,
            (
                *(SERVER, LOST),
                Field("requests", "Requests logged", count),
                Field("corrected", "Corrected", count),
            ),
            note="Chance can make a small loss negative.",
            rows_shown=50,
        ),
    ),
    **SHARED,
)

TRAFFIC = (READERS, SOFTWARE, REQUESTS, LOSS)
