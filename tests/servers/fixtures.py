"""Pytest fixtures. A server starts when a test first asks for it, and each test gets a database of its own."""

import pytest

from tests.servers import Cassandra, Druid, Kafka, MariaDB, MySQL, UnavailableError, unavailable


def available(server):
    """The server, to be used in a `with`; skips or fails the test if it cannot be had."""
    try:
        server.fetch()
    except UnavailableError as error:
        unavailable(str(error))
    return server


@pytest.fixture(scope="session")
def mariadb():
    with available(MariaDB()) as server:
        yield server


@pytest.fixture(scope="session")
def mysql():
    with available(MySQL()) as server:
        yield server


@pytest.fixture(scope="session")
def cassandra():
    with available(Cassandra()) as server:
        yield server


@pytest.fixture(scope="session")
def kafka():
    with available(Kafka()) as server:
        yield server


@pytest.fixture(scope="module")
def druid():
    """Not for the whole session, since it is busy even when idle."""
    with available(Druid()) as server:
        yield server


@pytest.fixture
def mariadb_url(mariadb):
    return mariadb.new_database()


@pytest.fixture
def mysql_url(mysql):
    return mysql.new_database()


@pytest.fixture
def cassandra_url(cassandra):
    return cassandra.new_keyspace()


def _url_of_parameter(request):
    return None if request.param == "sqlite" else request.getfixturevalue(f"{request.param}_url")


@pytest.fixture(params=["sqlite", "mariadb", pytest.param("mysql", marks=pytest.mark.thorough)])
def pgehres_url(request):
    """Each kind of fundraising database in turn; None stands for the embedded one."""
    return _url_of_parameter(request)


@pytest.fixture(params=["sqlite", "cassandra"])
def serving_url(request):
    """Each kind of serving store in turn; None stands for the embedded one."""
    return _url_of_parameter(request)
