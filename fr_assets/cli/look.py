"""Commands that only read."""

import click


@click.command()
@click.option("--format", "output", type=click.Choice(["table", "json"]), default="table", show_default=True)
def status(output: str) -> None:
    """Show files and their counts, refusals, missing time slots and stale partitions."""
    import json

    from fr_assets.cli.session import Session
    from fr_assets.cli.status_view import show_status
    from fr_assets.status import status_of

    with Session() as session:
        found = status_of(session.home, session.catalog)
    if output == "json":
        click.echo(json.dumps(found, indent=2, default=str))
    else:
        show_status(found)


@click.command()
@click.argument("query")
@click.option("--db", "database", type=click.Choice(["lake", "pgehres"]), default="lake", show_default=True)
@click.option("--format", "output", type=click.Choice(["table", "csv", "json"]), default="table", show_default=True)
def sql(query: str, database: str, output: str) -> None:
    """Run one read-only query.

    The lake speaks DuckDB's SQL; SHOW TABLES lists its tables. `json` is one array of objects.
    """
    from fr_assets.cli.output import print_rows
    from fr_assets.cli.session import Session
    from fr_assets.query import query_frames

    with Session() as session:
        print_rows(query_frames(session.home, session.catalog, query, database), output)


COMMANDS = [status, sql]
