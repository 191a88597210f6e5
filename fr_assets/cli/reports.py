"""Commands that show reports."""

from contextlib import suppress
from datetime import date
from pathlib import Path
from threading import Thread

import click

from fr_assets.cli.options import Day, check_order
from resources.errors import FrAssetsError, UsageError


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on. There is no login.")
def serve(port: int, host: str) -> None:
    """Serve the report pages and the editor metrics API. Ctrl-C stops it."""
    from fr_assets.cli.output import say
    from fr_assets.home import Home
    from fr_assets.web.server import address_of, listen, server_for
    from fr_assets.web.vega import vega_bundle

    with Home() as home, listen(host, port) as listener, suppress(KeyboardInterrupt):
        Thread(target=vega_bundle, daemon=True).start()  # so that the first chart need not wait for it
        server = server_for(home, listener)
        say(f"Reports and API: {address_of(listener)}")
        server.run([listener])


@click.command()
@click.argument("campaign")
@click.option("--control", help="The banner to compare with. Default: the one named cnt, ctrl or control.")
@click.option("--country", help="Only this country, as a code such as US.")
@click.option("--from", "first", type=Day(), help="The first UTC day, as YYYY-MM-DD.")
@click.option("--to", "last", type=Day(), help="The last UTC day, included.")
@click.option("--format", "output", type=click.Choice(["table", "csv", "json"]), default="table", show_default=True)
def compare(
    campaign: str, control: str | None, country: str | None, first: date | None, last: date | None, output: str
) -> None:
    """Test each banner of a campaign against the control.

    Gives gifts and amount per thousand impressions, the lift with its 95% interval, and a verdict.
    """
    from fr_assets.cli.compare_view import print_test
    from fr_assets.home import Home
    from fr_assets.reports.banner_test import find_test
    from resources.table import Days

    days = Days(first or date.min, last or date.max)
    check_order(days.first, days.last)
    with Home() as home:
        print_test(find_test(home, campaign, control, country, days), output)


@click.command()
@click.option("--out", "folder", type=click.Path(file_okay=False, path_type=Path), required=True, help="The folder.")
def report(folder: Path) -> None:
    """Write the public traffic pages as a static site."""
    from fr_assets.cli.output import say
    from fr_assets.cli.session import Session
    from fr_assets.reports.files import days_with_data, sources_of
    from fr_assets.web.pages import PUBLIC
    from fr_assets.web.static_site import write_site

    tables = [table for page in PUBLIC for table in page.tables]
    with Session() as session:
        if not days_with_data(session.home, tables):
            examples = " or ".join(source.example for source in sources_of(session.catalog, tables))
            raise FrAssetsError(f"No traffic is loaded: use `fr-assets run` on files like {examples}.")
        try:
            pages = write_site(session.home, session.catalog, PUBLIC, folder)
        except (NotADirectoryError, FileExistsError, IsADirectoryError) as error:
            raise UsageError(f"Cannot write {error.filename} ({error.strerror}): choose another --out.") from None
    say(f"Wrote {pages} pages. Open {folder / 'index.html'}")


COMMANDS = [serve, compare, report]
