"""The command line. Commands import what they need when they run, so that `--help` answers at once."""

import atexit
import gc
import sys

import click

from fr_assets.cli import load, migrate, new, read, reports, services, verify
from fr_assets.cli.file_errors import NO_ROOM_OR_RIGHT, WRONG_PATH
from fr_assets.cli.group import GroupWithPipelines
from fr_assets.resources.errors import FrAssetsError, UsageError


@click.group(cls=GroupWithPipelines, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(package_name="fr-assets")
def cli() -> None:
    """Turns Wikimedia-style log files into tables that people can trust.

    State lives under FR_HOME (default ./fr-home), where fr-assets.toml lists the settings. FR_MYSQL_URL and
    FR_CASSANDRA_URL switch from the embedded stores to real servers. To see it work: fr-assets demo

    Exit status: 0 done, 1 something was refused or failed, 2 wrong usage or settings.
    """


for module in (load, read, verify, services, migrate, new, reports):
    for command in module.COMMANDS:
        cli.add_command(command)


def main() -> None:
    # Importing Dagster makes 400,000 objects that stay; collecting as often as usual costs a tenth of a short run.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    try:
        cli()
    except FrAssetsError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        if error.errno not in (*NO_ROOM_OR_RIGHT, *WRONG_PATH):
            raise
        click.echo(f"Error: {error.strerror}: {error.filename or 'the home'}.", err=True)
        sys.exit(1)
