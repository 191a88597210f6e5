"""Commands about traffic."""

import click

COMMANDS: list[click.Command] = []
