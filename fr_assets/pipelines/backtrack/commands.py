"""Running backtrack tasks."""

import copy
import sys
from datetime import UTC, datetime, time

import click

from fr_assets.cli.options import Day


class ReferenceTime(click.ParamType[datetime]):
    name = "day"

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> datetime:
        day, _, clock = str(value).strip().replace("T", " ").partition(" ")
        try:
            moment = datetime.combine(Day().convert(day, param, ctx), time.fromisoformat(clock or "00:00"))
            return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
        except (ValueError, OverflowError):
            self.fail(f"{value} is not a time such as '2025-12-02 15:13:23'.", param, ctx)


@click.command("user_event_import", options_metavar="-conf GLOB [OPTIONS]")
@click.option(
    "-conf",
    "--conf",
    "patterns",
    multiple=True,
    required=True,
    metavar="GLOB",
    help="A task file, a folder of them or a wildcard; more may follow.",
)
@click.argument("more", nargs=-1, metavar="[GLOB]...")
@click.option(
    "--date",
    "reference",
    type=ReferenceTime(),
    help="The UTC time for macros and CURRENT_DATE: YYYY-MM-DD, with or without HH:MM:SS. The default is now.",
)
@click.option("--dry-run", is_flag=True, help="Run the queries and count their rows, and store nothing.")
def user_event_import(
    patterns: tuple[str, ...], more: tuple[str, ...], reference: datetime | None, dry_run: bool
) -> None:
    """Run backtrack tasks: SQL whose rows become events or user properties.

    A run replaces what a task of the same file name and appid wrote for the same date. Tasks in FR_HOME/backtrack
    also run by themselves.
    """
    from fr_assets.pipelines.backtrack.run_once import run_import

    moment = reference or datetime.now(UTC).replace(tzinfo=None)
    moment = moment.replace(microsecond=moment.microsecond // 1000 * 1000)
    sys.exit(run_import([*patterns, *more], moment, dry_run))


backtrack = copy.copy(user_event_import)
backtrack.name, backtrack.help = "backtrack", "Another name for user_event_import."

COMMANDS = [user_event_import, backtrack]
