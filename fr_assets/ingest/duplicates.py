"""One log under several names counts once. The first name in the alphabet counts, whichever came first."""

import os
from collections.abc import Collection, Iterable
from dataclasses import replace

import sqlalchemy as sa

from fr_assets.ingest.source import Source
from fr_assets.resources.lake import Change
from fr_assets.resources.ledger import FileRecord, FileState, Ledger, files

COUNTING = (files.c.state == FileState.LOADED) & (files.c.consumed > 0)


def keep_one_of_each(ledger: Ledger, source: Source, contents: Collection[str], change: Change) -> None:
    """Edits `change` so that only one of the files with each of these contents has rows afterwards."""
    if not source.has_dated_lines:
        return
    changing = {record.filename: record for record in change.files}
    first_of: dict[str, str] = {}
    stored = ledger.files([source.name], COUNTING, files.c.content.in_(contents))
    purged = {each.owner for table in source.outputs for each in ledger.purges(table)} if stored else set()
    # A file that could not be read again, or whose purged rows would come back under the other name, keeps its place.
    keeping = {name for name, record in stored.items() if name in purged or not os.path.lexists(record.path)}
    for filename, record in sorted((stored | changing).items(), key=lambda item: (item[0] not in keeping, item[0])):
        if record.consumed and first_of.setdefault(record.content, filename) != filename:
            changing[filename] = replace(record, state=FileState.DUPLICATE, read_again_at=None)
    change.files = list(changing.values())
    change.pieces = [piece for piece in change.pieces if changing[piece.owner].state == FileState.LOADED]


def counted_twice(ledger: Ledger, source: Source) -> list[str]:
    """The contents that count under several names, as they could in a ledger of format 1."""
    query = sa.select(files.c.content).where(files.c.source == source.name, COUNTING).group_by(files.c.content)
    return (
        [content for (content,) in ledger.select(query.having(sa.func.count() > 1))] if source.has_dated_lines else []
    )


def duplicates(ledger: Ledger, sources: Iterable[Source]) -> list[tuple[FileRecord, dict[str, str]]]:
    """Each file that is left out as a duplicate, with a name for each state that its content has under other names."""
    by_name = {source.name: source for source in sources}
    found = []
    for record in ledger.files(by_name, files.c.state == FileState.DUPLICATE).values():
        same = ledger.files([record.source], files.c.content == record.content).values()
        found.append((record, {each.state: each.filename for each in same if by_name[record.source].has_dated_lines}))
    return found


def no_longer_duplicates(ledger: Ledger, sources: Iterable[Source]) -> list[FileRecord]:
    """Those whose twin has been replaced or retracted, so that they are to be read."""
    return [record for record, twins in duplicates(ledger, sources) if FileState.LOADED not in twins]
