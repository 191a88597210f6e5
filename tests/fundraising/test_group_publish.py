"""Publishing to a server that limits the size of a transaction."""

import pytest

from fr_assets.pipelines.fundraising.pgehres import writer
from fr_assets.resources.database import GROUP_LIMIT
from tests.events import banner, banner_file, landing, landing_file
from tests.platform.snapshot import snapshot
from tests.servers.fixtures import available
from tests.servers.mysql import GroupReplication
from tests.site import Site

pytestmark = pytest.mark.xdist_group("group publish")


@pytest.fixture(scope="module")
def group():
    with available(GroupReplication()) as server:
        server.execute(f"SET GLOBAL {GROUP_LIMIT} = 50000")
        yield server


def put(site, hour, count):
    stamp = f"20251202-{hour:02}1500"
    site.put(landing_file(stamp), [landing(utm_source="sp1", contact_id=str(n + hour * 50)) for n in range(count)])
    site.put(banner_file(stamp), [banner(banner=f"B{n % 20}") for n in range(count)])


@pytest.mark.parametrize("bytes_per_event", [500, 1], ids=["planned", "halved"])
@pytest.mark.thorough
def test_files_that_are_too_large_together_commit_apart(group, mariadb_url, tmp_path, monkeypatch, bytes_per_event):
    monkeypatch.setattr(writer, "BYTES_PER_EVENT", bytes_per_event)
    site = Site(tmp_path / "group", mysql_url=group.new_database())
    clean = Site(tmp_path / "clean", mysql_url=mariadb_url)
    for count in (150, 100):
        for each in (site, clean):
            for hour in range(6):
                put(each, hour, count)
            each.run()
        assert snapshot(site) == snapshot(clean)
    assert bytes_per_event > 1 or "exceeds specified limit" in group.log


def test_one_file_that_is_too_large_names_the_variable(group, tmp_path):
    site = Site(tmp_path, mysql_url=group.new_database())
    put(site, 0, 2000)
    (failure,) = site.run(may_fail=True).failures
    assert landing_file() in failure
    assert GROUP_LIMIT in failure
    assert site.rows("SELECT count(*) FROM landingpageimpression_raw", "pgehres") == [(0,)]
