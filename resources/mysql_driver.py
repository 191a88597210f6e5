"""Opens MySQL connections, both for fr-assets and for Dagster's storage."""

import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import sqlalchemy as sa
from mysql.connector import Error, InterfaceError, OperationalError, errorcode
from mysql.connector.connection import MySQLConnection
from mysql.connector.errors import ReadTimeoutError, WriteTimeoutError
from mysql.connector.network import MySQLSocket

CONNECT_SECONDS = 5


class Plugin(sa.engine.CreateEnginePlugin):
    """Applies `connect` to the engines that Dagster creates in its own processes, via `plugin=fr_assets` in the URL."""

    def update_url(self, url: sa.URL) -> sa.URL:
        return url

    def engine_created(self, engine: sa.Engine) -> None:
        sa.event.listen(engine, "do_connect", connect)


def connect(_dialect: object, _record: object, _arguments: object, options: dict[str, Any]) -> MySQLConnection:
    verify = {
        "ssl_verify_cert": "ssl_ca" in options,
        "ssl_verify_identity": options.get("ssl_verify_identity") == "true",
    }
    return Connection(**{"connection_timeout": CONNECT_SECONDS, **options, **verify})


class Connection(MySQLConnection):
    """The pure-Python driver. Its C extension loads only with some versions of OpenSSL, and is not tested."""

    def __init__(self, **options: Any) -> None:
        self._in_use = threading.RLock()
        # The driver's connection timeout ends with the login, before the statements that set up the session.
        seconds = options["connection_timeout"]
        super().__init__(**{**options, "read_timeout": seconds, "write_timeout": seconds})
        self.read_timeout, self.write_timeout = options.get("read_timeout"), options.get("write_timeout")

    @contextmanager
    def kept_alive(self, every_seconds: float) -> Iterator[None]:
        """Pings from a thread between statements, so that the server's idle timeout ends only a client that is gone."""
        ended = threading.Event()

        def ping_until_ended() -> None:
            # The next statement reports a lost connection.
            with suppress(Error):
                while not ended.wait(every_seconds):
                    with self._in_use:
                        if not ended.is_set() and not self.unread_result:
                            self.cmd_ping()

        threading.Thread(target=ping_until_ended, name="mysql-keep-alive", daemon=True).start()
        try:
            yield
        finally:
            ended.set()

    def ping(self, *arguments: Any, **options: Any) -> None:
        """The pool's test of a kept connection, which should take no longer than opening a new one."""
        usual, self.read_timeout = self.read_timeout, self._connection_timeout
        try:
            super().ping(*arguments, **options)
        finally:
            self.read_timeout = usual

    def is_connected(self) -> bool:
        """Raises instead of returning False. The driver asks before each statement, and would hide the cause."""
        try:
            self.cmd_ping()
        except Error as error:
            raise OperationalError(error.msg, errorcode.CR_SERVER_LOST) from error
        return True

    def cmd_ping(self) -> Any:
        with self._exchange():
            return super().cmd_ping()

    def cmd_query(self, *arguments: Any, **options: Any) -> Any:
        with self._exchange():
            return super().cmd_query(*arguments, **options)

    def get_rows(self, *arguments: Any, **options: Any) -> Any:
        with self._exchange():
            return super().get_rows(*arguments, **options)

    def cmd_quit(self) -> Any:
        with self._exchange():
            return super().cmd_quit()

    @contextmanager
    def _exchange(self) -> Iterator[None]:
        """Keeps other threads off the socket, and closes it if the server has timed out or dropped it."""
        with self._in_use:
            try:
                yield
            except Error as error:
                timed_out = isinstance(error, ReadTimeoutError | WriteTimeoutError)
                if not timed_out and error.errno != errorcode.ER_CLIENT_INTERACTION_TIMEOUT:
                    raise
                # The driver leaves it open, and would take a late answer for that of the next statement.
                self.shutdown()
                # SQLAlchemy discards the connection on this error number.
                raise OperationalError(error.msg, errorcode.CR_SERVER_LOST) from error

    def _get_connection(self) -> MySQLSocket:
        socket = super()._get_connection()
        socket.build_ssl_context = _tls_context  # type: ignore[method-assign, assignment]
        return socket


def _tls_context(
    ssl_ca: str | None, ssl_cert: str | None, ssl_key: str | None, ssl_verify_identity: bool, **_: object
) -> ssl.SSLContext:
    """Replaces the driver's TLS context, which also trusts all system CAs and reloads them for each connection.

    Reloading takes 80 ms, and Dagster connects once for each event.
    """
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # Off unless asked for, since MySQL's auto-generated certificates contain no host name.
    context.check_hostname = ssl_verify_identity
    try:
        if ssl_ca:
            context.load_verify_locations(ssl_ca)
        else:
            context.verify_mode = ssl.CERT_NONE
        if ssl_cert:
            context.load_cert_chain(ssl_cert, ssl_key)
    except OSError as error:
        raise InterfaceError(f"cannot use the files of ssl_ca, ssl_cert or ssl_key: {error}") from error
    return context
