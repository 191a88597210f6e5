"""One editor's metrics, read from the serving store. The API, the command line and the pages all show these.

Days and months without edits or views are left out. A monthly series has each month that the range touches, whole.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from typing import Literal

from fr_assets.pipelines.editors.serving import EDITS_PER_EDITOR, PAGEVIEWS_PER_EDITOR, TOP_PAGES_PER_EDITOR
from fr_assets.resources.serving import ServingStore
from fr_assets.resources.table import Days, Grain

Granularity = Literal["daily", "monthly"]
PageType = Literal["all_page_types", "content", "non_content"]

# The stores keep ids in 64 bits.
MAX_EDITOR_ID = 2**63 - 1
GRAINS: dict[Granularity, Grain] = {"daily": Grain.DAY, "monthly": Grain.MONTH}


@dataclass(frozen=True)
class TopPage:
    month: date
    rank: int
    wiki_id: str
    page_id: int
    view_count: int


@dataclass(frozen=True)
class Streak:
    """Consecutive days with an edit, both ends included. Without edits it has 0 days and no ends."""

    days: int
    start: date | None
    end: date | None


@dataclass(frozen=True)
class Summary:
    edit_count: int
    days_edited: int
    longest_streak: Streak
    view_count: int

    @property
    def is_empty(self) -> bool:
        return not self.edit_count and not self.view_count


def edits(
    store: ServingStore,
    editor: int,
    days: Days,
    granularity: Granularity = "daily",
    page_type: PageType = "all_page_types",
) -> dict[date, int]:
    """Edits by the first day of each period, in order of time."""
    grain = GRAINS[granularity]
    days = days.widened_to(grain)
    counts: Counter[date] = Counter()
    for row in store.read(EDITS_PER_EDITOR, {"user_central_id": editor}, days.first, days.last):
        if page_type in ("all_page_types", row["page_type"]):
            counts[grain.partition_of(row["day"])] += row["edit_count"]
    return dict(counts)


def views(store: ServingStore, editor: int, days: Days, granularity: Granularity = "daily") -> dict[date, int]:
    """Views of the pages that the editor had edited by then, by the first day of each period, in order of time."""
    days = days.widened_to(GRAINS[granularity])
    partition = {"user_central_id": editor, "granularity": granularity}
    return {row["dt"]: row["view_count"] for row in store.read(PAGEVIEWS_PER_EDITOR, partition, days.first, days.last)}


def top_pages(store: ServingStore, editor: int, days: Days) -> list[TopPage]:
    """By month and rank; pages that share a rank go by wiki, then page id."""
    days = days.widened_to(Grain.MONTH)
    rows = store.read(TOP_PAGES_PER_EDITOR, {"user_central_id": editor}, days.first, days.last)
    pages = [TopPage(row["dt"], row["rank"], row["wiki_id"], row["page_id"], row["view_count"]) for row in rows]
    return sorted(pages, key=lambda page: (page.month, page.rank, page.wiki_id, page.page_id))


def summary(store: ServingStore, editor: int, days: Days) -> Summary:
    daily = edits(store, editor, days)
    view_count = sum(views(store, editor, days).values())
    return Summary(sum(daily.values()), len(daily), longest_streak(list(daily)), view_count)


def longest_streak(days: Sequence[date]) -> Streak:
    """`days` must be distinct and sorted. The earliest streak wins a tie."""
    # Along a streak, a day's ordinal and its position rise together.
    runs = groupby(enumerate(days), key=lambda each: each[1].toordinal() - each[0])
    longest: list[date] = max(([day for _, day in run] for _, run in runs), key=len, default=[])
    return Streak(len(longest), longest[0], longest[-1]) if longest else Streak(0, None, None)
