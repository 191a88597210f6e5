"""The Dagster instance in the home, whose configuration follows from the settings."""

import os
from pathlib import Path
from typing import Any

import yaml

from fr_assets.home import Home
from fr_assets.resources.database import QUICK_SECONDS, Database
from fr_assets.resources.mysql_url import parse_mysql_url
from fr_assets.settings import secret

URL_VARIABLE = "FR_ASSETS_INSTANCE_URL"
OVERRIDES_FILE = "overrides.yaml"
HEADER = f"# Written from the settings at every start. Put your own sections in {OVERRIDES_FILE}, beside this file.\n"


def check_storage(home: Home) -> None:
    """Raises `StoreError` if Dagster is to keep its runs in a MySQL that cannot be reached."""
    if url := secret(home.settings.dagster_mysql_url):
        database = Database(url, home.folder, home.scratch, "FR_DAGSTER_MYSQL_URL")
        database.set_answer_seconds(QUICK_SECONDS)
        with database.connect():
            pass


def prepare_instance(home: Home) -> Path:
    """Writes `dagster.yaml`, sets what it needs in the environment, and returns its folder."""
    folder = home.folder / "dagster"
    folder.mkdir(exist_ok=True)
    config: dict[str, Any] = {
        "telemetry": {"enabled": False},
        # Events still reach the UI; without this each is also a line in the terminal.
        "python_logs": {"python_log_level": "WARNING"},
        "nux": {"enabled": False},
        # The lake's lock already makes runs take turns, and a queue would add seconds to each.
        "run_coordinator": {"module": "dagster.core.run_coordinator", "class": "DefaultRunCoordinator"},
        "retention": {"sensor": {"purge_after_days": {"skipped": 1, "failure": 30, "success": 30}}},
    }
    if url := secret(home.settings.dagster_mysql_url):
        # Dagster would retry for a while, and then print the URL.
        check_storage(home)
        with_plugin = parse_mysql_url(url).update_query_dict({"plugin": "fr_assets"})
        # By way of the environment, so that the password is neither in the file nor in the UI.
        os.environ[URL_VARIABLE] = with_plugin.render_as_string(hide_password=False)
        config["storage"] = {"mysql": {"mysql_url": {"env": URL_VARIABLE}}}
    if (folder / OVERRIDES_FILE).exists():
        config |= yaml.safe_load((folder / OVERRIDES_FILE).read_text(encoding="utf-8")) or {}
    (home.scratch / "dagster.yaml").write_text(HEADER + yaml.safe_dump(config), encoding="utf-8")
    (home.scratch / "dagster.yaml").replace(folder / "dagster.yaml")
    return folder
