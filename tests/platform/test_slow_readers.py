"""No reader holds up loading for long, and none is given rows of two moments."""

import pytest

from fr_assets.query.connection import snapshot
from fr_assets.resources import swap_lock
from fr_assets.resources.swap_lock import OvertakenError
from tests.events import banner, banner_file
from tests.fundraising.helpers import Loader


@pytest.fixture
def site(tmp_path):
    site = Loader(tmp_path / "home")
    site.put(banner_file(), [banner()] * 2)
    site.run()
    site.put(banner_file(), [banner(banner="B2")] * 3)
    return site


def test_a_suspended_query_holds_up_no_run(site):
    with site.start("sql", "--format", "csv", "SELECT banner FROM banner_events, range(100000)") as query:
        assert query.stdout.readline() == "banner\n"
        # Its output is not read meanwhile, as under a pager.
        site.run()
        assert query.stdout.read() == "B1\n" * 200_000
    assert (query.returncode, site.cells()) == (0, [("B2", 30)])
    assert list(site.folder.glob("lake/.pins/*")) == []


def test_a_query_keeps_its_moment_although_its_files_are_replaced(site):
    query = "SELECT banner, count(*) FROM banner_events GROUP BY 1"
    with site.open() as (home, catalog), snapshot(home, catalog, query) as connection:
        site.run()
        assert connection.execute(query).fetchall() == [("B1", 2)]


def test_a_reader_that_keeps_the_lock_is_overtaken_and_told(site, monkeypatch):
    monkeypatch.setattr(swap_lock, "PATIENCE_SECONDS", 0.2)
    with site.open() as (home, _), pytest.raises(OvertakenError), home.lake.reading():
        site.run()
    assert site.rows("SELECT count(*) FROM banner_events") == [(3,)]
