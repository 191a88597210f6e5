"""Which pages a home has a use for. One with only its own sites' logs is spared those about Wikimedia's."""

from typing import Any

from fr_assets.home import Home
from fr_assets.pipelines.traffic.tables import SERVER_LOAD, SITES_MONTHLY
from fr_assets.resources.table import Table
from fr_assets.web.coverage import days_with_data

SITES_PAGE = "traffic-sites"


def has_own_sites(home: Home) -> bool:
    return bool(days_with_data(home, [SITES_MONTHLY]))


def has_only_own_sites(home: Home, of_wikimedia: Table = SERVER_LOAD) -> bool:
    return has_own_sites(home) and not days_with_data(home, [of_wikimedia])


def about_wikimedia(table: Table = SERVER_LOAD) -> dict[str, Any]:
    """The arguments of a page that gives way to that of the own sites, unless this table has rows."""
    return {"applies": lambda home: not has_only_own_sites(home, table), "gives_way_to": SITES_PAGE}
