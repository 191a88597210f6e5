"""How connections to MySQL are opened, both ours and those of Dagster's storage."""

import ssl
from typing import Any

import sqlalchemy as sa
from mysql.connector import InterfaceError
from mysql.connector.connection import MySQLConnection
from mysql.connector.network import MySQLSocket


class Plugin(sa.engine.CreateEnginePlugin):
    """Dagster makes its own engines, in processes of its own. `plugin=fr_assets` in their URL finds this."""

    def update_url(self, url: sa.URL) -> sa.URL:
        return url

    def engine_created(self, engine: sa.Engine) -> None:
        sa.event.listen(engine, "do_connect", connect)


def connect(_dialect: object, _record: object, _arguments: object, options: dict[str, Any]) -> MySQLConnection:
    return _Connection(**options, ssl_verify_cert="ssl_ca" in options)


class _Connection(MySQLConnection):
    """The driver's Python code. Its C extension loads only beside some versions of OpenSSL, and is not tested."""

    def _get_connection(self) -> MySQLSocket:
        socket = super()._get_connection()
        socket.build_ssl_context = _tls_context  # type: ignore[method-assign, assignment]
        return socket


def _tls_context(ssl_ca: str | None, ssl_cert: str | None, ssl_key: str | None, **_: object) -> ssl.SSLContext:
    """The driver's own also trusts all of the system's authorities, and reads them anew for each connection.

    That takes 80 ms, and Dagster connects once for each event.
    """
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # The certificates that MySQL makes for itself name no host.
    context.check_hostname = False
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
