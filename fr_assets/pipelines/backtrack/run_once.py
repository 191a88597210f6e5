"""`user_event_import`: running task files for one reference time."""

from collections.abc import Sequence
from datetime import datetime

from fr_assets.catalog.catalog import Catalog
from fr_assets.cli.output import say
from fr_assets.cli.session import Session
from fr_assets.graph.step import Request
from fr_assets.pipelines.backtrack.assets import pipeline
from fr_assets.pipelines.backtrack.hooks import Import
from fr_assets.pipelines.backtrack.namesakes import Namesakes
from fr_assets.pipelines.backtrack.step import TaskStep
from fr_assets.pipelines.backtrack.tables import task_table_name
from fr_assets.pipelines.backtrack.task import find_files
from fr_assets.resources.errors import FrAssetsError


def run_import(patterns: Sequence[str], reference: datetime, dry_run: bool) -> int:
    files = find_files(patterns)
    keys = frozenset(task_table_name(file.name) for file in files)
    with Session() as session:
        settings = session.home.settings
        session.catalog = Catalog(settings, session.home.folder, replacing=pipeline(settings, Import(files, reference)))
        if not dry_run:
            return session.run_and_report(Request(keys, load=False), "user_event_import")
        steps = [step for step in session.catalog.steps if isinstance(step, Namesakes) and step.title in keys]
        return max(_dry_run(session, each, reference) for step in steps for each in step.steps)


def _dry_run(session: Session, step: TaskStep, reference: datetime) -> int:
    try:
        result, notices = step.dry_run(session.home, reference)
    except FrAssetsError as error:
        say(f"Error: {error}", "red", stderr=True)
        return 1
    rows = "1 row" if result.rows == 1 else f"{result.rows:,} rows"
    say(f"{step.task.path.name} would write {rows} for {reference.date()}.")
    for notice in notices:
        say(f"It would say: {notice}", "yellow")
    return 0
