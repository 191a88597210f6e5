"""Contact ids under retention."""

from datetime import UTC, datetime, timedelta

import pytest

from fr_assets.resources.table import Days
from tests.events import landing_file
from tests.fundraising.predecessors import DJANGO_BANNER_STATS, fill
from tests.fundraising.test_migrate import migrate
from tests.platform.forked import command
from tests.privacy.donors import ANN, BOB, CY, click, donors_at

THIRTY_DAYS = {"contact_id_retention_days": 30}


def put(site, days_ago, *clicks, more=()):
    day = datetime.now(UTC).date() - timedelta(days=days_ago)
    lines = [click(donor, str(day), email, utm_key=f"for {donor}") for donor, email in clicks]
    site.put(landing_file(f"{day:%Y%m%d}-001500"), [*lines, *more])


def plain_ids(site):
    return sorted(site.rows("SELECT contact_id, utm_source FROM landing_events WHERE contact_id NOT LIKE 'anon-%'"))


@pytest.fixture
def site(tmp_path):
    return donors_at(tmp_path)


def test_old_ids_go_for_good_and_a_donor_on_both_sides_still_counts_once(site):
    put(site, 31, (ANN, "sp1"), (BOB, "sp1"), more=[f"broken {ANN}"])
    put(site, 28, (ANN, "SP1"), (BOB, "sp2"), (CY, "sp1"))
    site.run(purge=True)
    counts = site.counts()
    assert len(plain_ids(site)) == 5

    site.settings["fundraising"] = THIRTY_DAYS
    assert not site.run().written
    status, output = command(site, "purge")
    assert status == 0, output
    assert (site.holders(ANN), site.counts(), plain_ids(site)) == ([], counts, [(CY, "sp1"), (BOB, "sp2")])
    site.assert_green()

    del site.settings["fundraising"]
    site.run(redo=Days())
    assert (site.holders(ANN), site.counts()) == ([], counts)
    put(site, 2, (ANN, "sp1"))
    put(site, 40, (CY, "sp1"))
    site.run()
    assert (site.holders(ANN), site.holders(CY), plain_ids(site)) == ([], [], [(BOB, "sp2")])
    assert site.counts()[-1] == [("sp1", "a", 3), ("sp2", "a", 1)]
    site.assert_green()


@pytest.mark.parametrize("left", [None, *(pytest.param(each, marks=pytest.mark.thorough) for each in ("", "0" * 64))])
def test_nothing_loads_without_the_key_until_the_list_is_emptied(site, left):
    site.settings["fundraising"] = THIRTY_DAYS
    put(site, 31, (ANN, "sp1"))
    site.run()
    site.run(purge=True)
    key = site.folder / "forgotten/key"
    key.unlink()
    if left is not None:
        key.write_text(left)
    put(site, 2, (ANN, "sp1"), (BOB, "sp1"))
    report = site.run(may_fail=True)
    assert f"{key} is missing or damaged" in report.failures[0]
    assert command(site, "forget", "--contact-id", BOB)[0] == 1
    assert (report.loaded, site.holders(ANN)) == ([], [])
    assert "missing or damaged" in str(site.problems())

    key.with_name("contact_id.txt").write_text("")
    site.forget(BOB)
    site.run()
    site.run(redo=Days())
    assert (site.holders(ANN), site.holders(BOB), site.counts()[-1]) == ([], [], [("sp1", "a", 2)])
    site.assert_green()


@pytest.mark.thorough
def test_each_purge_takes_the_days_that_have_expired_since(site):
    put(site, 31, (ANN, "sp1"))
    put(site, 20, (BOB, "sp1"))
    put(site, 5, (BOB, "sp1"), (CY, "sp1"))
    for days, left in ((30, [CY, BOB, BOB]), (10, [CY]), (0, [])):
        site.settings["fundraising"] = {"contact_id_retention_days": days}
        site.run(purge=True)
        assert [donor for donor, _ in plain_ids(site)] == left
        assert site.counts()[-1] == [("sp1", "a", 3)]
    assert not site.run(purge=True).written


@pytest.mark.thorough
def test_a_predecessors_click_expires_with_the_donors_later_one(tmp_path, mariadb_url):
    site = donors_at(tmp_path, mysql_url=mariadb_url, fundraising=THIRTY_DAYS)
    fill(site, DJANGO_BANNER_STATS)
    site.execute(f"UPDATE donatewiki_unique SET contact_id = '{ANN}' WHERE contact_id = '7'")
    migrate(site)
    put(site, 3, (ANN, "sp1"), (BOB, "sp1"))
    site.run()
    counts = site.counts()
    site.run(purge=True, load=False)
    assert (site.holders(ANN), site.counts(), plain_ids(site)) == ([], counts, [(BOB, "sp1")])
    site.assert_green()
