"""The traffic pipeline."""

from datetime import date

from fr_assets.graph.checks import sql_check
from fr_assets.graph.derived import deriving
from fr_assets.graph.staleness import Input
from fr_assets.graph.step import Check
from fr_assets.home import Home
from fr_assets.pipeline import Pipeline
from fr_assets.pipelines.traffic import tables
from fr_assets.pipelines.traffic.pages.requests import TRAFFIC
from fr_assets.pipelines.traffic.pages.sites import SITES
from fr_assets.pipelines.traffic.pages.trends import TRENDS
from fr_assets.pipelines.traffic.samples import SHOWCASES, write_samples
from fr_assets.pipelines.traffic.settings import TrafficSettings
from fr_assets.pipelines.traffic.site_checks import SITE_CHECKS, sites_to_name_step
from fr_assets.pipelines.traffic.sources import PROJECT_COUNTS, request_logs
from fr_assets.resources import duck
from fr_assets.resources.geoip import HOW_TO_GET
from fr_assets.resources.sql import sql_beside
from fr_assets.resources.table import Days
from fr_assets.settings import Settings

sql = sql_beside(__file__)
derived = deriving(sql)

STEPS = (
    derived(tables.REPEAT_EDITS, tables.PRIVATE_REQUESTS),
    derived(tables.LOG_SPANS, tables.REQUESTS),
    derived(tables.COUNTRIES, tables.REQUESTS, Input(tables.REPEAT_EDITS, drives=False)),
    derived(tables.EDITS, tables.REQUESTS, Input(tables.REPEAT_EDITS, drives=False)),
    derived(tables.CLIENTS, tables.REQUESTS),
    derived(tables.CRAWLERS, tables.REQUESTS),
    derived(tables.ORIGINS, tables.REQUESTS),
    derived(tables.METHODS, tables.REQUESTS),
    derived(tables.FILES, tables.REQUESTS),
    derived(tables.SITES, tables.REQUESTS),
    derived(tables.PAGES, tables.REQUESTS),
    derived(tables.VIEW_SLOTS, tables.REQUESTS),
    # It sorts every line, which takes twice as long once they no longer fit in memory.
    derived(tables.MESSAGE_LOSS, tables.REQUESTS, rows_per_query=3_000_000),
    derived(tables.COUNTRIES_MONTHLY, tables.COUNTRIES, tables.LOG_SPANS),
    derived(tables.SITES_MONTHLY, tables.SITES),
    derived(tables.SERVER_LOAD, tables.MESSAGE_LOSS),
    derived(tables.PROJECT_VIEWS_FOUND, tables.PROJECT_VIEWS_HOURLY),
    derived(tables.PROJECT_VIEW_COVERAGE, tables.PROJECT_VIEWS_FOUND),
    derived(
        tables.PROJECT_VIEWS_MONTHLY, tables.PROJECT_VIEWS_FOUND, Input(tables.PROJECT_VIEW_COVERAGE, drives=False)
    ),
)


def pipeline(settings: Settings) -> Pipeline:
    checks = [
        Check(
            tables.COUNTRIES,
            "countries_known",
            "There is a GeoIP database, or the logs name the countries of most of Wikimedia's views and saves.",
            _countries_unknown,
            warning=True,
        ),
        sql_check(
            tables.MESSAGE_LOSS,
            sql("few_messages_lost"),
            "No day, and no server in any hour, lost a larger share of its log messages than `traffic.max_loss`.",
            reads=[tables.MESSAGE_LOSS],
            parameters={"max_loss": settings.section(TrafficSettings).max_loss},
        ),
        sql_check(
            tables.LOG_SPANS,
            sql("logs_do_not_overlap"),
            "No two request logs of one kind and date cover the same hours.",
            reads=[tables.LOG_SPANS],
        ),
        sql_check(
            tables.PROJECT_VIEWS_MONTHLY,
            sql("no_missing_hours"),
            "Every hour of the month has a file, so that no count needs correcting.",
            reads=[tables.PROJECT_VIEWS_MONTHLY, tables.PROJECT_VIEW_COVERAGE],
        ),
        *SITE_CHECKS,
    ]
    sources = [*request_logs(settings), PROJECT_COUNTS]
    steps = [*STEPS, sites_to_name_step(settings.section(TrafficSettings))]
    pages = [TRENDS, SITES, *TRAFFIC]
    return Pipeline("traffic", tables.FIRST_DAY, sources, steps, checks, write_samples, SHOWCASES, pages=pages, rank=3)


def _countries_unknown(home: Home, days: list[date]) -> str | None:
    if home.settings.geoip_db:
        return None
    rows = duck.scan(tables.COUNTRIES, [f for day in days for f in home.lake.files(tables.COUNTRIES, Days(day, day))])
    with home.duckdb.cursor() as cursor:
        # Own sites have no language, and their page does without countries.
        unknown = "sum(sampled_count) FILTER (country = '--') / sum(sampled_count)"
        query = f"SELECT {unknown} FROM ({rows}) WHERE language IS NOT NULL"
        [(share,)] = cursor.execute(query).fetchall()
    if not share or share <= 0.5:
        return None
    return f"{share:.0%} of views and saves have no country, since there is no GeoIP database: {HOW_TO_GET}."
