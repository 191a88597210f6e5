"""A problem is sent to the operator's command once."""

from fr_assets.alerts import send_alerts
from tests.events import banner, banner_file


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
