"""Commands that show reports."""

from contextlib import suppress
from pathlib import Path
from threading import Thread

import click

from fr_assets.cli import options
from fr_assets.cli.file_errors import NO_ROOM_OR_RIGHT
from fr_assets.resources.errors import FrAssetsError, UsageError
from fr_assets.text.sentences import listed


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on. There is no login.")
@options.root_path
def serve(port: int, host: str, root_path: str) -> None:
    """Serve the report pages and the API. Ctrl-C stops it."""
    from fr_assets.cli.output import say
    from fr_assets.home import Home
    from fr_assets.web.server import address_of, listen, server_for
    from fr_assets.web.vega import vega_bundle

    with Home() as home, listen(host, port) as listener, suppress(KeyboardInterrupt):
        Thread(target=vega_bundle, daemon=True).start()  # so that the first chart need not wait for it
        server = server_for(home, listener, root_path)
        say(f"Reports and API: {address_of(listener)}{root_path}")
        server.run([listener])


@click.command()
@click.option("--out", "folder", type=click.Path(file_okay=False, path_type=Path), required=True, help="The folder.")
def report(folder: Path) -> None:
    """Write the public pages, such as those of traffic, as a static site.

    It deletes the pages and downloads that it wrote there before and that no longer apply, and no other file.
    """
    from fr_assets.cli.output import say
    from fr_assets.cli.session import Session
    from fr_assets.web.coverage import days_with_data, sources_of
    from fr_assets.web.static_site import earlier_files, write_site

    with Session() as session:
        home, catalog = session.home, session.catalog
        public = [page for page in catalog.pages if page.public]
        tables = [table for page in public for table in page.tables]
        try:
            if not days_with_data(home, tables):
                examples = " or ".join(source.example for source in sources_of(catalog, tables))
                nothing = f"Nothing is loaded for the public pages: use `fr-assets run` on files like {examples}."
                # A site whose data has all been retracted must be emptied.
                if not earlier_files(public, folder):
                    raise FrAssetsError(nothing)
                say(f"Warning: {nothing}", "yellow", stderr=True)
            pages, changed = write_site(home, catalog, public, folder)
        except OSError as error:
            place = error.filename2 or error.filename or folder
            kind = FrAssetsError if error.errno in NO_ROOM_OR_RIGHT else UsageError
            raise kind(f"Cannot write {place} ({error.strerror}): choose another --out.") from None
    if changed:
        warning = f"Warning: Left {listed(changed)}: no longer part of the site, but changed since it was written."
        say(warning, "yellow", stderr=True)
    say(f"Wrote {pages} pages. Open {folder / 'index.html'}")


COMMANDS = [serve, report]
