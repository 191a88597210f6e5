"""The group of all commands: the core's own, and those that pipelines bring in their `commands.py`."""

from collections.abc import Collection

import click

from fr_assets.discovery import collect_errors, find_packages, home_folder
from fr_assets.resources.errors import DeclarationError


class GroupWithPipelines(click.Group):
    """The pipelines' commands are looked for only when a name is not one of the core's, or all are listed."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted([*self.commands, *self._of_pipelines(ctx)])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return self.commands.get(cmd_name) or self._of_pipelines(ctx).get(cmd_name)

    def _of_pipelines(self, ctx: click.Context) -> dict[str, click.Command]:
        if __name__ not in ctx.meta:
            ctx.meta[__name__] = _find_commands(taken=self.commands)
        found: dict[str, click.Command] = ctx.meta[__name__]
        return found


def _find_commands(taken: Collection[str]) -> dict[str, click.Command]:
    commands: dict[str, click.Command] = {}
    errors: list[str] = []
    for package in find_packages(home_folder()):
        with collect_errors(f"commands.py of the pipeline {package.name}", package.location, errors):
            declared = {command.name: command for command in package.load("commands", "COMMANDS", ())}
            if clashes := sorted(declared.keys() & {*taken, *commands}):
                raise DeclarationError(f"the command name {clashes[0]} is taken")
            commands |= declared
    for error in errors:
        click.echo(f"Warning: {error}", err=True)
    return commands
