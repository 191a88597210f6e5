"""A real Druid ends with the lake's rows. Each task takes seconds, so a test tells a long story."""

import os
import random
import signal
from collections import Counter
from datetime import date
from itertools import chain

import pytest

from fr_assets.connectors.druid import task_input
from fr_assets.connectors.druid.client import Druid as Client
from fr_assets.connectors.druid.publish import MARK, ToDruid
from fr_assets.health.verify import verify
from fr_assets.resources.table import Days
from tests.connectors.iceberg import local_catalog, table_of
from tests.editors.files import edit
from tests.events import banner, banner_file
from tests.fundraising.helpers import beacon, beacon_file
from tests.platform.dagster_view import open_instance, rows_shown
from tests.platform.forked import KILLED, command
from tests.platform.services import eventually, running_up
from tests.servers import free_port
from tests.site import Site

pytestmark = pytest.mark.xdist_group("connectors")
KILLS = int(os.environ.get("FR_TEST_KILLS", 3))
WRITES_OF_A_RUN = 400


@pytest.fixture
def site(tmp_path, druid):
    site = Site(tmp_path / "home", **druid.new_settings())
    site.activity, site.edits = site.settings["druid"].values()
    return site


def by_day(druid, site):
    query = f"SELECT TIME_FORMAT(__time, 'MM-dd'), SUM(request_count) FROM {site.activity} GROUP BY 1"
    return dict(druid.sql(query))


def tasks_of(druid, data_source, state=""):
    return druid.ask(f"/druid/indexer/v1/tasks?datasource={data_source}{state and f'&state={state}'}")


def write_by_hand(druid, data_source, row, dimensions):
    schema = {"dataSource": data_source, "timestampSpec": {"column": "t"}, "dimensionsSpec": {"dimensions": dimensions}}
    io = {"type": "index", "inputSource": {"type": "inline", "data": row}, "inputFormat": {"type": "json"}}
    druid.ask("/druid/indexer/v1/task", {"type": "index", "spec": {"dataSchema": schema, "ioConfig": io}})
    eventually(lambda: tasks_of(druid, data_source)[0]["status"], "SUCCESS")


def verified(site):
    with site.open() as (home, catalog):
        stores = [table for table in catalog.tables.values() if table.store == "druid"]
        assert verify(home, catalog, stores, Days(), lambda _: None) == []
    return site.problems("matches_lake")


def test_rows_have_wikimedias_names_and_follow_late_changed_and_retracted_files(site, druid, monkeypatch):
    fallback = '[{"campaign": "C0", "statusCode": "2.1"}, {"campaign": "C1", "statusCode": "6"}]'
    rich = banner(
        db="dewiktionary", region='Île "x"', device="ipad", bucket=1, anonymous=True, campaignStatuses=fallback
    )
    rich["event"]["impressionEventSampleRate"] = 0.5
    site.put(banner_file(), [rich, rich, banner("2025-12-01T23:59:59Z", db="commonswiki"), banner(debug=True)])
    # A day of debug requests alone has no row.
    site.put(
        banner_file("20251202-003000"), [banner("2025-11-30T10:00:00Z"), banner("2025-11-20T10:00:00Z", debug=True)]
    )
    site.put("page_change-1.jsonl", [edit("2001-02-03", 7), edit("2025-12-02", 7), edit("2025-12-02", 7, namespace=1)])
    site.run()
    assert len(tasks_of(druid, site.activity)) == 1
    names = (
        "__time, campaign, banner, project, uselang, bucket, anonymous, status_code, first_campaign, "
        "first_campaign_status_code, is_campaign_fallback, country, country_matches_geocode, region, device, "
        "sample_rate, request_count, normalized_request_count"
    )
    assert druid.sql(f"SELECT {names} FROM {site.activity} WHERE __time >= '2025-12-02'") == [
        (
            *("2025-12-02T00:01:00.000Z", "C1", "B1", "wiktionary", "en", "1", "true", "6", "C0", "2.1", "true", "US"),
            *(None, 'Île "x"', "ipad", "0.5", 2, 40),
        )
    ]
    assert druid.sql(f"SELECT DISTINCT project FROM {site.activity}") == [("commons",), ("wikipedia",), ("wiktionary",)]
    edits = (
        f"SELECT TIME_FORMAT(__time, 'yyyy-MM-dd'), page_type, SUM(events) FROM {site.edits} "
        "WHERE event_entity = 'revision' AND event_type = 'create' AND user_central_id = 7 GROUP BY 1, 2"
    )
    assert druid.sql(edits) == [
        ("2001-02-03", "content", 1),
        ("2025-12-02", "content", 1),
        ("2025-12-02", "non_content", 1),
    ]
    assert site.problems("not_behind") == {}

    monkeypatch.setattr(task_input, "MOST_ROWS_INLINE", 0)
    site.put(banner_file(), [banner(), banner("2025-11-29T00:00:00Z")])
    site.put(banner_file("20251202-004500"), [banner("2025-12-02T05:00:00Z", banner="B2")])
    site.run()
    assert by_day(druid, site) == {"11-29": 1, "11-30": 1, "12-02": 2}
    site.run(retract=(banner_file("20251202-003000"),), load=False)
    assert by_day(druid, site) == {"11-29": 1, "12-02": 2}
    assert len(tasks_of(druid, site.activity)) == 2
    assert verified(site) == {}

    druid.ask(f"/druid/coordinator/v1/datasources/{site.activity}", method="DELETE")
    assert "druid/banner_activity_minutely" in site.problems("not_behind")
    site.run()
    assert by_day(druid, site) == {"11-29": 1, "12-02": 2}

    ((fingerprint,),) = druid.sql(f"SELECT {MARK} FROM {site.activity} WHERE __time < '2025-12-01'")
    write_by_hand(druid, site.activity, f'{{"t": "2025-11-29", "{MARK}": "{fingerprint}"}}', [MARK])
    eventually(lambda: list(verified(site)), ["druid/banner_activity_minutely 2025-11-29"])
    site.run(repair=Days())
    assert by_day(druid, site) == {"11-29": 1, "12-02": 2}
    assert site.problems("matches_lake") == {}


def test_both_feeds_of_a_minute_count_as_in_banner_activity(site):
    site.settings["druid_url"] = f"http://127.0.0.1:{free_port()}"
    site.put(banner_file(), [banner(), banner(campaign="C2"), banner("2025-12-02T03:00:00Z")])
    site.put(beacon_file(), [beacon()] * 2)
    site.run(may_fail=True)
    with site.open() as (home, catalog):
        step = catalog.writers["druid/banner_activity_minutely"]
        with step._periods(home, [date(2025, 12, 2)]) as (period,):
            rows = [row for batch in period.batches() for row in batch.to_pylist()]
    sums = tuple(sum(row[name] for row in rows) for name in step.sums)
    assert [sums] == site.rows("SELECT sum(raw_requests), sum(requests) FROM banner_activity") == [(4, 40)]
    assert "Connection refused" in site.problems()["Druid"]


def test_a_data_source_that_we_did_not_make_is_left_alone(site, druid):
    write_by_hand(druid, site.activity, '{"t": "2020-01-01", "theirs": "x"}', ["theirs"])
    site.put(banner_file(), [banner("2020-01-01T00:00:00Z")])
    (failure,) = site.run(may_fail=True, redo=Days(), repair=Days()).failures
    assert "did not write" in failure
    assert site.problems()["Druid"] == failure
    assert len(tasks_of(druid, site.activity)) == 1


def test_a_failed_task_is_a_problem_with_druids_cause(site, monkeypatch):
    usual = ToDruid._task
    monkeypatch.setattr(
        ToDruid, "_task", lambda step, periods, _: usual(step, periods, {"type": "inline", "data": "{"})
    )
    site.put(banner_file(), [banner()])
    site.run(may_fail=True)
    assert "Max parse exceptions" in site.problems()["Druid"]
    assert site.rows("SELECT sum(count) FROM bannerimpressions", "pgehres") == [(10,)]


@pytest.mark.thorough
def test_a_run_that_is_killed_during_a_task_needs_no_repair(site, druid):
    site.put(banner_file(), [banner()] * 3)
    with druid.parts["indexer"].frozen():
        with site.start("run") as process:
            eventually(lambda: len(tasks_of(druid, site.activity)), 1)
            os.kill(process.pid, signal.SIGKILL)
        site.put(banner_file(), [banner()] * 2)
    site.run()
    assert by_day(druid, site) == {"12-02": 2}
    assert site.problems() == verified(site) == {}


def test_any_order_of_messages_files_retractions_and_kills_ends_as_their_sum(site, druid, kafka, tmp_path):
    topic, rng = kafka.new_topic(), random.Random(16)
    site.settings |= {"kafka_url": kafka.url, "kafka": {"topics": {topic.name: "banner_event_logs"}}}
    site.settings["iceberg"] = {"catalog": local_catalog(tmp_path / "warehouse"), "tables": ["banner_events"]}
    sent, in_files = [], {}
    for number in range(KILLS):
        days, name = rng.choices(range(1, 5), k=3), banner_file(f"20251205-00{rng.choice(['00', '15'])}00")
        topic.send([banner(f"2025-12-0{days[0]}T00:00:00Z")])
        sent.append(days[0])
        if name in in_files and rng.random() < 0.5:
            site.run()
            site.run(retract=(name,), load=False)
            del in_files[name]
        else:
            site.put(name, [banner(f"2025-12-0{day}T01:00:00Z", banner=f"B{number}") for day in days[1:]])
            in_files[name] = days[1:]
        status, output = command(site, "run", killed_at=rng.randrange(1, WRITES_OF_A_RUN))
        assert status in (KILLED, 0), output
    site.run()
    expected = Counter(f"12-0{day}" for day in chain(sent, *in_files.values()))
    assert by_day(druid, site) == expected
    assert (
        Counter(f"{day:%m-%d}" for day in table_of(site, "banner_events").scan().to_arrow()["day"].to_pylist())
        == expected
    )
    assert site.problems() == verified(site) == {}


@pytest.mark.thorough
def test_a_message_goes_from_a_topic_to_mariadb_and_to_druids_sql(site, druid, kafka, mariadb_url):
    def in_mariadb():
        return site.rows("SELECT sum(count) FROM bannerimpressions", "pgehres")[0][0]

    topic = kafka.new_topic()
    site.settings |= {"mysql_url": mariadb_url, "kafka_url": kafka.url, "sensor_seconds": 1, "republish_seconds": 1}
    site.settings["kafka"] = {"topics": {topic.name: "banner_event_logs"}}
    site.put(banner_file(percent=100), [banner("2025-12-01T00:00:00Z")])
    site.run()
    with running_up(site):
        with druid.parts["indexer"].frozen():
            topic.send([banner()])
            eventually(lambda: len(tasks_of(druid, site.activity)), 2)
            # While that task hangs, MySQL goes on.
            topic.send([banner()])
            eventually(in_mariadb, 3)
            assert by_day(druid, site) == {"12-01": 1}
        eventually(lambda: by_day(druid, site), {"12-01": 1, "12-02": 2})
        eventually(site.problems, {})
        with open_instance(site) as instance:
            eventually(
                lambda: rows_shown(instance, "druid/banner_activity_minutely"), {"2025-12-01": 1, "2025-12-02": 1}
            )
            assert not [run for run in instance.get_runs() if run.is_failure]


def test_a_password_goes_to_druid_and_to_no_message(site, druid):
    site.settings["druid_url"] = druid.url.replace("//", "//me:s3cret%2F@") + "/no/such/path"
    site.put(banner_file(), [banner()])
    (failure,) = site.run(may_fail=True).failures
    assert ("404" in failure, "s3cret" in failure) == (True, False)
    with site.open() as (home, _):
        assert home.client(Client).address.login == ("me", "s3cret/")
