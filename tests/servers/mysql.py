"""MariaDB and MySQL, set up to expose a client's assumptions about time zones, passwords and LOAD DATA."""

import os
import secrets
import subprocess
import time
import uuid
from abc import abstractmethod
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

from tests.servers import install
from tests.servers.process import PATIENCE_SECONDS, Server


class MySQLFamily(Server):
    ready_message = "mysqld: ready for connections"
    time_zone = "-07:00"
    user = "fr"
    _program: Path
    _own_options: tuple[str, ...] = ()

    def __init__(self, *options: str) -> None:
        """`options` add to the server's command line."""
        self._options = options
        self.password = f"p@ss:/#?%41+&{secrets.token_hex(6)}"

    def url(self, database: str) -> str:
        return f"mysql://{self.user}:{quote(self.password, safe='')}@{self.host}:{self.port}/{database}"

    def new_database(self) -> str:
        """Create an empty database and return its URL."""
        name = f"fr_{secrets.token_hex(6)}"
        self.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def execute(self, statement: str) -> list[Any]:
        """Run one statement with all privileges and return its rows."""
        from mysql.connector import connect

        with (
            connect(host=self.host, port=self.port, user=self.user, password=self.password, autocommit=True) as server,
            server.cursor() as cursor,
        ):
            cursor.execute(statement)
            return list(cursor.fetchall()) if cursor.description else []

    @abstractmethod
    def _initialise_command(self) -> list[str]: ...

    def _initialise(self) -> None:
        account = f"'{self.user}'@'{self.host}'"
        (self.folder / "init.sql").write_text(
            f"CREATE USER IF NOT EXISTS {account} IDENTIFIED BY '{self.password}';\n"
            f"GRANT ALL ON *.* TO {account} WITH GRANT OPTION;\n"
        )
        done = subprocess.run(self._initialise_command(), stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{type(self).__name__} could not make its data folder:\n{done.stdout}{done.stderr}")

    def _data_options(self) -> list[str]:
        as_root = ["--user=root"] if os.geteuid() == 0 else []
        # A server that starts deletes the temporary tables in its tmpdir, those of other servers too.
        return ["--no-defaults", f"--datadir={self.folder / 'data'}", f"--tmpdir={self.folder}", *as_root]

    def _command(self) -> list[str]:
        return [
            str(self._program),
            *self._data_options(),
            f"--bind-address={self.host}",
            f"--port={self.port}",
            f"--socket={self.folder / 'socket'}",
            f"--init-file={self.folder / 'init.sql'}",
            f"--default-time-zone={self.time_zone}",
            "--skip-name-resolve",
            "--skip-log-bin",
            *self._own_options,
            *self._options,
        ]


class MariaDB(MySQLFamily):
    """The system's MariaDB (10.11 on Debian 12). It allows LOAD DATA LOCAL."""

    ready_message = "mariadbd: ready for connections"
    _own_options = ("--local-infile=ON",)

    def fetch(self) -> None:
        self._program = install.mariadbd()

    def _initialise_command(self) -> list[str]:
        return [str(install.which("mariadb-install-db")), *self._data_options(), "--skip-test-db"]


class MySQL(MySQLFamily):
    """MySQL 8.4. As by default, it refuses LOAD DATA LOCAL."""

    _own_options = ("--mysqlx=OFF", "--performance-schema=OFF")

    def fetch(self) -> None:
        self._program = install.mysqld()

    def _initialise_command(self) -> list[str]:
        return [str(self._program), *self._data_options(), "--initialize-insecure"]


class GroupReplication(MySQL):
    """MySQL as the only member of a replication group, which limits the size of a transaction."""

    def __init__(self) -> None:
        super().__init__(
            "--log-bin=binlog",
            "--gtid-mode=ON",
            "--enforce-gtid-consistency=ON",
            "--performance-schema=ON",
            f"--report-host={self.host}",
            "--plugin-load-add=group_replication.so",
            f"--group-replication-group-name={uuid.uuid4()}",
            "--group-replication-start-on-boot=OFF",
            "--group-replication-bootstrap-group=ON",
            # The default stack would listen on every address. This one uses the server's own port.
            "--group-replication-communication-stack=MYSQL",
        )

    def start(self) -> Self:
        super().start()
        try:
            self.execute(f"SET GLOBAL group_replication_local_address = '{self.host}:{self.port}'")
            self.execute(f"START GROUP_REPLICATION USER = '{self.user}', PASSWORD = '{self.password}'")
            deadline = time.monotonic() + PATIENCE_SECONDS
            while self.execute("SELECT @@read_only") != [(0,)]:
                assert time.monotonic() < deadline, self.log
                time.sleep(0.05)
        except BaseException:
            self.stop()
            raise
        return self
