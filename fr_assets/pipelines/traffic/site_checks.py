"""The checks of one's own sites."""

from itertools import pairwise

from fr_assets.graph.checks import sql_check, watching
from fr_assets.graph.derived import Derived
from fr_assets.home import Home
from fr_assets.pipelines.traffic.settings import UNNAMED_SITE, TrafficSettings
from fr_assets.pipelines.traffic.tables import LOG_SPANS, PAGES, REQUESTS, SITES, SITES_TO_NAME
from fr_assets.resources.sql import sql_beside
from fr_assets.resources.table import Days
from fr_assets.settings import SETTINGS_FILE
from fr_assets.web.coverage import days_with_data
from fr_assets.web.reader import reading

sql = sql_beside(__file__)

# The first hours of a day may hold little but scanners.
DAYS_IN_A_ROW = 2
# A site with fewer requests a day may well have a day without any.
BUSY_DAY_REQUESTS = 100


def sites_to_name_step(settings: TrafficSettings) -> Derived:
    parameters = {"unnamed_site": UNNAMED_SITE, "site_count": len(settings.sites)}
    return Derived(SITES_TO_NAME, sql(SITES_TO_NAME.name), [REQUESTS], parameters)


def missing_days(home: Home) -> dict[str, str]:
    gaps = [(before, after) for before, after in pairwise(days_with_data(home, [SITES])) if (after - before).days > 1]
    held = home.ledger.partitions(REQUESTS) if gaps else {}
    return {
        f"access logs after {before}": f"There is no request until {after}. Load those days' logs, if any are left."
        for before, after in gaps
        if all(day in held and held[day].rows >= BUSY_DAY_REQUESTS for day in (before, after))
    }


def sites_to_name(home: Home) -> dict[str, str]:
    """Goes by the latest days, since the logs of earlier ones may be gone."""
    flagged = days_with_data(home, [SITES_TO_NAME])
    latest = days_with_data(home, [LOG_SPANS])[-DAYS_IN_A_ROW:] if flagged else []
    if not latest or not set(latest) <= set(flagged) or home.ledger.damaged_pieces(SITES_TO_NAME):
        return {}
    with reading(home, [SITES_TO_NAME], Days(latest[0], latest[-1])) as reader:
        [row] = reader.rows(f"FROM {SITES_TO_NAME.name} ORDER BY host IS NULL, day LIMIT 1")
    return {"traffic.sites": _advice(row["host"], row["is_logged"])}


def _advice(host: str | None, is_logged: bool) -> str:
    if is_logged:
        cause = f"Pages were asked of {host or 'hosts'}, which it does not list, so they are no views."
    else:
        cause = "The logs name no host, so links within the site count as coming from outside."
    setting = f'traffic.sites = ["{host or "wiki.example.org"}"]'
    return f"{cause} Name your site at the top of {SETTINGS_FILE} in the home, as in {setting}, and run again."


SITE_CHECKS = (
    watching(SITES_TO_NAME, "sites_are_named", "`traffic.sites` names the hosts that the logs are of.", sites_to_name),
    watching(SITES, "no_missing_days", "No day without a request lies between two busy days.", missing_days),
    sql_check(
        PAGES,
        sql("views_are_logged_once"),
        "No two access logs hold mostly the same page views.",
        reads=[REQUESTS, LOG_SPANS],
    ),
)
