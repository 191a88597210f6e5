"""Data health. It shows problems, reasons and counts, and no line of any file."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from fr_assets.health.feeds import missing_slots
from fr_assets.health.files import files_left_out
from fr_assets.health.look import Health, look
from fr_assets.health.problem import Severity
from fr_assets.health.public import public_message, without_places
from fr_assets.health.totals import latest_files, lines_by_reason, totals_by_source
from fr_assets.text.formats import compact, count, moment, percent, plural
from fr_assets.web import charts
from fr_assets.web.coverage import late_files
from fr_assets.web.page import Field, Figure, Notice, Page, Section, View, total
from fr_assets.web.reader import Row

SOURCE = Field("source", "Source")
OUTCOMES = tuple(Field(name, name.title(), count) for name in ("consumed", "ignored", "invalid"))
REASONS = (Field("reason", "Reason"), Field("lines", "Lines", count), Field("sources", "Sources"))


def health(view: View) -> Health:
    # The stores may be slow to answer, and the lake need not wait for them.
    view.reader.close()
    return look(view.reader.home, view.catalog)


def problems(view: View) -> list[Row]:
    home = view.reader.home
    return [
        {
            "severity": each.severity.value,
            "subject": without_places(home, each.subject),
            "message": public_message(home, each),
        }
        for each in view.once(health).problems
    ]


def files(view: View, most: int | None = None) -> list[Row]:
    return [
        {
            "filename": record.filename,
            "source": record.source,
            "stamp": record.stamp,
            "loaded_at": record.loaded_at.replace(microsecond=0),
            "consumed": record.consumed,
            "ignored": sum(record.ignored.values()),
            "invalid": sum(record.invalid.values()),
        }
        for record in latest_files(view.reader.home.ledger, most)
    ]


def sources(view: View) -> list[Row]:
    return [
        row | {"invalid_share": row["invalid"] / (sum(row[field.name] for field in OUTCOMES) or 1)}
        for row in totals_by_source(view.reader.home.ledger)
    ]


def refused(view: View) -> list[Row]:
    """By name alone, so that the page does not show the server's folders."""
    home = view.reader.home
    return [
        {"filename": Path(each.path).name, "cause": without_places(home, each.cause or "")}
        for each in files_left_out(home, view.once(health).inbox)
    ]


def gaps(view: View) -> list[Row]:
    found = [
        {"source": source.name, "first": first, "last": last, "slots": slots}
        for source in view.catalog.sources
        for first, last, slots in missing_slots(source, view.reader.home.ledger)
    ]
    return sorted(found, key=lambda gap: str(gap["last"]), reverse=True)


def reasons(outcome: str) -> Callable[[View], list[Row]]:
    return lambda view: lines_by_reason(view.reader.home.ledger, outcome)


def headline(view: View) -> Sequence[Figure | Notice]:
    loaded, left_out, missing = view.rows(sources), len(view.rows(refused)), total(view.rows(gaps), "slots")
    consumed, ignored, invalid = (total(loaded, field.name) for field in OUTCOMES)
    lines, found = consumed + ignored + invalid, view.once(health)
    latest = max((row["last_loaded"].replace(microsecond=0) for row in loaded), default=None)
    counts = Counter(each.severity for each in found.problems)
    accepted = f"The settings ignore {plural(len(found.ignored), 'problem')}." if found.ignored else ""
    summary = " and ".join(plural(number, severity.value) for severity, number in counts.items())
    return [
        Notice(f"Needs a look: {summary}.", "bad" if counts[Severity.ERROR] else "warning", accepted, leading=True)
        if counts
        else Notice("All is well: nothing is known to be wrong, missing or behind.", "good", accepted, leading=True),
        Figure("Files loaded", count(total(loaded, "files")), f"latest {moment(latest)}" if latest else ""),
        Figure("Lines consumed", compact(consumed), f"and {compact(ignored)} ignored"),
        Figure("Lines rejected", compact(invalid), f"{percent(invalid / lines)} of all" if lines else ""),
        Figure("Files left out", count(left_out), "refused, or of no source"),
        Figure("Missing slots", count(missing), f"in {plural(len(view.rows(gaps)), 'gap')}"),
    ]


DATA_HEALTH = Page(
    "data-health",
    "Data health",
    "What is wrong, missing or behind; which files came in, and what became of their lines.",
    tables=(),
    headline=headline,
    sections=(
        Section(
            "problems",
            "Problems",
            problems,
            (
                Field("severity", "Severity", tones={"error": "bad", "warning": "warning"}),
                Field("subject", "Subject"),
                Field("message", "What is wrong"),
            ),
            note="Each stays until it is mended.",
            if_empty="None.",
            rows_shown=200,
        ),
        Section(
            "missing-slots",
            "Missing time slots",
            gaps,
            (SOURCE, Field("first", "First", moment), Field("last", "Last", moment), Field("slots", "Files", count)),
            note="A gap closes by itself when its files arrive.",
            if_empty="None.",
            half=True,
        ),
        Section(
            "late",
            "Files with late events",
            lambda view: late_files(view.reader.home, view.catalog.sources),
            (Field("filename", "File"), Field("earliest_day", "From", moment), Field("events", "Events", count)),
            note="They are counted on the day on which they happened.",
            if_empty="None.",
            half=True,
        ),
        Section(
            "refused",
            "Files refused, or matching no source",
            refused,
            (Field("filename", "File"), Field("cause", "Cause")),
            note="A refused file is tried again when it changes.",
            if_empty="None.",
            rows_shown=25,
        ),
        Section(
            "sources",
            "Files by source",
            sources,
            (
                SOURCE,
                Field("latest_stamp", "Latest file is stamped", moment),
                Field("files", "Files", count),
                *OUTCOMES,
                Field("invalid_share", "Share invalid", percent),
            ),
            if_empty="No file is loaded.",
            rows_shown=100,
        ),
        Section(
            "rejected",
            "Rejected lines by reason",
            reasons("invalid"),
            REASONS,
            [charts.ranking("reason", "lines", "Lines", charts.RED)],
            note="The lines themselves are private, in the lake table rejected_lines.",
            if_empty="None.",
            half=True,
            folded=True,
            rows_shown=100,
        ),
        Section(
            "ignored",
            "Ignored lines by reason",
            reasons("ignored"),
            REASONS,
            [charts.ranking("reason", "lines", "Lines", charts.GREY)],
            note="Valid lines that are not meant to count.",
            if_empty="None.",
            half=True,
            folded=True,
            rows_shown=100,
        ),
        Section(
            "files",
            "Files loaded",
            files,
            (Field("filename", "File"), SOURCE, Field("loaded_at", "Loaded", moment), *OUTCOMES),
            note="The latest load first.",
            if_empty="No file is loaded.",
            first_rows=lambda view, most: (files(view, most), total(view.rows(sources), "files")),
        ),
    ),
)
