"""What a run leaves in the ledger so that later looks are quick. Without it they give the same answers, slowly."""

from collections.abc import Iterable

import sqlalchemy as sa

from fr_assets.ingest.inbox import InboxScan
from fr_assets.ingest.source import Source
from fr_assets.resources.ledger import Ledger
from fr_assets.resources.ledger_schema import slot_lengths
from fr_assets.resources.slot_gaps import start_keeping_gaps


def save_shortcuts(ledger: Ledger, sources: Iterable[Source], scan: InboxScan) -> None:
    """Needs no lock: a mark is left out if a run has recorded something else for its path since the scan."""
    kept = ledger.pairs(sa.select(slot_lengths))
    slots = {each.name: each.slot for each in sources if each.slot and kept.get(each.name) != each.slot.total_seconds()}
    if not slots and not scan.marks:
        return
    with ledger.transaction() as connection:
        for source, slot in slots.items():
            start_keeping_gaps(connection, source, slot)
        if marks := [(mark, seen.path, seen.signature, seen.outcome) for seen, mark in scan.marks.items()]:
            statement = "UPDATE sightings SET mark = ? WHERE path = ? AND signature = ? AND outcome = ?"
            connection.exec_driver_sql(statement, marks)
