"""Traffic: pages about the request logs. They are public, so they show no address and no full referer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from fr_assets.pipelines.traffic import tables
from fr_assets.pipelines.traffic.pages import labels
from fr_assets.pipelines.traffic.pages.earlier_rules import earlier_rules
from fr_assets.pipelines.traffic.pages.loss import LOSS
from fr_assets.pipelines.traffic.pages.presence import about_wikimedia, has_only_own_sites
from fr_assets.pipelines.traffic.tables import CLIENTS, COUNTRIES, CRAWLERS, FILES, LEAST_AGENT_COUNT, METHODS, ORIGINS
from fr_assets.resources.sql import sql_beside
from fr_assets.resources.table import Table
from fr_assets.text import formats
from fr_assets.text.formats import MISSING, compact, count, moment, percent
from fr_assets.web import charts
from fr_assets.web.page import Choice, Field, Figure, Notice, Page, Period, Section, View, total, values_of

sql = sql_beside(__file__)
BY_DAY = sql("views_and_saves_by_day")
NO_AGENT = "no agent"
# Values that stand for none, and so are never the top one.
UNKNOWN = (None, "--", "-", "Other", "no referer", "invalid origin", "ip address", "unknown app", NO_AGENT)
SHARED: dict[str, Any] = {"group": "Traffic", "public": True, "period": Period(latest=31)}


def breakdown(
    name: str,
    title: str,
    table: Table | str,
    by: Sequence[Field],
    where: str = "true",
    unit: str = "requests",
    **more: Any,
) -> Section:
    """The scaled counts of a table, or of a query's rows, by some of their columns, the largest first."""
    rows = table.name if isinstance(table, Table) else f"(\n{table})"
    columns = ", ".join(field.name for field in by)
    query = (
        f"SELECT {columns}, sum(scaled_count) AS {unit}, {unit} / sum({unit}) OVER () AS share "
        f"FROM {rows} WHERE {where} GROUP BY {columns} ORDER BY {unit} DESC, {columns}"
    )
    fields = (*by, Field(unit, unit.title(), count), Field("share", "Share", percent, bar=True))
    return Section(name, title, lambda view: view.reader.rows(query), fields, half=True, rows_shown=10, **more)


def leader(view: View, label: str, section: Section, of: str) -> Figure:
    rows = [row for row in view.rows(section.rows) if row[section.fields[0].name] not in (*UNKNOWN, labels.NO_LANGUAGE)]
    if not rows:
        return Figure(label, MISSING, "none is known")
    return Figure(label, section.fields[0].text(rows[0]), f"{percent(rows[0]['share'])} of {of}")


def of_earlier_rules(view: View) -> list[Notice]:
    sites = "sites, " if has_only_own_sites(view.reader.home) else ""
    return earlier_rules(view, tables.REQUESTS, f"{sites}bots and mobile views")


PROJECT = Field("project", "Project", labels.project)
COUNTRY, LANGUAGE = Field("country", "Country", formats.country), Field("language", "Language", labels.language)
VIEWS: dict[str, Any] = {"where": "kind = 'view' AND NOT is_bot", "unit": "views"}
SAVES: dict[str, Any] = {"where": "kind = 'save' AND NOT is_bot", "unit": "saves"}
VIEWS_BY_COUNTRY = breakdown("views-by-country", "Views by country", COUNTRIES, [COUNTRY], **VIEWS)
VIEWS_BY_LANGUAGE = breakdown("views-by-language", "Views by language", COUNTRIES, [LANGUAGE], **VIEWS)


def readers_headline(view: View) -> Sequence[Figure | Notice]:
    days = view.rows(BY_DAY)
    chosen = [field.text(view.values) for field in (PROJECT, COUNTRY, LANGUAGE) if view.values[field.name]]
    figures: list[Figure | Notice] = [
        Figure(label, compact(total(days, name)), f"by people, and {compact(total(days, 'bot_' + name))} by bots")
        for name, label in (("views", "Page views"), ("saves", "Saves"))
    ]
    # The top of one chosen value would be that value, with 100%.
    figures += [
        leader(view, f"Top {name}", section, "these views" if chosen else "views")
        for name, section in (("country", VIEWS_BY_COUNTRY), ("language", VIEWS_BY_LANGUAGE))
        if not view.values[name]
    ]
    if chosen:
        figures.append(Notice(f"All figures and shares are of this selection only: {', '.join(chosen)}.", "plain"))
    if not view.values["country"] and [row["country"] for row in view.rows(VIEWS_BY_COUNTRY.rows)] == ["--"]:
        advice = "" if view.reader.home.settings.geoip_db else "Set FR_GEOIP_DB to a MaxMind-format database."
        figures.append(Notice("No country is known for these views.", advice=advice))
    return [*figures, *of_earlier_rules(view)]


READERS = Page(
    "traffic-countries",
    "Countries and languages",
    "Where people read and edit, and in which language. Scaled up from the sampled request logs.",
    tables=(COUNTRIES,),
    filters=(
        Choice("project", "Project", values_of(COUNTRIES, "project", labels.project)),
        Choice("country", "Country", values_of(COUNTRIES, "country", formats.country)),
        Choice("language", "Language", values_of(COUNTRIES, "language", labels.language)),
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
            note="By people. A day counts so far as the logs cover it; one without views or saves is a gap.",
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
    **about_wikimedia(),
)


def charted(name: str, title: str, table: Table | str, by: Field, colour: str, **more: Any) -> Section:
    drawing = charts.ranking(by.name, "share", "Share", colour)
    return breakdown(name, title, table, [by], charts=[drawing], folded=True, **more)


BROWSER, SYSTEM = Field("browser", "Browser"), Field("os", "System")
BROWSERS = charted("browsers", "Browsers", CLIENTS, BROWSER, charts.BLUE, note="People's requests.")
SYSTEMS = charted("systems", "Operating systems", CLIENTS, SYSTEM, charts.TEAL, note="People's requests.")
DEVICES = breakdown(
    "devices", "Devices", CLIENTS, [Field("device", "Device", formats.words)], note="People's requests."
)
BOTS = breakdown("crawlers", "Crawlers", CRAWLERS, [Field("crawler", "Crawler")])
AGENTS = breakdown(
    "agents",
    "Crawlers' agents",
    f"SELECT if(agent = '-' OR sum(sampled_count) >= {LEAST_AGENT_COUNT}, agent, 'rare agents') AS agent, "
    f"sum(scaled_count) AS scaled_count FROM {CRAWLERS.name} GROUP BY {CRAWLERS.name}.agent",
    [Field("agent", "Agent")],
    note=f"An agent of fewer than {LEAST_AGENT_COUNT} log lines may identify a person, and is among the “rare agents”.",
)


def clients_headline(view: View) -> Sequence[Figure | Notice]:
    people, bots = (total(view.rows(section.rows), "requests") for section in (BROWSERS, BOTS))
    figures: list[Figure | Notice] = [
        Figure("Requests by people", compact(people), f"and {compact(bots)} by bots"),
        leader(view, "Top browser", BROWSERS, "people's requests"),
        leader(view, "Top system", SYSTEMS, "people's requests"),
        leader(view, "Top crawler", BOTS, "bots' requests"),
    ]
    if unnamed := total([row for row in view.rows(BOTS.rows) if row["crawler"] == NO_AGENT], "requests"):
        text = f"Requests without a user agent: {count(unnamed)}, or {percent(unnamed / (people + bots))} of all."
        detail = f"They count as bots' requests, under “{NO_AGENT}”, and are left out of browsers, systems and devices."
        figures.append(Notice(text, "plain", detail))
    return [*figures, *of_earlier_rules(view)]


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
        replace(AGENTS, half=False),
    ),
    **SHARED,
)

# Under the name that the downloads have always had.
BY_SITE = f"SELECT origin_site AS origin, source, scaled_count FROM {ORIGINS.name}"
CLASSES = {
    "search": "Search engines",
    "social media": "Social media",
    "AI assistant": "AI assistants",
    "internal": "Wikimedia's own sites",
    "other": "Other sites",
    "none": "No referer",
}
ORIGIN, CLASS = Field("origin", "Origin"), Field("referer_class", "Class", lambda name: CLASSES.get(name, name))
EXTERNAL = charted(
    "origins",
    "Origins outside Wikimedia",
    BY_SITE,
    ORIGIN,
    charts.BLUE,
    where="source = 'external'",
    note="Shares are of all requests that no Wikimedia site led to, with or without a referer.",
)
FILE_TYPES = charted("file-types", "File types", FILES, Field("mime", "Type"), charts.PURPLE)
BY_METHOD = breakdown("methods", "Methods and results", METHODS, [Field("method", "Method"), Field("status", "Result")])
SCRIPTS = breakdown("scripts", "Scripts and style sheets", FILES, [Field("script", "File")], "script IS NOT NULL")


def requests_layout(view: View) -> Sequence[Section]:
    """Speaks of the own sites in Wikimedia's place."""
    if not has_only_own_sites(view.reader.home):
        return REQUESTS.sections
    classes = CLASSES | {"internal": "The sites' own pages"}
    fields = (replace(CLASS, format=lambda name: classes.get(name, name)), *REQUESTS.sections[0].fields[1:])
    reworded: dict[str, dict[str, Any]] = {
        "page-referers": {"fields": fields},
        "referers": {"fields": fields, "note": "With the images and scripts that the sites' own pages ask for."},
        "origins": {"title": "Outside origins", "note": "Shares are of all requests that no own page led to."},
        "file-types": {"note": "Where a log has no type, the path tells the likely one."},
        "internal-origins": {"title": "Origins within the sites", "note": ""},
    }
    return [replace(each, **reworded.get(each.name, {})) for each in REQUESTS.sections]


def requests_headline(view: View) -> Sequence[Figure | Notice]:
    is_own = has_only_own_sites(view.reader.home)
    basis, outside = (
        ("by people and bots", "from outside") if is_own else ("scaled up from the sample", "not from Wikimedia")
    )
    return [
        Figure("Requests", compact(total(view.rows(BY_METHOD.rows), "requests")), basis),
        leader(view, "Top outside origin", EXTERNAL, f"those {outside}"),
        leader(view, "Top file type", FILE_TYPES, "requests"),
        leader(view, "Top script", SCRIPTS, "those for scripts"),
        *of_earlier_rules(view),
    ]


REQUESTS = Page(
    "traffic-requests",
    "Origins and files",
    "What led to each request, and what it asked for.",
    tables=(ORIGINS, METHODS, FILES),
    headline=requests_headline,
    layout=requests_layout,
    sections=(
        breakdown(
            "page-referers",
            "Referers of pages",
            ORIGINS,
            [CLASS],
            "mime_class = 'page'",
            note="Requests for HTML pages, by people and bots.",
        ),
        breakdown(
            "referers",
            "Referers of all requests",
            ORIGINS,
            [CLASS],
            note="With the images and scripts that Wikimedia's own pages ask for.",
        ),
        EXTERNAL,
        FILE_TYPES,
        breakdown(
            "internal-origins",
            "Origins within Wikimedia",
            BY_SITE,
            [ORIGIN],
            "source = 'internal'",
            note="By Wikistats' codes: wp:en is the English Wikipedia, and %wp:en its mobile site.",
        ),
        breakdown("extensions", "File extensions", FILES, [Field("extension", "Extension")]),
        BY_METHOD,
        SCRIPTS,
    ),
    **SHARED,
)


TRAFFIC = (READERS, SOFTWARE, REQUESTS, LOSS)
