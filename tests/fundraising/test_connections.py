"""What goes wrong between the publisher and its server ends soon, in one line that names the cause."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import sqlalchemy as sa

from fr_assets.home import Home
from fr_assets.orchestration import instance
from fr_assets.pipelines.fundraising.pgehres import landings
from fr_assets.resources import database, mysql_driver
from fr_assets.resources.errors import StoreError, UsageError
from fr_assets.resources.mysql_url import parse_mysql_url
from fr_assets.settings import Settings
from tests.events import banner, banner_file, landing, landing_file
from tests.fundraising.helpers import Loader
from tests.servers import MariaDB
from tests.servers.certificates import make_certificates
from tests.servers.fixtures import available
from tests.servers.silent import SilentHost


@pytest.fixture(params=["mariadb", "mysql"])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def site(tmp_path, mariadb_url):
    return Loader(tmp_path, mysql_url=mariadb_url)


def scalar(server, query="SELECT 1"):
    with server.connect() as connection:
        return connection.exec_driver_sql(query).scalar()


def test_a_server_that_does_not_answer_is_given_up(tmp_path, mariadb_url):
    server = database.Database(mariadb_url, tmp_path, tmp_path)
    server.set_answer_seconds(1)
    with pytest.raises(StoreError, match="did not answer in time"):
        scalar(server, "SELECT SLEEP(3)")
    server.set_answer_seconds(None)
    assert scalar(server, "SELECT SLEEP(1.5)") == 0


def test_several_steps_wait_once_for_a_silent_host(tmp_path):
    with SilentHost() as silent:
        server = database.Database(f"mysql://me:secret@{silent.host}:{silent.port}/db", tmp_path, tmp_path)
        server.set_answer_seconds(1)
        for _ in range(3):
            with pytest.raises(StoreError, match=rf"{silent.port}/db did not answer in time: check FR_MYSQL_URL"):
                scalar(server)
        assert silent.connections == 1


def test_a_server_that_falls_silent_after_the_login_is_used_again_after_a_pause(tmp_path, either, monkeypatch):
    monkeypatch.setattr(database, "PAUSE_SECONDS", 1)
    server = database.Database(either.new_database(), tmp_path, tmp_path)
    server.set_answer_seconds(1)
    with ExitStack() as silence, pytest.raises(StoreError, match="did not answer"), server.connect() as connection:
        silence.enter_context(either.frozen())
        connection.exec_driver_sql("SELECT 1")
    with pytest.raises(StoreError, match="did not answer"):
        scalar(server)
    time.sleep(1)
    # On the same connection, this would get the late answer to the earlier request.
    assert scalar(server, "SELECT 2") == 2


def test_a_kept_connection_to_a_silent_server_is_not_waited_for_as_a_statement_is(tmp_path, mariadb, monkeypatch):
    monkeypatch.setattr(mysql_driver, "CONNECT_SECONDS", 1)
    server = database.Database(mariadb.new_database(), tmp_path, tmp_path)
    server.set_answer_seconds(60)
    scalar(server)
    started = time.monotonic()
    with mariadb.frozen(), pytest.raises(StoreError, match="did not answer"):
        scalar(server)
    assert time.monotonic() - started < 50


def test_a_broken_connection_tells_of_its_first_error_alone(tmp_path, mariadb_url, caplog):
    server = database.Database(mariadb_url, tmp_path, tmp_path)
    with pytest.raises(StoreError, match=r"missing\.csv") as raised, server.writing() as connection:
        connection.exec_driver_sql("CREATE TABLE numbers (n INT)")
        connection.exec_driver_sql(f"LOAD DATA LOCAL INFILE '{tmp_path}/missing.csv' INTO TABLE numbers")
    assert "\n" not in str(raised.value)
    assert not caplog.records


@pytest.mark.parametrize("name", ["o'brien", 'a "b"', "100% é; #1 -- /* x"])
def test_a_home_may_have_punctuation_in_its_name(tmp_path, mariadb_url, name):
    site = Loader(tmp_path / name, mysql_url=mariadb_url)
    site.put(banner_file(), [banner()])
    site.run()
    assert site.cells() == [("B1", 10)]


def test_altering_a_table_in_mid_write_ends_the_run_instead_of_hanging_it(site, mariadb, monkeypatch):
    site.run()
    site.put(landing_file(), [landing(utm_source="sp1", contact_id="7", link_id="a")])
    choose, altering = landings._choose_clicks, []

    def choose_behind_an_alter(*arguments):
        altering.append(pool.submit(site.execute, "ALTER TABLE donatewiki_unique ADD INDEX (link_id)"))
        while not altering[0].done() and "metadata lock" not in str(mariadb.execute("SHOW PROCESSLIST")):
            time.sleep(0.05)
        choose(*arguments)

    with ThreadPoolExecutor() as pool, monkeypatch.context() as patch:
        patch.setattr(database, "BESIDE_WRITER_SECONDS", 1)
        patch.setattr(database, "ANSWER_SECONDS", 30)
        patch.setattr(landings, "_choose_clicks", choose_behind_an_alter)
        assert "Lock wait timeout" in site.run(may_fail=True).failures[0]
        altering[0].result()
    site.run()
    assert site.clicks() == [("7", "a")]


def test_the_writers_error_comes_before_the_readers(site, monkeypatch):
    def failing(message):
        def fail(*_):
            raise StoreError(message)

        return fail

    monkeypatch.setattr(landings, "_write_views", failing("The writer failed."))
    monkeypatch.setattr(landings, "_choose_clicks", failing("The reader failed."))
    site.put(landing_file(), [landing()])
    assert site.run(may_fail=True).failures == ["The writer failed."]


def test_tls_trusts_the_authority_in_the_url_and_no_other(tmp_path, mysql, monkeypatch):
    url, keys = mysql.new_database(), mysql.folder / "data"
    # As if the system trusted the server's authority.
    monkeypatch.setenv("SSL_CERT_FILE", str(keys / "ca.pem"))

    def cipher(options):
        with database.Database(url + options, tmp_path, tmp_path).connect() as connection:
            return connection.exec_driver_sql("SHOW STATUS LIKE 'Ssl_cipher'").one()[1]

    assert cipher("")
    assert cipher(f"?ssl_ca={keys}/ca.pem&ssl_cert={keys}/client-cert.pem&ssl_key={keys}/client-key.pem")
    with pytest.raises(StoreError, match="certificate verify failed"):
        cipher(f"?ssl_ca={keys}/client-cert.pem")
    with pytest.raises(StoreError, match=r"cannot use the files of ssl_ca.*No such file"):
        cipher(f"?ssl_ca={keys}/missing.pem")


def test_the_engines_that_dagster_makes_check_the_certificate_too(tmp_path, mysql, monkeypatch):
    keys = mysql.folder / "data"
    monkeypatch.setenv(instance.URL_VARIABLE, "")
    with Home(tmp_path, Settings(dagster_mysql_url=f"{mysql.new_database()}?ssl_ca={keys}/ca.pem")) as home:
        instance.prepare_instance(home)
    url = sa.make_url(os.environ[instance.URL_VARIABLE])
    sa.create_engine(url, poolclass=sa.NullPool).connect().close()
    with pytest.raises(sa.exc.InterfaceError, match="certificate verify failed"):
        sa.create_engine(url.update_query_dict({"ssl_ca": f"{keys}/client-cert.pem"})).connect()


@pytest.fixture(params=["pgehres", "dagster"])
def connect_to(request, tmp_path, monkeypatch):
    monkeypatch.setenv(instance.URL_VARIABLE, "")
    # Lets a bad URL reach Dagster's own engine.
    monkeypatch.setattr(instance, "check_storage", lambda _: None)

    def as_dagster(url):
        with Home(tmp_path, Settings(dagster_mysql_url=url)) as home:
            instance.prepare_instance(home)
        sa.create_engine(os.environ[instance.URL_VARIABLE], poolclass=sa.NullPool).connect().close()

    return as_dagster if request.param == "dagster" else lambda url: scalar(database.Database(url, tmp_path, tmp_path))


@pytest.fixture(scope="module")
def url_with_named_certificate(tmp_path_factory):
    keys = make_certificates(tmp_path_factory.mktemp("keys"))
    with available(MariaDB(f"--ssl-cert={keys}/server.pem", f"--ssl-key={keys}/server.key")) as server:
        yield f"{server.new_database()}?ssl_ca={keys}/ca.pem"


def test_the_host_name_is_checked_if_the_url_asks(connect_to, url_with_named_certificate, mysql):
    connect_to(f"{url_with_named_certificate}&ssl_verify_identity=true")
    by_another_name = url_with_named_certificate.replace("@127.0.0.1", "@localhost")
    nameless = f"{mysql.new_database()}?ssl_ca={mysql.folder}/data/ca.pem"
    for url in (by_another_name, nameless):
        connect_to(url)
        connect_to(f"{url}&ssl_verify_identity=false")
        with pytest.raises((StoreError, sa.exc.InterfaceError), match="mismatch"):
            connect_to(f"{url}&ssl_verify_identity=true")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("ssl_verify_identity=true", "needs ssl_ca"),
        ("ssl_verify_identity=true&ssl_ca=ca.pem&unix_socket=socket", "not work with unix_socket"),
        ("ssl_verify_identity=yes&ssl_ca=ca.pem", "true or false"),
        ("ssl_cert=client.pem", "together"),
    ],
)
def test_tls_options_that_cannot_work_are_refused(options, message):
    with pytest.raises(UsageError, match=message):
        parse_mysql_url(f"mysql://me:secret@127.0.0.1/db?{options}")
