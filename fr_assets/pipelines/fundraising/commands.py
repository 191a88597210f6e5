"""Commands for fundraisers."""

from contextlib import suppress
from datetime import date

import click

from fr_assets.cli.options import Day
from fr_assets.pipelines.fundraising.privacy.command import forget
from fr_assets.pipelines.fundraising.stops.command import end
from fr_assets.text.formats import moment
from fr_assets.text.moments import HOUR, parse_moment


class DayOrHour(Day):
    name = "day or hour"

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> date:
        with suppress(click.BadParameter):
            return super().convert(value, param, ctx)
        try:
            return parse_moment(str(value), HOUR)
        except ValueError:
            self.fail(f"{value} is not a day such as 2025-12-02, or an hour such as 2025-12-02T14.", param, ctx)


@click.command()
@click.argument("campaign")
@click.option("--control", help="The banner to compare with. Default: the one named cnt, ctrl or control.")
@click.option("--country", help="Only this country, as a code such as US.")
@click.option("--language", help="Only this language, as a code such as en.")
@click.option("--from", "first", type=DayOrHour(), help="The first UTC day or hour: 2025-12-02, or 2025-12-02T14.")
@click.option("--to", "last", type=DayOrHour(), help="The last UTC day or hour, included.")
@click.option(
    "--method",
    type=click.Choice(["fixed", "sequential"]),
    default="fixed",
    show_default=True,
    help="fixed is for one look at a finished test; sequential stays valid however often you look.",
)
@click.option("--format", "output", type=click.Choice(["table", "csv", "json"]), default="table", show_default=True)
def compare(
    campaign: str,
    control: str | None,
    country: str | None,
    language: str | None,
    first: date | None,
    last: date | None,
    method: str,
    output: str,
) -> None:
    """Test each banner of a campaign against the control.

    Gives gifts and amount per thousand impressions, the lift with its 95% interval, and a verdict. Banners are compared
    within the hours and countries in which both ran.
    """
    from fr_assets.home import Home
    from fr_assets.pipelines.fundraising.comparison.selection import find_test
    from fr_assets.pipelines.fundraising.comparison.statistics import Method
    from fr_assets.pipelines.fundraising.comparison.terminal import print_test
    from fr_assets.pipelines.fundraising.exports import UNDER_A_LANGUAGE
    from fr_assets.web.reader import Span

    span = Span.between(first, last, HOUR)
    if first and last and span.first > span.last:
        raise click.UsageError(f"--from {moment(first)} is after --to {moment(last)}.")
    filters = {column: value for column, value in (("country", country), ("language", language)) if value}
    with Home() as home:
        print_test(find_test(home, campaign, control, filters, span, Method(method)), output)
    if language:
        click.echo(UNDER_A_LANGUAGE, err=True)


COMMANDS = [compare, end, forget]
