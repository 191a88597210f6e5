"""A small Apache Druid, run from its Maven artifacts: ZooKeeper, and a process for each role."""

import json
import secrets
import shutil
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self
from urllib.request import ProxyHandler, Request, build_opener

from tests.servers import install
from tests.servers.process import HOST, QUICK_START, Server, free_port

ROLES = ("coordinator", "indexer", "historical", "broker", "router")
OPENED_PACKAGES = (
    *(
        f"java.base/{name}"
        for name in "jdk.internal.misc jdk.internal.ref java.nio sun.nio.ch java.io java.lang".split()
    ),
    "jdk.management/com.sun.management.internal",
)
LOGGING = """\
<Configuration>
  <Appenders><Console name="out"><PatternLayout pattern="%d %p %c{1}: %m%n"/></Console></Appenders>
  <Loggers><Root level="warn"><AppenderRef ref="out"/></Root></Loggers>
</Configuration>
"""


class _Part(Server):
    def __init__(self, command: list[str], port: int):
        self._arguments, self.port = command, port

    def fetch(self) -> None:
        pass

    def _initialise(self) -> None:
        pass

    def _command(self) -> list[str]:
        return self._arguments

    def _wait_until_ready(self) -> None:
        """They all start at once, and `Druid` waits for them together."""


class Druid:
    """Use as a context manager. `parts` has each role's process, for outages."""

    def __init__(self, *, indexer_heap: str = "512m", quick_start: bool = True):
        self._indexer_heap, self._options = indexer_heap, QUICK_START if quick_start else ()
        self._running = ExitStack()

    def fetch(self) -> None:
        self._java, self._jars = install.java(), install.druid_jars()

    def __enter__(self) -> Self:
        self.fetch()
        with ExitStack() as running:
            self.folder = Path(tempfile.mkdtemp(prefix="fr-druid-"))
            running.callback(shutil.rmtree, self.folder, ignore_errors=True)
            ports = {name: free_port() for name in ("zookeeper", "derby", *ROLES)}
            self._configure(ports["zookeeper"], ports["derby"])
            self.url = f"http://{HOST}:{ports['router']}"
            commands = {"zookeeper": self._zookeeper()} | {role: self._role(role, ports[role]) for role in ROLES}
            self.parts = {name: running.enter_context(_Part(each, ports[name])) for name, each in commands.items()}
            self.wait_until_ready()
            self._running = running.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    def wait_until_ready(self) -> None:
        def answers() -> bool:
            with suppress(OSError):
                servers = self.ask("/druid/coordinator/v1/servers")
                return bool(servers and self.ask("/druid/indexer/v1/workers") and self.sql("SELECT 1"))
            return False

        for part in self.parts.values():
            part.wait_until(part.is_listening, "listened")
        self.parts["coordinator"].wait_until(answers, "answered")

    def _configure(self, zookeeper: int, derby: int) -> None:
        properties = {
            "host": HOST,
            "bindOnHost": "true",
            "extensions.loadList": "[]",
            "zk.service.host": f"{HOST}:{zookeeper}",
            "metadata.storage.type": "derby",
            "metadata.storage.connector.host": HOST,
            "metadata.storage.connector.port": derby,
            "metadata.storage.connector.connectURI": f"jdbc:derby://{HOST}:{derby}/metadata.db;create=true",
            "storage.storageDirectory": self.folder / "segments",
            "indexer.logs.directory": self.folder / "logs",
            "indexer.storage.type": "metadata",
            "indexer.queue.startDelay": "PT0S",
            "indexer.task.baseTaskDir": self.folder / "tasks",
            "selectors.indexing.serviceName": "druid/coordinator",
            "selectors.coordinator.serviceName": "druid/coordinator",
            "coordinator.asOverlord.enabled": "true",
            "coordinator.asOverlord.overlordService": "druid/coordinator",
            "coordinator.startDelay": "PT1S",
            "coordinator.period": "PT0.5S",
            "manager.segments.pollDuration": "PT0.5S",
            "sql.planner.metadataRefreshPeriod": "PT0.5S",
            "processing.buffer.sizeBytes": "16MiB",
            "processing.numThreads": 1,
            "processing.numMergeBuffers": 2,
            "server.http.numThreads": 12,
            "worker.capacity": 2,
            "segmentCache.locations": json.dumps([{"path": str(self.folder / "cache"), "maxSize": "2g"}]),
            "lookup.enableLookupSyncOnStartup": "false",
            "router.managementProxy.enabled": "true",
        }
        lines = (f"druid.{name}={value}\n" for name, value in properties.items())
        (self.folder / "common.runtime.properties").write_text("".join(lines))
        (self.folder / "log4j2.xml").write_text(LOGGING)
        keeper = {"dataDir": self.folder / "zookeeper", "clientPortAddress": HOST, "clientPort": zookeeper}
        lines = (f"{name}={value}\n" for name, value in (keeper | {"admin.enableServer": "false"}).items())
        (self.folder / "zoo.cfg").write_text("".join(lines))

    def _start_java(self, heap: str) -> list[str]:
        memory = [f"-Xmx{heap}", "-XX:MaxDirectMemorySize=256m", "-XX:+UseSerialGC"]
        return [str(self._java), *memory, *self._options, "-cp", f"{self.folder}:{self._jars}/*"]

    def _zookeeper(self) -> list[str]:
        main = "org.apache.zookeeper.server.ZooKeeperServerMain"
        return [*self._start_java("128m"), "-Dzookeeper.preAllocSize=1024", main, str(self.folder / "zoo.cfg")]

    def _role(self, role: str, port: int) -> list[str]:
        return [
            *self._start_java(self._indexer_heap if role == "indexer" else "512m"),
            *(f"--add-opens={package}=ALL-UNNAMED" for package in OPENED_PACKAGES),
            *("-Duser.timezone=UTC", "-Dfile.encoding=UTF-8", f"-Djava.io.tmpdir={self.folder}"),
            *(f"-Ddruid.service=druid/{role}", f"-Ddruid.plaintextPort={port}"),
            *("org.apache.druid.cli.Main", "server", role),
        ]

    def ask(self, path: str, body: object = None, method: str | None = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        request = Request(self.url + path, data, {"Content-Type": "application/json"}, method=method)
        with build_opener(ProxyHandler({})).open(request, timeout=120) as response:
            return json.loads(response.read() or "null")

    def sql(self, query: str) -> list[tuple[Any, ...]]:
        return [tuple(row) for row in self.ask("/druid/v2/sql", {"query": query, "resultFormat": "array"})]

    def new_settings(self) -> dict[str, Any]:
        """With data sources that do not exist yet."""
        names = {name: f"{name}_{secrets.token_hex(4)}" for name in ("banner_activity", "edits")}
        return {"druid_url": self.url, "druid": names}
