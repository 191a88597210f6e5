"""Commands about editors."""

import click

COMMANDS: list[click.Command] = []
