"""A problem is sent to the operator's command once."""

from fr_assets.health.alerts import send_alerts
from tests.events import banner, banner_file
from tests.servers import free_port


def test_a_problem_is_sent_once_and_again_if_the_command_failed(site, tmp_path):
    mailbox = tmp_path / "later" / "mailbox"
    site.settings["alert_command"] = ["tee", "-a", str(mailbox)]
    site.put("notes.txt", ["hello"])
    for minute in (15, 30, 45):
        site.put(banner_file(f"20251202-00{minute}00"), [banner()])
        report = site.run()
        with site.open() as (home, _):
            send_alerts(home, report)
        assert bool(report.notices) == (minute == 15)
        mailbox.parent.mkdir(exist_ok=True)
    (alert,) = mailbox.read_text().splitlines()
    assert alert.startswith("Check every_file_recognised of rejected_lines: ")
    assert "notes.txt" in alert


def test_a_run_that_dagster_cannot_record_is_told_too(site, tmp_path):
    mailbox, port = tmp_path / "mailbox", free_port()
    site.put(banner_file(), [banner()])
    settings = f'alert_command = ["tee", "{mailbox}"]'
    (site.folder / "fr-assets.toml").write_text(settings)
    site.settings["dagster_mysql_url"] = f"mysql://fr:secret@127.0.0.1:{port}/dagster"
    site.cli("run", status=1)
    (error,) = site.status()["errors"]
    assert error.startswith(f"Cannot connect to MySQL at 127.0.0.1:{port}/dagster")
    assert mailbox.read_text() == f"The run failed: {error}\n"
