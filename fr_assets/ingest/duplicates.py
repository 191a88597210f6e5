"""One log under several names counts once. The first name in the alphabet counts, whichever came first.

A feed's files are never duplicates: equal ones hold different messages.
"""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

from fr_assets.ingest.raw_file import is_from_feed
from fr_assets.ingest.source import Source
from fr_assets.resources.change import Change
from fr_assets.resources.ledger import Ledger
from fr_assets.resources.ledger_schema import FileRecord, FileState, files, shared_contents


def keep_one_of_each(ledger: Ledger, source: Source, contents: Collection[str], change: Change) -> None:
    """Edits `change` so that only one of the files with each of these contents has rows afterwards."""
    if not source.has_dated_lines:
        return
    changing = {record.filename: record for record in change.files}
    first_of: dict[str, str] = {}
    stored = {
        name: each
        for name, each in ledger.files_with_contents(source.name, contents).items()
        if each.state == FileState.LOADED and each.consumed
    }
    purged = ledger.purged_owners(source.outputs, stored) if stored else set()
    # A file that could not be read again, or whose purged rows would come back under the other name, keeps its place.
    keeping = {name for name, record in stored.items() if name in purged or not os.path.lexists(record.path)}
    for filename, record in sorted((stored | changing).items(), key=lambda item: (item[0] not in keeping, item[0])):
        if record.consumed and not is_from_feed(filename) and first_of.setdefault(record.content, filename) != filename:
            changing[filename] = replace(record, state=FileState.DUPLICATE, read_again_at=None)
    change.files = list(changing.values())
    change.pieces = [piece for piece in change.pieces if changing[piece.owner].state == FileState.LOADED]


def counted_twice(ledger: Ledger, sources: Iterable[Source]) -> dict[Source, list[str]]:
    """The contents that count under several names, as they could in a ledger of format 1."""
    dated, found = {source.name: source for source in sources if source.has_dated_lines}, defaultdict(list)
    for name, content in ledger.select(shared_contents.select().where(shared_contents.c.source.in_(dated))):
        found[dated[name]].append(content)
    return found


def duplicates(ledger: Ledger, sources: Iterable[Source]) -> list[tuple[FileRecord, dict[str, str]]]:
    """Each file that is left out as a duplicate, with a name for each state that its content has under other names."""
    by_name = {source.name: source for source in sources}
    records = ledger.files(by_name, files.c.state == FileState.DUPLICATE).values()
    twins: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for source in {each.source for each in records if by_name[each.source].has_dated_lines}:
        for twin in ledger.files_with_contents(source, {each.content for each in records}).values():
            if not is_from_feed(twin.filename):
                twins[source, twin.content][twin.state] = twin.filename
    return [(each, twins[each.source, each.content]) for each in records]


def no_longer_duplicates(ledger: Ledger, sources: Iterable[Source]) -> list[FileRecord]:
    """Those whose twin has been replaced or retracted, so that they are to be read."""
    return [record for record, twins in duplicates(ledger, sources) if FileState.LOADED not in twins]
