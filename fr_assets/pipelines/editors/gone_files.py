"""The warning about files that were gone before hidden editors were looked for."""

import sqlalchemy as sa

from fr_assets.home import Home
from fr_assets.ingest.rereading import KEPT
from fr_assets.pipelines.editors.sources import EDIT_HISTORY, PAGE_CHANGES
from fr_assets.resources.ledger import FileState, file_totals, files
from fr_assets.text.sentences import listed


def read_without_hidings(home: Home) -> dict[str, str]:
    """A message by subject. The totals are asked first, since this runs at every look at health."""
    of_edits = file_totals.c.source.in_([PAGE_CHANGES.name, EDIT_HISTORY.name])
    kept = sa.select(*file_totals.c["source", "rules"]).where(of_edits, file_totals.c.rules.startswith(KEPT)).distinct()
    return {
        f"hidden editors in {source}": (
            f"An earlier release read {listed(sorted(names))} without looking for hidden editors, who may still be "
            "served. Put those files back; or load a later history snapshot that covers them, and add this subject to "
            "ignore_problems."
        )
        for source, rules in home.ledger.select(kept)
        if (names := home.ledger.files([source], files.c.state == FileState.LOADED, files.c.rules == rules))
    }
