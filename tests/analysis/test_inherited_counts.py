"""A predecessor's counts show beside our own, marked as inherited."""

from fr_assets.pipelines.fundraising.tables import INHERITED_BANNER_COUNTS, INHERITED_LANDING_COUNTS
from fr_assets.resources import duck
from fr_assets.resources.change import Change
from tests.analysis.files import HEADER
from tests.events import banner, banner_file
from tests.site import Site

COPIED = {
    INHERITED_BANNER_COUNTS: """
        ('2025-12-01', '2025-12-01 10:00', 'B1', 'C1', 'enwiki', 'en', 'US', 500),
        ('2025-12-01', '2025-12-01 11:00', 'B1', 'C1', 'other_project', 'other', 'US', 70),
        ('2025-12-02', '2025-12-02 00:01', 'B1', 'C1', 'enwiki', 'en', 'US', 30)""",
    INHERITED_LANDING_COUNTS: "('2025-12-01', '2025-12-01 10:00', 'L', 'B1', 'C1', 'm', 'donatewiki', 'en', 'US', 4)",
}


def test_inherited_counts_are_added_and_marked(tmp_path):
    site = Site(tmp_path)
    with site.open() as (home, _), home.lake.writing():
        for table, rows in COPIED.items():
            with home.lake.staging() as staging:
                query = f"FROM (VALUES {rows}) AS copied({', '.join(table.column_names)})"
                duck.write(home.duckdb, table, query, {}, staging / "rows")
                home.lake.commit(Change(duck.collect(home.duckdb, table, staging / "rows")))
    site.put(banner_file(), [banner()])
    site.put("donations.csv", [HEADER, "2025-12-01 10:30,B1.L.cc,C1,sitenotice,US,1,5"])
    site.run()
    columns = "day(day), inherited, impressions, raw_impressions, squared_weights, landing_views, gifts"
    assert site.rows(f"SELECT {columns} FROM banner_performance_daily ORDER BY ALL") == [
        (1, False, 0, 0, 0, 0, 1),
        (1, True, 570, None, None, 4, 0),
        (2, False, 10, 1, 100, 0, 0),
        (2, True, 30, None, None, 0, 0),
    ]
