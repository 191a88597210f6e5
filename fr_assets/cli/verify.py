"""The command that compares everything thoroughly, and repairs it."""

import sys
from datetime import date

import click

from fr_assets.cli import options


@click.command()
@click.option("--from", "first", type=options.Day(), help="The first UTC day, as YYYY-MM-DD; else from the start.")
@click.option("--to", "last", type=options.Day(), help="The last UTC day, included; else to the end.")
@click.option("--repair", is_flag=True, help="Mend what the lake or the raw files allow.")
def verify(first: date | None, last: date | None, repair: bool) -> None:
    """Compare the ledger, the lake's content and every store, both ways.

    Reads every row of those days, and runs every check on them. Exits with 1 on a difference that remains.

    --repair makes the stores equal to this home's lake, so it also removes the rows of files that this home never
    loaded. A predecessor's rows are left alone.
    """
    from fr_assets.cli import summary
    from fr_assets.cli.output import say
    from fr_assets.cli.session import Session, spinner
    from fr_assets.graph.step import Report, Request
    from fr_assets.health import verify as thorough
    from fr_assets.resources.table import Days

    days = Days(first or date.min, last or date.max)
    options.check_order(days.first, days.last)
    with Session() as session:
        home, catalog = session.home, session.catalog
        if repair and not home.health.assets():
            raise click.UsageError(f"The home {home.folder} has loaded nothing, so a repair would empty the stores.")

        def compare() -> Report:
            with spinner("Verifying") as show:
                failures = thorough.verify(home, catalog, catalog.tables.values(), days, show)
            return Report(failures=failures, load_errors=catalog.load_errors)

        report = compare()
        if repair:
            mending, _ = session.execute(Request(repair=days), "verify")
            summary.show_work(mending)
            report = compare() if mending.written else report
            report.failures = list(dict.fromkeys([*mending.failures, *report.failures]))
        problems = session.follow_up(report).problems
    remaining = thorough.differences_among(problems, days)
    failed = summary.show_failures(report)
    summary.print_problems(
        [each for each in remaining if each.message not in (*report.failures, *report.load_errors)], 50
    )
    if not failed and not remaining:
        say(f"The ledger, the lake and the stores agree{' on those days' if first or last else ''}.", "green")
    if others := len(problems) - len(remaining):
        say(f"`fr-assets status` lists other problems: {others:,}.")
    sys.exit(int(failed or bool(remaining)))


COMMANDS = [verify]
