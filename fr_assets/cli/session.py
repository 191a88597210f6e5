"""A command's home and catalog, and carrying out its request with progress and a summary."""

import time
from collections import Counter
from typing import Self

from fr_assets.catalog import Catalog
from fr_assets.cli import summary
from fr_assets.cli.output import console, printable, say
from fr_assets.graph.refresh import plan
from fr_assets.graph.step import Report, Request
from fr_assets.home import Home
from fr_assets.ingest.retention import expired
from resources.arrow import spare_pandas_import


class Session:
    """Its methods return the exit status."""

    def __init__(self, home: Home | None = None) -> None:
        self._started = time.monotonic()
        self.home = home or Home()
        self.catalog = Catalog(self.home.settings, self.home.folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.home.__exit__()

    def preview(self, request: Request) -> int:
        found, inbox = plan(self.catalog, self.home, request), self.catalog.ingest.survey(self.home, request)
        sightings = list(inbox.standing)
        for arrival in inbox.pending:
            for path in arrival.copies:
                if arrival.source:
                    say(f"Would read {path} as {arrival.source.name}.")
                else:
                    sightings.append(arrival.turned_away(path))
        if request.purge:
            ingest = self.catalog.ingest
            due = Counter(table.name for table, _, _ in expired(self.home, ingest.sources, ingest.outputs))
            for name, pieces in due.items():
                say(f"Would purge {pieces:,} files of {name}.")
        say(f"Would update {', '.join(sorted(found.selection))}." if found.selection else "Nothing to do.")
        refused = summary.show_files_left_out(self.home, sightings, request)
        failed = summary.show_problems(Report(failures=found.obstacles))
        return int(refused or failed)

    def carry_out(self, request: Request, command: str) -> int:
        """With nothing to do there is no run, and Dagster is not even imported."""
        spare_pandas_import()
        with console(stderr=True).status("Looking for work") as spinner:

            def show(text: str) -> None:
                spinner.update(printable(text))

            inbox = self.catalog.ingest.survey(self.home, request)
            with self.catalog.ingest.getting_ahead(self.home, inbox):
                found = plan(self.catalog, self.home, request)
                report = Report(failures=found.obstacles)
                if found.selection:
                    show("Starting Dagster")
                    from fr_assets.orchestration.launch import launch

                    report = launch(self.home, self.catalog, request, found.selection | found.blocked, command, show)
        paths = inbox.paths
        summary.show_work(report)
        sightings = [each for path, each in sorted(self.home.ledger.sightings().items()) if path in paths]
        refused = summary.show_files_left_out(self.home, sightings, request)
        failed = summary.show_problems(report)
        if found.selection and not report.failures and (report.written or report.notices):
            say(f"Done in {time.monotonic() - self._started:.1f} s.")
        elif not report.failures:
            say("Nothing else to do." if refused else _nothing_to_do(request))
        return int(refused or failed)


def _nothing_to_do(request: Request) -> str:
    if request.purge:
        return "No private row is past retention."
    return "Nothing is stored for those days." if request.redo else "Nothing to do: every table is up to date."
