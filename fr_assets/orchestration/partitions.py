"""The partitions that Dagster shows: those around the data, so that an empty past is neither missing nor backfilled."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import cache
from typing import Any

import dagster as dg
import sqlalchemy as sa

from fr_assets.catalog.catalog import Catalog
from fr_assets.home import Home
from fr_assets.ingest.names import source_meant_for
from fr_assets.ingest.raw_file import filename_of
from fr_assets.resources import ledger_schema
from fr_assets.resources.errors import FrAssetsError
from fr_assets.resources.ledger_schema import Outcome
from fr_assets.resources.sql import fingerprint
from fr_assets.resources.table import Grain

# While the newest data is as recent as this, the partitions go on with the calendar.
RECENT = timedelta(days=31)
# In the instance's folder. It changes when the definitions have other partitions than the data, and `up` then reloads.
OUTGROWN_FILE = ".partitions"


@dataclass(frozen=True)
class Span:
    """Whole months, since Dagster fails a monthly asset that reads a daily one which lacks some of its days."""

    first: date
    # None while the data is recent.
    last: date | None = None


# By the name of a pipeline, and by grain.
Spans = dict[tuple[str, Grain], Span]


def data_spans(home: Home, catalog: Catalog) -> Spans:
    """A pipeline's tables of one grain share their partitions, which lets Dagster run them together."""
    today = datetime.now(UTC).date()
    days: dict[tuple[str, Grain], list[date]] = defaultdict(list)
    undated = set()
    with suppress(FrAssetsError):  # the health record says why; the definitions must still load
        for key, day in _days_of_tables(home, catalog):
            pipeline, table = catalog.pipeline_of.get(key), catalog.tables.get(key)
            if not pipeline or not table or table.grain is Grain.WHOLE:
                continue
            if day is None:
                undated.add(pipeline.name)
            # A day's month is a partition of the monthly tables, but not the other way round.
            for grain in {table.grain, Grain.MONTH}:
                days[pipeline.name, grain] += [day] if day else []
    spans: Spans = {}
    for pipeline in catalog.pipelines:
        # Until a first file without a date in its name is read, its events may be of any day.
        guess = [pipeline.first_day, today] if pipeline.name in undated else [today]
        for grain in (Grain.DAY, Grain.MONTH):
            known = days[pipeline.name, grain] or guess
            first, last = Grain.MONTH.partition_of(min(*known, today)), max(known)
            spans[pipeline.name, grain] = Span(first, Grain.MONTH.last_day(last) if last < today - RECENT else None)
    return spans


def note_if_outgrown(home: Home, catalog: Catalog, defined: Spans) -> None:
    file, current = home.folder / "dagster" / OUTGROWN_FILE, data_spans(home, catalog)
    text = fingerprint(defined, current)
    if current != defined and file.parent.is_dir() and not (file.exists() and file.read_text() == text):
        file.write_text(text)


def _days_of_tables(home: Home, catalog: Catalog) -> Iterator[tuple[str, date | None]]:
    """The first and last days of each table and of its files' stamps; None for a new file that has no stamp."""
    held, files = ledger_schema.partitions.c, ledger_schema.files.c
    for key, *ends in _ends(home, catalog.tables, held.table_name, held.partition, held.partition > date.min):
        yield from ((key, day) for day in ends if day)
    first_table = {source.name: next(iter(source.outputs)).key for source in catalog.sources}
    for name, *ends in _ends(home, first_table, files.source, files.stamp, files.stamp.is_not(None)):
        yield from ((first_table[name], stamp.date()) for stamp in ends if stamp)
    listing = catalog.ingest.listing(home)
    filenames = set(map(filename_of, listing.unmarked))
    seen = home.ledger.seen_at([*listing.paths_named(filenames), *listing.gone])
    outcomes = {filename_of(path): each.outcome for path, each in seen.items()}
    for filename in filenames:
        if outcomes.get(filename) in (None, Outcome.REFUSED):
            source, facts = source_meant_for(filename, catalog.sources)
            if source and (facts.stamp or filename not in outcomes):
                yield first_table[source.name], facts.stamp.date() if facts.stamp else None


def _ends(
    home: Home, names: Iterable[str], key: sa.Column[Any], value: sa.Column[Any], condition: sa.ColumnElement[bool]
) -> Sequence[Sequence[Any]]:
    """Each name with its least and greatest value. SQLite finds these in an index only if each has its own subquery."""
    name = sa.func.json_each(json.dumps(list(names))).table_valued("value").c.value
    ends = (sa.select(end(value)).where(key == name, condition).scalar_subquery() for end in (sa.func.min, sa.func.max))
    return home.ledger.select(sa.select(name, *ends))


def partitions_of_table(catalog: Catalog, spans: Spans, key: str) -> dg.PartitionsDefinition[str] | None:
    pipeline, grain = catalog.pipeline_of.get(key), catalog.tables[key].grain
    return _partitions(grain, spans[pipeline.name, grain]) if pipeline and grain is not Grain.WHOLE else None


@cache
def _partitions(grain: Grain, span: Span) -> dg.PartitionsDefinition[str]:
    """The open day and month are included, and so is tomorrow, where a clock that is ahead puts its events."""
    start = span.first.isoformat()
    end = (span.last + timedelta(days=1)).isoformat() if span.last else None
    if grain is Grain.DAY:
        return dg.DailyPartitionsDefinition(start, end, end_offset=0 if end else 2)
    return dg.MonthlyPartitionsDefinition(start, end, end_offset=0 if end else 1)
