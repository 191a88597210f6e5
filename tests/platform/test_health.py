"""A problem shows everywhere, and stays until it is mended."""

import json
import re
from datetime import UTC, datetime, timedelta

import dagster as dg
import pytest
from fastapi.testclient import TestClient

from fr_assets import build_defs
from fr_assets.catalog.scaffold import write_pipeline
from fr_assets.health import alerts
from fr_assets.health.feeds import feed_problems
from fr_assets.health.look import look
from fr_assets.ingest.inbox import InboxScan
from fr_assets.web.app import create_app
from tests.events import banner, banner_file
from tests.platform.dagster_view import failed_checks, open_instance, rows_shown
from tests.platform.forked import KILLED, command
from tests.reports.reading import words
from tests.servers import free_port

BAD = banner_file("20251202-000000")
MOSTLY_CORRUPT = [banner("2025-12-01T23:50:00Z")] * 16 + ["corrupt"] * 34


@pytest.fixture
def mailbox(site, tmp_path):
    (file := tmp_path / "mailbox").touch()
    (site.folder / "fr-assets.toml").write_text(f'alert_command = ["tee", "-a", "{file}"]')
    site.settings["alert_command"] = ["tee", "-a", str(file)]
    return file


def served(site):
    """The text of Data health, and the metrics."""
    with site.open() as (home, _):
        client = TestClient(create_app(home))
        return words(client, "data-health"), client.get("/prometheus").text


def failing_in_dagster(site):
    with site.open() as (_, catalog), open_instance(site) as instance:
        return failed_checks(instance, catalog)


def alert(site):
    with site.open() as (home, catalog):
        return alerts.send_alerts(home, look(home, catalog))


def test_a_bad_file_shows_everywhere_until_it_is_retracted(site, mailbox):
    site.put(BAD, MOSTLY_CORRUPT)
    assert "34 of 50 lines are invalid" in command(site, "run")[1]
    for slot in range(1, 14):
        site.put(banner_file(f"20251202-{slot // 4:02}{slot % 4 * 15:02}00"), [banner(banner=f"B{slot}")])
    assert command(site, "run")[0] == 0

    message = "34 of 50 lines are invalid, mostly: not a JSON object."
    status, output = command(site, "status", "--check", "--format", "json")
    problem = {"severity": "warning", "subject": BAD, "message": message, "check": "few_invalid_lines"}
    assert (status, json.loads(output)["problems"]) == (1, [problem])
    page, metrics = served(site)
    assert f"{BAD} {message}" in page
    assert 'fr_assets_problems{severity="warning"} 1\n' in metrics
    assert f'fr_assets_problem{{severity="warning",check="few_invalid_lines",subject="{BAD}"}} 1\n' in metrics
    assert mailbox.read_text() == f"Warning: {BAD}: {message} [few_invalid_lines]\n"
    assert failing_in_dagster(site) == {("banner_events", "few_invalid_lines"): f"{BAD}: {message}"}

    assert command(site, "retract", BAD)[0] == 0
    assert command(site, "status", "--check")[0] == 0
    page, metrics = served(site)
    assert "All is well" in page
    assert 'fr_assets_problems{severity="warning"} 0\n' in metrics
    assert failing_in_dagster(site) == {}


@pytest.mark.parametrize("moment", ["DELETE FROM moves", "INSERT INTO asset_event_tags"])
def test_a_run_that_is_killed_after_its_commit_loses_no_alert_and_no_event(site, mailbox, moment):
    site.put(BAD, MOSTLY_CORRUPT)
    assert command(site, "run", killed_at=moment)[0] == KILLED
    assert command(site, "run")[0] == 0
    assert mailbox.read_text().count(BAD) == 1
    with open_instance(site) as instance:
        assert rows_shown(instance, "banner_events") == {"2025-12-01": 16}
        assert rows_shown(instance, "pgehres/bannerimpressions") == {"2025-12-01": 1}
    assert list(failing_in_dagster(site)) == [("banner_events", "few_invalid_lines")]


def test_a_checks_failure_stays_with_its_day_and_a_changed_check_looks_again(site):
    with site.open() as (home, _):
        folder = write_pipeline(home, "gifts")[0]

    def put(day, amount):
        site.put(f"gifts-202511{day}.jsonl", [{"dt": f"2025-11-{day}T00:00:00Z", "kind": "gift", "amount": amount}])

    put(10, -5), put(11, 5), put(12, -1)
    site.run()
    put(13, 5)
    site.run()
    assert list(site.problems()) == ["gifts_daily 2025-11-10", "gifts_daily 2025-11-12"]
    put(12, 1)
    site.run()
    assert site.problems() == {"gifts_daily 2025-11-10": "the amount of 2025-11-10 is negative."}
    rule = folder / "sql/no_negative_totals.sql"
    rule.write_text(rule.read_text().replace("< 0", "< -10"))
    assert command(site, "run")[0] == 0
    assert site.problems() == {}


def test_a_store_that_is_down_shows_without_its_address(site):
    site.put(banner_file(), [banner()])
    site.run()
    port = free_port()
    site.settings |= {"mysql_url": f"mysql://fr:secret@127.0.0.1:{port}/none"}
    site.settings |= {"cassandra_url": f"cassandra://127.0.0.1:{port}/none", "cassandra": {"retries": 0}}
    assert [(each["subject"], each["severity"]) for each in site.status()["problems"]] == [
        ("MySQL", "error"),
        ("Cassandra", "warning"),
    ]
    page, metrics = served(site)
    assert "Needs a look: 1 error and 1 warning" in page
    assert "Cannot connect to MySQL" in page
    assert not re.search(f"secret|{port}", page + metrics)


def test_a_waiting_file_shows_at_once_and_alarms_when_it_is_overdue(site, mailbox, monkeypatch):
    for name in (".DS_Store", "Thumbs.db", f"{banner_file()}.part"):
        site.put(name, ["x"])
    assert site.problems() == {}
    site.run()
    assert "Needs a look" not in served(site)[0]
    site.put(banner_file(), [banner()])
    assert f"1 file waiting for a run: {banner_file()}" in served(site)[0]
    alert(site)
    assert mailbox.read_text() == ""
    monkeypatch.setattr(alerts, "OVERDUE_SECONDS", 0)
    alert(site)
    site.put(banner_file("20251202-003000"), [banner(banner="B2")])
    alert(site)
    assert mailbox.read_text().count("waiting for a run") == 1


def put_slots(site, minutes_ago, lines=None):
    now = datetime.now(UTC).replace(second=0, microsecond=0)
    for minutes in minutes_ago:
        stamp = now - timedelta(minutes=minutes)
        site.put(
            banner_file(f"{stamp:%Y%m%d-%H%M%S}"), [banner(f"{stamp:%Y-%m-%dT%H:%M:%SZ}")] if lines is None else lines
        )


def feeds_in(site, later):
    with site.open() as (home, catalog):
        now = datetime.now(UTC).replace(tzinfo=None) + later
        return [each.message for each in feed_problems(home, catalog.sources, InboxScan(), now)]


def test_a_feed_is_silent_only_after_it_was_live(site):
    put_slots(site, [24 * 60])
    site.run()
    assert feeds_in(site, timedelta(days=30)) == []
    site.run(retract=tuple(each["filename"] for each in site.status()["files"]))
    put_slots(site, [15, 0])
    site.run()
    assert feeds_in(site, timedelta(minutes=40)) == []
    assert [message[:12] for message in feeds_in(site, timedelta(minutes=50))] == ["It is silent"]


def test_the_sensor_reports_a_silent_feed_with_no_run(site, mailbox):
    put_slots(site, [50])
    site.run()
    (site.folder / "dagster").mkdir()
    definitions = build_defs(site.folder)
    with open_instance(site) as instance:
        for _ in range(2):
            definitions.resolve_sensor_def("health")(
                dg.build_sensor_context(instance=instance, definitions=definitions)
            )
        assert instance.get_runs() == []
    assert mailbox.read_text().count("Warning: feed banner_event_logs: It is silent") == 1
    assert set(failing_in_dagster(site)) == {
        ("raw/banner_event_logs", "feed_delivers"),
        ("banner_events", "feed_delivers"),
    }
    site.settings["ignore_problems"] = ["feed banner_*"]
    assert (site.problems(), len(site.status()["ignored_problems"])) == ({}, 1)


def test_a_live_feed_of_empty_files_is_a_problem(site):
    put_slots(site, [45])
    put_slots(site, [30, 15], [])
    site.run()
    assert site.problems() == {}
    put_slots(site, [0], [])
    site.run()
    assert "all empty" in site.problems()["feed banner_event_logs"]


def test_an_alert_is_sent_again_if_the_command_failed(site, tmp_path):
    mailbox = tmp_path / "later" / "mailbox"
    site.settings["alert_command"] = ["tee", "-a", str(mailbox)]
    site.put("notes.txt", ["hello"])
    assert "tee failed" in alert(site)
    assert list(site.problems()) == ["notes.txt", "alert_command"]
    mailbox.parent.mkdir()
    assert (alert(site), alert(site)) == (None, None)
    assert mailbox.read_text().count("notes.txt") == 1
    assert list(site.problems()) == ["notes.txt"]


def test_a_run_that_dagster_cannot_record_is_told_too(site, mailbox):
    port = free_port()
    site.put(banner_file(), [banner()])
    site.settings["dagster_mysql_url"] = f"mysql://fr:secret@127.0.0.1:{port}/dagster"
    site.cli("run", status=1)
    (error,) = site.status()["errors"]
    assert error.startswith(f"Cannot connect to MySQL at 127.0.0.1:{port}/dagster")
    assert mailbox.read_text() == f"Error: Dagster's storage: {error} [home_is_usable]\n"


def test_broken_code_in_the_home_is_a_problem_and_an_alert(site, mailbox):
    for name in ("defs/mine.py", "pipelines/mine/assets.py"):
        (site.folder / name).parent.mkdir(parents=True)
        (site.folder / name).write_text("1 / 0")
    build_defs(site.folder)
    assert command(site, "run")[0] == 1
    assert list(site.problems()) == ["pipeline mine", "defs/mine.py"]
    assert mailbox.read_text().count("ZeroDivisionError") == 2
    (site.folder / "defs/mine.py").write_text("")
    assert list(site.problems()) == ["pipeline mine"]


def test_a_ledger_that_cannot_be_used_is_told_once(site, mailbox):
    (site.folder / "ledger.sqlite").write_text("not a database, " * 100)
    alert(site), alert(site)
    assert mailbox.read_text().count("Cannot use the ledger") == 1


def test_accepting_a_files_warning_hides_no_error_of_it(site):
    site.settings["ignore_problems"] = [BAD]
    site.put(BAD, MOSTLY_CORRUPT)
    site.run()
    assert site.problems() == {}
    site.put(BAD, b"")
    site.run()
    assert list(site.problems()) == [BAD]
    site.settings["ignore_problems"].append("no_file_refused *")
    assert site.problems() == {}
