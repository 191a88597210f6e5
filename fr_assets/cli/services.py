"""Commands that start servers."""

import click


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True, help="The Dagster UI's port.")
def up(port: int) -> None:
    """Start the Dagster UI and the sensors, on loopback.

    From then on, files that are put in the inbox are loaded by themselves. Ctrl-C stops it.
    """
    from fr_assets.cli.up import run_services
    from fr_assets.home import Home

    with Home() as home:
        run_services(home, port)


COMMANDS = [up]
