"""The checks that every table and source has. Their results come from the health record, and run no query."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from fr_assets.ingest.source import Source
from fr_assets.ingest.tables import REJECTED_LINES
from fr_assets.resources.table import Table

NOT_BEHIND = "not_behind"
FILES_MATCH_LEDGER = "files_match_ledger"
MATCHES_LAKE = "matches_lake"
ONE_HOME_WRITES = "one_home_writes"
NO_FILE_REFUSED = "no_file_refused"
EVERY_FILE_RECOGNISED = "every_file_recognised"
NO_DUPLICATE_FILES = "no_duplicate_files"
LINES_ADD_UP = "lines_add_up"
FEW_INVALID_LINES = "few_invalid_lines"
NO_MISSING_SLOTS = "no_missing_slots"
FEED_DELIVERS = "feed_delivers"

# Kinds of stored findings that show under one of the checks above.
FAILED_STEP = "failed step"
FROZEN = "frozen"
LEFTOVER_FILE = "leftover file"
FOREIGN_FILE = "foreign file"

DESCRIPTIONS = {
    NOT_BEHIND: "It can be written, and has all that its inputs and rules give.",
    FILES_MATCH_LEDGER: "The Parquet files in its folder are those in the ledger, unaltered.",
    MATCHES_LAKE: "`verify`, which Execute also runs, found no row that differs from the lake.",
    ONE_HOME_WRITES: "The store holds nothing from fr-assets that this home did not write.",
    NO_FILE_REFUSED: "No file that is present was refused as damaged, half-written or misnamed.",
    EVERY_FILE_RECOGNISED: "The name of every file that is present matches a source.",
    NO_DUPLICATE_FILES: "No two files have the same dated events.",
    LINES_ADD_UP: "In each file, the lines that were read are the consumed, the ignored and the invalid together.",
    FEW_INVALID_LINES: "No file has a larger share of invalid lines than the setting `max_invalid_share`.",
    NO_MISSING_SLOTS: "Between a source's first file and its last, every time slot has a file.",
    FEED_DELIVERS: "Once files have come on time, they keep coming, and are not all empty.",
}


@dataclass(frozen=True)
class CheckKey:
    asset: str
    name: str

    def __str__(self) -> str:
        return f"{self.name} of {self.asset}"


def built_in_checks(tables: Iterable[Table], sources: Sequence[Source]) -> list[CheckKey]:
    return list(dict.fromkeys(_built_in_checks(tables, sources)))


def _built_in_checks(tables: Iterable[Table], sources: Sequence[Source]) -> Iterator[CheckKey]:
    for source in sources:
        for name in (NO_FILE_REFUSED, NO_DUPLICATE_FILES, LINES_ADD_UP, FEW_INVALID_LINES):
            yield from of_source(source, name)
        for name in (NO_MISSING_SLOTS, FEED_DELIVERS) if source.slot else ():
            yield from of_source(source, name)
    for table in tables:
        names = [NOT_BEHIND, FILES_MATCH_LEDGER] if table.store == "lake" else [NOT_BEHIND, MATCHES_LAKE]
        names += [NO_FILE_REFUSED, EVERY_FILE_RECOGNISED] if table == REJECTED_LINES else []
        names += [] if table.store == "lake" else [ONE_HOME_WRITES]
        yield from (CheckKey(table.key, name) for name in names)


def of_source(source: Source, name: str) -> tuple[CheckKey, ...]:
    """A problem of raw files shows on the source's first table, and one of their delivery also on the source."""
    on_table = CheckKey(next(iter(source.outputs)).key, name)
    return (on_table, CheckKey(source.key, name)) if name in (NO_FILE_REFUSED, FEED_DELIVERS) else (on_table,)
