"""Commands about traffic."""

import re
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import click

from fr_assets.cli.options import Day
from fr_assets.resources.errors import FrAssetsError

DAY = r"(\d{4}[/-]\d\d?[/-]\d\d?|\d{8})"


class DayRange(click.ParamType[tuple[date, date]]):
    name = "days"

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> tuple[date, date]:
        text = str(value).strip()
        if ago := re.fullmatch(r"-?(\d{1,4})(?:-(\d{1,4}))?", text):
            days = [datetime.now(UTC).date() - timedelta(days=int(each)) for each in ago.groups() if each]
            return min(days), max(days)
        if not (match := re.fullmatch(f"{DAY}(?:-{DAY})?", text)):
            self.fail(f"{value} is neither days such as 2025/12/01-2025/12/07, nor days ago such as 1-7.", param, ctx)
        first, last = (Day().convert(each or match[1], param, ctx) for each in match.groups())
        if first > last:
            self.fail(f"{first} is after {last}.", param, ctx)
        return first, last


@click.group()
def traffic() -> None:
    """Traffic reports from request logs and hourly counts."""


@traffic.command()
@click.option("-d", "--days", type=DayRange(), required=True, help="yyyy/mm/dd[-yyyy/mm/dd], or days ago: 1-7.")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), required=True, help="The folder to write to.")
@click.option("-f", "--force", is_flag=True, help="Also write the days that have #Ready.")
def export(days: tuple[date, date], out: Path, force: bool) -> None:
    """Write the Wikistats CSV files of some days, the monthly files and the Report Card.

    It reads the lake, so load the logs with `fr-assets run` first. Never publish the folders named `private`.
    """
    from fr_assets.cli.output import say
    from fr_assets.home import Home
    from fr_assets.pipelines.traffic.export import exporter
    from fr_assets.resources.table import Days

    with Home() as home:
        try:
            for sentence in exporter.export(home, Days(*days), out, force):
                say(sentence)
        except OSError as error:
            raise FrAssetsError(f"Cannot write {error.filename or out}: {error.strerror}.") from None


COMMANDS: list[click.Command] = [traffic]
