"""Running backtrack tasks."""

import click

COMMANDS: list[click.Command] = []
