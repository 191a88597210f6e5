"""Opens MySQL connections, both for fr-assets and for Dagster's storage."""

import ssl
from typing import Any

import sqlalchemy as sa
from mysql.connector import InterfaceError
from mysql.connector.connection import MySQLConnection
from mysql.connector.network import MySQLSocket


class Plugin(sa.engine.CreateEnginePlugin):
    """Applies `connect` to the engines that Dagster creates in its own processes, via `plugin=fr_assets` in the URL."""

    def update_url(self, url: sa.URL) -> sa.URL:
        return url

    def engine_created(self, engine: sa.Engine) -> None:
        sa.event.listen(engine, "do_connect", connect)


def connect(_dialect: object, _record: object, _arguments: object, options: dict[str, Any]) -> MySQLConnection:
    return _Connection(**options, ssl_verify_cert="ssl_ca" in options)


class _Connection(MySQLConnection):
    """The pure-Python driver. Its C extension loads only with some versions of OpenSSL, and is not tested."""

    def _get_connection(self) -> MySQLSocket:
        socket = super()._get_connection()
        socket.build_ssl_context = _tls_context  # type: ignore[method-assign, assignment]
        return socket


def _tls_context(ssl_ca: str | None, ssl_cert: str | None, ssl_key: str | None, **_: object) -> ssl.SSLContext:
    """Replaces the driver's TLS context, which also trusts all system CAs and reloads them for each connection.

    Reloading takes 80 ms, and Dagster connects once for each event.
    """
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # MySQL's auto-generated certificates contain no host name.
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
