"""Emptying an output that a setting has switched off, also of the rows of files that are gone. No file is read."""

from collections.abc import Sequence
from dataclasses import replace

from fr_assets.home import Home
from fr_assets.ingest.source import Source
from fr_assets.resources import ledger, ledger_schema
from fr_assets.resources.change import Change, Place


def unwanted_pieces(home: Home, sources: Sequence[Source]) -> list[ledger_schema.Piece]:
    tables = {each.switched_off for each in sources if each.switched_off}
    return [piece for table in tables for piece in home.ledger.pieces(table)]


def switch_off(home: Home, sources: Sequence[Source], pieces: list[ledger_schema.Piece]) -> set[Place]:
    """The files' records say first that rows are missing, so wherever this stops, switching on has them read again."""
    owners = home.ledger.files_named({piece.owner for piece in pieces}).values()
    records = [
        replace(record, rules=source.rules_to_record)
        for source in sources
        for record in owners
        if (record.source, record.rules) == (source.name, source.rules)
    ]
    with home.ledger.transaction() as connection:
        ledger.put_files(connection, records)
    return home.lake.commit(Change(removed=pieces))
