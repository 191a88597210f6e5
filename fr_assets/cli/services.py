"""Commands that start servers."""

import click

from fr_assets.cli import options


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True, help="The Dagster UI's port.")
@click.option("--pages-port", type=click.IntRange(1, 65535), help="The reports' port; else the next that is free.")
@options.root_path
def up(port: int, pages_port: int | None, root_path: str) -> None:
    """Start the Dagster UI, the sensors and the report pages, on loopback.

    From then on, files that are put in the inbox are loaded by themselves. Ctrl-C stops it.
    """
    from fr_assets.cli.up import run_services
    from fr_assets.home import Home

    with Home() as home:
        run_services(home, port, pages_port, root_path)


COMMANDS = [up]
