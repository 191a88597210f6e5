"""Reading and checking the URL of a MySQL database."""

import sqlalchemy as sa

from fr_assets.resources.errors import UsageError

URL_OPTIONS = {"ssl_ca", "ssl_cert", "ssl_key", "ssl_verify_identity", "unix_socket"}


def parse_mysql_url(url: str) -> sa.URL:
    try:
        parsed = sa.make_url(url)
    except (sa.exc.ArgumentError, ValueError):
        parsed = None
    if not parsed or parsed.drivername not in ("mysql", "mariadb") or not parsed.host or not parsed.database:
        raise UsageError("expected mysql://user:password@host:port/database")
    # Otherwise the end of the password would be parsed as the host and database, and printed in messages.
    if url.count("@") > 1:
        raise UsageError("write an @ in the password as %40")
    if not set(parsed.query) <= URL_OPTIONS:
        raise UsageError(f"the options after ? are {', '.join(sorted(URL_OPTIONS))}")
    _check_tls_options(parsed)
    return parsed.set(drivername="mysql+mysqlconnector")


def _check_tls_options(url: sa.URL) -> None:
    if ("ssl_cert" in url.query) != ("ssl_key" in url.query):
        raise UsageError("give ssl_cert and ssl_key together")
    verify_identity = url.query.get("ssl_verify_identity", "false")
    if verify_identity not in ("true", "false"):
        raise UsageError("ssl_verify_identity is true or false")
    # Anyone can put the name into a certificate of their own, and the driver uses no TLS on a Unix socket.
    if verify_identity == "true" and (not url.query.get("ssl_ca") or "unix_socket" in url.query):
        raise UsageError("ssl_verify_identity needs ssl_ca, and does not work with unix_socket")
