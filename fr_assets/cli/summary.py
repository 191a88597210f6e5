"""What a run did, for people."""

from collections import defaultdict
from pathlib import Path

from fr_assets.cli.output import print_table, say
from fr_assets.cli.status_view import show_list
from fr_assets.graph.staleness import label
from fr_assets.graph.step import Report, Request
from fr_assets.home import Home
from fr_assets.ingest.raw_file import filename_of
from fr_assets.ingest.tables import REJECTED_LINES
from fr_assets.resources import ledger
from fr_assets.resources.ledger import FileState, Outcome, SeenPath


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
    for notice in report.notices:
        say(notice, "yellow")


def show_files_left_out(home: Home, seen_paths: list[SeenPath], request: Request) -> bool:
    """Returns whether any was refused. One that matches no source counts as refused if it was given by name."""
    refused = [each for each in seen_paths if each.outcome == Outcome.REFUSED]
    unrecognised = [each for each in seen_paths if each.outcome == Outcome.UNRECOGNISED]
    refused += [each for each in unrecognised if Path(each.path) in request.paths]
    taken_out = home.ledger.files(None, ledger.files.c.state == FileState.RETRACTED)
    accepted = [each.path for each in seen_paths if each.outcome == Outcome.ACCEPTED]
    retracted = [path for path in accepted if filename_of(path) in taken_out]
    show_list("Retracted, and left out until given to `fr-assets run` by name", retracted)
    show_list("Matching no source, so not loaded", [each.path for each in unrecognised if each not in refused])
    for each in refused:
        say(f"Refused {each.path}: {each.cause}.", "red", stderr=True)
    return bool(refused)


def show_problems(report: Report) -> bool:
    """Returns whether any is worse than a warning."""
    failed = bool(report.failures or report.load_errors)
    for finding in report.findings:
        check = finding.check
        # The warnings of `rejected_lines` are about whole files, which have been listed.
        if finding.problem and not (check.warning and check.table == REJECTED_LINES):
            kind, style = ("Warning", "yellow") if check.warning else ("Error", "red")
            say(f"{kind} from the check {check.name} of {check.table.key}: {finding.problem}", style, stderr=True)
            failed |= not check.warning
    for failure in (*report.load_errors, *report.failures):
        say(f"Error: {failure}", "red", stderr=True)
    return failed
