"""One Trino server, from conda-forge, with a catalog `iceberg` in which tables are registered by their metadata."""

from contextlib import closing
from typing import Any

from tests.servers import install
from tests.servers.process import QUICK_START, Server


class Trino(Server):
    ready_message = "SERVER STARTED"

    def fetch(self) -> None:
        self._java, self._home = install.java(), install.trino_folder()

    def _initialise(self) -> None:
        for folder in ("catalog", "plugin", "metastore"):
            (self.folder / folder).mkdir()
        for plugin in ("iceberg", "teradata-functions"):
            (self.folder / "plugin" / plugin).symlink_to(self._home / "plugin" / plugin)
        files = {
            "config.properties": {
                "coordinator": "true",
                "node-scheduler.include-coordinator": "true",
                "http-server.http.port": self.port,
                "http-server.log.enabled": "false",
                "discovery.uri": f"http://{self.host}:{self.port}",
                "node.environment": "test",
                "node.bind-ip": self.host,
                "node.internal-address": self.host,
                "catalog.config-dir": self.folder / "catalog",
                "plugin.dir": self.folder / "plugin",
            },
            "catalog/iceberg.properties": {
                "connector.name": "iceberg",
                "iceberg.catalog.type": "TESTING_FILE_METASTORE",
                "hive.metastore.catalog.dir": (self.folder / "metastore").as_uri(),
                "iceberg.register-table-procedure.enabled": "true",
            },
        }
        for name, properties in files.items():
            (self.folder / name).write_text("".join(f"{key}={value}\n" for key, value in properties.items()))

    def _command(self) -> list[str]:
        options = ["-Xmx2g", "-Djdk.attach.allowAttachSelf=true", "-Duser.timezone=UTC", "-Dconfig=config.properties"]
        return [
            str(self._java),
            *QUICK_START,
            *options,
            "-cp",
            str(self._home / "lib" / "*"),
            "io.trino.server.TrinoServer",
        ]

    def execute(self, statement: str) -> list[tuple[Any, ...]]:
        from trino.dbapi import connect

        with closing(connect(host=self.host, port=self.port, user="test", timezone="UTC")) as connection:
            return [tuple(row) for row in connection.cursor().execute(statement).fetchall()]
