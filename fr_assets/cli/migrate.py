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
    from fr_assets.cli.output import printable, say
    from fr_assets.cli.session import Session
    from fr_assets.editors.serving import SERVED
    from fr_assets.fundraising.pgehres import setup
    from fr_assets.fundraising.pgehres.inherit import Inherit
    from fr_assets.fundraising.pgehres.migration import plan_migration
    from fr_assets.graph.step import Request

    def show(statement: str) -> None:
        click.echo(f"{statement};")

    with Session() as session:
        home = session.home
        home.pgehres.wait_without_limit()
        with home.pgehres.connect() if dry_run else home.pgehres.writing() as connection:
            migration = plan_migration(home.pgehres, connection, drop_deprecated)
            for note in migration.notes:
                click.echo(f"-- {printable(note)}")
            if dry_run:
                for statement in migration.statements:
                    show(statement)
                if not migration.statements:
                    say(f"-- {home.pgehres.description} is up to date.")
                say(f"-- Whatever tables are missing in {home.serving.description} would be made.")
                return
            migration.carry_out(
                connection, lambda statement: say(statement.partition("\n")[0].rstrip(" ("), "dim", True)
            )
            adopted = setup.ADOPTED_FROM in setup.facts(connection)
        say(f"{home.pgehres.description} is up to date.")
        history = frozenset(session.catalog.with_descendants(table.key for table in Inherit.outputs))
        status = session.carry_out(Request(history), "migrate") if adopted else 0
        with home.lake.writing():
            home.serving.prepare(SERVED)
        say(f"{home.serving.description} is up to date.")
        sys.exit(status)


COMMANDS = [migrate]
