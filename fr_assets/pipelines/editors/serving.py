"""The tables that are served, partitioned by editor so that each request reads one partition; and Druid's."""

from fr_assets.resources.serving import ServingTable
from fr_assets.resources.table import Column, Table

PAGEVIEWS_PER_EDITOR = ServingTable(
    "pageviews_per_editor",
    {"user_central_id": "bigint", "granularity": "text", "dt": "timestamp", "view_count": "bigint"},
    partition_key=("user_central_id", "granularity"),
    clustering_key=("dt",),
)

# Ranks can tie, so the key uses the page instead.
TOP_PAGES_PER_EDITOR = ServingTable(
    "pageviews_top_pages_per_editor_monthly",
    {
        "user_central_id": "bigint",
        "dt": "timestamp",
        "wiki_id": "text",
        "page_id": "bigint",
        "rank": "int",
        "top_k": "int",
        "view_count": "bigint",
    },
    partition_key=("user_central_id",),
    clustering_key=("dt", "wiki_id", "page_id"),
)

EDITS_PER_EDITOR = ServingTable(
    "edits_per_editor",
    {"user_central_id": "bigint", "day": "timestamp", "page_type": "text", "edit_count": "bigint"},
    partition_key=("user_central_id",),
    clustering_key=("day", "page_type"),
)

SERVED = (PAGEVIEWS_PER_EDITOR, TOP_PAGES_PER_EDITOR, EDITS_PER_EDITOR)

HISTORY_REDUCED = Table(
    "mediawiki_history_reduced",
    "Each editor's edits in a day, under the names that Wikimedia's queries use.",
    (
        Column("event_timestamp", "DATE", "The UTC day of the edits, as `__time`."),
        Column("event_entity", "VARCHAR", "Always `revision`."),
        Column("event_type", "VARCHAR", "Always `create`."),
        Column("user_central_id", "BIGINT", "The editor's global account."),
        Column("page_type", "VARCHAR", "`content` or `non_content`."),
        Column("events", "BIGINT", "Edits."),
    ),
)
