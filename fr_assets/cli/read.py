"""Commands that only read."""

import shutil
import sys

import click


@click.command()
@click.option("--format", "output", type=click.Choice(["table", "json"]), default="table", show_default=True)
@click.option("--check", is_flag=True, help="Exit with 1 while there is a problem.")
def status(output: str, check: bool) -> None:
    """Show the files with their counts, and all that is wrong, missing or behind."""
    import json

    from fr_assets.cli.session import Session
    from fr_assets.cli.status_view import show_status
    from fr_assets.health.status import status_of

    with Session() as session:
        if output == "json":
            found = status_of(session.home, session.catalog)
            click.echo(json.dumps(found, indent=2, default=str))
            has_problems = bool(found["problems"])
        else:
            has_problems = show_status(session.home, session.catalog)
    sys.exit(int(check and has_problems))


@click.command()
@click.argument("query", required=False)
@click.option("--db", "database", type=click.Choice(["lake", "pgehres"]), default="lake", show_default=True)
@click.option(
    "--format", "output", type=click.Choice(["table", "csv", "json", "parquet"]), default="table", show_default=True
)
def sql(query: str | None, database: str, output: str) -> None:
    """Run one read-only query. Without QUERY, or with -, it is read from standard input.

    The lake speaks DuckDB's SQL; SHOW TABLES lists its tables. pgehres speaks MySQL's SQL when FR_MYSQL_URL is set,
    and otherwise SQLite's.

    `json` is one array of objects. For a file, redirect the output:

    \b
        fr-assets sql --format parquet < query.sql > result.parquet
    """
    from fr_assets.cli.output import print_rows, say
    from fr_assets.cli.session import Session
    from fr_assets.query.statements import query_frames, write_parquet

    if query is None and sys.stdin.isatty():
        raise click.UsageError("Give a QUERY, or pass one on standard input.")
    if output == "parquet" and sys.stdout.isatty():
        raise click.UsageError("Parquet is not for a terminal: add > result.parquet")
    if query is None or query == "-":
        query = sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")
    with Session() as session:
        for error in session.catalog.load_errors:
            say(f"Warning: {error}", "yellow", stderr=True)
        if output == "parquet":
            with write_parquet(session.home, session.catalog, query, database).open("rb") as file:
                shutil.copyfileobj(file, sys.stdout.buffer)
        else:
            print_rows(query_frames(session.home, session.catalog, query, database), output)


COMMANDS = [status, sql]
