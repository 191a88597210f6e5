"""Creating, upgrading and adopting the stores."""

import sys

import click


@click.command()
@click.option("--dry-run", is_flag=True, help="Print the SQL, and change nothing.")
@click.option("--drop-deprecated", is_flag=True, help="Also drop the predecessor's tables that nothing uses.")
def migrate(dry_run: bool, drop_deprecated: bool) -> None:
    """Create or upgrade the stores, or adopt a predecessor's database.

    A database made by DjangoBannerStats or FRUEC is adopted in place, with all its history; stop the old loader first.
    If the command is interrupted, run it again.
    """
    from fr_assets.cli.session import Session, spinner
    from fr_assets.graph.inspection import inspect_lake

    with Session() as session:
        if not dry_run:
            with spinner("Upgrading the home") as show:
                _ = session.home.lake
                inspect_lake(session.home, session.catalog.lake_tables, progress=show)
        sys.exit(max([hooks.migrate(session, dry_run, drop_deprecated) for hooks in session.catalog.hooks]))


COMMANDS = [migrate]
