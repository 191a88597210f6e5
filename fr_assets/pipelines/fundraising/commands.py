"""Commands for fundraisers."""

from datetime import date

import click

from fr_assets.cli.options import Day, check_order


@click.command()
@click.argument("campaign")
@click.option("--control", help="The banner to compare with. Default: the one named cnt, ctrl or control.")
@click.option("--country", help="Only this country, as a code such as US.")
@click.option("--from", "first", type=Day(), help="The first UTC day, as YYYY-MM-DD.")
@click.option("--to", "last", type=Day(), help="The last UTC day, included.")
@click.option("--format", "output", type=click.Choice(["table", "csv", "json"]), default="table", show_default=True)
def compare(
    campaign: str, control: str | None, country: str | None, first: date | None, last: date | None, output: str
) -> None:
    """Test each banner of a campaign against the control.

    Gives gifts and amount per thousand impressions, the lift with its 95% interval, and a verdict.
    """
    from fr_assets.home import Home
    from fr_assets.pipelines.fundraising.comparison.terminal import print_test
    from fr_assets.pipelines.fundraising.comparison.verdicts import find_test
    from fr_assets.resources.table import Days

    days = Days(first or date.min, last or date.max)
    check_order(days.first, days.last)
    with Home() as home:
        print_test(find_test(home, campaign, control, country, days), output)


COMMANDS = [compare]
