"""Commands that show reports."""

from contextlib import suppress

import click


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on. There is no login.")
def serve(port: int, host: str) -> None:
    """Serve the report pages and the editor metrics API. Ctrl-C stops it."""
    from fr_assets.cli.output import say
    from fr_assets.home import Home
    from fr_assets.web.server import address_of, listen, server_for

    with Home() as home, listen(host, port) as listener, suppress(KeyboardInterrupt):
        server = server_for(home, listener)
        say(f"Reports and API: {address_of(listener)}")
        server.run([listener])


COMMANDS = [serve]
