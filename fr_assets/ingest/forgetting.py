"""Keeping forgotten and expired ids out of the tables that raw files fill. All that is made from those follows.

New rows are treated before they are committed, and stored ones are rewritten, so no raw file is needed and no source's
fingerprint changes. A table is owed a search until its note says that it has met the current demand.
"""

import json
import re
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import partial
from itertools import groupby
from pathlib import Path

import duckdb

from fr_assets.graph.inspection import SET_ASIDE_FOLDER, strays
from fr_assets.graph.step import Run
from fr_assets.home import Home
from fr_assets.ingest.growth import remove_note
from fr_assets.ingest.parse import ParsedFile
from fr_assets.ingest.pseudonyms import Pseudonyms
from fr_assets.ingest.replacing import may_hold, replace_in_file, with_pseudonyms
from fr_assets.resources.batching import chunks
from fr_assets.resources.change import Change, Place
from fr_assets.resources.health_record import Topic
from fr_assets.resources.ledger_schema import Piece
from fr_assets.resources.piece_files import StagedPiece, signature_of
from fr_assets.resources.sql import fingerprint
from fr_assets.resources.table import Table
from fr_assets.text.formats import plural
from fr_assets.text.sentences import listed

PIECES_PER_COMMIT = 500
LOOSE_FILES = "loose files"


def replace_in_parsed(pseudonyms: Pseudonyms, parsed_files: Sequence[ParsedFile]) -> None:
    by_place: dict[tuple[date, Table], list[StagedPiece]] = defaultdict(list)
    for piece in (piece for parsed in parsed_files for piece in parsed.pieces):
        if may_hold(pseudonyms, piece.table.column_names):
            by_place[piece.partition, piece.table].append(piece)
    new: dict[str, StagedPiece] = {}
    for place in sorted(by_place, key=lambda place: place[0]):
        # Within the batch's staging folder, which goes with the batch.
        folders = partial(_new_folder, by_place[place][0].file.parent)
        pieces = [(piece, 0) for piece in by_place[place]]
        new |= {piece.path: piece for piece, _ in with_pseudonyms(pseudonyms, pieces, folders)}
    for parsed in parsed_files:
        parsed.pieces = [new.get(piece.path, piece) for piece in parsed.pieces]


def _new_folder(parent: Path) -> Path:
    return Path(tempfile.mkdtemp(dir=parent))


def _noted(pseudonyms: Pseudonyms, name: str) -> tuple[str | None, list[str]]:
    """The demand that was last met, and for a table its damaged partitions of then, or else the loose files."""
    note = pseudonyms.home.health.notes(Topic.PSEUDONYMS).get(f"{pseudonyms.column} in {name}")
    demand, items = json.loads(note) if note else (None, [])
    return demand, items


def _note(pseudonyms: Pseudonyms, name: str, demand: object, items: Iterable[object]) -> None:
    value = json.dumps([str(demand), sorted(map(str, items))])
    pseudonyms.home.health.note(Topic.PSEUDONYMS, {f"{pseudonyms.column} in {name}": value})


def is_met(pseudonyms: Pseudonyms, table: Table) -> bool:
    """True if the table is known to hold no id that is to be replaced."""
    return not pseudonyms.is_in_use or _noted(pseudonyms, table.name) == (str(pseudonyms.demand()), [])


def owed_tables(pseudonyms: Pseudonyms, tables: Iterable[Table]) -> list[Table]:
    """A partition that was damaged when its table was searched waits until it is mended."""
    owed = []
    for table in tables if pseudonyms.is_in_use else ():
        if may_hold(pseudonyms, table.column_names):
            demand, skipped = _noted(pseudonyms, table.name)
            damaged = map(str, pseudonyms.home.ledger.damaged_partitions(table))
            if demand != str(pseudonyms.demand()) or set(skipped).difference(damaged):
                owed.append(table)
    return owed


def replace_in_table(run: Run, pseudonyms: Pseudonyms, table: Table) -> set[Place]:
    """Returns the partitions that it touched."""
    home, demand, (noted, skipped) = run.home, pseudonyms.demand(), _noted(pseudonyms, table.name)
    met, touched, rows = demand.met_through(noted), set(), 0
    damaged = home.ledger.damaged_partitions(table)
    days = [day for day in home.ledger.partitions(table) if str(day) in skipped or not met or _end(table, day) > met]
    for have_expired, same in groupby(days, key=lambda day: _end(table, day) <= demand.expired_through):
        for day in same:
            run.progress(f"Looking for ids in {table.name} of {day}")
            owners = sorted({piece.owner for piece in home.ledger.pieces_in(table, [day])})
            for some in chunks(owners, PIECES_PER_COMMIT):
                if changed := _replace_in_partition(pseudonyms, table, day, some):
                    touched.add((table.name, day))
                    rows += changed
        if have_expired:
            # The later days are searched with all that expired on these.
            demand = pseudonyms.demand()
    _note(pseudonyms, table.name, demand, damaged | home.ledger.damaged_partitions(table))
    if rows:
        run.report.notices.append(
            f"Replaced {pseudonyms.column} by a pseudonym in {plural(rows, 'row')} of {table.name}."
        )
    return touched


def _end(table: Table, partition: date) -> date:
    return table.grain.last_day(partition)


def _replace_in_partition(pseudonyms: Pseudonyms, table: Table, day: date, owners: Collection[str]) -> int:
    """Returns how many rows changed."""
    home = pseudonyms.home
    # Read now, since an earlier commit may have moved them within a merged file.
    found = home.ledger.pieces(table, owners=owners)
    old = {(each.owner, each.part): each for each in found if each.partition == day and not each.damage}
    if not old:
        return 0
    with home.lake.staging() as staging:
        stored = [(_as_staged(home, table, piece), piece.first_row) for piece in old.values()]
        changed = list(with_pseudonyms(pseudonyms, stored, partial(_new_folder, staging)))
        change = Change(pieces=[piece for piece, _ in changed])
        records = home.ledger.files_named(piece.owner for piece in change.pieces)
        for piece in change.pieces:
            change.removed.append(old[piece.owner, piece.part])
            version = change.versions.get(piece.owner, records[piece.owner].version)
            change.versions[piece.owner] = fingerprint(version, piece.digests)
            # Else a store that is behind could take the file for one that has only grown, and keep its earlier rows.
            remove_note(home, piece.owner)
        change.purges = [each for each in home.ledger.purges(table, records) if each.partition == day]
        if changed:
            home.lake.commit(change)
    return sum(rows for _, rows in changed)


def _as_staged(home: Home, table: Table, piece: Piece) -> StagedPiece:
    file = home.lake.root / piece.path
    return StagedPiece(table, piece.partition, piece.owner, file, piece.rows, piece.digests, part=piece.part)


def _loose_files(home: Home) -> Iterator[tuple[Path, str]]:
    """Parquet files that are set aside or are yet to be, each with a mark that moving it does not change."""
    found = [*(home.folder / SET_ASIDE_FOLDER).rglob("*.parquet"), *(home.lake.root / s.subject for s in strays(home))]
    for file in found:
        with suppress(FileNotFoundError):
            yield file, fingerprint(file.name, signature_of(file.stat()))


def owed_loose_files(pseudonyms: Pseudonyms) -> list[Path]:
    if not pseudonyms.is_in_use:
        return []
    demand, marks = _noted(pseudonyms, LOOSE_FILES)
    done = set(marks) if demand == str(pseudonyms.demand()) else set()
    return [file for file, mark in _loose_files(pseudonyms.home) if mark not in done]


def replace_in_loose_files(run: Run, pseudonyms: Pseudonyms) -> None:
    if not (owed := owed_loose_files(pseudonyms)):
        return
    unreadable = []
    for file in owed:
        day = re.fullmatch(r"\w+=(\d{4}-\d\d-\d\d)", file.parent.name)
        try:
            replace_in_file(pseudonyms, file, date.fromisoformat(day[1]) if day else date.max)
        except (duckdb.Error, ValueError):
            unreadable.append(file)
    marks = (mark for file, mark in _loose_files(pseudonyms.home) if file not in unreadable)
    _note(pseudonyms, LOOSE_FILES, pseudonyms.demand(), marks)
    if unreadable:
        run.report.failures.append(
            f"Ids cannot be taken out of files that cannot be read: delete {listed(unreadable)}."
        )
