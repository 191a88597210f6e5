"""The warning about files that have not been read for hidden editors."""

from collections import defaultdict

import sqlalchemy as sa

from fr_assets.home import Home
from fr_assets.ingest.rereading import KEPT
from fr_assets.pipelines.editors.sources import EDIT_HISTORY, PAGE_CHANGES
from fr_assets.resources.lake_format import OF_EARLIER_RELEASE
from fr_assets.resources.ledger_schema import FileState, file_totals, files
from fr_assets.text.sentences import listed


def read_without_hidings(home: Home) -> dict[str, str]:
    """A message by subject. The totals are asked first, since this runs at every look at health."""
    of_edits = file_totals.c.source.in_([PAGE_CHANGES.name, EDIT_HISTORY.name])
    is_old = file_totals.c.rules.startswith(KEPT) | file_totals.c.rules.startswith(OF_EARLIER_RELEASE)
    names = defaultdict[str, list[str]](list)
    for source, rules in home.ledger.select(
        sa.select(*file_totals.c["source", "rules"]).where(of_edits, is_old).distinct()
    ):
        names[source] += home.ledger.files([source], files.c.state == FileState.LOADED, files.c.rules == rules)
    return {
        f"hidden editors in {source}": (
            f"An earlier release read {listed(sorted(unread))} without looking for hidden editors, who may still be "
            "served. A run reads those files again. If they are gone, put them back; or load a later history snapshot "
            "that covers them, and add this subject to ignore_problems."
        )
        for source, unread in names.items()
        if unread
    }
