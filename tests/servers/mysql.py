"""MariaDB and MySQL, set up to expose a client's assumptions about time zones, passwords and LOAD DATA."""

import os
import secrets
import subprocess
from abc import abstractmethod
from pathlib import Path
from typing import Any
from urllib.parse import quote

from tests.servers import install
from tests.servers.process import Server


class MySQLFamily(Server):
    ready_message = "mysqld: ready for connections"
    time_zone = "-07:00"
    user = "fr"
    _program: Path
    _own_options: tuple[str, ...] = ()

    def __init__(self) -> None:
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
