"""Ids that are forgotten or have expired, and that the lake may still hold. What is made from it shows as stale."""

from collections.abc import Iterator

from fr_assets.catalog.catalog import Catalog
from fr_assets.graph.built_in_checks import NOT_BEHIND
from fr_assets.health.problem import Problem, Severity
from fr_assets.health.tables import behind
from fr_assets.home import Home
from fr_assets.ingest.forgetting import owed_loose_files, owed_tables
from fr_assets.ingest.tables import REJECTED_LINES
from fr_assets.text.sentences import listed


def ids_still_held(home: Home, catalog: Catalog) -> Iterator[Problem]:
    for pseudonyms in catalog.ingest.pseudonyms(home):
        keys = [table.key for table in owed_tables(pseudonyms, catalog.ingest.outputs)]
        if places := [*keys, *(file.name for file in owed_loose_files(pseudonyms))]:
            message = f"A run has yet to take forgotten or expired ids out of {listed(places)}."
            shown_on = behind(catalog, keys or [REJECTED_LINES.key])
            yield Problem(Severity.WARNING, NOT_BEHIND, pseudonyms.column, message, shown_on, places[0], is_stale=True)
