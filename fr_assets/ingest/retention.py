"""Retention: private rows are purged a set time after their file was loaded. Re-reading does not restore them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from fr_assets.graph.built_in_checks import FROZEN
from fr_assets.graph.step import Run
from fr_assets.home import Home
from fr_assets.ingest.source import Exemption, Source
from fr_assets.ingest.tables import REJECTED_LINES
from fr_assets.resources import duck
from fr_assets.resources.batching import chunks
from fr_assets.resources.change import Change
from fr_assets.resources.health_record import StoredFinding
from fr_assets.resources.ledger_schema import FileRecord, Piece, Purge
from fr_assets.resources.piece_files import MISSING, StagedPiece
from fr_assets.resources.sql import fingerprint, quote_name
from fr_assets.resources.table import Days, Table

PIECES_PER_COMMIT = 500


def expired(
    home: Home, sources: Mapping[str, Source], tables: Sequence[Table]
) -> Iterator[tuple[Table, Piece, Exemption | None]]:
    """The private pieces that are past retention and have not been purged under the current exemption."""
    limit = datetime.now(UTC).replace(tzinfo=None) - timedelta(days=home.settings.retention_days)
    for table in tables:
        if table.private:
            done = {(each.partition, each.owner): each.exemption for each in home.ledger.purges(table)}
            pieces = home.ledger.pieces(table)
            records = home.ledger.files_named(piece.owner for piece in pieces)
            for piece in pieces:
                record = records[piece.owner]
                # A rejected line's source may belong to a broken or removed pipeline. Such lines expire too.
                source = sources.get(record.source)
                exemption = _exemption(source, table)
                is_due = record.retained_since <= limit or (
                    table == REJECTED_LINES and _has_expired_ids(source, record)
                )
                if is_due and done.get((piece.partition, piece.owner)) != fingerprint(exemption):
                    yield table, piece, exemption


def _has_expired_ids(source: Source | None, record: FileRecord) -> bool:
    """An id cannot be told from the rest of a broken line, so the retention of ids takes the whole line."""
    day = min(record.stamp or record.retained_since, record.retained_since).date()
    return bool(source and source.identifier and day <= source.identifier.last_expired_day())


def purge(run: Run, sources: Mapping[str, Source], tables: Sequence[Table]) -> set[tuple[str, date]]:
    """Returns the table names and partitions that it touched."""
    home, touched = run.home, set()
    selected = [table for table in tables if run.request.selects(table)]
    # A file that grew has several pieces in a partition, and one record of their purge.
    due = {
        (table, piece.partition, piece.owner): exemption for table, piece, exemption in expired(home, sources, selected)
    }
    earlier = {(p.table_name, p.partition, p.owner): p.rows for table in tables for p in home.ledger.purges(table)}
    for some in chunks(list(due), PIECES_PER_COMMIT):
        change = Change()
        with home.lake.staging() as staging:
            for number, (table, partition, owner) in enumerate(some):
                run.progress(f"Purging {table.name} of {owner}")
                # Read now, since an earlier commit may have moved them within a merged file.
                pieces = home.ledger.pieces(table, Days(partition, partition), [owner])
                exemption, sound = due[table, partition, owner], [piece for piece in pieces if not piece.damage]
                kept = _exempt_rows(home, table, sound, exemption, staging / str(number)) if exemption and sound else []
                gone = sum(piece.rows for piece in pieces) - sum(each.rows for each in kept)
                key = (table.name, partition, owner)
                change.removed += pieces
                change.pieces += kept
                change.purges.append(Purge(*key, gone + earlier.get(key, 0), fingerprint(exemption)))
                run.report.purged[table.name] += gone
            touched |= home.lake.commit(change)
        damaged = {piece.path for piece in home.ledger.damaged_pieces(*selected) if piece.signature != MISSING}
        run.report.failures += [
            f"The lake's file {path} is damaged, so purged rows could not be taken out of it: mend or delete it."
            for path in sorted(damaged & {piece.path for piece in change.removed})
        ]
    return touched


def undeclared_private_folders(home: Home, tables: Sequence[Table]) -> list[Path]:
    """The folders of rows that only the owner may read, and whose pipeline is broken or removed."""
    declared = {table.top_folder for table in tables}
    return [each for each in home.lake.private_folders() if each.name not in declared]


def keep_purged(home: Home, tables: Sequence[Table], filenames: set[str], change: Change) -> None:
    """Edits `change` so that re-reading files with unchanged content does not restore their purged rows."""
    for table in tables if filenames else ():
        if purges := home.ledger.purges(table, filenames):
            owners = {each.owner for each in purges}
            change.purges += purges
            change.spared += home.ledger.pieces(table, owners=owners)
            change.pieces = [each for each in change.pieces if each.table != table or each.owner not in owners]


def note_frozen_counts(run: Run, tables: Sequence[Table], retracted: Collection[str]) -> None:
    """Says so where a retracted file stays in tables that were made from purged rows, and that cannot be made again."""
    for table in (table for table in tables if table != REJECTED_LINES):
        purges = [each for each in run.home.ledger.purges(table) if each.rows]
        still_frozen = {each.partition for each in purges if each.owner not in retracted}
        for each in purges:
            if each.owner in retracted and each.partition in still_frozen:
                message = (
                    f"{each.owner} is taken out, but its numbers stay in what was made from {table.name} for "
                    f"{each.partition}: that is frozen, since rows of other files of that day are purged too."
                )
                run.home.health.replace_findings(
                    [], [StoredFinding(table.key, FROZEN, each.partition, message, each.owner)]
                )
                run.report.notices.append(message)


def _exemption(source: Source | None, table: Table) -> Exemption | None:
    exemption = source.exemption if source else None
    return exemption if exemption and exemption.values and exemption.column in table.column_names else None


def _exempt_rows(
    home: Home, table: Table, pieces: Sequence[Piece], exemption: Exemption, folder: Path
) -> list[StagedPiece]:
    scans = (duck.scan_piece(table, home.lake.root / each.path, each.first_row, each.rows) for each in pieces)
    query = (
        f"SELECT *, 0 AS file FROM ({' UNION ALL '.join(scans)}) "
        f"WHERE list_contains($values, lower({quote_name(exemption.column)}))"
    )
    with home.duckdb.cursor() as cursor:
        duck.write(cursor, table, query, {"values": [each.lower() for each in exemption.values]}, folder, owned=True)
        return duck.collect(cursor, table, folder, [pieces[0].owner])
