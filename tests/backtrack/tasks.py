"""Base records and task files for tests."""

import json
from datetime import datetime

from fr_assets.catalog.catalog import Catalog
from fr_assets.graph.refresh import refresh
from fr_assets.graph.step import Request, Run
from fr_assets.pipelines.backtrack.assets import pipeline
from fr_assets.pipelines.backtrack.hooks import Import
from fr_assets.pipelines.backtrack.tables import task_table_name

# The columns that an event needs, for a query that is about something else.
EVENT = """'system' "#account_id", 'made' "#event_name", '2024-03-01 00:00:00' "#time" """
DAY = "'@[{yyyy-MM-dd}]'"


def track(name, time, account="ann", device=None, app="shop", **properties):
    ids = {"#account_id": account, "#distinct_id": device}
    return {"#app_id": app, "#type": "track", "#event_name": name, "#time": time, **ids, "properties": properties}


def user_set(time, account="ann", device=None, **properties):
    return track(None, time, account, device, **properties) | {"#type": "user_set"}


def user_record(record_type, time, account="ann", **properties):
    return user_set(time, account, **properties) | {"#type": record_type}


def update(name, time, event_id, **properties):
    return track(name, time, **properties) | {"#type": "track_update", "#event_id": event_id}


def write_task(folder, name, sql, **keys):
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}.json"
    path.write_text(json.dumps({"appid": "shop", "type": "event", "sql": sql} | keys))
    return path


def home_task(site, name, sql, **keys):
    return write_task(site.folder / "backtrack", name, sql, **keys)


def loose_task(site, name, sql, **keys):
    return write_task(site.folder.parent / "elsewhere", name, sql, **keys)


def run_files(site, *files, date="2024-03-01", may_fail=False):
    """What `user_event_import` does, without Dagster."""
    with site.open() as (home, _), home.lake.writing():
        given = pipeline(home.settings, Import(files, datetime.fromisoformat(date)))
        catalog = Catalog(home.settings, home.folder, replacing=given)
        run = Run(home, Request(frozenset(task_table_name(file.name) for file in files), load=False))
        bugs = []
        refresh(catalog, run, on_bug=bugs.append)
    assert not bugs
    assert may_fail or not run.report.failures, run.report.failures
    return run.report


def days_written(report, name):
    return sorted(str(each.partition) for each in report.written if each.table.name == f"backtrack/{name}")
