"""One Apache Cassandra node, run from its Maven artifacts."""

import secrets
from collections.abc import Mapping
from typing import Any

import yaml

from tests.servers import install
from tests.servers.process import HOST, QUICK_START, Server, free_port

# The internals of Java 17 that Cassandra reaches into.
OPENED_PACKAGES = (
    "java.base/java.io",
    "java.base/java.lang",
    "java.base/java.lang.module",
    "java.base/java.lang.reflect",
    "java.base/java.math",
    "java.base/java.net",
    "java.base/java.nio",
    "java.base/java.util",
    "java.base/java.util.concurrent",
    "java.base/java.util.concurrent.atomic",
    "java.base/jdk.internal.loader",
    "java.base/jdk.internal.math",
    "java.base/jdk.internal.misc",
    "java.base/jdk.internal.module",
    "java.base/jdk.internal.ref",
    "java.base/jdk.internal.reflect",
    "java.base/sun.nio.ch",
    "java.management/com.sun.jmx.remote.security",
    "java.rmi/sun.rmi.registry",
    "java.rmi/sun.rmi.server",
    "jdk.management/com.sun.management.internal",
    "jdk.unsupported/sun.misc",
)
LOGBACK = """\
<configuration>
  <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
    <encoder><pattern>%date %level %logger{0}: %msg%n</pattern></encoder>
  </appender>
  <root level="INFO"><appender-ref ref="out"/></root>
</configuration>
"""


class Cassandra(Server):
    ready_message = "Startup complete"
    datacenter = "datacenter1"
    # A lone node has no peers to wait for, and its schema need not survive a crash.
    _ring_delay_ms = 0
    _flush_schema = False

    def __init__(self, *, heap: str = "768m", quick_start: bool = True, config: Mapping[str, Any] | None = None):
        """`config` adds to cassandra.yaml. `quick_start` turns the optimising compiler off: not for benchmarks."""
        self._java_options = [f"-Xmx{heap}", *(QUICK_START if quick_start else [])]
        self._config = dict(config or {})

    def fetch(self) -> None:
        self._java = install.java()
        self._jars = install.cassandra_jars()

    def new_keyspace(self) -> str:
        """The URL of a keyspace that does not exist yet."""
        return f"cassandra://{self.host}:{self.port}/fr_{secrets.token_hex(6)}"

    def execute(self, statement: str) -> list[Any]:
        """Run one statement and return its rows."""
        from cassandra.cluster import Cluster

        with Cluster([self.host], port=self.port, protocol_version=4, schema_metadata_enabled=False) as cluster:
            return list(cluster.connect().execute(statement, timeout=60))

    def _initialise(self) -> None:
        storage_port = self._config.get("storage_port") or free_port()
        config = {
            "cluster_name": "fr-assets",
            "partitioner": "org.apache.cassandra.dht.Murmur3Partitioner",
            "endpoint_snitch": "SimpleSnitch",
            "num_tokens": 1,
            "listen_address": self.host,
            "rpc_address": self.host,
            "storage_port": storage_port,
            "native_transport_port": self.port,
            "seed_provider": [
                {
                    "class_name": "org.apache.cassandra.locator.SimpleSeedProvider",
                    # In a cluster, the node on the first address is the seed.
                    "parameters": [{"seeds": f"{HOST}:{storage_port}"}],
                }
            ],
            "commitlog_sync": "periodic",
            "commitlog_sync_period": "10s",
            "auto_snapshot": False,
            # A busy test machine must not look like a failing node.
            "read_request_timeout": "20s",
            "write_request_timeout": "20s",
            **self._config,
        }
        (self.folder / "cassandra.yaml").write_text(yaml.safe_dump(config))
        (self.folder / "logback.xml").write_text(LOGBACK)
        (self.folder / "triggers").mkdir()

    def _command(self) -> list[str]:
        properties = {
            "cassandra-foreground": "yes",
            "cassandra.config": (self.folder / "cassandra.yaml").as_uri(),
            "cassandra.storagedir": self.folder,
            "cassandra.triggers_dir": self.folder / "triggers",
            "logback.configurationFile": self.folder / "logback.xml",
            "java.io.tmpdir": self.folder,
            "java.net.preferIPv4Stack": "true",
            "cassandra.ring_delay_ms": self._ring_delay_ms,
            "cassandra.skip_wait_for_gossip_to_settle": 0,
            "cassandra.shutdown_announce_in_ms": 0,
            "cassandra.superuser_setup_delay_ms": 0,
            "cassandra.test.flush_local_schema_changes": str(self._flush_schema).lower(),
        }
        return [
            str(self._java),
            *self._java_options,
            "-XX:+UseParallelGC",
            f"-javaagent:{next(self._jars.glob('jamm-*.jar'))}",
            *(f"--add-opens={package}=ALL-UNNAMED" for package in OPENED_PACKAGES),
            *(f"-D{name}={value}" for name, value in properties.items()),
            "-cp",
            str(self._jars / "*"),
            "org.apache.cassandra.service.CassandraDaemon",
        ]
