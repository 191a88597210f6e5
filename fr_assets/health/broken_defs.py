"""The files in the home's `defs/` that do not load. Only loading Dagster finds out, so it leaves a note."""

from collections.abc import Sequence
from contextlib import suppress

from fr_assets.discovery import DEFS_FOLDER
from fr_assets.home import Home
from fr_assets.resources.health_record import Topic
from fr_assets.resources.sql import fingerprint


def note_broken_defs(home: Home, errors: Sequence[str]) -> None:
    home.health.replace_notes(Topic.BROKEN_DEFS, dict.fromkeys(errors, _state(home)))


def broken_defs(home: Home) -> list[str]:
    """A note counts only until a file changes."""
    return [error for error, state in home.health.notes(Topic.BROKEN_DEFS).items() if state == _state(home)]


def _state(home: Home) -> str:
    times = []
    for file in sorted((home.folder / DEFS_FOLDER).rglob("*.py")):
        with suppress(OSError):
            times.append((file.name, file.stat().st_mtime_ns))
    return fingerprint(times)
