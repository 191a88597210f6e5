"""Starting a pipeline of one's own."""

import click


@click.command()
@click.argument("name")
def new(name: str) -> None:
    """Write a small working pipeline into the home, to make your own.

    It goes into FR_HOME/pipelines/NAME, and a sample file into the inbox. After `run`, the tables NAME and NAME_daily
    have rows, and the page /NAME shows them.
    """
    from fr_assets.catalog.scaffold import write_pipeline
    from fr_assets.cli.output import say
    from fr_assets.home import Home

    with Home() as home:
        folder, sample = write_pipeline(home, name)
    say(f"Wrote the pipeline {folder}; start at its assets.py.")
    say(f"Wrote the sample file {sample}")
    say(f'Next: fr-assets run, and then fr-assets sql "SELECT * FROM {name}_daily"')


COMMANDS = [new]
