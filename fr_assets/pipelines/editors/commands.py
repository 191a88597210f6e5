"""Commands about editors."""

from datetime import date
from typing import Literal

import click

from fr_assets.cli.options import check_order, first_day, last_day


@click.command()
@click.argument("editor_id", metavar="ID", type=click.IntRange(1, 2**63 - 1))
@first_day
@last_day
@click.option("--granularity", type=click.Choice(["daily", "monthly"]), default="daily", show_default=True)
@click.option("--format", "output", type=click.Choice(["table", "json"]), default="table", show_default=True)
def editor(editor_id: int, first: date, last: date, granularity: Literal["daily", "monthly"], output: str) -> None:
    """Show an editor's edits, streak, pageviews and top pages, as the API gives them.

    ID is the editor's central id. `json` is one object with the bodies of the four routes.
    """
    from fr_assets.home import Home
    from fr_assets.pipelines.editors import metrics
    from fr_assets.pipelines.editors.responses import Asked
    from fr_assets.pipelines.editors.terminal import print_json, print_tables
    from fr_assets.resources.table import Days

    check_order(first, last)
    with Home() as home:
        asked = home.serving, editor_id, Days(first, last)
        edits, views = metrics.edits(*asked, granularity), metrics.views(*asked, granularity)
        summary, pages = metrics.summary(*asked), metrics.top_pages(*asked)
    if output == "json":
        print_json(summary, edits, views, pages, Asked(editor_id, granularity, first, last))
    elif edits or views or pages:
        print_tables(summary, edits, views, pages, granularity)
    else:
        click.echo(f"Editor {editor_id} has no edits and no views from {first} to {last}.")


COMMANDS: list[click.Command] = [editor]
