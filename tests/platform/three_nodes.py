"""Publishing to three Cassandra nodes, with three copies of each row. `make cluster` runs this."""

from contextlib import ExitStack
from itertools import count

import pytest

from fr_assets.pipelines.editors.serving import SERVED
from fr_assets.resources.serving import ServingStore
from tests.platform.logs import put_all
from tests.platform.snapshot import snapshot
from tests.servers.cluster import running_cluster
from tests.site import Site


@pytest.fixture(scope="module")
def cluster():
    with running_cluster() as cluster:
        yield cluster


@pytest.fixture
def site(tmp_path, cluster):
    cluster.wait_until_whole()
    settings = {"replication": 3, "consistency": "QUORUM"}
    return Site(tmp_path, cassandra_url=cluster.new_keyspace(), cassandra=settings)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    """What a clean run gives on the embedded stores."""
    site = Site(tmp_path_factory.mktemp("clean"))
    put_all(site, 1)
    site.run()
    held = snapshot(site)
    assert all(held[f"served {table.name}"] for table in SERVED)
    return held


@pytest.mark.parametrize("consistency", ["TWO", "THREE"])
def test_a_fixed_number_of_replicas(site, clean, consistency):
    site.settings["cassandra"]["consistency"] = consistency
    put_all(site, 1)
    site.run()
    assert snapshot(site) == clean


@pytest.mark.parametrize("fault", ["killed", "suspended"])
def test_a_node_that_stops_during_a_publish(site, cluster, clean, monkeypatch, fault):
    first, second, _ = cluster.nodes
    # The second version changes and deletes rows of the first, so the stopped node is left with wrong ones.
    put_all(site, 0)
    site.run()
    put_all(site, 1)
    upsert, calls = ServingStore.upsert, count(1)

    def upsert_and_stop_a_node(store, table, rows):
        def interrupted():
            # The first listed node also has the driver's control connection.
            stopped.enter_context(first.outage(crash=True) if fault == "killed" else first.frozen())
            yield from rows

        return upsert(store, table, interrupted() if next(calls) == 2 else rows)

    with ExitStack() as stopped:
        monkeypatch.setattr(ServingStore, "upsert", upsert_and_stop_a_node)
        site.run()
        assert next(calls) > 3
        assert snapshot(site) == clean
    cluster.wait_until_whole()
    assert snapshot(site) == clean
    assert not site.run().written
    # Now every quorum includes the node that missed the writes.
    with second.outage():
        assert snapshot(site) == clean
