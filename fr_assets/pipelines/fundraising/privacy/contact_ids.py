"""Where contact ids are found, and how long they are kept."""

from collections.abc import Sequence
from dataclasses import replace

from fr_assets.ingest.source import Identifier, Source
from fr_assets.pipelines.fundraising.analysis.tables import DONATION_ROWS
from fr_assets.pipelines.fundraising.settings import FundraisingSettings
from fr_assets.pipelines.fundraising.tables import LANDING_EVENTS


def contact_ids(settings: FundraisingSettings) -> Identifier:
    return Identifier(
        "contact_id",
        # In any request log, a referer may be the link of an e-mail, and an edit keeps its whole line.
        mentioned_in=("utm_key", "referer", "edit_line"),
        # A donor counts once for each e-mail.
        counted_within="utm_source",
        retention_days=settings.contact_id_retention_days,
    )


def with_contact_ids(sources: Sequence[Source], settings: FundraisingSettings) -> list[Source]:
    """An export of donations may have a column of them too, which is stored only in its rejected lines."""
    return [
        replace(each, identifier=contact_ids(settings)) if {LANDING_EVENTS, DONATION_ROWS} & {*each.outputs} else each
        for each in sources
    ]
