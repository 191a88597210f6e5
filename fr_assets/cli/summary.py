"""What a run did, for people."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from fr_assets.cli.output import print_table, say
from fr_assets.cli.status_view import show_list
from fr_assets.graph.built_in_checks import EVERY_FILE_RECOGNISED, NO_FILE_REFUSED
from fr_assets.graph.staleness import label
from fr_assets.graph.step import Report, Request
from fr_assets.health.look import Health
from fr_assets.health.problem import Problem, Severity
from fr_assets.home import Home
from fr_assets.ingest.names import ERROR_LOG
from fr_assets.ingest.raw_file import filename_of
from fr_assets.resources.ledger_schema import Outcome, SeenPath
from fr_assets.text.formats import plural

PROBLEMS_SHOWN = 10


def show_work(report: Report) -> None:
    for filename in report.retracted:
        say(f"Retracted {filename}.")
    for name, purged in report.purged.items():
        say(f"Purged {purged:,} rows of {name}.")
    counts = defaultdict(list)
    for file in report.loaded:
        counts[file.source].append((1, file.consumed, sum(file.ignored.values()), sum(file.invalid.values())))
    if counts:
        totals = [(source, *map(sum, zip(*files, strict=True))) for source, files in counts.items()]
        print_table(["loaded", "files", "consumed", "ignored", "invalid"], totals)
        say()
    by_table = defaultdict(list)
    for each in sorted(report.written, key=lambda each: each.table.store != "lake"):
        by_table[each.table].append(each)
    rows = []
    for table, written in by_table.items():
        first, *_, last = [label(day, table.grain) for day in sorted(each.partition for each in written * 2)]
        span = first if first == last else f"{len(written)}, {first} to {last}"
        rows.append((table.key, span, sum(each.rows for each in written)))
    if rows:
        print_table(["updated", "partitions", "rows"], rows)
        say()
    if any(file.invalid for file in report.loaded):
        say('For the invalid lines: fr-assets sql "SELECT filename, line_number, reason FROM rejected_lines"')
    for notice in dict.fromkeys(report.notices):
        say(notice, "yellow")


def show_files_left_out(home: Home, seen_paths: list[SeenPath], request: Request) -> bool:
    """Returns whether any was refused. One that matches no source counts as refused if it was given by name."""
    refused = [each for each in seen_paths if each.outcome == Outcome.REFUSED]
    unrecognised = [each for each in seen_paths if each.outcome == Outcome.UNRECOGNISED]
    refused += [each for each in unrecognised if Path(each.path) in request.paths]
    taken_out = set(home.ledger.retracted())
    accepted = [each for each in seen_paths if each.outcome == Outcome.ACCEPTED]
    retracted = [each.path for each in accepted if (each.log or filename_of(each.path)) in taken_out]
    show_list("Retracted, and left out until given to `fr-assets run` by name", retracted)
    unwanted = [each.path for each in unrecognised if each not in refused]
    show_list(
        "Matching no source, so not loaded", [each for each in unwanted if not ERROR_LOG.fullmatch(filename_of(each))]
    )
    for each in refused:
        say(f"Refused {each.path}: {each.cause}.", "red", stderr=True)
    return bool(refused)


def show_failures(report: Report) -> bool:
    for failure in (*report.load_errors, *report.failures):
        say(f"Error: {failure}", "red", stderr=True)
    return bool(report.failures or report.load_errors)


def show_problems(health: Health, report: Report, request: Request, known: Collection[str]) -> bool:
    """Shows the errors and the warnings that are news. Returns whether a table that the command covers is wrong.

    `known` are the keys of the problems that stood before the command.
    """
    said = [*report.failures, *report.load_errors, *report.notices]
    problems = [
        each
        for each in health.problems
        if each.waiting_for is None
        and each.check not in (NO_FILE_REFUSED, EVERY_FILE_RECOGNISED)
        and not any(text in each.message for text in said)
        and (request.selection is None or any(key.asset in request.selection for key in each.shown_on))
    ]
    fresh = {each.filename for each in report.loaded}
    fresh |= {f"{each.table.key} {label(each.partition, each.table.grain)}" for each in report.written}
    news = [
        each for each in problems if each.severity == Severity.ERROR or each.key not in known or each.subject in fresh
    ]
    print_problems(news)
    if report.written and len(news) < len(problems):
        say(f"`fr-assets status` lists {plural(len(problems) - len(news), 'earlier warning')}.")
    return any(each.severity == Severity.ERROR and each.shown_on for each in problems)


def print_problems(problems: list[Problem], most: int = PROBLEMS_SHOWN) -> None:
    for each in problems[:most]:
        say(f"{each.severity.title()}: {each}", "red" if each.severity == Severity.ERROR else "yellow", stderr=True)
    if len(problems) > most:
        say(f"And {len(problems) - most:,} more, which `fr-assets status` lists.", stderr=True)
