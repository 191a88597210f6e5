"""After each fault the next run ends equal to a clean one, on real servers and with no manual step."""

import json
import os
import random
import resource
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import dagster as dg
import pytest

from fr_assets.resources.database import Database
from fr_assets.resources.serving import ServingStore
from tests.events import banner, banner_file
from tests.platform.busy import as_if_busy
from tests.platform.logs import put_all
from tests.platform.snapshot import snapshot
from tests.servers import Cassandra, MariaDB, MySQL
from tests.servers.fixtures import available
from tests.site import Site

# `make kills` asks for 100.
KILLS = int(os.environ.get("FR_TEST_KILLS", 2))
# All on one worker, which then makes the clean runs once.
pytestmark = pytest.mark.xdist_group("faults")


@pytest.fixture(scope="module")
def clean(tmp_path_factory, mariadb, cassandra):
    """What a clean run gives for each of two versions of the files."""
    snapshots = []
    for version in (0, 1):
        urls = {"mysql_url": mariadb.new_database(), "cassandra_url": cassandra.new_keyspace()}
        site = Site(tmp_path_factory.mktemp("clean"), **urls)
        put_all(site, version)
        site.run()
        snapshots.append(snapshot(site))
    assert snapshots[0] != snapshots[1]
    return snapshots


@pytest.fixture
def site(tmp_path, mariadb_url, cassandra_url):
    return Site(tmp_path / "home", mysql_url=mariadb_url, cassandra_url=cassandra_url)


def victim(site, *moment):
    command = [sys.executable, "-m", "tests.platform.victim", *moment]
    return subprocess.run(command, env=site.environment, capture_output=True, text=True)


def test_kill_at_seeded_moments(site, clean, monkeypatch):
    as_if_busy(monkeypatch)
    put_all(site, 0)
    site.run()
    put_all(site, 1)
    calls = json.loads(victim(site).stdout)
    rng, version, kills = random.Random(9), 1, 0
    for line in rng.sample(sorted(calls), len(calls)):
        version = 1 - version
        put_all(site, version)
        moment = f"{line} {rng.randint(1, calls[line])}"
        ended = victim(site, moment)
        assert ended.returncode in (0, -signal.SIGKILL), ended.stderr
        # Every other time the files change back, so that what was half written has to be undone.
        if kills % 2:
            version = 1 - version
            put_all(site, version)
        site.run()
        assert snapshot(site) == clean[version], moment
        kills += ended.returncode == -signal.SIGKILL
        if kills == KILLS:
            break
    assert kills == KILLS


@pytest.mark.thorough
def test_a_killed_command_shows_as_failed_and_two_more_at_once_count_once(site, clean):
    put_all(site, 0)
    with site.start("run") as doomed:
        while doomed.poll() is None and not any(site.folder.glob("lake/banner_events/*/*.parquet")):
            time.sleep(0.01)
        doomed.kill()
    with ThreadPoolExecutor() as pool:
        list(pool.map(site.cli, ["run", "run"]))
    assert snapshot(site) == clean[0]
    with dg.DagsterInstance.from_config(str(site.folder / "dagster")) as instance:
        *later, first = instance.get_runs()
    assert first.is_failure
    assert {run.is_success for run in later} == {True}


@pytest.mark.parametrize("kind", [MariaDB, MySQL, Cassandra])
@pytest.mark.thorough
def test_a_server_that_goes_down_in_mid_write(site, clean, monkeypatch, kind):
    with available(kind()) as server:
        if kind is Cassandra:
            site.settings |= {"cassandra_url": server.new_keyspace()}
        else:
            site.settings |= {"mysql_url": server.new_database()}
        owner, method = (ServingStore, "upsert") if kind is Cassandra else (Database, "insert")
        write, outage = getattr(owner, method), server.outage()

        def write_then_lose_the_server(*arguments):
            monkeypatch.undo()
            result = write(*arguments)
            outage.__enter__()
            return result

        monkeypatch.setattr(owner, method, write_then_lose_the_server)
        put_all(site, 0)
        assert site.run(may_fail=True).failures
        (error,) = [line for line in site.cli("run", status=1).stderr.splitlines() if line.startswith("Error")]
        assert str(server.port) in error
        assert "p@ss" not in error
        outage.__exit__(None, None, None)
        site.run()
        assert snapshot(site) == clean[0]


@pytest.mark.parametrize("largest_file", [1000, 100_000])
@pytest.mark.thorough
def test_a_disk_that_takes_no_more(site, clean, largest_file):
    put_all(site, 0)
    site.run()
    put_all(site, 1)
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))  # noqa: E731
    with site.start("run", preexec_fn=limit) as starved:
        _, errors = starved.communicate()
    assert starved.returncode == 1
    assert "Traceback" not in errors
    site.cli("run")
    assert snapshot(site) == clean[1]


@pytest.mark.thorough
def test_a_reader_sees_a_replaced_file_whole_or_not_at_all(site):
    def put(count):
        site.put(banner_file(percent=100), [banner(f"2025-12-0{day}T00:00:00Z") for day in (1, 2, 3)] * count)
        site.run()

    put(1)
    seen = set()
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(lambda: [put(count) for count in (5, 1, 5)])
        while not writing.done():
            seen |= {*site.rows("SELECT count(*) FROM banner_events")}
            seen |= {*site.rows("SELECT sum(count) FROM bannerimpressions", "pgehres")}
        writing.result()
    assert seen == {(3,), (15,)}
