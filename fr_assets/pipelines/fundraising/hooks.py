"""What the fundraising pipeline adds to the core: setting up or adopting the pgehres database."""

from typing import TYPE_CHECKING

import click

from fr_assets.catalog.hooks import Hooks
from fr_assets.graph.step import Request
from fr_assets.home import Home
from fr_assets.pipelines.fundraising.pgehres import setup
from fr_assets.pipelines.fundraising.pgehres.inherit import Inherit
from fr_assets.pipelines.fundraising.pgehres.migration import plan_migration

if TYPE_CHECKING:
    from fr_assets.cli.session import Session


class FundraisingHooks(Hooks):
    mysql_names = setup.OURS

    def prepare_mysql_query(self, home: Home) -> None:
        """The embedded database gets its tables, so that a query before the first run finds them empty."""
        if home.pgehres.is_embedded:
            with home.pgehres.connect() as connection:
                if not setup.is_ready(home.pgehres, connection):
                    setup.set_up(connection)

    def migrate(self, session: "Session", dry_run: bool, drop_deprecated: bool) -> int:
        from fr_assets.cli.output import printable, say

        database = session.home.pgehres
        database.set_answer_seconds(None)
        with (
            database.connect()
            if dry_run
            else database.writing(progress=lambda text: say(text, "dim", stderr=True)) as connection
        ):
            migration = plan_migration(database, connection, drop_deprecated)
            for note in migration.notes:
                click.echo(f"-- {printable(note)}")
            if dry_run:
                for statement in migration.statements:
                    click.echo(f"{statement};")
                if not migration.statements:
                    say(f"-- {database.description} is up to date.")
                return 0
            migration.apply(
                connection, lambda statement: say(statement.partition("\n")[0].rstrip(" ("), "dim", stderr=True)
            )
            adopted = setup.ADOPTED_FROM in setup.facts(connection)
        say(f"{database.description} is up to date.")
        history = frozenset(session.catalog.with_descendants(table.key for table in Inherit.outputs))
        return session.run_and_report(Request(history), "migrate") if adopted else 0
