"""One contract for the embedded serving store and for Cassandra, then what is particular to each."""

import sqlite3
import ssl
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from datetime import date, datetime, timedelta
from pathlib import Path

import pyarrow as pa
import pytest
from fastapi.testclient import TestClient

from fr_assets.resources.errors import StoreError, UsageError
from fr_assets.resources.serving import (
    CassandraSettings,
    ServingTable,
    cassandra_connection,
    check_url,
    open_serving_store,
)
from fr_assets.web.app import create_app
from tests.servers import Cassandra, free_port
from tests.servers.certificates import KEYSTORE_PASSWORD, make_certificates
from tests.servers.fixtures import available
from tests.servers.silent import SilentHost
from tests.site import Site

VIEWS = ServingTable(
    "views",
    {"editor": "bigint", "granularity": "text", "dt": "timestamp", "view_count": "bigint"},
    ("editor", "granularity"),
    ("dt",),
)
TOP = ServingTable(
    "top",
    {"editor": "bigint", "dt": "timestamp", "wiki_id": "text", "page_id": "bigint", "rank": "int"},
    ("editor",),
    ("dt", "wiki_id", "page_id"),
)
DAY = date(2026, 3, 1)
EVER = (date.min, date.max)
DAILY = {"editor": 1, "granularity": "daily"}


def views(editor=1, day=0, count=5, granularity="daily"):
    return {"editor": editor, "granularity": granularity, "dt": DAY + timedelta(day), "view_count": count}


def batches(*rows):
    return [pa.RecordBatch.from_pylist(list(rows))]


def scanned(store, equal=None, first=date.min, last=date.max):
    rows = [row for batch in store.scan(VIEWS, equal or {}, first, last) for row in batch.to_pylist()]
    return sorted(rows, key=lambda row: (row["editor"], row["dt"]))


def keyspace(url):
    return url.rpartition("/")[2]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "a home #1?" / "serving.db"


@pytest.fixture
def connect(file):
    with ExitStack() as stores:
        yield lambda url, **settings: stores.enter_context(open_serving_store(url, file, CassandraSettings(**settings)))


@pytest.fixture
def store(connect, serving_url):
    store = connect(serving_url)
    store.prepare([VIEWS, TOP])
    return store


@pytest.fixture
def behind_its_back(request, serving_url, file):
    def execute(sql, cql):
        if serving_url:
            return request.getfixturevalue("cassandra").execute(cql.format(keyspace(serving_url)))
        with closing(sqlite3.connect(file)) as connection, connection:
            return connection.execute(sql).fetchall()

    return execute


def test_a_store_that_does_not_exist_reads_as_empty_and_is_not_created(connect, serving_url, file, request):
    store = connect(serving_url)
    assert (store.marks(VIEWS), store.read(VIEWS, DAILY, *EVER), scanned(store)) == ({}, [], [])
    assert not file.parent.exists()
    if serving_url:
        keyspaces = request.getfixturevalue("cassandra").execute("SELECT keyspace_name FROM system_schema.keyspaces")
        assert (keyspace(serving_url),) not in keyspaces


def test_read_gives_one_partition_with_both_ends_in_order(store):
    others = [views(editor=2, day=1), views(day=1, granularity="monthly")]
    assert store.upsert(VIEWS, batches(*(views(day=day) for day in (3, 0, 4, 1, 2)), *others)) == 7
    assert store.read(VIEWS, DAILY, date(2026, 3, 2), date(2026, 3, 4)) == [views(day=1), views(day=2), views(day=3)]
    assert store.read(VIEWS, DAILY, date(2026, 3, 4), date(2026, 3, 2)) == []


def test_first_row_is_any_one_row_or_none(connect, serving_url):
    store = connect(serving_url)
    assert store.first_row(VIEWS) is None
    store.prepare([VIEWS])
    assert store.first_row(VIEWS) is None
    rows = [views(editor=2, day=1), views(day=3)]
    store.upsert(VIEWS, batches(*rows))
    assert store.first_row(VIEWS) in rows


def test_values_survive_whatever_the_order_and_width_of_columns(store):
    rows = [
        {"rank": None, "page_id": 2**63 - 1, "wiki_id": "", "dt": date(1969, 12, 31), "editor": 2**40},
        {"rank": -1, "page_id": 0, "wiki_id": "it's; -- %s ?", "dt": DAY, "editor": 2**40},
        {"rank": 2**31 - 1, "page_id": 256, "wiki_id": "März 日本 🙂", "dt": date(2026, 3, 2), "editor": 2**40},
    ]
    store.upsert(TOP, batches(*({**row, "extra": 1} for row in rows)))
    assert store.read(TOP, {"editor": 2**40}, *EVER) == rows
    assert [row for batch in store.scan(TOP, {}, *EVER) for row in batch.to_pylist()] == rows


def test_the_last_call_wins(store):
    store.upsert(VIEWS, batches(views(count=9), views(day=1)))
    store.upsert(VIEWS, batches(views(count=3)))
    assert store.delete(VIEWS, batches(views(day=1), views(editor=404))) == 2
    assert scanned(store) == [views(count=3)]
    store.upsert(VIEWS, batches(views(day=1)))
    assert scanned(store) == [views(count=3), views(day=1)]
    assert store.upsert(VIEWS, []) == store.delete(VIEWS, [batches(views())[0].slice(0, 0)]) == 0


def test_read_and_scan_go_past_one_page(store):
    rows = [views(day=day, count=day) for day in range(5_503)] + [views(editor=n) for n in range(2, 15_002)]
    assert store.upsert(VIEWS, batches(*rows)) == 20_503
    assert store.read(VIEWS, DAILY, *EVER) == rows[:5_503]
    assert scanned(store) == rows


def test_scan_finds_a_period_and_can_feed_its_deletion(store):
    wanted = [views(editor=1, day=1), views(editor=2, day=2)]
    others = [views(editor=1), views(editor=3, day=1, granularity="monthly"), views(editor=4, day=3)]
    store.upsert(VIEWS, batches(*wanted, *others))
    period = ({"granularity": "daily"}, date(2026, 3, 2), date(2026, 3, 3))
    assert scanned(store, *period) == wanted
    assert {batch.schema.field("dt").type for batch in store.scan(VIEWS, *period)} == {pa.date32()}
    assert store.delete(VIEWS, store.scan(VIEWS, *period)) == 2
    assert scanned(store) == others


def test_an_error_of_the_rows_reaches_the_caller_unchanged(store):
    rows = [views(editor=editor) for editor in range(1_000)]

    def failing():
        yield from batches(*rows[:300])
        raise OSError("the lake is gone")

    with pytest.raises(OSError, match="the lake is gone"):
        store.upsert(VIEWS, failing())
    assert store.upsert(VIEWS, batches(*rows)) == 1_000
    assert scanned(store) == rows


def test_a_null_key_is_refused(store):
    with pytest.raises(ValueError, match=r"views\.editor"):
        store.upsert(VIEWS, batches(views(), views(editor=None)))


def test_marks_belong_to_their_table_and_outlast_the_connection(store, connect, serving_url):
    store.upsert(VIEWS, batches(views()))
    store.mark(VIEWS, "2026-03-01", "started", True)
    store.mark(VIEWS, "2026-03-01", "done", True)
    store.mark(TOP, "2026-03", "nothing to write", False)
    later = connect(serving_url)
    later.prepare([VIEWS, TOP])
    assert later.marks(VIEWS) == {"2026-03-01": "done"}
    assert later.marks(TOP) == {"2026-03": "nothing to write"}


@pytest.mark.parametrize(
    "damage",
    [("DELETE FROM views", "TRUNCATE {}.views"), ("DROP TABLE views", "DROP TABLE {}.views")],
    ids=["cut", "drop"],
)
def test_a_truncated_or_dropped_table_loses_its_marks_for_good(store, behind_its_back, damage):
    store.upsert(VIEWS, batches(views(), views(day=1)))
    store.mark(VIEWS, "2026-03-01", "old", True)
    store.mark(VIEWS, "2026-03-02", "old", True)
    assert len(store.read(VIEWS, DAILY, *EVER)) == 2
    behind_its_back(*damage)
    assert (store.marks(VIEWS), store.read(VIEWS, DAILY, *EVER)) == ({}, [])

    store.prepare([VIEWS])
    store.upsert(VIEWS, batches(views()))
    store.mark(VIEWS, "2026-03-01", "new", True)
    assert store.marks(VIEWS) == {"2026-03-01": "new"}


def test_a_newer_format_is_refused(store, behind_its_back, connect, serving_url):
    version = "SELECT value FROM {}.fr_assets_meta WHERE name = 'format_version'"
    assert behind_its_back("PRAGMA user_version", version) == [(1,)]
    behind_its_back("PRAGMA user_version = 2", "UPDATE {}.fr_assets_meta SET value = 2 WHERE name = 'format_version'")
    with pytest.raises(StoreError, match=r"format version 2.*upgrade"):
        store.prepare([VIEWS])
    with pytest.raises(StoreError, match="format version 2"):
        connect(serving_url).read(VIEWS, DAILY, *EVER)


def test_threads_share_a_store_that_has_not_connected_yet(store, connect, serving_url):
    store.upsert(VIEWS, batches(*(views(editor=editor, count=editor) for editor in range(40))))
    reader = connect(serving_url)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda editor: reader.read(VIEWS, {**DAILY, "editor": editor}, *EVER), range(40)))
    assert found == [[views(editor=editor, count=editor)] for editor in range(40)]


def test_a_file_that_is_no_database_is_named(connect, file):
    file.parent.mkdir()
    file.write_text("not a database " * 20)
    with pytest.raises(StoreError, match=r"serving\.db cannot be used.*delete it"):
        connect(None).prepare([VIEWS])


def test_importing_loads_no_heavy_library():
    code = "import sys, fr_assets.resources.serving; print({'cassandra', 'pandas', 'pyarrow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[1], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("url", "place"),
    [
        ("cassandra://a/Analytics", "a:9042/analytics"),
        ("cassandra://me:s%2Fe@cret@a,b.example:9142/k?tls=true&ca=ca.pem", "a,b.example:9142/k"),
        ("cassandra://a:1,[::1]:1/k/", "a,[::1]:1/k"),
    ],
)
def test_a_url_is_described_without_its_password(connect, url, place):
    assert connect(url).description == f"Cassandra at {place}"


@pytest.mark.parametrize(
    "rest",
    [
        "a",
        "a/",
        "/k",
        "a,/k",
        "a:0/k",
        "a:65536/k",
        "a:x/k",
        "a:1,b:2/k",
        "a/k-1",
        "a/k/t",
        "a/k?ssl=true",
        "a/k?tls=y",
    ],
)
def test_a_malformed_url_is_refused_without_being_quoted(rest):
    for url in (f"cassandra://me:secret@{rest}", f"cassandra://me:secret/@{rest}", "mysql://me:secret@a/k"):
        with pytest.raises(UsageError, match="Cassandra URL") as refusal:
            check_url(url)
        assert "secret" not in str(refusal.value)


def test_a_closed_port_is_told_in_one_sentence_and_logs_nothing():
    port = free_port()
    code = f"""
import logging
from fr_assets.resources.errors import StoreError
from fr_assets.resources.serving import CassandraSettings, open_serving_store
logging.basicConfig(level=logging.DEBUG)
try:
    open_serving_store("cassandra://me:secret@127.0.0.1:{port}/k", None, CassandraSettings()).prepare([])
except StoreError as error:
    print(error)
"""
    done = subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert done.stderr == ""
    assert done.stdout == (
        f"Cassandra at 127.0.0.1:{port}/k cannot be reached (Connection refused): "
        "check that it runs, and the host, port and tls in the URL.\n"
    )


@pytest.mark.parametrize("batch_rows", [1, CassandraSettings().batch_rows])
def test_cassandra_gets_midnight_utc_and_no_batch_to_warn_about(connect, cassandra, cassandra_url, batch_rows):
    store = connect(cassandra_url, batch_rows=batch_rows, datacenter=cassandra.datacenter)
    store.prepare([VIEWS])
    store.upsert(VIEWS, batches(*(views(editor=editor) for editor in range(105))))
    name = keyspace(cassandra_url)
    assert cassandra.execute(f"SELECT dt FROM {name}.views") == [(datetime(2026, 3, 1),)] * 105
    [(replication,)] = cassandra.execute(
        f"SELECT replication FROM system_schema.keyspaces WHERE keyspace_name='{name}'"
    )
    assert dict(replication) == {"class": "org.apache.cassandra.locator.NetworkTopologyStrategy", "datacenter1": "1"}
    assert [line for line in cassandra.log.splitlines() if "batch" in line.lower() and name in line] == []


def test_a_later_run_wins_although_its_clock_is_behind(connect, cassandra_url, monkeypatch):
    first = connect(cassandra_url)
    first.prepare([VIEWS])
    first.upsert(VIEWS, batches(views(count=9), views(day=1)))
    first.mark(VIEWS, "2026-03", "old", True)
    an_hour_ago = time.time_ns() - 3600 * 10**9
    monkeypatch.setattr(time, "time_ns", lambda: an_hour_ago)
    second = connect(cassandra_url)
    second.upsert(VIEWS, batches(views(count=3)))
    second.delete(VIEWS, batches(views(day=1)))
    second.mark(VIEWS, "2026-03", "new", True)
    assert (scanned(first), first.marks(VIEWS)) == ([views(count=3)], {"2026-03": "new"})


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"datacenter": "mars"}, "data centre named 'mars'"), ({"replication": 3}, "too few live replicas")],
)
def test_settings_that_do_not_fit_the_cluster_are_named(connect, cassandra_url, settings, message):
    with pytest.raises(StoreError, match=message):
        connect(cassandra_url, retries=0, **settings).prepare([VIEWS])


@pytest.mark.parametrize("consistency", ["TWO", "THREE"])
def test_system_tables_are_read_from_their_one_replica(connect, cassandra_url, consistency):
    store = connect(cassandra_url, consistency=consistency, retries=0)
    assert store.marks(VIEWS) == {}
    with pytest.raises(StoreError, match=f"too few live replicas for {consistency}"):
        store.prepare([VIEWS])
    assert store.query("SELECT key FROM system.local", ()) == (["key"], [("local",)])


def test_several_steps_wait_once_for_silent_hosts(connect):
    with SilentHost() as first, SilentHost("127.0.0.2", first.port) as second:
        store = connect(f"cassandra://{first.host},{second.host}:{first.port}/k", timeout=1)
        for _ in range(4):
            with pytest.raises(StoreError, match=r"cannot be reached \(no answer in time\)"):
                store.marks(VIEWS)
        assert (first.connections, second.connections) == (1, 1)


def test_a_silent_host_among_the_listed_is_not_waited_for(connect, cassandra, cassandra_url, monkeypatch):
    monkeypatch.setattr(cassandra_connection, "CONNECT_SECONDS", 60)
    with SilentHost("127.0.0.2", cassandra.port) as silent:
        started = time.monotonic()
        store = connect(cassandra_url.replace("//", f"//{silent.host},"), timeout=60)
        assert [store.marks(VIEWS) for _ in range(4)] == [{}] * 4
        assert silent.connections == 1
        assert time.monotonic() - started < 50


def test_a_kept_store_reads_again_soon_after_a_silent_host_does(connect, cassandra, cassandra_url, monkeypatch):
    monkeypatch.setattr(cassandra_connection, "PAUSE_SECONDS", 1)
    store = connect(cassandra_url, timeout=2)
    assert store.marks(VIEWS) == {}
    with cassandra.frozen(), pytest.raises(StoreError, match="no answer in time"):
        store.marks(VIEWS)
    with pytest.raises(StoreError, match="no answer in time"):
        store.marks(VIEWS)
    time.sleep(1)
    assert store.marks(VIEWS) == store.marks(VIEWS) == {}


@pytest.mark.xdist_group("strict")
class TestOnAStrictServer:
    """A server of its own, with passwords, TLS and little patience for tombstones, that tests may stop."""

    @pytest.fixture(scope="class")
    @classmethod
    def keys(cls, tmp_path_factory):
        return make_certificates(tmp_path_factory.mktemp("keys"))

    @pytest.fixture(scope="class")
    @classmethod
    def server(cls, keys):
        keystore = {"keystore": str(keys / "keystore"), "keystore_password": KEYSTORE_PASSWORD}
        tls = {"enabled": True, "optional": True, **keystore}
        config = {"authenticator": "PasswordAuthenticator", "client_encryption_options": tls}
        with available(Cassandra(config={**config, "tombstone_failure_threshold": 1_100})) as server:
            server.wait_for("Created default superuser")
            yield server

    @pytest.fixture
    def url(self, server):
        return server.new_keyspace().replace("//", "//cassandra:cassandra@")

    def test_logins_and_certificates_are_checked(self, connect, server, url, keys):
        store = connect(f"{url}?tls=true&ca={keys / 'ca.pem'}")
        store.prepare([VIEWS])
        assert store.upsert(VIEWS, batches(views())) == 1
        for wrong in (url.replace(":cassandra@", ":secret@"), server.new_keyspace()):
            with pytest.raises(StoreError, match=rf"127.0.0.1:{server.port}/\w+ refused the login") as refusal:
                connect(wrong).marks(VIEWS)
            assert "secret" not in str(refusal.value)
        with pytest.raises(StoreError, match=r"certificate that is not trusted \(.+\): add ca=FILE"):
            connect(f"{url}?tls=true").marks(VIEWS)
        with pytest.raises(UsageError, match=r"missing\.pem"):
            connect(f"{url}?ca={keys / 'missing.pem'}").marks(VIEWS)

    def test_a_home_made_authority_is_trusted_where_python_is_strict(self, connect, url, keys, monkeypatch):
        create = ssl.create_default_context

        def as_in_python_3_13(**options):
            context = create(**options)
            context.verify_flags |= ssl.VERIFY_X509_STRICT
            return context

        monkeypatch.setattr(ssl, "create_default_context", as_in_python_3_13)
        assert connect(f"{url}?ca={keys / 'ca.pem'}").marks(VIEWS) == {}

    def test_another_authority_is_not_answered_with_the_advice_to_name_one(self, connect, url, tmp_path):
        with pytest.raises(StoreError, match=r"not trusted \(.+\): check .* names the authority that signed it"):
            connect(f"{url}?ca={make_certificates(tmp_path) / 'ca.pem'}").marks(VIEWS)

    def test_scan_and_marks_get_through_tombstones(self, connect, server, url):
        store = connect(url)
        store.prepare([VIEWS])
        rows = [views(editor=editor) for editor in range(2_000)]
        store.upsert(VIEWS, batches(*rows))
        store.mark(VIEWS, "2026-03-01", "done", True)
        store.delete(VIEWS, batches(*rows[3:]))
        assert scanned(store) == rows[:3]
        assert "query aborted" in server.log
        assert store.marks(VIEWS) == {"2026-03-01": "done"}
        store.delete(VIEWS, batches(*rows[:3]))
        assert store.marks(VIEWS) == {}

    @pytest.fixture
    def api_statuses(self, url, tmp_path):
        paths = ("/health", "/metrics/editors/v1/summary/1/20260301/20260301")
        with Site(tmp_path, cassandra_url=url).open() as (home, _), TestClient(create_app(home)) as client:
            yield lambda: [client.get(path).status_code for path in paths]

    @pytest.mark.thorough
    def test_a_write_outlasts_an_outage_and_readers_come_back(self, connect, server, url, api_statuses):
        writer, reader, impatient = connect(url, retries=20), connect(url), connect(url, retries=1)
        writer.prepare([VIEWS])
        assert (reader.read(VIEWS, DAILY, *EVER), api_statuses()) == ([], [200, 404])
        rows = [views(day=day) for day in range(200)]
        with ThreadPoolExecutor(1) as pool, ExitStack() as outage:

            def interrupted():
                yield from batches(*rows[:100])
                outage.enter_context(server.outage())
                with pytest.raises(StoreError, match="cannot be reached"):
                    reader.read(VIEWS, DAILY, *EVER)
                with pytest.raises(StoreError, match="cannot be reached"):
                    impatient.upsert(VIEWS, batches(views()))
                assert api_statuses() == [503, 503]
                pool.submit(outage.close)
                yield from batches(*rows[100:])

            assert writer.upsert(VIEWS, interrupted()) == 200
        assert (reader.read(VIEWS, DAILY, *EVER), api_statuses()) == (rows, [200, 404])
