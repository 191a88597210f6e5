"""Decides which days to export, and writes their folders."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path

from fr_assets.graph.staleness import label
from fr_assets.graph.step import Request
from fr_assets.home import Home
from fr_assets.pipelines.traffic import tables
from fr_assets.pipelines.traffic.assets import STEPS
from fr_assets.pipelines.traffic.export import daily, monthly
from fr_assets.pipelines.traffic.export.report_card import REPORT_CARD
from fr_assets.pipelines.traffic.export.writing import fetch, sql
from fr_assets.resources import duck
from fr_assets.resources.errors import FrAssetsError
from fr_assets.resources.table import Days, Grain
from fr_assets.text.sentences import listed

READY = "#Ready"
DAY = timedelta(days=1)
# Two files at most this far apart count as consecutive, whatever the dates in their names.
ROTATION_PAUSE = timedelta(minutes=5)
READ = (tables.REQUESTS, tables.PRIVATE_REQUESTS, *(step.table for step in STEPS))

LOG_FILES = """
CREATE TEMP TABLE log_files AS
SELECT filename, from_edits_log, sample_rate, min(first_time) AS first_time, max(last_time) AS last_time,
    list(day) AS days
FROM request_log_spans GROUP BY ALL
"""


@dataclass(frozen=True)
class LogFile:
    filename: str
    from_edits_log: bool
    sample_rate: int
    first_time: datetime
    last_time: datetime
    days: list[date]

    @property
    def rotated(self) -> date:
        """The name of an access log, or of a topic's file, does not tell."""
        named = re.search(r"\.log-(\d{8})$", self.filename)
        return date.fromisoformat(named[1]) if named else self.last_time.date()


def export(home: Home, days: Days, out: Path, force: bool = False) -> Iterator[str]:
    """Writes the files, and yields a message for each thing written or skipped."""
    with home.duckdb.cursor() as cursor:
        cursor.execute(sql("macros").text)
        with _reading(home, cursor, Days()):
            cursor.execute(LOG_FILES)
        logs = [LogFile(*row) for row in fetch(cursor, "FROM log_files")]
        logs.sort(key=lambda log: (log.rotated, log.first_time))
        logged = sorted({day for log in logs for day in log.days if day in days})
        has_counts = bool(home.lake.files(tables.PROJECT_VIEWS_MONTHLY))
        _require_fresh(home, days)
        if not logged and not has_counts:
            raise FrAssetsError(f"No request log covers {_named(days)}: `fr-assets status` lists the loaded files.")

        yield from _remove_expired(home, out)
        for day in logged:
            if (_folder(out, day) / READY).exists() and not force:
                yield f"{day}: skipped, since it has {READY}. -f writes it again."
            else:
                yield from _export_day(home, cursor, day, _folder(out, day), logs)
        if without := {days.first + n * DAY for n in range((days.last - days.first).days + 1)} - set(logged):
            yield f"No request log covers {f'{len(without):,} of the days' if logged else _named(days)}."
        # The old scripts may have written these folders, and there is no log to recreate them from.
        if orphans := sorted(day for day in without if _folder(out, day).exists()):
            yield (
                f"Left the folders of {listed(orphans)} as they are, though no loaded log covers them. "
                "If you retracted their logs, delete those folders, or load the right logs and export with -f."
            )

        for month in dict.fromkeys(map(Grain.MONTH.partition_of, logged)):
            with _reading(home, cursor, Days(month, month).widened_to(Grain.MONTH)):
                for each in monthly.OF_A_MONTH:
                    each.write(cursor, out / f"{month:%Y-%m}")
        with _reading(home, cursor, Days()):
            cursor.execute(sql("country_counts").text)
            overall = [*(monthly.OF_ALL_MONTHS if logs else ()), *(REPORT_CARD if has_counts else ())]
            for each in overall:
                each.write(cursor, out)
        yield f"Wrote {len(overall)} files of all months to {out}" + (", with the Report Card." if has_counts else ".")


@contextmanager
def _reading(home: Home, cursor: duck.Connection, days: Days) -> Iterator[None]:
    """Attaches those days of the tables. Line-level tables are large, so they are attached only for a single day."""
    large = (tables.REQUESTS, tables.PRIVATE_REQUESTS, tables.REPEAT_EDITS)
    with home.lake.pinning():
        with home.lake.reading():
            for table in READ:
                if days.first == days.last or table not in large:
                    duck.attach(cursor, table, home.lake.files(table, days))
            # A run may have loaded a file since the export began.
            if days.first == days.last:
                _require_fresh(home, days)
        yield


def _require_fresh(home: Home, days: Days) -> None:
    """Raises if a table is stale, since a day exported from it would be marked ready and never corrected."""
    for step in STEPS:
        grain = step.table.grain
        first, last = label(days.first, grain), label(days.last, grain)
        if behind := [name for name in step.stale(home, Request()) if first <= name <= last]:
            raise FrAssetsError(
                f"{step.table.name} is not up to date for {listed(behind)}: finish `fr-assets run`, then export again."
            )


def _export_day(home: Home, cursor: duck.Connection, day: date, folder: Path, logs: list[LogFile]) -> Iterator[str]:
    sampled = [log for log in logs if day in log.days and not log.from_edits_log]
    edits = [log for log in logs if day in log.days and log.from_edits_log]
    with _reading(home, cursor, Days(day, day)):
        (folder / READY).unlink(missing_ok=True)
        purged = day in home.ledger.purged_partitions(tables.PRIVATE_REQUESTS)
        comment = _comment(day, sampled)
        daily.SAVES.write(cursor, folder / "public", _comment(day, edits or sampled))
        for each in daily.PUBLIC if sampled else ():
            each.write(cursor, folder / "public", comment)
        for each in daily.BESIDE_PUBLIC if sampled else ():
            each.write(cursor, folder, comment)
        for each in () if purged else daily.PRIVATE:
            each.write(cursor, folder / "private", comment, private=True)

    partial = [
        kind
        for kind, of_day in (("sampled", sampled), ("edits", edits))
        if of_day and not _spans_day([log for log in logs if log.from_edits_log == of_day[0].from_edits_log], day)
    ]
    if partial:
        yield f"{day}: written, but not {READY}, since its {' and '.join(partial)} logs do not span both midnights."
    elif not sampled:
        yield f"{day}: its saves are written, but it is not {READY}, since it has no sampled log."
    else:
        (folder / READY).write_text(f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}\n")
        yield f"{day}: written to {folder}."
    if purged:
        yield f"{day}: no private files, since its addresses and referers are past retention and were purged."


def _spans_day(logs: Sequence[LogFile], day: date) -> bool:
    """True if an unbroken sequence of the sorted logs covers the day from midnight to midnight."""
    runs: list[list[LogFile]] = []
    for log in logs:
        previous = runs[-1][-1] if runs else None
        if previous and (
            log.rotated - previous.rotated <= DAY or log.first_time - previous.last_time <= ROTATION_PAUSE
        ):
            runs[-1].append(log)
        else:
            runs.append([log])
    start = datetime.combine(day, time())
    return any(
        min(log.first_time for log in run) <= start and max(log.last_time for log in run) >= start + DAY for run in runs
    )


def _remove_expired(home: Home, out: Path) -> Iterator[str]:
    """Deletes the private files of days whose private rows have been purged."""
    removed = set()
    for day in sorted(home.ledger.purged_partitions(tables.PRIVATE_REQUESTS)):
        for each in daily.PRIVATE:
            if (path := _folder(out, day) / "private" / each.name).exists():
                path.unlink()
                removed.add(day)
    if removed:
        yield f"Removed the private files of {listed(sorted(removed))}, which are past retention."


def _comment(day: date, logs: Sequence[LogFile]) -> str:
    rates = " or ".join(map(str, sorted({log.sample_rate for log in logs}))) or "1"
    return f"# Data from {day}T00:00:00 till {day + DAY}T00:00:00 - counts are log lines: 1 means {rates}"


def _folder(out: Path, day: date) -> Path:
    return out / f"{day:%Y-%m}" / day.isoformat()


def _named(days: Days) -> str:
    return str(days.first) if days.first == days.last else f"{days.first} to {days.last}"
