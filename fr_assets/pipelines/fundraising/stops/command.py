"""`fr-assets end`."""

import click


@click.command()
@click.argument("campaigns", nargs=-1)
@click.option("--all", "all_stopped", is_flag=True, help="Every campaign that has stopped, as after loading old logs.")
def end(campaigns: tuple[str, ...], all_stopped: bool) -> None:
    """Mark campaigns as ended, so that their stop is no problem.

    Names are in any letter case. A campaign that runs again later is watched again.
    """
    from fr_assets.cli.output import say
    from fr_assets.home import Home
    from fr_assets.pipelines.fundraising.stops.watch import mark_ended

    if bool(campaigns) == all_stopped:
        raise click.UsageError("Give either the names of campaigns or --all.")
    # Waits for a run that is under way, during which the table is behind its logs.
    with Home() as home, home.lake.writing():
        ended = mark_ended(home, campaigns or None)
    for campaign in ended:
        say(f"{campaign} is marked as ended. If it runs again, it is watched again.")
    if not ended:
        say("No campaign has stopped.")
