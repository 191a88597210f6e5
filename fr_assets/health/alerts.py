"""Telling an operator of new problems, through a command of their choice."""

import subprocess
import time
from contextlib import suppress

from filelock import FileLock

from fr_assets.health.look import Health
from fr_assets.health.problem import AFTER_FAILURE, ALERTS_FAIL, Problem
from fr_assets.home import Home
from fr_assets.resources.errors import StoreError
from fr_assets.resources.health_record import Topic
from fr_assets.resources.sql import fingerprint

PATIENCE_SECONDS = 30
# Work that waits for longer than this is not being done.
OVERDUE_SECONDS = 15 * 60


def alarming(home: Home, health: Health) -> list[Problem]:
    """The problems, less the work that has only just begun to wait for a run."""
    now, first_seen = time.time(), dict[str, str]()
    with suppress(StoreError):
        first_seen = home.health.notes(Topic.FIRST_SEEN)
        if health.is_complete:
            home.health.replace_notes(
                Topic.FIRST_SEEN, {p.key: first_seen.get(p.key, str(now)) for p in health.problems}
            )
    return [
        problem
        for problem in health.problems
        if problem.waiting_for is None or now - float(first_seen.get(problem.key, now)) > OVERDUE_SECONDS
    ]


def send_alerts(home: Home, health: Health) -> str | None:
    """Each problem is sent once, and again only if it changes or comes back. Returns why sending failed, if it did.

    What was sent is noted afterwards, so a crash can repeat an alert, and cannot lose one.
    """
    if not (command := home.settings.alert_command):
        return None
    problems = [each for each in alarming(home, health) if each.check != ALERTS_FAIL]
    # The amount of waiting work keeps changing, which is no news.
    named = {
        f"{each.key} {'' if each.waiting_for else each.message.removeprefix(AFTER_FAILURE)}": each for each in problems
    }
    found = dict.fromkeys(named, "")
    with FileLock(home.folder / ".alerts.lock"):
        sent = dict[str, str]()
        with suppress(StoreError):
            sent = home.health.notes(Topic.ALERTED)
        news = [f"{each.severity.title()}: {each}\n" for name, each in named.items() if name not in sent]
        # While the ledger takes no note, an empty file stands in: it needs no space on a full disk.
        stand_in = home.folder / f".alerted-{fingerprint(news)}"
        failure = _send(command, "".join(news)) if news and not stand_in.exists() else None
        if failure:
            found = {key: text for key, text in sent.items() if key in found}
        try:
            home.health.replace_notes(Topic.ALERTED, found if health.is_complete else sent | found)
            home.health.replace_notes(Topic.ALERT_FAILURE, {failure: ""} if failure else {})
        except StoreError:
            with suppress(OSError):
                if not failure:
                    stand_in.touch()
        else:
            for each in home.folder.glob(".alerted-*"):
                each.unlink()
    return failure


def _send(command: list[str], text: str) -> str | None:
    try:
        subprocess.run(command, input=text.encode(), timeout=PATIENCE_SECONDS, check=True)
    except (OSError, subprocess.SubprocessError) as error:
        # Not the error's own words, which repeat the arguments, and so perhaps a token.
        cause = getattr(error, "strerror", None) or type(error).__name__
        return f"The alert_command {command[0]} failed ({cause}); it is tried again next time."
    return None
