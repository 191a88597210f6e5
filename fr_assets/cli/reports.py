"""Commands that show reports."""

import click

COMMANDS: list[click.Command] = []
