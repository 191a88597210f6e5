"""Commands that change the tables."""

import sys
from datetime import date
from pathlib import Path

import click

from fr_assets.cli import options


@click.command()
def demo() -> None:
    """Write sample logs, load them, and show the results.

    Uses the embedded stores whatever the settings say, and refuses a home that holds other files.
    """
    from fr_assets.cli.demo import run_demo

    sys.exit(run_demo())


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--dry-run", is_flag=True, help="Say what would be loaded and updated, and change nothing.")
def run(paths: tuple[Path, ...], dry_run: bool) -> None:
    """Load new or changed files and update all that depends on them.

    PATHS are files, or folders to search; the default is the inbox.
    """
    from fr_assets.cli.session import Session
    from fr_assets.graph.step import Request

    # The folder is resolved as the inbox is. The name stays, since a link's own name is the file's.
    resolved = [each.resolve() if each.is_dir() else each.parent.resolve() / each.name for each in paths]
    with Session() as session:
        request = Request(paths=tuple(resolved))
        sys.exit(session.preview(request) if dry_run else session.run_and_report(request, "run"))


@click.command()
@options.first_day
@options.last_day
@click.option(
    "--select",
    "selected",
    multiple=True,
    metavar="ASSETS",
    help="Tables or pipelines, separated by commas; * is a wildcard. The default is all.",
)
def backfill(first: date, last: date, selected: tuple[str, ...]) -> None:
    """Recompute days under today's rules.

    Reads again the files that hold events of those days or are stamped with them. What is made from the selected
    tables is brought up to date too.
    """
    from fr_assets.cli.session import Session
    from fr_assets.graph.step import Request
    from fr_assets.resources.table import Days

    options.check_order(first, last)
    with Session() as session:
        chosen = session.catalog.select(",".join(selected)) if selected else None
        affected = frozenset(session.catalog.with_descendants(chosen)) if chosen else None
        sys.exit(session.run_and_report(Request(affected, redo=Days(first, last), redo_selection=chosen), "backfill"))


@click.command()
@click.argument("filenames", nargs=-1, required=True, metavar="FILENAME...")
def retract(filenames: tuple[str, ...]) -> None:
    """Take a file's contribution back out, everywhere.

    The same content stays out, even in the inbox, until its own path is given to `run`. For an access log, give its
    path or the name that `status` shows. The name of a backtrack task takes out what the task wrote; where projects
    share that name, give its path.
    """
    from fr_assets.cli.session import Session
    from fr_assets.graph.step import Request
    from fr_assets.ingest.inbox_files import name_in_ledger
    from fr_assets.ingest.step import check_retractable

    with Session() as session:
        claimed = {hooks: hooks.retractable(session.home, filenames) for hooks in session.catalog.hooks}
        raw = (name for name in filenames if not any(name in each for each in claimed.values()))
        names = tuple(dict.fromkeys(name_in_ledger(session.home, session.catalog.sources, each) for each in raw))
        check_retractable(session.home, names)
        for hooks, own in claimed.items():
            if own:
                hooks.retract(session.home, own)
                click.echo(f"Retracted what {', '.join(own)} wrote.")
        sys.exit(session.run_and_report(Request(retract=names, load=False), "retract"))


@click.command()
@click.option("--dry-run", is_flag=True, help="Say which tables would lose rows, and change nothing.")
def purge(dry_run: bool) -> None:
    """Delete private rows that are past retention.

    Ids that are past a retention of their own become pseudonyms. Counts and aggregates stay.
    Under `up`, a schedule does this every day.
    """
    from fr_assets.cli.output import say
    from fr_assets.cli.session import Session
    from fr_assets.graph.step import Request
    from fr_assets.ingest.retention import undeclared_private_folders
    from fr_assets.text.sentences import listed

    with Session() as session:
        if unknown := undeclared_private_folders(session.home, session.catalog.lake_tables):
            say(f"Not purged, since no working pipeline declares them: {listed(unknown)}.", "yellow", stderr=True)
        request = Request(load=False, purge=True)
        sys.exit(session.preview(request) if dry_run else session.run_and_report(request, "purge"))


COMMANDS = [demo, run, backfill, retract, purge]
