"""Tells readers of the days whose files have not been read by today's rules, as after an upgrade."""

import sqlalchemy as sa

from fr_assets.resources.ledger_schema import FileState, file_totals, files, pieces
from fr_assets.resources.table import Grain, Table
from fr_assets.text import formats
from fr_assets.web.page import Notice, View


def earlier_rules(view: View, table: Table, subjects: str) -> list[Notice]:
    """A notice if such files have rows in the page's period. `table` is the one that they are read into."""
    # A fingerprint has a space once it is marked as outdated. Starting from those passes over all other files.
    marked = sa.select(*file_totals.c["source", "rules"]).where(file_totals.c.rules.contains(" "))
    owners = sa.select(files.c.filename).where(
        files.c.state == FileState.LOADED, sa.tuple_(files.c.source, files.c.rules).in_(marked)
    )
    days = view.reader.days.widened_to(table.grain)
    query = sa.select(pieces.c.partition).where(
        pieces.c.table_name == table.name,
        pieces.c.partition.between(days.first, days.last),
        pieces.c.owner.in_(owners),
    )
    if not (found := sorted(day for (day,) in view.reader.home.ledger.select(query.distinct()))):
        return []
    unit, label = ("month", formats.month) if table.grain is Grain.MONTH else ("day", formats.moment)
    first, last = label(found[0]), label(found[-1])
    which = f"{first} was" if first == last else f"{formats.plural(len(found), unit)} from {first} to {last} were"
    detail = f"A change between such {unit}s and others may come from the rules, and not from the readers."
    return [Notice(f"{which} counted by earlier rules for {subjects}.", "plain", detail)]
