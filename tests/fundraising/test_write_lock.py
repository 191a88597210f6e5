"""The write lock stays with a live writer, leaves one that has vanished, and names its holder."""

import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from fr_assets.resources import database
from fr_assets.resources.errors import StoreError
from tests.site import ROOT

WRITER = """
import pathlib, sys
from fr_assets.resources import database
database.IDLE_SECONDS = 2
server = database.Database(input(), pathlib.Path(), pathlib.Path())
try:
    with server.writing() as connection, server.second_connection() as reader:
        connection.exec_driver_sql("INSERT INTO numbers VALUES (1)")
        reader.exec_driver_sql("SELECT * FROM numbers")
        print("writing", flush=True)
        input()
        connection.commit()
except database.StoreError as error:
    print(error)
"""


@pytest.fixture(params=["mariadb", "mysql"])
def server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def url(server):
    return server.new_database()


@pytest.fixture
def pgehres(url, tmp_path):
    pgehres = database.Database(url, tmp_path, tmp_path)
    with pgehres.writing() as connection:
        connection.exec_driver_sql("CREATE TABLE numbers (n INT PRIMARY KEY)")
    return pgehres


def test_a_suspended_writer_loses_its_locks_and_commits_nothing(pgehres, url):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", WRITER], cwd=ROOT, text=True, **pipes) as writer:
        print(url, file=writer.stdin, flush=True)
        assert writer.stdout.readline() == "writing\n"
        writer.send_signal(signal.SIGSTOP)
        try:
            with pgehres.writing(60) as connection:
                # This waits for the open transactions of both connections.
                connection.exec_driver_sql("SET SESSION lock_wait_timeout = 60")
                connection.exec_driver_sql("ALTER TABLE numbers ADD m INT")
        finally:
            writer.send_signal(signal.SIGCONT)
        assert re.fullmatch(r"The connection to MySQL at \S+ was lost .* run again\.\n", writer.communicate("\n")[0])
    with pgehres.connect() as connection:
        assert connection.exec_driver_sql("SELECT * FROM numbers").all() == []


def test_a_writer_that_computes_for_long_keeps_its_lock_and_transaction(pgehres, monkeypatch):
    monkeypatch.setattr(database, "IDLE_SECONDS", 2)
    with pgehres.writing() as connection, pgehres.second_connection() as reader:
        connection.exec_driver_sql("INSERT INTO numbers VALUES (1)")
        with pytest.raises(StoreError, match="still writing"), pgehres.writing(3):
            pass
        connection.commit()
        assert reader.exec_driver_sql("SELECT * FROM numbers").all() == [(1,)]


def test_pings_do_not_disturb_statements(pgehres):
    with pgehres.connect() as connection, connection.connection.dbapi_connection.kept_alive(0):
        for n in range(100):
            connection.exec_driver_sql("INSERT INTO numbers VALUES (%s)", (n,))
            assert connection.exec_driver_sql("SELECT n FROM numbers ORDER BY n").scalars().all() == [*range(n + 1)]


def test_the_holder_is_named_with_a_way_out_that_works(pgehres, server):
    told = []
    with pytest.raises(StoreError, match="was lost"), pgehres.writing() as connection:
        number = connection.exec_driver_sql("SELECT CONNECTION_ID()").scalar()
        holder = rf"\(connection {number} from 127\.0\.0\.1:\d+, idle for \d+ s\)"
        with pytest.raises(StoreError, match=rf"{holder}.*`KILL {number}`"), pgehres.writing(1, told.append):
            pass
        assert re.fullmatch(rf"Waiting for another fr-assets .* {holder}", told[0])
        server.execute(f"KILL {number}")
        with pgehres.writing(60):
            connection.exec_driver_sql("INSERT INTO numbers VALUES (1)")


def test_a_user_who_cannot_see_the_holder_is_told_its_number(pgehres, server, url, tmp_path):
    name = url.rpartition("/")[2]
    server.execute(f"CREATE USER {name}@'127.0.0.1' IDENTIFIED BY 'secret'")
    server.execute(f"GRANT ALL ON {name}.* TO {name}@'127.0.0.1'")
    other = database.Database(f"mysql://{name}:secret@{server.host}:{server.port}/{name}", tmp_path, tmp_path)
    with pgehres.writing(), pytest.raises(StoreError, match=r"connection \d+, .*PROCESS"), other.writing(0):
        pass


def test_a_waiting_writer_gets_the_lock_when_it_is_free(pgehres):
    told = []

    def write():
        with pgehres.writing(progress=told.append):
            pass

    with ThreadPoolExecutor() as pool, ExitStack() as first:
        first.enter_context(pgehres.writing())
        waiting = pool.submit(write)
        while not told and not waiting.done():
            time.sleep(0.02)
        first.close()
        waiting.result()
    assert told
