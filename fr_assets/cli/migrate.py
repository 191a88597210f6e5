"""Creating, upgrading and adopting the stores."""

import click

COMMANDS: list[click.Command] = []
