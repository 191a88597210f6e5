"""A command's home and catalog, and running its request with progress and a summary."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Self

from fr_assets.catalog.catalog import Catalog
from fr_assets.cli import summary
from fr_assets.cli.output import console, printable, say
from fr_assets.graph.inspection import inspect_lake
from fr_assets.graph.refresh import plan
from fr_assets.graph.step import Report, Request
from fr_assets.health.alerts import send_alerts
from fr_assets.health.look import Health, look
from fr_assets.health.unreported import is_anything_unreported
from fr_assets.home import Home
from fr_assets.ingest.retention import expired
from fr_assets.ingest.shortcuts import save_shortcuts
from fr_assets.query.views import update_outside_access
from fr_assets.resources.errors import StoreError
from fr_assets.resources.health_record import Topic


class Session:
    """`preview` and `run_and_report` return the exit status."""

    def __init__(self, home: Home | None = None) -> None:
        self._started = time.monotonic()
        self.home = home or Home()
        self.catalog = Catalog(self.home.settings, self.home.folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.home.__exit__()

    def preview(self, request: Request) -> int:
        inspect_lake(self.home, self.catalog.lake_tables)
        with self.catalog.ingest.one_listing():
            found, inbox = plan(self.catalog, self.home, request), self.catalog.ingest.scan_inbox(self.home, request)
        seen_paths = list(inbox.unchanged)
        for pending in inbox.pending:
            for path in pending.copies:
                if pending.source:
                    say(f"Would read {path} as {pending.source.name}.")
                else:
                    seen_paths.append(pending.not_loaded(path))
        if request.purge:
            ingest = self.catalog.ingest
            due = Counter(table.name for table, _, _ in expired(self.home, ingest.sources, ingest.outputs))
            for name, pieces in due.items():
                say(f"Would purge {pieces:,} files of {name}.")
        say(f"Would update {', '.join(sorted(found.selection))}." if found.selection else "Nothing to do.")
        refused = summary.show_files_left_out(self.home, seen_paths, request)
        failed = summary.show_failures(Report(failures=found.obstacles, load_errors=self.catalog.load_errors))
        return int(refused or failed)

    def execute(self, request: Request, command: str) -> tuple[Report, Health]:
        """Shows only progress. With nothing to do there is no run, and Dagster is not even imported."""
        home, catalog, health = self.home, self.catalog, None
        with spinner("Looking for work") as show, catalog.ingest.one_listing():
            try:
                inspect_lake(home, catalog.lake_tables, progress=show)
                _ = home.lake
                found = plan(catalog, home, request)
            except StoreError:
                send_alerts(home, look(home, catalog, inspect=False))
                raise
            if found.selection:
                show("Starting Dagster")
                from fr_assets.orchestration.launch import launch

                blocked = {table.key for step in found.blocked for table in step.outputs}
                report, health = launch(home, catalog, request, found.selection | blocked, command, show)
            else:
                failures = [*found.obstacles, *update_outside_access(home, catalog)]
                report = Report(failures=failures, load_errors=catalog.load_errors)
            return report, health or self.follow_up(report)

    def follow_up(self, report: Report) -> Health:
        """Does without a run what a run ends with: sends the alerts, and tells Dagster what it does not know."""
        home, catalog = self.home, self.catalog
        health = look(home, catalog, report.failures, inspect=False)
        report.notices += filter(None, [send_alerts(home, health)])
        with suppress(StoreError):  # a full disk is no reason to fail a run that has nothing to write
            save_shortcuts(home.ledger, catalog.sources, health.inbox)
        try:
            if is_anything_unreported(home, catalog, health):
                from fr_assets.orchestration.events import report_without_run
                from fr_assets.orchestration.launch import open_instance

                with open_instance(home) as instance:
                    report_without_run(home, catalog, instance, health)
        except StoreError as error:
            report.failures = report.failures or [str(error)]
        return health

    def run_and_report(self, request: Request, command: str) -> int:
        """Executes the request, and prints what it did."""
        with self.catalog.ingest.one_listing():
            paths = self.catalog.ingest.scan_inbox(self.home, request).paths
            known = self.home.health.notes(Topic.FIRST_SEEN)
            report, health = self.execute(request, command)
        summary.show_work(report)
        seen_paths = [each for _, each in sorted(self.home.ledger.seen_at({*paths, *report.refused}).items())]
        refused = summary.show_files_left_out(self.home, seen_paths, request)
        failed = summary.show_failures(report) | summary.show_problems(health, report, request, known)
        if not report.failures and (report.written or report.notices):
            say(f"Done in {time.monotonic() - self._started:.1f} s.")
        elif not report.failures:
            say("Nothing else to do." if refused or failed else _nothing_to_do(request))
        return int(refused or failed)


@contextmanager
def spinner(text: str) -> Iterator[Callable[[str], None]]:
    """Yields a function that shows progress on the terminal."""
    with console(stderr=True).status(text) as status:
        yield lambda progress: status.update(printable(progress))


def _nothing_to_do(request: Request) -> str:
    if request.purge:
        return "No private row is past retention."
    return "Nothing is stored for those days." if request.redo else "Nothing to do: every table is up to date."
