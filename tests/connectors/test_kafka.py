"""Each message of a real topic counts once, whatever happens to the broker or the home."""

import gzip
import json
import random
import shutil
import time
from datetime import UTC, datetime
from urllib.parse import quote

import pytest
from confluent_kafka import ConsumerGroupTopicPartitions, Producer

from fr_assets import build_defs
from fr_assets.connectors.kafka import writer
from fr_assets.graph.step import Request, Run
from fr_assets.health.public import without_places
from fr_assets.ingest import growth
from fr_assets.resources.change import Change
from fr_assets.resources.ledger_schema import FileRecord
from tests.editors.files import edit
from tests.events import banner, banner_file, landing
from tests.platform.forked import KILLED, command
from tests.platform.snapshot import snapshot
from tests.servers import free_port
from tests.servers.kafka import PASSWORD, USER
from tests.site import Site
from tests.traffic.logs import line

# All on one worker, which then starts the broker once.
pytestmark = pytest.mark.xdist_group("connectors")

DAY_MS = 86_400_000
DECEMBER_2 = int(datetime(2025, 12, 2, tzinfo=UTC).timestamp() * 1000)
# As the manual has it.
TRACED = r"""
SELECT CAST(regexp_extract(filename, '@[0-9a-f]+\.p(\d+)\.', 1) AS INTEGER) AS partition,
    CAST(regexp_extract(filename, '\.p\d+\.(\d{13})', 1) AS BIGINT) + line_number - 1 AS "offset",
"""


@pytest.fixture
def topic(kafka):
    return kafka.new_topic(partitions=2)


def following(folder, topic, source="banner_event_logs", **settings):
    kafka = {"topics": {topic.name: source}, **settings.pop("kafka", {})}
    return Site(folder, **{"kafka_url": topic.server.url, "kafka": kafka, **settings})


@pytest.fixture
def site(tmp_path, topic, monkeypatch):
    monkeypatch.setattr(growth, "SMALLEST_BYTES", 0)
    return following(tmp_path / "home", topic)


def named(*banners):
    return [banner(banner=str(name)) for name in banners]


def counts(site):
    return dict(site.rows("SELECT banner, sum(count) FROM bannerimpressions GROUP BY 1", "pgehres"))


def once(*banners):
    return dict.fromkeys(map(str, banners), 1)


def raw_files(site):
    return sorted(site.inbox.glob("kafka/*/[!.]*"))


def test_a_run_catches_up_and_tells_the_group(site, topic, kafka):
    topic.send(named("a", "b"))
    topic.send(named("c"), partition=1)
    assert list(site.problems().values()) == ["Messages are waiting for a run: up to 3."]
    assert command(site, "run")[0] == 0
    assert counts(site) == once("a", "b", "c")
    topic.send(named("d"))
    topic.grow_to(3)
    topic.send(named("e"), partition=2)
    assert command(site, "run")[0] == 0
    assert counts(site) == once(*"abcde")
    assert len(raw_files(site)) == 3
    assert site.problems() == {}
    assert "Nothing to do" in command(site, "run")[1]
    group = kafka.admin.list_consumer_group_offsets([ConsumerGroupTopicPartitions("fr-assets")])["fr-assets"].result()
    assert {each.partition: each.offset for each in group.topic_partitions if each.topic == topic.name} == {
        0: 3,
        1: 1,
        2: 1,
    }


def test_the_topic_comes_before_its_source_in_the_lineage(tmp_path):
    (tmp_path / "fr-assets.toml").write_text(
        f'kafka_url = "kafka://127.0.0.1:{free_port()}"\n[kafka.topics]\neqiad.page-change.V1 = "page_changes"\n'
    )
    graph = build_defs(tmp_path).resolve_asset_graph()
    (source,) = (graph.get(key) for key in graph.get_all_asset_keys() if key.path == ["raw", "page_changes"])
    assert [key.path for key in source.parent_keys] == [["kafka", "eqiad_page_change_V1"]]


def test_an_odd_message_is_one_rejected_line_that_leads_to_its_offset(site, topic):
    whole = json.dumps(banner())
    odd = {
        gzip.compress(whole.encode()): "record is not text",
        None: "record is empty",
        " \n\u00a0": "record is empty",
        f"{whole}\n{whole}": "record has several lines",
        "x" * (2 << 20): "line is over 1 MB",
        b"\xff{": "not a JSON object",
        '{"dt": "2025-': "not a JSON object",
    }
    topic.send(odd, partition=1)
    topic.send(named("aborted", "too"), partition=1, transaction="abort")
    topic.send([f"{whole}\r\n", ""], partition=1, transaction="commit")
    site.run()
    # Each transaction ends with a marker, which takes an offset.
    expected = [*((1, offset, reason) for offset, reason in enumerate(odd.values())), (1, 11, "record is empty")]
    assert site.rows(f"{TRACED} reason FROM rejected_lines ORDER BY 2") == expected
    assert site.rows(f"{TRACED} banner FROM banner_events") == [(1, 10, "B1")]
    assert site.rows("SELECT line FROM rejected_lines WHERE line_number = 4") == [(f"{whole}\\n{whole}",)]
    assert site.problems("not_behind") == {}
    topic.send(named("next"), partition=1)
    site.run()
    assert site.rows(f"{TRACED} banner FROM banner_events ORDER BY 2") == [(1, 10, "B1"), (1, 13, "next")]


@pytest.mark.thorough
def test_other_sources_and_sample_rates(tmp_path, kafka):
    sent = {
        "banner_event_logs": banner(),
        "landing_event_logs": landing(),
        "page_changes": edit("2025-12-02"),
        "sampled_logs": line(),
        "edit_logs": line(),
    }
    topics = {source: kafka.new_topic(name=f"{source}.{tmp_path.name}".ljust(200, "x")) for source in sent}
    for source, message in sent.items():
        topics[source].send([message])
    rates = {topics["banner_event_logs"].name: 10, topics["sampled_logs"].name: 1000}
    settings = {"topics": {each.name: source for source, each in topics.items()}, "sample_rates": rates}
    site = Site(tmp_path, kafka_url=kafka.url, kafka=settings)
    site.run()
    assert site.rows("SELECT count(*) FROM landingpageimpression_raw", "pgehres") == [(1,)]
    assert site.rows("SELECT edit_count FROM edits_per_editor") == [(1,)]
    assert site.rows("SELECT from_edits_log, sample_rate FROM requests ORDER BY 1") == [(False, 1000), (True, 1)]
    rates[topics["banner_event_logs"].name] = 50
    topics["banner_event_logs"].send(named("half"))
    site.run()
    assert counts(site) == {"B1": 10, "half": 2}


@pytest.mark.thorough
def test_files_end_with_the_day_or_the_count_and_a_restored_home_makes_the_same(
    site, topic, tmp_path, mariadb_url, monkeypatch
):
    monkeypatch.setattr(writer, "OFFSETS_PER_FILE", 4)
    site.settings["mysql_url"] = mariadb_url
    for number, day in enumerate([0, 0, 1, 0, 1, 1, 1, 2, 2]):
        topic.send(named(number), timestamp=DECEMBER_2 + day * DAY_MS)
        if number % 2:
            site.run()
        if number == 1:
            shutil.copytree(site.folder, tmp_path / "backup")
    site.run()
    before = [file.name.removesuffix(".zst") for file in raw_files(site)]
    assert [(int(name.split(".")[-3]), name.split(".")[-2][-2:]) for name in before] == [
        *((0, "02"), (2, "03"), (4, "03"), (7, "04"), (8, "04"))
    ]
    shutil.rmtree(site.folder)
    shutil.copytree(tmp_path / "backup", site.folder)
    site.run()
    assert [file.name.removesuffix(".zst") for file in raw_files(site)] == before
    assert [file.suffix for file in raw_files(site)] == [".feed", ".zst", ".zst", ".zst", ".feed"]
    assert counts(site) == once(*range(9))
    assert site.problems() == {}


@pytest.mark.parametrize("mishap", ["deleted", "compressed", "cut", "half a line more", "ledger lost", "retracted"])
@pytest.mark.thorough
def test_whatever_became_of_the_newest_file_no_message_counts_twice(site, topic, mishap):
    topic.send(named("a", "b"), transaction="commit")
    topic.send(named("c"))
    site.run()
    (file,) = raw_files(site)
    content = file.read_bytes()
    if mishap in ("deleted", "compressed"):
        file.unlink()
    if mishap == "compressed":
        file.with_name(f"{file.name}.gz").write_bytes(gzip.compress(content))
    elif mishap in ("cut", "half a line more"):
        file.write_bytes(content[:-20] if mishap == "cut" else content + content[:20])
    elif mishap == "ledger lost":
        (site.folder / "ledger.sqlite").unlink()
        shutil.rmtree(site.folder / "lake")
    elif mishap == "retracted":
        site.run(retract=(file.name,), load=False)
    topic.send(named("d"))
    site.run()
    assert counts(site) == once(*("d" if mishap == "retracted" else "abcd"))
    assert site.problems() == {}


def fetch_without_loading(site):
    with site.open() as (home, catalog), home.lake.writing():
        catalog.feeds[0].fetch(Run(home, Request()))


@pytest.mark.parametrize(
    ("deleted", "oldest", "expected", "lost"),
    [
        *(pytest.param(deleted, 0, "abcdef", None, marks=pytest.mark.thorough) for deleted in ([0], [1], [1, 2], [3])),
        ([0, 2], 0, "abcdef", None),
        ([0, 1, 2, 3], 1, "abcdef", None),
        ([1], 5, "abcef", "offsets 3 to 4"),
    ],
)
def test_what_is_deleted_before_it_is_loaded_is_fetched_again(site, topic, deleted, oldest, expected, lost):
    topic.send(named("a", "b"), timestamp=DECEMBER_2)
    site.run()
    # The file of the first day gets one more line, and the transaction's end at offset 3 is in no file.
    for day, name in enumerate("cdef"):
        topic.send(named(name), timestamp=DECEMBER_2 + day * DAY_MS, transaction=None if day else "commit")
    fetch_without_loading(site)
    for file in [raw_files(site)[number] for number in deleted]:
        file.unlink()
    topic.expire_before(oldest)
    # A hole shows once the file before it is loaded.
    for _ in range(2):
        if site.problems("not_behind"):
            site.run()
    assert counts(site) == once(*expected)
    assert [subject.partition(" 0 ")[2] for subject in site.problems()] == ([lost] if lost else [])


@pytest.mark.thorough
def test_a_restored_home_fetches_what_was_loaded_and_deleted_since(site, topic, tmp_path):
    site.inbox = site.settings["inbox"] = tmp_path / "inbox"
    site.inbox.mkdir()
    for day, name in enumerate("abcd"):
        topic.send(named(name), timestamp=DECEMBER_2 + day * DAY_MS)
        site.run()
        if not day:
            shutil.copytree(site.folder, tmp_path / "backup")
    for file in raw_files(site)[:-1]:
        file.unlink()
    shutil.rmtree(site.folder)
    shutil.copytree(tmp_path / "backup", site.folder)
    assert [subject for subject in site.problems() if subject.endswith("offsets 1 to 2")]
    site.run()
    assert (counts(site), site.problems()) == (once(*"abcd"), {})


def test_equal_messages_all_count_and_a_file_is_retracted_only_whole(site, topic):
    for partition in (0, 1):
        topic.send(named("a"), partition)
    site.run()
    assert (counts(site), site.problems()) == ({"a": 2}, {})
    topic.send(named("b"))
    fetch_without_loading(site)
    (failure,) = site.run(retract=(raw_files(site)[0].name,), load=False, may_fail=True).failures
    assert "not loaded yet" in failure


@pytest.mark.thorough
def test_kills_and_a_crash_of_the_broker_end_as_one_clean_run(tmp_path, topic, kafka):
    site, rng = following(tmp_path / "killed", topic), random.Random(16)
    # Before a new file has its name, between a file and its note, and at other writes.
    for number, point in enumerate(["os.rename", "os.remove .feed", 2, 3, rng.randrange(4, 30), rng.randrange(30, 60)]):
        for partition in (0, 1):
            topic.send(named(f"{number}_{partition}"), partition, timestamp=DECEMBER_2 + number // 2 * DAY_MS)
        status, output = command(site, "run", killed_at=point)
        assert status in (KILLED, 0), output
    topic.send(named("last"))
    with kafka.outage(crash=True):
        site.put(banner_file(percent=100), [banner("2025-11-01T00:00:00Z", banner="file")])
        status, output = command(site, "run")
        assert (status, "Connection refused" in output) == (1, True), output
        assert counts(site)["file"] == 1
        with site.open() as (home, _):
            assert str(kafka.port) not in without_places(home, output.partition("Error:")[2])
    assert command(site, "run")[0] == 0
    assert counts(site) == once("file", "last", *(f"{n}_{partition}" for n in range(6) for partition in (0, 1)))
    clean = following(tmp_path / "clean", topic)
    shutil.copy(site.inbox / banner_file(percent=100), clean.inbox)
    clean.run()
    # Its time is that of loading.
    assert snapshot(site) | {"pgehres files": None} == snapshot(clean) | {"pgehres files": None}
    assert site.problems() == {}


def test_lost_offsets_are_a_problem_before_and_after_the_run(site, topic):
    topic.send(named("a"))
    site.run()
    topic.send(named("lost", "too", "b"))
    topic.expire_before(3)
    topic.grow_to(3)
    topic.send(named("gone", "c"), partition=2)
    topic.expire_before(1, partition=2)
    before = site.problems("no_offsets_lost")
    assert [each.partition(" ")[2] for each in before] == ["partition 0 offsets 1 to 2", "partition 2 offsets 0 to 0"]
    site.run()
    assert counts(site) == once("a", "b", "c")
    assert site.problems() == before
    site.settings["ignore_problems"] = list(before)
    assert site.problems() == {}


@pytest.mark.thorough
def test_a_topic_that_is_made_again_is_read_from_its_start_and_is_a_problem(site, topic, kafka):
    topic.send(named("a", "b"))
    site.run()
    topic.delete()
    assert "Unknown topic" in "".join(site.problems("not_behind").values())
    kafka.new_topic(name=topic.name).send(named("c", "d", "e"))
    site.run()
    assert counts(site) == once(*"abcde")
    (message,) = site.problems().values()
    assert "made again" in message


@pytest.mark.thorough
def test_a_broker_that_has_fewer_messages_than_were_read_is_a_problem(site, topic):
    topic.send(named("a"))
    site.run()
    with raw_files(site)[0].open("a") as file:
        file.write(f"{json.dumps(banner(banner='only_here'))}\n")
    site.run()
    topic.send(named("skipped", "b"))
    site.run()
    (subject,) = site.problems()
    assert subject.endswith("partition 0 fell behind offset 2")


def test_lag_and_silence(site, topic, monkeypatch):
    topic.send(named("a"))
    site.run()
    topic.send(named("b"), timestamp=DECEMBER_2)
    assert "waiting" in "".join(site.problems().values())
    real = time.time
    monkeypatch.setattr(time, "time", lambda: real() + 3600)
    assert "It lags" in "".join(site.problems().values())
    site.run()
    assert "It is silent" in "".join(site.problems("feed_delivers").values())


def test_a_start_time_and_files_of_the_same_minutes(site, topic):
    site.settings["kafka"]["start"] = "2025-12-02T00:00:00"
    topic.send(named("early"), timestamp=DECEMBER_2 - 1)
    topic.send([banner("2025-12-02T00:20:00Z")], timestamp=DECEMBER_2)
    site.put(banner_file(percent=100), [banner("2025-12-02T00:14:59Z")])
    site.run()
    assert counts(site) == {"B1": 2}
    assert site.problems() == {}
    overlapping = site.put(banner_file("20251202-003000"), [banner("2025-12-02T00:20:30Z")]).name
    site.run()
    del site.settings["kafka"], site.settings["kafka_url"]
    assert overlapping in site.problems("by_topic_or_by_file")["banner_events 2025-12-02"]
    site.run(retract=(overlapping,), load=False)
    assert site.problems() == {}


def test_a_start_time_that_the_broker_no_longer_has(site, topic):
    site.settings["kafka"]["start"] = "2025-12-02T00:00:00"
    topic.send(named("a", "b", "c"), timestamp=DECEMBER_2 + 1)
    topic.expire_before(2)
    site.run()
    (message,) = site.problems().values()
    assert (counts(site), "deleted 2 offsets" in message) == (once("c"), True)


def test_a_start_time_in_the_future_and_an_open_transaction_are_not_green(site, topic, kafka):
    producer = Producer(kafka.client_config(**{"transactional.id": topic.name, "retry.backoff.ms": 10}))
    producer.init_transactions()
    producer.begin_transaction()
    producer.produce(topic.name, json.dumps(banner()), partition=1)
    producer.flush()
    site.settings["kafka"]["start"] = "2099-01-01T00:00:00"
    assert sorted(subject.partition(" ")[2] for subject in site.problems()) == ["partition 1", "start"]
    producer.abort_transaction()


@pytest.mark.thorough
def test_a_topic_with_minutes_that_a_predecessor_counted(site, topic):
    with site.open() as (home, _):
        unread = dict.fromkeys(("path", "content", "rules", "version"), "") | {"ignored": {}, "invalid": {}}
        stamp = datetime(2025, 12, 2, 0, 15)
        known = {"stamp": stamp, "loaded_at": stamp, "sample_rate": 10, "lines": 0, "consumed": 0}
        home.lake.commit(Change(files=[FileRecord(banner_file(), "banner_event_logs", "inherited", **known, **unread)]))
    topic.send([banner("2025-12-02T00:15:00Z"), banner("2025-12-01T23:59:59Z")])
    site.run()
    assert site.problems("by_topic_or_by_file") == {}
    topic.send([banner("2025-12-02T00:00:00Z"), banner("2025-12-02T00:14:59Z")])
    site.run()
    (message,) = site.problems("by_topic_or_by_file").values()
    assert f"{banner_file()}: 2 from 2025-12-02 00:00 on" in message


def test_tls_and_a_login_whose_password_shows_nowhere(site, topic, kafka):
    def log_in(password):
        address = f"{kafka.host}:{kafka.secure_port}?ca={kafka.ca}"
        site.settings["kafka_url"] = f"kafka://{USER}:{quote(password, safe='')}@{address}"
        return command(site, "run")

    site.settings["kafka"]["properties"] = {"client": {"id": "mine"}, "socket.keepalive.enable": True}
    topic.send(named("a"))
    status, output = log_in("s3cret-but-wrong")
    assert (status, "Authentication failed" in output, "s3cret" in output) == (1, True, False), output
    assert log_in(PASSWORD)[0] == 0
    assert counts(site) == once("a")
    assert [file for file in site.folder.rglob("*") if file.is_file() and b"s3cret" in file.read_bytes()] == []


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"kafka_url": "kafka://me:s3cret/x@host"}, "The Kafka URL is malformed"),
        ({"kafka_url": None}, "kafka_url is not set"),
        ({"kafka": {}}, "names no topic"),
        ({"kafka": {"topics": {"t": "donation_exports"}}}, "not among the sources that a topic can feed"),
        ({"kafka": {"topics": {"../t": "page_changes"}}}, "cannot be the name of a topic"),
        ({"kafka": {"topics": {"t": "page_changes"}, "sample_rates": {"t": 10}}}, "never sampled"),
        ({"kafka": {"topics": {"t": "page_changes"}, "properties": {"isolation.level": "read_uncommitted"}}}, "stay"),
        ({"kafka": {"topics": {"t": "page_changes"}, "properties": {"no.such": "s3cret"}}}, "no.such"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, settings, message):
    usual = {"kafka_url": f"kafka://127.0.0.1:{free_port()}", "kafka": {"topics": {"t": "page_changes"}}}
    status, output = command(Site(tmp_path / "home", **usual | settings), "run")
    assert (bool(status), message in " ".join(output.split()), "s3cret" in output) == (True, True, False), output
