"""The lake tables of the editors pipeline.

Edits go back to 2001, so their tables are partitioned by month. Downstream tables still depend on single days.
"""

from dataclasses import replace
from datetime import date
from typing import Any

from fr_assets.ingest.source import FILENAME, LINE_NUMBER
from fr_assets.resources.table import Column, Grain, Table

FIRST_DAY = date(2001, 1, 1)

EDITOR = Column("user_central_id", "BIGINT", "The editor's global account.")
WIKI = Column("wiki_id", "VARCHAR", "The wiki's database name, such as `enwiki`.")
PAGE = Column("page_id", "BIGINT", "The page, unique within its wiki.")
PROJECT = Column("project", "VARCHAR", "The wiki as pageviews name it, such as `en.wikipedia`.")
EDIT_DAY = Column("day", "DATE", "The UTC day of the revision's own time.")
VIEW_DAY = Column("day", "DATE", "The UTC day of the views.")
MONTH = Column("dt", "DATE", "The first day of the month.")
EDIT_COUNT = Column("edit_count", "BIGINT", "Edits.")
VIEW_COUNT = Column("view_count", "BIGINT", "Views by people, over all titles and access methods.")
IS_CONTENT = Column("is_content_page", "BOOLEAN", "The source's flag, else whether the namespace is 0.")
IS_BOT = Column("is_bot", "BOOLEAN", "Whether the editor is a bot. Bots' edits count.")
DOMAIN = Column("domain", "VARCHAR", "The wiki's host name, where the source gives it.")
REVISION = Column("revision_id", "BIGINT", "With the wiki, what makes an edit count once.")
FIRST_EDIT_DAY = Column("first_edit_day", "DATE", "Its first edit. A wiki first edited today changes no earlier day.")
USER_NAME = Column("user_name", "VARCHAR", "The editor's name, with spaces.", personal=True)
TITLE = Column("page_title", "VARCHAR", "The page's title, with its namespace and with spaces.", personal=True)
NAMED_AT = Column("named_at", "TIMESTAMP", "When it was so called: the time of the event or of the snapshot.")
LAST_REVISION = Column(
    "last_revision_id", "BIGINT", "The page's latest revision at that time. NULL from a snapshot: it hides only titles."
)
LAST_EDIT_DAY = Column("last_edit_day", "DATE", "The day of that revision.")

DAYS_BY_MONTH: dict[str, Any] = {"grain": Grain.MONTH, "partition_column": "month", "day_column": "day"}

EDIT_EVENTS = Table(
    "edit_events",
    "One row for each edit by a permanent account, in each file that reports it, even if its editor is now hidden.",
    (
        *(EDIT_DAY, replace(EDITOR, personal=True), WIKI, PAGE, REVISION),
        *(IS_CONTENT, IS_BOT, DOMAIN, FILENAME, LINE_NUMBER),
    ),
    **DAYS_BY_MONTH,
)

VISIBILITY_CHANGES = Table(
    "visibility_changes",
    "Each report that a revision's editor was hidden or shown again, in the month of that revision.",
    (
        *(EDIT_DAY, WIKI, PAGE, REVISION),
        Column("visibility", "VARCHAR", "`hide`, `show`, `suppress page`, `restore page` or `hidden in snapshot`."),
        Column("changed_at", "TIMESTAMP", "The time of the event, or the end of the snapshot's month."),
        Column("received_at", "TIMESTAMP", "When the stream took the event, which orders those of one second."),
        *(FILENAME, LINE_NUMBER),
    ),
    **DAYS_BY_MONTH,
)

PAGE_SUPPRESSIONS = Table(
    "page_suppressions",
    "Each report that a page was suppressed, which hides the editors of all its revisions, or that it was restored.",
    (
        *(WIKI, PAGE),
        Column("is_suppressed", "BOOLEAN", "False if it was restored."),
        Column("changed_at", "TIMESTAMP", "The time of the event, or the end of the snapshot's month."),
        LAST_REVISION,
        LAST_EDIT_DAY,
        *(FILENAME, LINE_NUMBER),
    ),
    grain=Grain.WHOLE,
)

NAME_REPORTS = Table(
    "name_reports",
    "The names and titles that each file gives, even if they are now hidden. Empty unless `editors.names` is on.",
    (EDIT_DAY, replace(EDITOR, personal=True), WIKI, PAGE, REVISION, USER_NAME, TITLE, NAMED_AT, FILENAME),
    **DAYS_BY_MONTH,
)

SUPPRESSED_PAGES = Table(
    "suppressed_pages",
    "The suppressions of pages that no restoration has lifted.",
    (WIKI, PAGE, Column("changed_at", "TIMESTAMP", "When it was suppressed."), LAST_REVISION, LAST_EDIT_DAY),
    grain=Grain.WHOLE,
)

HIDDEN_REVISIONS = Table(
    "hidden_revisions",
    "The revisions in `edit_events` whose editor is hidden now. They count for nobody.",
    (EDIT_DAY, WIKI, REVISION, Column("page_id", "BIGINT", "Its page, if that is suppressed. NULL for other causes.")),
    **DAYS_BY_MONTH,
)

EDITOR_NAMES = Table(
    "editor_names",
    "The latest name of each editor on a month's visible edits. Empty unless `editors.names` is on.",
    (MONTH, EDITOR, USER_NAME, NAMED_AT),
    grain=Grain.MONTH,
    partition_column="dt",
)

PAGE_TITLES = Table(
    "page_titles",
    "The latest title of each page that was edited in a month. Empty unless `editors.names` is on.",
    (MONTH, WIKI, PAGE, TITLE, NAMED_AT),
    grain=Grain.MONTH,
    partition_column="dt",
)

PAGEVIEWS = Table(
    "pageviews",
    "Each page's views in a day, in each file that reports them.",
    (
        *(VIEW_DAY, PROJECT, PAGE, VIEW_COUNT),
        Column("from_dump", "BOOLEAN", "Whether the file is the daily dump. A day that has one counts no other file."),
        FILENAME,
    ),
)

WIKIS = Table("wikis", "The list of wikis, if one was given.", (WIKI, DOMAIN, FILENAME, LINE_NUMBER), grain=Grain.WHOLE)

EDITS_PER_PAGE = Table(
    "edit_per_editor_per_page_daily",
    "How often each editor edited each page in a day. An edit counts once, and not if its editor is hidden.",
    (EDIT_DAY, EDITOR, WIKI, PAGE, EDIT_COUNT, IS_CONTENT, IS_BOT),
    **DAYS_BY_MONTH,
)

EDITS_PER_EDITOR = Table(
    "edits_per_editor",
    "Each editor's edits in a day, on content pages and on others.",
    (EDITOR, EDIT_DAY, Column("page_type", "VARCHAR", "`content` or `non_content`."), EDIT_COUNT),
    **DAYS_BY_MONTH,
)

USER_EDITED_PAGES = Table(
    "user_edited_pages",
    "Each page that an editor has ever edited, once, so that a day's views need not be joined with all history.",
    (EDITOR, WIKI, PAGE, Column("first_edit_day", "DATE", "From this day on, the page's views count for the editor.")),
    grain=Grain.MONTH,
    partition_column="month",
    day_column="first_edit_day",
)

EDITED_WIKIS = Table(
    "edited_wikis",
    "The wikis that were edited in a month, under each host name that the sources gave.",
    (
        *(MONTH, WIKI, DOMAIN),
        Column("first_edit_day", "DATE", "The first day of the month with such an edit."),
        Column("edit_count", "BIGINT", "Such edits, each counted once, whether or not their editor is hidden."),
    ),
    grain=Grain.MONTH,
    partition_column="dt",
)

WIKI_DOMAINS = Table(
    "wiki_domains",
    "The host name that is taken for each edited wiki's own.",
    (
        WIKI,
        Column("domain", "VARCHAR", "From the list of wikis, its events or its name; NULL if it is not known."),
        Column("rival_domain", "VARCHAR", "Another host name, if the evidence leaves a doubt."),
        FIRST_EDIT_DAY,
    ),
    grain=Grain.WHOLE,
)

WIKI_PROJECTS = Table(
    "wiki_projects",
    "The name under which pageviews report each edited wiki.",
    (
        WIKI,
        Column("project", "VARCHAR", "Its domain without `www.` and `.org`; NULL if it is not known."),
        FIRST_EDIT_DAY,
    ),
    grain=Grain.WHOLE,
    day_column="first_edit_day",
)

VIEWS_PER_PAGE = Table(
    "pageviews_per_editor_per_page",
    "A day's views of each page, for every editor who edited it on or before that day.",
    (VIEW_DAY, EDITOR, WIKI, PAGE, VIEW_COUNT),
)

GRANULARITY = Column("granularity", "VARCHAR", "`daily` or `monthly`.")

VIEWS_DAILY = Table(
    "pageviews_per_editor_daily",
    "The daily rows of `pageviews_per_editor`: the views of all the pages that an editor has edited.",
    (EDITOR, GRANULARITY, Column("dt", "DATE", "The UTC day."), VIEW_COUNT),
    partition_column="dt",
    location="pageviews_per_editor/daily",
)

VIEWS_MONTHLY = Table(
    "pageviews_per_editor_monthly",
    "The monthly rows of `pageviews_per_editor`. The open month counts so far as it goes.",
    (EDITOR, GRANULARITY, MONTH, VIEW_COUNT),
    grain=Grain.MONTH,
    partition_column="dt",
    location="pageviews_per_editor/monthly",
)

TOP_PAGES = Table(
    "pageviews_top_pages_per_editor_monthly",
    "Each editor's most viewed pages in a month.",
    (
        *(EDITOR, MONTH, WIKI, PAGE),
        Column("rank", "INTEGER", "Equal counts share a rank: 1, 2, 2, 4."),
        Column("top_k", "INTEGER", "How many pages were kept at most."),
        VIEW_COUNT,
    ),
    grain=Grain.MONTH,
    partition_column="dt",
)

PAGEVIEW_DAYS = Table(
    "pageview_days",
    "The days of each month that had pageviews, which are those that its totals cover.",
    (MONTH, Column("day", "DATE", "A day with pageviews.")),
    grain=Grain.MONTH,
    partition_column="dt",
)
