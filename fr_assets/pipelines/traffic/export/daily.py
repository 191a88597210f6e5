"""The export files for one day. Their queries see only that day of each table, and count log lines."""

from collections.abc import Iterator
from dataclasses import replace

from fr_assets.pipelines.traffic.export.writing import Export, Rows, Verbatim, fetch, sql
from fr_assets.pipelines.traffic.tables import LEAST_AGENT_COUNT
from fr_assets.resources import duck

BOT = "CASE WHEN is_bot THEN 'bot=Y' ELSE 'bot=N' END"
COUNTRIES = f"{BOT}, wiki, country"
# Rows of `requests`, for the files that are too detailed to have a table of their own.
LINES = "(SELECT *, crawler IS NOT NULL AS is_bot, 1 AS sampled_count FROM requests WHERE NOT from_edits_log)"
QUARTER_HOUR = "hour(event_time) * 60 + minute(event_time) // 15 * 15"
GOOGLE_HOUR = "strftime(day + to_hours(hour), '%Y/%m/%d %H:%M:%S')"
TARGET = "CASE WHEN extension = 'php' THEN 'php(' || script || ')' ELSE extension END"
REFERER_SECTIONS = ("internal", "external", "unsimplified", "simplified", "look-alikes")


def tally(name: str, table: str, columns: str, where: str = "true", header: str = "", least: int = 1) -> Export:
    """A row for each combination of the columns, and its count."""
    query = (
        f"SELECT {columns}, sum(sampled_count) AS total FROM {table} WHERE {where} "
        f"GROUP BY ALL HAVING total >= {least} ORDER BY ALL"
    )
    return Export(f"SquidData{name}.csv", query, (header,))


def _gaps_by_server(cursor: duck.Connection) -> Iterator[tuple[object, ...] | Verbatim]:
    rows = list(fetch(cursor, sql("gaps_by_server").text))
    yield from rows
    events, total = sum(row[2] for row in rows), sum(row[3] for row in rows)
    yield Verbatim(f"# all squids: {events} events, tot delta {total}, avg delta {total / (events or 1):.0f}")


def _address_frequencies(cursor: duck.Connection) -> Rows:
    cursor.execute(f"CREATE OR REPLACE TEMP TABLE frequencies AS {sql('address_frequencies').text}")
    addresses = dict(fetch(cursor, "SELECT lines, count(*) FROM frequencies GROUP BY lines"))
    yield Verbatim(f"# html pages found: {sum(lines * count for lines, count in addresses.items())}")
    for times in range(1, 21):
        yield Verbatim(f"# {addresses.get(times, 0)} addresses occur {times} times")
    for times in (2, 3, 4, 5, 10, 20, 50, 100, 250, 1000, 2500, 10000):
        yield Verbatim(f"# {sum(n for lines, n in addresses.items() if lines >= times)} addresses occur {times}+ times")
    yield from fetch(cursor, "SELECT lines, address FROM frequencies WHERE lines > 1 ORDER BY lines DESC, address")


def _edit_lines(cursor: duck.Connection) -> Rows:
    query = "SELECT edit_line FROM private_requests WHERE edit_line IS NOT NULL ORDER BY filename, line_number"
    return (Verbatim(line) for (line,) in fetch(cursor, query))


def _referers(cursor: duck.Connection) -> Rows:
    cursor.execute(f"CREATE OR REPLACE TEMP TABLE referers AS {sql('referers').text}")
    for section in REFERER_SECTIONS:
        yield Verbatim(f"# {section}")
        query = f"SELECT lines, key FROM referers WHERE section = '{section}' ORDER BY lines DESC, key"
        yield from (Verbatim(f"{lines} : {key}") for lines, key in fetch(cursor, query))


SEQUENCE_NUMBERS = (
    Export(
        "SquidDataSequenceNumbersPerSquidHour.csv", _gaps_by_server, ("squid,hour,events,tot delta,avg delta",), False
    ),
    Export(
        "SquidDataSequenceNumbersAllSquids.csv",
        f"SELECT day, hour, events, gap FROM ({sql('gaps_by_hour').text}) WHERE hour <> '*' ORDER BY hour",
        ("date,time,events,avg delta seqno",),
        dated=False,
    ),
)

VIEWS = tally("CountriesViews", "traffic_countries_daily", COUNTRIES, "kind = 'view'")
SAVES = tally("CountriesSaves", "traffic_countries_daily", COUNTRIES, "kind = 'save'")

# The old scripts kept these in the day's own folder. Countries2 is the earlier name of CountriesViews.
BESIDE_PUBLIC = (*SEQUENCE_NUMBERS, replace(VIEWS, name="SquidDataCountries2.csv"))

# The public files that come from the sampled logs alone.
PUBLIC = (
    tally("Agents", LINES, "replace(agent, ',', ';')", least=LEAST_AGENT_COUNT),
    tally("Binaries", LINES, "upload_path", "upload_path IS NOT NULL", ":file,count"),
    Export("SquidDataClients.csv", sql("clients").text, (":mobile,client,mime-cat,count,share",)),
    Export(
        "SquidDataClientsByWiki.csv", sql("clients_by_wiki").text, (":mobile,client,project,language,,count,share",)
    ),
    VIEWS,
    tally("CountriesViewsTimed", LINES, f"{COUNTRIES}, {QUARTER_HOUR}", "is_view"),
    Export("SquidDataCrawlers.csv", sql("crawlers").text),
    tally("Extensions", "traffic_files_daily", "extension", header=":extension,count"),
    tally(
        "GoogleBots",
        "traffic_crawlers_daily",
        f"{GOOGLE_HOUR}, google_range",
        "google_range IS NOT NULL",
        ":date,:ip range,:hits",
    ),
    tally("Images", "traffic_files_daily", "width_range", "width_range IS NOT NULL", ":size range,count"),
    tally("IndexPhp", "traffic_edits_daily", f"{BOT}, wiki, referer, status, mime, arguments"),
    tally("Languages", "traffic_clients_daily", "browser, locale", "locale IS NOT NULL", ":browser,:language,:count"),
    tally("Methods", "traffic_methods_daily", "method, status", header=":method,status,count"),
    Export("SquidDataOpSys.csv", sql("systems").text, (":rectype,opsys,count,share",)),
    tally(
        "Origins",
        "traffic_origins_daily",
        "source, origin, suffix, mime_class",
        header=":source,origin,toplevel,mime-cat,count",
    ),
    tally(
        "Requests",
        LINES,
        f"wiki, referer_site, {TARGET}, mime, arguments",
        header=":project,referer,ext,mime,parms,count",
    ),
    tally(
        "Scripts",
        "traffic_files_daily",
        "extension, script, arguments",
        "script IS NOT NULL",
        ":type,script,parameters,count",
    ),
    tally("Skins", "traffic_files_daily", "skin", "skin IS NOT NULL", ":skin,count"),
    *BESIDE_PUBLIC,
)

PRIVATE = (
    Export("SquidDataIpFrequenciesDoNotPublish.csv.bz2", _address_frequencies),
    Export("SquidDataEditsSavesDoNotPublish.txt.bz2", _edit_lines, dated=False),
    Export("SquidDataReferersDoNotPublish.txt", _referers),
)
