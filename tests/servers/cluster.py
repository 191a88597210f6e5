"""Three Cassandra nodes, on 127.0.0.1 to 127.0.0.3."""

import secrets
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from tests.servers.cassandra import Cassandra
from tests.servers.fixtures import available
from tests.servers.process import PATIENCE_SECONDS, free_port

NODES = 3


class Node(Cassandra):
    _ring_delay_ms = 5000
    _flush_schema = True

    def __init__(self, number: int, port: int, storage_port: int) -> None:
        token = -(2**63) + 1 + number * 2**64 // NODES
        super().__init__(config={"storage_port": storage_port, "initial_token": str(token), "auto_bootstrap": False})
        self.host, self.port = f"127.0.0.{number + 1}", port


class Cluster:
    def __init__(self) -> None:
        port, storage_port = free_port(), free_port()
        self.nodes = [Node(number, port, storage_port) for number in range(NODES)]

    def new_keyspace(self) -> str:
        """The URL, with every node in it, of a keyspace that does not exist yet."""
        hosts = ",".join(node.host for node in self.nodes)
        return f"cassandra://{hosts}:{self.nodes[0].port}/fr_{secrets.token_hex(6)}"

    def wait_until_whole(self) -> None:
        """Wait until every node sees the others as up, which a read from all replicas needs."""
        from cassandra import ConsistencyLevel, DriverException
        from cassandra.cluster import Cluster as Driver
        from cassandra.cluster import NoHostAvailable
        from cassandra.query import SimpleStatement

        # Cassandra keeps three copies of this keyspace.
        read = SimpleStatement(
            "SELECT * FROM system_distributed.view_build_status", consistency_level=ConsistencyLevel.THREE
        )
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                with Driver([self.nodes[0].host], port=self.nodes[0].port, protocol_version=4) as driver:
                    session = driver.connect(wait_for_all_pools=True)
                    answers = [session.execute(read, host=host) for host in driver.metadata.all_hosts()]
                if len(answers) == NODES:
                    return
            except (DriverException, NoHostAvailable):
                pass
            assert time.monotonic() < deadline, "The nodes never saw each other."
            time.sleep(0.5)


@contextmanager
def running_cluster() -> Iterator[Cluster]:
    cluster = Cluster()
    with ExitStack() as nodes:
        for node in cluster.nodes:
            nodes.enter_context(available(node))
        cluster.wait_until_whole()
        yield cluster
