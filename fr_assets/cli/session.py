"""A command's home and catalog, and running its request with progress and a summary."""

import time
from collections import Counter
from typing import Self

from fr_assets.catalog.catalog import Catalog
from fr_assets.cli import summary
from fr_assets.cli.output import console, printable, say
from fr_assets.graph.refresh import plan
from fr_assets.graph.step import Report, Request
from fr_assets.home import Home
from fr_assets.ingest.retention import expired
from fr_assets.query.views import update_outside_access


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
        failed = summary.show_problems(Report(failures=found.obstacles, load_errors=self.catalog.load_errors))
        return int(refused or failed)

    def execute(self, request: Request, command: str) -> Report:
        """Shows only progress. With nothing to do there is no run, and Dagster is not even imported."""
        with console(stderr=True).status("Looking for work") as spinner:

            def show(text: str) -> None:
                spinner.update(printable(text))

            found = plan(self.catalog, self.home, request)
            if not found.selection:
                failures = [*found.obstacles, *update_outside_access(self.home, self.catalog)]
                return Report(failures=failures, load_errors=self.catalog.load_errors)
            show("Starting Dagster")
            from fr_assets.orchestration.launch import launch

            return launch(self.home, self.catalog, request, found.selection | found.blocked, command, show)

    def run_and_report(self, request: Request, command: str) -> int:
        """Executes the request, and prints what it did."""
        paths = self.catalog.ingest.scan_inbox(self.home, request).paths
        report = self.execute(request, command)
        summary.show_work(report)
        seen_paths = [each for path, each in sorted(self.home.ledger.seen_paths().items()) if path in paths]
        refused = summary.show_files_left_out(self.home, seen_paths, request)
        failed = summary.show_problems(report)
        if not report.failures and (report.written or report.notices):
            say(f"Done in {time.monotonic() - self._started:.1f} s.")
        elif not report.failures:
            say("Nothing else to do." if refused or failed else _nothing_to_do(request))
        return int(refused or failed)


def _nothing_to_do(request: Request) -> str:
    if request.purge:
        return "No private row is past retention."
    return "Nothing is stored for those days." if request.redo else "Nothing to do: every table is up to date."
