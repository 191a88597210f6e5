"""Telling an operator of failed runs and checks, through a command of their choice."""

import json
import subprocess

from fr_assets.graph.step import Report
from fr_assets.home import Home

PATIENCE_SECONDS = 60


def send_alerts(home: Home, report: Report) -> None:
    """Each problem is sent once, and again only if it changes or comes back. Call it as the lake's writer."""
    if not (command := home.settings.alert_command):
        return
    memory = home.folder / "alerts.json"
    sent: dict[str, str | None] = json.loads(memory.read_text(encoding="utf-8")) if memory.exists() else {}
    found = {f"Check {each.check.name} of {each.check.table.key}": each.problem for each in report.findings}
    found["The run failed"] = " ".join(report.failures) or None
    found["A pipeline is broken"] = " ".join(report.load_errors) or None
    if news := [
        f"{subject}: {problem}\n" for subject, problem in found.items() if problem not in (None, sent.get(subject))
    ]:
        try:
            subprocess.run(command, input="".join(news).encode(), timeout=PATIENCE_SECONDS, check=True)
        except (OSError, subprocess.SubprocessError) as error:
            # Not the error's own words, which repeat the arguments, and so perhaps a token.
            cause = getattr(error, "strerror", None) or type(error).__name__
            report.notices.append(f"The alert_command {command[0]} failed ({cause}); it is tried again next time.")
            return
    (home.scratch / memory.name).write_text(json.dumps(sent | found), encoding="utf-8")
    (home.scratch / memory.name).replace(memory)
