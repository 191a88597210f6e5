"""Running a source's rules over a batch of files: one outcome for each line, and pieces for the lake."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from pathlib import Path

import duckdb
import pyarrow as pa

from fr_assets.ingest.growth import GrowthNote, LoadedPrefix
from fr_assets.ingest.lines import UNFINISHED
from fr_assets.ingest.log_head import RotatedMeanwhile, open_log
from fr_assets.ingest.raw_file import Refused
from fr_assets.ingest.source import MACROS, NameFacts, Source
from fr_assets.ingest.tables import REJECTED_LINES
from fr_assets.resources import duck
from fr_assets.resources.allocator import reuse_large_buffers
from fr_assets.resources.minutes import DIGEST_RANGE
from fr_assets.resources.piece_files import StagedPiece
from fr_assets.resources.sql import quote_name

DUPLICATE = "duplicate"
# How the reason ends that the macro `bad_time` gives for a time beyond this allowance.
IN_THE_FUTURE = "is over a day in the future"
CLOCK_ALLOWANCE = timedelta(days=1)

# Per-file values are looked up in lists: in a join, the optimiser might hold the whole stream as the build side.
LINES = """
SELECT *, struct_pack(file, line_number, line, problem) AS origin,
    ($filenames::VARCHAR[])[file + 1] AS filename,
    ($stamps::TIMESTAMP[])[file + 1] AS stamp,
    ($sample_rates::INTEGER[])[file + 1] AS sample_rate
FROM ({reader})
"""

# The text of a line is kept only if the line is invalid.
JUDGE = """
CREATE TEMP TABLE judged AS
WITH lines AS ({lines})
SELECT origin.file AS file, origin.line_number AS line_number,
    coalesce(origin.problem, invalid) AS invalid,
    CASE WHEN coalesce(origin.problem, invalid) IS NOT NULL THEN origin.line END AS rejected_line,
    CAST(ignored AS VARCHAR) AS ignored,
    * EXCLUDE (origin, invalid, ignored)
FROM ({query})
"""

IGNORE_UNFINISHED = "UPDATE judged SET ignored = invalid, invalid = NULL WHERE invalid = $unfinished"

# Invalid lines are not considered, so that a bad line cannot make a later good one with its id a duplicate.
MARK_DUPLICATES = """
UPDATE judged SET ignored = $duplicate
FROM (
    SELECT file, event_id, min(line_number) AS first_line FROM judged
    WHERE invalid IS NULL AND event_id IS NOT NULL GROUP BY ALL HAVING count(*) > 1
) AS repeated
WHERE judged.file = repeated.file AND judged.event_id = repeated.event_id AND line_number > first_line
    AND invalid IS NULL AND (ignored IS NULL OR list_contains($kept_reasons::VARCHAR[], ignored))
"""

# Unlike `hash`, this is the same in every release of DuckDB.
ID_HASH = "md5_number_lower(CAST(event_id AS VARCHAR))"
ID_HASHES = f"SELECT {ID_HASH} AS id FROM judged WHERE file = $file AND invalid IS NULL AND event_id IS NOT NULL"

MARK_EARLIER_IDS = f"""
UPDATE judged SET ignored = $duplicate
WHERE file = $file AND {ID_HASH} IN (FROM repeated)
    AND invalid IS NULL AND (ignored IS NULL OR list_contains($kept_reasons::VARCHAR[], ignored))
"""

KEPT = """
SELECT *, ($filenames::VARCHAR[])[file + 1] AS filename FROM {judged}
WHERE invalid IS NULL AND (ignored IS NULL OR list_contains($kept_reasons::VARCHAR[], ignored))
    AND list_contains($readable::INTEGER[], file)
"""

REJECTED = """
SELECT file, ($filenames::VARCHAR[])[file + 1] AS filename, line_number, invalid AS reason, rejected_line AS line
FROM ({judged}) WHERE invalid IS NOT NULL AND list_contains($readable::INTEGER[], file)
ORDER BY file, line_number
"""

EXTRACT = """
CREATE TEMP TABLE {name} AS
WITH kept AS NOT MATERIALIZED ({kept})
SELECT origin.file AS file, origin.line_number AS line_number, $start_of_reasons || invalid AS invalid,
    CASE WHEN invalid IS NOT NULL THEN origin.line END AS rejected_line, CAST(ignored AS VARCHAR) AS ignored,
    * EXCLUDE (origin, invalid, ignored)
FROM ({query})
"""

# The rules may call an event's time anything, so every column of a time is looked at.
FIRST_FUTURE_TIME = """
SELECT file, min(time) FILTER (time > $latest)
FROM (SELECT file, unnest([NULL, {times}]::TIMESTAMP[]) AS time FROM judged WHERE ends_with(invalid, $reason))
GROUP BY file
"""


@dataclass
class ParsedFile:
    """One file of a batch, and the result of parsing it."""

    filename: str
    path: Path
    facts: NameFacts
    # Whether to keep what it takes to read the file's later lines alone, and what was kept of its earlier ones.
    may_grow: bool = False
    prefix: LoadedPrefix | None = None
    # Of a rotated log.
    head: bytes | None = None
    was_rotated: bool = False
    refusal: str | None = None
    content: str = ""
    size: int = 0
    lines: int = 0
    last_line: int = 0
    consumed: int = 0
    ignored: dict[str, int] = field(default_factory=dict)
    invalid: dict[str, int] = field(default_factory=dict)
    pieces: list[StagedPiece] = field(default_factory=list)
    read_again_at: datetime | None = None
    # For the next time that it grows.
    note: GrowthNote | None = None

    @property
    def digests(self) -> list[tuple[str, list[tuple[str, int]]]]:
        """The name of a table and the digests, for each partition. The same whether or not it was read in parts."""
        sums: dict[tuple[str, date], Counter[str]] = defaultdict(Counter)
        for new in self.pieces:
            sums[new.table.name, new.partition].update(new.digests)
        for old in self.prefix.pieces if self.prefix else ():
            sums[old.table_name, old.partition].update(old.digests)
        return sorted(
            (name, sorted((day, digest % DIGEST_RANGE) for day, digest in by_day.items()))
            for (name, _), by_day in sums.items()
        )

    @property
    def has_valid_line(self) -> bool:
        return bool(self.consumed or self.ignored)


def parse(
    cursor: duck.Connection,
    source: Source,
    parsed_files: Sequence[ParsedFile],
    clock: datetime,
    staging: Path,
    progress: Callable[[str], None],
) -> None:
    """Fills in `parsed_files`. They share one query, since a query's fixed cost exceeds that of a small file."""
    filenames = [each.filename for each in parsed_files]
    parameters = {
        **source.parameters,
        "clock": clock,
        "duplicate": DUPLICATE,
        "unfinished": UNFINISHED,
        "kept_reasons": list(source.kept_reasons),
        "filenames": filenames,
        "paths": [str(each.path) for each in parsed_files],
        "stamps": [each.facts.stamp for each in parsed_files],
        "sample_rates": [each.facts.sample_rate for each in parsed_files],
    }
    reuse_large_buffers()
    cursor.execute(MACROS.text)
    # Extracts may share their macros.
    for prepare in dict.fromkeys([source.prepare, *(each.prepare for each in source.extracts)]):
        prepare(cursor)
    schema = source.reader.schema.append(pa.field("file", pa.int32()))
    raised: list[BaseException] = []
    stream = pa.RecordBatchReader.from_batches(schema, _batches(source, parsed_files, progress, raised))
    cursor.register("raw_lines", _Unbuffered(stream))
    judge = JUDGE.format(lines=LINES.format(reader=source.reader.query()), query=source.query)
    try:
        duck.execute(cursor, judge, parameters)
    except duckdb.Error:
        # DuckDB reports any error in the stream, even Ctrl-C, as invalid input, which would get a good file refused.
        if raised:
            raise raised[0] from None
        raise
    if source.is_rotated:
        duck.execute(cursor, IGNORE_UNFINISHED, parameters)
    duck.execute(cursor, MARK_DUPLICATES, parameters)
    for number, each in enumerate(parsed_files):
        if each.may_grow and not each.refusal:
            _follow_ids(cursor, each, parameters | {"file": number})
    _count_outcomes(cursor, parsed_files)
    if any(reason.endswith(IN_THE_FUTURE) for each in parsed_files for reason in each.invalid):
        _schedule_future_lines(cursor, parsed_files, clock)

    parameters["readable"] = [number for number, each in enumerate(parsed_files) if not each.refusal]
    kept, judgements = KEPT.format(judged="judged"), ["judged"]
    queries = {
        table: (f"WITH kept AS NOT MATERIALIZED ({kept}) FROM (\n{sql.text}\n)" if sql else kept, parameters)
        for table, sql in source.outputs.items()
    }
    for extract in source.extracts:
        judgements.append(name := f"judged_for_{extract.table.name}")
        own = {**parameters, **extract.parameters, "start_of_reasons": extract.start_of_reasons}
        duck.execute(cursor, EXTRACT.format(name=name, kept=kept, query=extract.query), own)
        _count_invalid_extracts(cursor, name, parsed_files)
        queries[extract.table] = KEPT.format(judged=name), own | {"kept_reasons": list(extract.kept_reasons)}
    if any(each.invalid for each in parsed_files):
        judged = " UNION ALL ".join(f"SELECT file, line_number, invalid, rejected_line FROM {n}" for n in judgements)
        queries[REJECTED_LINES] = REJECTED.format(judged=judged), parameters
    pieces = defaultdict(list)
    for table, (query, values) in queries.items():
        if table in source.outputs and source.outputs[table] is None:
            duck.write_by_piece(cursor, table, query, values, staging / table.name)
        else:
            duck.write(cursor, table, query, values, staging / table.name, owned=True)
        for piece in duck.collect(cursor, table, staging / table.name, filenames):
            pieces[piece.owner].append(piece)
    for each in parsed_files:
        each.pieces = pieces[each.filename]
        if each.prefix:
            _add_prefix(each, each.prefix)


def _follow_ids(cursor: duck.Connection, parsed: ParsedFile, parameters: Mapping[str, object]) -> None:
    """Marks the new lines whose ids the beginning of the file had, and keeps all ids for its later lines."""
    import numpy as np

    new = np.asarray(duck.execute(cursor, ID_HASHES, parameters).fetchnumpy()["id"], np.uint64)
    known = np.frombuffer(parsed.prefix.note.ids if parsed.prefix else b"", np.uint64)
    if len(known) and len(new):
        import pyarrow.compute as pc

        cursor.register("repeated", pa.table({"id": known[np.asarray(pc.is_in(pa.array(known), pa.array(new)))]}))
        duck.execute(cursor, MARK_EARLIER_IDS, parameters)
    parsed.note = parsed.note and replace(parsed.note, ids=known.tobytes() + new.tobytes())


def _add_prefix(parsed: ParsedFile, prefix: LoadedPrefix) -> None:
    record, last_line = prefix.record, prefix.note.lines
    parsed.lines += record.lines
    parsed.consumed += record.consumed
    parsed.ignored = dict(sorted((Counter(record.ignored) + Counter(parsed.ignored)).items()))
    parsed.invalid = dict(sorted((Counter(record.invalid) + Counter(parsed.invalid)).items()))
    parsed.pieces = [replace(piece, part=last_line + 1) for piece in parsed.pieces]
    earlier = prefix.note.earlier | {record.version: last_line}
    parsed.note = parsed.note and replace(parsed.note, earlier=earlier)


def _batches(
    source: Source, parsed_files: Sequence[ParsedFile], progress: Callable[[str], None], raised: list[BaseException]
) -> Iterator[pa.RecordBatch]:
    for number, parsed in enumerate(parsed_files):
        try:
            with open_log(parsed.path, parsed.head) as raw:
                if (old := parsed.prefix) and not raw.skip(old.note.size, old.note.content, old.note.lines):
                    parsed.prefix = None
                for batch in source.reader.batches(raw):
                    parsed.lines += batch.num_rows
                    progress(f"Reading {parsed.path.name} ({parsed.lines:,} lines)")
                    yield batch.append_column("file", pa.repeat(pa.scalar(number, pa.int32()), batch.num_rows))
                parsed.content, parsed.size, parsed.last_line = raw.content(), raw.size, raw.lines
                # Without a line end, the last line may yet become another.
                if parsed.may_grow and raw.ends_in_line_feed:
                    parsed.note = GrowthNote(parsed.content, source.rules_to_record, raw.size, raw.lines)
        except Refused as refusal:
            parsed.refusal, parsed.was_rotated = str(refusal), isinstance(refusal, RotatedMeanwhile)
        except BaseException as error:
            raised.append(error)
            raise


def _count_outcomes(cursor: duck.Connection, parsed_files: Sequence[ParsedFile]) -> None:
    outcomes = cursor.execute("SELECT file, invalid, ignored, count(*) FROM judged GROUP BY ALL ORDER BY ALL")
    for number, invalid, ignored, count in outcomes.fetchall():
        parsed = parsed_files[number]
        if invalid is not None:
            parsed.invalid[invalid] = parsed.invalid.get(invalid, 0) + count
        elif ignored is not None:
            parsed.ignored[ignored] = count
        else:
            parsed.consumed = count


def _count_invalid_extracts(cursor: duck.Connection, judged: str, parsed_files: Sequence[ParsedFile]) -> None:
    reasons = f"SELECT file, invalid, count(*) FROM {judged} WHERE invalid IS NOT NULL GROUP BY ALL"
    for number, invalid, count in cursor.execute(reasons).fetchall():
        parsed = parsed_files[number]
        parsed.invalid = dict(sorted((parsed.invalid | {invalid: count}).items()))
        parsed.consumed -= count


def _schedule_future_lines(cursor: duck.Connection, parsed_files: Sequence[ParsedFile], clock: datetime) -> None:
    """A file is read again when a line of it is no longer in the future, so that a slow clock changes no result."""
    columns = cursor.execute("SELECT column_name, column_type FROM (DESCRIBE judged)").fetchall()
    times = [
        f"least(coalesce(try_cast({quote_name(name)} AS TIMESTAMP), '2000-01-01'), '9999-01-01')"
        for name, kind in columns
        if kind == "DATE" or (kind.startswith("TIMESTAMP") and not kind.endswith("]"))
    ]
    parameters = {"latest": clock + CLOCK_ALLOWANCE, "reason": IN_THE_FUTURE}
    for number, first in cursor.execute(FIRST_FUTURE_TIME.format(times=", ".join(times)), parameters).fetchall():
        parsed_files[number].read_again_at = first - CLOCK_ALLOWANCE if first else clock + CLOCK_ALLOWANCE


class _Unbuffered:
    """Hides a reader's type from DuckDB, which would wrap it in a scanner that reads ahead without limit."""

    def __init__(self, reader: pa.RecordBatchReader) -> None:
        self._reader = reader

    def __arrow_c_schema__(self) -> object:
        return self._reader.schema.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._reader.__arrow_c_stream__(requested_schema)
