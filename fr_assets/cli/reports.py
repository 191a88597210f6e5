"""Commands that show reports."""

from contextlib import suppress
from pathlib import Path
from threading import Thread

import click

from fr_assets.resources.errors import FrAssetsError, UsageError


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on. There is no login.")
def serve(port: int, host: str) -> None:
    """Serve the report pages and the API. Ctrl-C stops it."""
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
@click.option("--out", "folder", type=click.Path(file_okay=False, path_type=Path), required=True, help="The folder.")
def report(folder: Path) -> None:
    """Write the public pages, such as those of traffic, as a static site."""
    from fr_assets.cli.output import say
    from fr_assets.cli.session import Session
    from fr_assets.web.coverage import days_with_data, sources_of
    from fr_assets.web.static_site import write_site

    with Session() as session:
        public = [page for page in session.catalog.pages if page.public]
        tables = [table for page in public for table in page.tables]
        if not days_with_data(session.home, tables):
            examples = " or ".join(source.example for source in sources_of(session.catalog, tables))
            raise FrAssetsError(
                f"Nothing is loaded for the public pages: use `fr-assets run` on files like {examples}."
            )
        try:
            pages = write_site(session.home, session.catalog, public, folder)
        except (NotADirectoryError, FileExistsError, IsADirectoryError) as error:
            raise UsageError(f"Cannot write {error.filename} ({error.strerror}): choose another --out.") from None
    say(f"Wrote {pages} pages. Open {folder / 'index.html'}")


COMMANDS = [serve, report]
