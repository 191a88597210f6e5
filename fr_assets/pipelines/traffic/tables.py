"""The lake tables of the traffic pipeline."""

from datetime import date
from typing import Any

from fr_assets.ingest.source import FILENAME, LINE_NUMBER
from fr_assets.resources.table import Column, Grain, Table

FIRST_DAY = date(2007, 1, 1)
BY_MONTH: dict[str, Any] = {"grain": Grain.MONTH, "partition_column": "month"}

DAY = Column("day", "DATE", "The UTC day of the request.")
MONTH = Column("month", "DATE", "The first day of the month.")
HOUR = Column("hour", "INTEGER", "The UTC hour, from 0 to 23.")
EVENT_TIME = Column("event_time", "TIMESTAMP", "The time of the request, by the server's clock.")
SERVER = Column("server", "VARCHAR", "The cache or ssl terminator that logged the request; NULL in an access log.")
SAMPLE_RATE = Column("sample_rate", "INTEGER", "The log holds one request in this many.")
FROM_EDITS_LOG = Column("from_edits_log", "BOOLEAN", "Whether the file is an edits log, which counts for saves only.")
METHOD = Column("method", "VARCHAR", "The HTTP method.")
STATUS = Column("status", "VARCHAR", "The cache's result and the HTTP status, such as `TCP_MISS/200`.")
MIME = Column(
    "mime", "VARCHAR", "The type of the reply, without parameters; in an access log, else its likely type; or `-`."
)
MIME_CLASS = Column("mime_class", "VARCHAR", "`page` (HTML), `image` or `other`.")
WIKI = Column("wiki", "VARCHAR", "A Wikistats code, such as `wp:en`, or `%wp:en` if mobile; an own site; else `other`.")
PROJECT = Column(
    "project", "VARCHAR", "Such as `wikipedia` or `wikidata`. Commons and Meta are `wikimedia`. Or an own site."
)
LANGUAGE = Column("language", "VARCHAR", "The subdomain: a language code, a name such as `commons`, or `www`.")
ACCESS = Column(
    "access", "VARCHAR", "`desktop`, or `mobile` for the mobile site and the apps; on an own site, by the device."
)
COUNTRY = Column("country", "VARCHAR", "The client's ISO 3166 country code; `--` if it is not known.")
IS_BOT = Column("is_bot", "BOOLEAN", "Whether the agent is a bot's or, for edits, the address is in `repeat_edits`.")
AGENT = Column("agent", "VARCHAR", "The user agent, percent-decoded, with `..` for an address; `-` if none is kept.")
CRAWLER = Column("crawler", "VARCHAR", "A bot's name, such as `Googlebot` or `no agent`; NULL for a person.")
GOOGLE_RANGE = Column("google_range", "VARCHAR", "For Googlebot at one of Google's addresses, the first three octets.")
CLIENT = (
    Column("device", "VARCHAR", "`desktop`, `mobile`, `tablet`, `app` or `wap`."),
    Column("browser", "VARCHAR", "The browser's family, as ua-parser names it; else `Other`."),
    Column("browser_version", "VARCHAR", "Major and minor version; NULL if there is none."),
    Column("engine", "VARCHAR", "The layout engine and its version, such as `Gecko 2010`; NULL if none is named."),
    Column("os", "VARCHAR", "The operating system's family, as ua-parser names it; else `Other`."),
    Column("os_version", "VARCHAR", "Major and minor version; NULL if there is none."),
    Column("locale", "VARCHAR", "The language that the agent string names, if it does."),
)
ORIGIN = (
    Column(
        "source",
        "VARCHAR",
        "`internal` if the referer is a Wikimedia site, or for an own site one of those; else `external`.",
    ),
    Column("origin", "VARCHAR", "A wiki code, a name such as `yahoo`, or a label such as `no referer`."),
    Column("suffix", "VARCHAR", "The public suffix, such as `.co.uk`; `org` if internal; empty if there is none."),
)
REFERER_CLASS = Column(
    "referer_class",
    "VARCHAR",
    "`search`, `social media`, `AI assistant`, `internal`, `other`, or `none` for no referer.",
)
ARGUMENTS = Column("arguments", "VARCHAR", "A PHP script's arguments, sorted, with most values left out; else empty.")
FILE = (
    Column("extension", "VARCHAR", "The file's extension, `none` or `invalid`. JPEG files are `jp[e]g`."),
    Column("script", "VARCHAR", "The name of a css, js or php file; else NULL."),
    ARGUMENTS,
    Column("skin", "VARCHAR", "The path of a skin's file, from `skins` on; else NULL."),
    Column("width_range", "VARCHAR", "An uploaded image's thumbnail width, such as `220-239`; `???` if it has none."),
)
SAMPLED = Column("sampled_count", "BIGINT", "Lines in the logs.")
SCALED = Column("scaled_count", "BIGINT", "The requests that they stand for: each line times its sample rate.")
COUNTS = (SAMPLED, SCALED)
OWN_SITE = Column("site", "VARCHAR", "One of `traffic.sites`; without those, an access log's host, or `this site`.")
PAGE = Column("page", "VARCHAR", "The path of a view of an own site: decoded, without a query, `..` for a token.")

REQUESTS = Table(
    "requests",
    "One row for each valid line of a request log, without its address, query string or full referer.",
    (
        *(DAY, EVENT_TIME, SERVER),
        Column("sequence_number", "BIGINT", "The server's count of its own log messages."),
        *(SAMPLE_RATE, FROM_EDITS_LOG, METHOD, STATUS, MIME, MIME_CLASS, WIKI, PROJECT, LANGUAGE, ACCESS, COUNTRY),
        Column("service", "VARCHAR", "`https` (an ssl terminator), `upload`, `bits`, `api`, `mobile` or `text`."),
        Column("is_view", "BOOLEAN", "Whether it is a page view."),
        Column("is_edit", "BOOLEAN", "Whether it asks a wiki for `action=edit` or `action=submit`."),
        Column("is_save", "BOOLEAN", "Whether it is a submit that was answered with 302."),
        *(AGENT, CRAWLER, GOOGLE_RANGE, *CLIENT, *ORIGIN),
        Column("referer_site", "VARCHAR", "The referer's wiki code, else its host name; `-` if there is none."),
        *FILE,
        Column("upload_path", "VARCHAR", "The path of a file on upload.wikimedia.org; else NULL."),
        *(FILENAME, LINE_NUMBER, REFERER_CLASS),
        Column("bytes", "BIGINT", "The size of the reply, as logged."),
        *(OWN_SITE, PAGE),
        Column("unlisted_host", "VARCHAR", "The host of a page that is neither Wikimedia's nor an own site's."),
    ),
)

PRIVATE_REQUESTS = Table(
    "private_requests",
    "The personal data of each row of `requests`.",
    (
        *(DAY, EVENT_TIME),
        Column("address", "VARCHAR", "The client's address; behind an internal one, the first public forwarded one."),
        Column("referer", "VARCHAR", "The whole referer; `-` if there is none."),
        Column("is_sampled_edit", "BOOLEAN", "Whether it is an edit or submit from a public address in a sample."),
        Column("edit_line", "VARCHAR", "The line as it was logged, for an edit or submit; else NULL."),
        *(FILENAME, LINE_NUMBER),
    ),
    private=True,
)

REPEAT_EDITS = Table(
    "repeat_edits",
    "The edits and submits in sampled logs whose address made more than one that day, and so is taken for a bot.",
    (DAY, EVENT_TIME, FILENAME, LINE_NUMBER),
)

LOG_SPANS = Table(
    "request_log_spans",
    "The part of each day that each request log covers.",
    (
        *(DAY, FILENAME, FROM_EDITS_LOG, SAMPLE_RATE),
        Column("first_time", "TIMESTAMP", "Its earliest request of the day."),
        Column("last_time", "TIMESTAMP", "Its latest request of the day."),
        SAMPLED,
    ),
)

COUNTRY_KEY = (Column("kind", "VARCHAR", "`view` or `save`."), WIKI, PROJECT, LANGUAGE, ACCESS, COUNTRY, IS_BOT)

COUNTRIES = Table(
    "traffic_countries_daily",
    "Page views and saves by wiki and country. A day with an edits log takes its saves from that alone.",
    (DAY, *COUNTRY_KEY, *COUNTS),
)

CLIENTS = Table(
    "traffic_clients_daily",
    "People's requests by browser and operating system. A request without an agent is a bot's.",
    (DAY, WIKI, PROJECT, LANGUAGE, *CLIENT, MIME_CLASS, *COUNTS),
)

# A rare user agent can identify a person, so lists of agents have only those of this many log lines.
LEAST_AGENT_COUNT = 5

CRAWLERS = Table(
    "traffic_crawlers_daily",
    "Bots' requests by agent and hour.",
    (DAY, HOUR, CRAWLER, AGENT, GOOGLE_RANGE, MIME, MIME_CLASS, *COUNTS),
)

ORIGINS = Table(
    "traffic_origins_daily",
    "Requests by the site that led to them.",
    (
        *(DAY, *ORIGIN, MIME_CLASS, *COUNTS, REFERER_CLASS),
        Column("origin_site", "VARCHAR", "The origin with its suffix, such as `t.co`; else its wiki code or label."),
    ),
)

METHODS = Table("traffic_methods_daily", "Requests by method and status.", (DAY, METHOD, STATUS, *COUNTS))

FILES = Table(
    "traffic_files_daily",
    "Requests by type of file, with the scripts, skin files and image widths that were asked for.",
    (DAY, MIME, MIME_CLASS, *FILE, *COUNTS),
)

EDITS = Table(
    "traffic_edits_daily",
    "Edit and submit requests in the sampled logs.",
    (
        *(DAY, IS_BOT, WIKI),
        Column("referer", "VARCHAR", "The referring wiki's code, `ext` for another site, or `-`."),
        *(STATUS, MIME, ARGUMENTS, *COUNTS),
    ),
)

VIEWS = (
    Column("views", "BIGINT", "Page views by people."),
    Column("bot_views", "BIGINT", "Page views by bots."),
)
SITE_TOTALS = (
    *VIEWS,
    Column("mobile_views", "BIGINT", "People's views on phones and tablets."),
    Column("saves", "BIGINT", "A wiki's submits that were answered with 302."),
    Column("requests", "BIGINT", "All requests, by people and bots."),
    Column("bytes", "BIGINT", "The size of their replies."),
)

SITES = Table("traffic_sites_daily", "Views and requests of each own site.", (DAY, OWN_SITE, COUNTRY, *SITE_TOTALS))

VIEW_SLOTS = Table(
    "traffic_view_slots",
    "People's views of all own sites by 15 minutes. A campaign's beacons are judged against them.",
    (DAY, Column("slot", "TIMESTAMP", "The start of the 15 minutes, in UTC."), VIEWS[0]),
)

SITES_MONTHLY = Table(
    "traffic_sites_monthly",
    "Views and requests of each own site.",
    (MONTH, OWN_SITE, Column("days_found", "INTEGER", "The days on which the site has a request."), *SITE_TOTALS),
    **BY_MONTH,
)

PAGES = Table("traffic_pages_daily", "Views of each page of the own sites.", (DAY, OWN_SITE, PAGE, *VIEWS))

SITES_TO_NAME = Table(
    "traffic_sites_to_name",
    "The days on which `traffic.sites` seems to lack a host, each with the likeliest one.",
    (
        DAY,
        Column("host", "VARCHAR", "NULL if nothing tells it."),
        Column("is_logged", "BOOLEAN", "Whether pages were asked of unlisted hosts. Else the lines name none."),
    ),
)

ROLE = Column("role", "VARCHAR", "The `service` of most of the server's requests.")
GAP_COUNT = Column("gap_count", "BIGINT", "Steps from one sequence number to the next, restarts left out.")
GAP_SUM = Column("gap_sum", "BIGINT", "The sum of those steps. Without loss it is `gap_count` times the sample rate.")
CORRECTED = Column("corrected_count", "BIGINT", "`scaled_count`, with the requests whose messages were lost.")
LOSS = Column("loss", "DOUBLE", "The share of messages lost: 1 - sample rate / mean gap. Chance can make it negative.")

MESSAGE_LOSS = Table(
    "message_loss_hourly",
    "Each server's requests in an hour, and the share of its log messages that never arrived.",
    (
        *(DAY, HOUR, SERVER, ROLE, SAMPLE_RATE, GAP_COUNT, GAP_SUM),
        Column("gap_deviation", "BIGINT", "The standard deviation of the steps, which tells loss from chance."),
        *(LOSS, *COUNTS, CORRECTED),
        Column("view_count", "BIGINT", "Page views, scaled by the sample rate."),
        Column("corrected_view_count", "BIGINT", "Those, with the views whose messages were lost."),
    ),
)

COUNTRIES_MONTHLY = Table(
    "traffic_countries_monthly",
    "Page views and saves by wiki and country.",
    (
        *(MONTH, *COUNTRY_KEY, *COUNTS),
        Column("hours_found", "INTEGER", "The hours that the logs for this kind of count cover, rounded; at least 1."),
        Column("full_month_count", "BIGINT", "`scaled_count` times the hours of the month, over the hours found."),
    ),
    **BY_MONTH,
)

SERVER_LOAD = Table(
    "server_load_monthly",
    "Each server's load and message loss in a month.",
    (
        *(MONTH, SERVER, ROLE),
        Column("site", "VARCHAR", "The data centre, as the server's name tells it; else `other`."),
        Column("active_hours", "INTEGER", "The hours in which it logged a request."),
        *(GAP_COUNT, GAP_SUM, LOSS, *COUNTS, CORRECTED),
    ),
    **BY_MONTH,
)

SITE = (PROJECT, LANGUAGE, ACCESS)
VIEW_COUNT = Column("view_count", "BIGINT", "Views, as found in the hourly files.")
HOURS_FOUND = Column("hours_found", "INTEGER", "The hours of the month that have a file.")

PROJECT_VIEWS_HOURLY = Table(
    "project_views_hourly",
    "Each wiki's views in an hour, in each file that reports them.",
    (MONTH, Column("hour_start", "TIMESTAMP", "An hour before the time in the name."), *SITE, VIEW_COUNT, FILENAME),
    **BY_MONTH,
)

PROJECT_VIEWS_FOUND = Table(
    "project_views_found",
    "Each wiki's views in a month, from one file for each hour: projectviews if there is one, else projectcounts.",
    (MONTH, *SITE, VIEW_COUNT, HOURS_FOUND, Column("last_hour", "TIMESTAMP", "The start of the last hour found.")),
    **BY_MONTH,
)

PROJECT_VIEW_COVERAGE = Table(
    "project_view_coverage",
    "How many of each month's hourly files were found.",
    (
        *(MONTH, HOURS_FOUND),
        Column("hours_due", "INTEGER", "All hours of the month; of the running month, those up to the last one found."),
        Column("is_running", "BOOLEAN", "Whether no file reaches the end of the month, or a later one."),
    ),
    grain=Grain.WHOLE,
    day_column="month",
)

PROJECT_VIEWS_MONTHLY = Table(
    "project_views_monthly",
    "Each wiki's views in a month. The running month counts so far as it goes.",
    (
        *(MONTH, *SITE, VIEW_COUNT),
        Column("corrected_count", "BIGINT", "Those, times the hours due, over the hours found."),
        Column("normalized_count", "BIGINT", "The corrected count, for a month of 30 days."),
    ),
    **BY_MONTH,
)
