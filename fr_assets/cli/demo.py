"""The demo: sample logs for every pipeline, loaded into the embedded stores of a home that holds nothing else."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from fr_assets.catalog import Catalog
from fr_assets.cli.output import print_rows, say
from fr_assets.cli.session import Session
from fr_assets.graph.step import Request
from fr_assets.home import Home
from fr_assets.ingest.raw_file import Refused, content_of
from fr_assets.query import query_frames
from fr_assets.settings import TASKS_FOLDER, home_folder, load_settings
from resources.errors import UsageError

SERVERS = ("mysql_url", "cassandra_url", "dagster_mysql_url")
# The hashes of the sample files in this home, so that they can be told from real ones of the same names.
MANIFEST = "demo-files.txt"


def run_demo() -> int:
    folder = home_folder()
    configured = load_settings(folder)
    embedded = configured.model_copy(update=dict.fromkeys(SERVERS) | {"engine": "duckdb"})
    with Session(Home(folder, embedded)) as session:
        home = session.home
        if _holds_real_files(home):
            raise UsageError(f"{folder} holds files other than the demo's. Try: FR_HOME=demo-home fr-assets demo")
        samples = home.scratch / "samples"
        for pipeline in session.catalog.pipelines:
            pipeline.write_samples(samples)
        _install(samples, home)
        catalog = session.catalog = Catalog(embedded, folder)  # now with the sample task
        say(f"Wrote made-up sample logs to {home.inbox}", "bold")
        say()
        if status := session.carry_out(Request(), "demo"):
            return status
        say("The samples have gaps and a server that loses messages, on purpose: the checks warn of both.")
        for showcase in (each for pipeline in catalog.pipelines for each in pipeline.showcases):
            say()
            say(showcase.title, "bold")
            print_rows(query_frames(home, catalog, showcase.query, showcase.database), "table")
    _suggest_next(uses_servers=any(getattr(configured, name) for name in SERVERS))
    return 0


def _samples_so_far(home: Home) -> set[str]:
    return set((home.folder / MANIFEST).read_text().split()) if (home.folder / MANIFEST).exists() else set()


def _holds_real_files(home: Home) -> bool:
    if not home.inbox.is_relative_to(home.folder):
        return True
    samples = _samples_so_far(home)
    if any(record.content not in samples for record in home.ledger.files().values()):
        return True
    try:
        present = [*home.inbox.rglob("*"), *(home.folder / TASKS_FOLDER).glob("*.json")]
        return any(not path.is_dir() and content_of(path) not in samples for path in present)
    except Refused:
        return True


def _install(samples: Path, home: Home) -> None:
    """Moves in what is not there yet, so that a second demo finds nothing to do."""
    files = [file for file in samples.rglob("*") if file.is_file()]
    (home.folder / MANIFEST).write_text("\n".join(sorted({*_samples_so_far(home), *map(content_of, files)})))
    for file in files:
        place = file.relative_to(samples)
        target = (home.folder if place.parts[0] == TASKS_FOLDER else home.inbox) / place
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            file.replace(target)


def _suggest_next(uses_servers: bool) -> None:
    installed = Path(sys.executable).with_name("fr-assets")
    shortest = shlex.quote(min(os.path.relpath(installed), str(installed), key=len))
    command = "fr-assets" if shutil.which("fr-assets") or not installed.exists() else shortest
    say()
    say("What to try next", "bold")
    say(f"  {command} up")
    say("It serves the report pages, and Dagster's lineage graph and sensors, and prints their addresses.")
    say(f"  {command} status")
    say("It lists the files and their counts. `--help` shows the other commands.")
    say("Give real logs a home of their own, with FR_HOME, so that they never mix with these.")
    if uses_servers:
        say(
            "The demo left your servers alone, but `run` or `up` in this home would send them its sample data.",
            "yellow",
        )
