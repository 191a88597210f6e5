"""The demo: sample logs for every pipeline, loaded into the embedded stores of a home that holds nothing else."""

import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from fr_assets.catalog.catalog import Catalog
from fr_assets.cli.output import print_rows, say
from fr_assets.cli.session import Session
from fr_assets.cli.summary import show_failures, show_problems
from fr_assets.discovery import home_folder
from fr_assets.graph.step import Request
from fr_assets.health.look import Health
from fr_assets.health.problem import Severity
from fr_assets.home import Home
from fr_assets.ingest.raw_file import Refused, content_of
from fr_assets.query.statements import query_frames
from fr_assets.resources.errors import UsageError
from fr_assets.settings import load_settings
from fr_assets.settings.iceberg import IcebergSettings
from fr_assets.settings.kafka import KafkaSettings

SERVERS = ("mysql_url", "cassandra_url", "dagster_mysql_url", "kafka_url", "druid_url")
# The hashes of the sample files in this home, so that they can be told from real ones of the same names.
MANIFEST = "demo-files.txt"


def run_demo() -> int:
    folder = home_folder()
    configured = load_settings(folder)
    alone = {"engine": "duckdb", "kafka": KafkaSettings(), "iceberg": IcebergSettings()}
    embedded = configured.model_copy(update=dict.fromkeys(SERVERS) | alone)
    with Session(Home(folder, embedded)) as session:
        home = session.home
        own_folders = [name for hooks in session.catalog.hooks for name in hooks.folders]
        if _holds_real_files(home, own_folders):
            raise UsageError(f"{folder} holds files other than the demo's. Try: FR_HOME=demo-home fr-assets demo")
        samples = home.scratch / "samples"
        for pipeline in session.catalog.pipelines:
            pipeline.write_samples(samples)
        _install(samples, home, own_folders)
        catalog = session.catalog = Catalog(embedded, folder)  # now with the sample task
        report, health = session.execute(Request(), "demo")
        # The samples have gaps on purpose, for Data health to show. Their warnings are left to that page.
        errors = Health([each for each in health.problems if each.severity == Severity.ERROR])
        if show_failures(report) | show_problems(errors, report, Request(), ()):
            return 1
        for showcase in (each for pipeline in catalog.pipelines for each in pipeline.showcases):
            _show(showcase.title, pd.concat(query_frames(home, catalog, showcase.query, showcase.database)))
        say()
        say(f"These come from {len(home.ledger.files()):,} made-up log files in {_shortest(home.inbox)}.")
    _suggest_next(uses_servers=any([configured.iceberg.catalog, *(getattr(configured, name) for name in SERVERS)]))
    return 0


def _show(title: str, rows: pd.DataFrame) -> None:
    if len(rows.columns) == 1:
        say(f"{title}: {', '.join(rows.iloc[:, 0])}.")
        return
    say(title, "bold")
    print_rows(iter([rows]), "table")
    say()


def _samples_so_far(home: Home) -> set[str]:
    return set((home.folder / MANIFEST).read_text().split()) if (home.folder / MANIFEST).exists() else set()


def _holds_real_files(home: Home, own_folders: Sequence[str]) -> bool:
    if not home.inbox.is_relative_to(home.folder):
        return True
    samples = _samples_so_far(home)
    if any(record.content not in samples for record in home.ledger.files().values()):
        return True
    try:
        present = [
            *home.inbox.rglob("*"),
            *(file for name in own_folders for file in (home.folder / name).glob("[!.]*")),
        ]
        return any(not path.is_dir() and content_of(path) not in samples for path in present)
    except Refused:
        return True


def _install(samples: Path, home: Home, own_folders: Sequence[str]) -> None:
    """Moves in what is not there yet, so that a second demo finds nothing to do."""
    files = [file for file in samples.rglob("*") if file.is_file()]
    (home.folder / MANIFEST).write_text("\n".join(sorted({*_samples_so_far(home), *map(content_of, files)})))
    for file in files:
        place = file.relative_to(samples)
        target = (home.folder if place.parts[0] in own_folders else home.inbox) / place
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            file.replace(target)


def _suggest_next(uses_servers: bool) -> None:
    installed = Path(sys.executable).with_name("fr-assets")
    command = "fr-assets" if shutil.which("fr-assets") or not installed.exists() else _shortest(installed)
    say(f"Next, for the report pages and Dagster's lineage graph: {command} up", "bold")
    if uses_servers:
        say("The demo left your servers alone, but `run` or `up` in this home would send them its samples.", "yellow")


def _shortest(path: Path) -> str:
    return shlex.quote(min(os.path.relpath(path), str(path), key=len))
