"""The state of a home, for people."""

from collections.abc import Callable, Sequence
from typing import Any

from fr_assets.catalog.catalog import Catalog
from fr_assets.cli.output import print_table, say
from fr_assets.health.look import look
from fr_assets.health.problem import Severity
from fr_assets.health.totals import OUTCOMES, latest_files, lines_by_reason, totals_by_source
from fr_assets.home import Home
from fr_assets.resources.ledger import Ledger

MOST = 50
LATEST_FILES = 10


def show_status(home: Home, catalog: Catalog) -> bool:
    """Returns whether there is a problem."""
    totals, health = totals_by_source(home.ledger), look(home, catalog)
    places = {"inbox": home.inbox, "pgehres": home.pgehres.description, "cassandra": home.serving.description}
    for name, place in places.items():
        say(f"{name:<10} {place}")
    say()
    if totals:
        _show_files(home.ledger, totals)
    else:
        say("No file is loaded. Put log files in the inbox and use `fr-assets run`, or try `fr-assets demo`.")
    show_list("Retracted", home.ledger.retracted())
    for severity, style in ((Severity.ERROR, "red"), (Severity.WARNING, "yellow")):
        problems = [each for each in health.problems if each.severity == severity]
        show_list(f"{severity.title()}s", problems, lambda each: f"{each.subject}: {each.message}", style)
    show_list("Ignored by the settings", health.ignored, lambda each: each.subject)
    if totals and not health.problems:
        say()
        say("Every table is up to date.", "green")
    return bool(health.problems)


def show_list(title: str, items: Sequence[Any], line: Callable[[Any], str] = str, style: str = "bold") -> None:
    if items:
        say()
        say(f"{title} ({len(items):,}):", style)
        for item in items[:MOST]:
            say(f"  {line(item)}")
        if len(items) > MOST:
            say(f"  and {len(items) - MOST:,} more, which `fr-assets status --format json` lists")


def _show_files(ledger: Ledger, totals: list[dict[str, Any]]) -> None:
    columns = ["source", "files", *OUTCOMES]
    print_table(columns, [tuple(row[name] for name in columns) for row in totals])
    say()
    latest = [
        (each.filename, each.consumed, sum(each.ignored.values()), sum(each.invalid.values()))
        for each in reversed(latest_files(ledger, LATEST_FILES))
    ]
    print_table(["latest files", *OUTCOMES], latest)
    for outcome in ("ignored", "invalid"):
        reasons = lines_by_reason(ledger, outcome)
        show_list(f"Reasons for {outcome} lines", reasons, lambda row: f"{row['lines']:>10,}  {row['reason']}")
