"""The metrics in the JSON form of Wikimedia's Analytics API."""

from datetime import date
from typing import Annotated, Generic, TypeVar

from pydantic import BaseModel, Field, PlainSerializer

from fr_assets.pipelines.editors.metrics import TopPage

Item = TypeVar("Item")
Timestamp = Annotated[
    date,
    PlainSerializer(lambda day: f"{day.isoformat()}T00:00:00.000Z", return_type=str),
    Field(description="The start of the UTC day or month."),
]


class Items(BaseModel, Generic[Item]):
    items: list[Item]


class EditCount(BaseModel):
    timestamp: Timestamp
    edit_count: int


class ViewCount(BaseModel):
    timestamp: Timestamp
    view_count: int


class RankedPage(BaseModel):
    timestamp: Timestamp
    wiki_id: str
    page_id: int
    rank: int
    view_count: int


def edit_counts(counts: dict[date, int]) -> Items[EditCount]:
    return Items[EditCount](items=[EditCount(timestamp=day, edit_count=count) for day, count in counts.items()])


def view_counts(counts: dict[date, int]) -> Items[ViewCount]:
    return Items[ViewCount](items=[ViewCount(timestamp=day, view_count=count) for day, count in counts.items()])


def ranked_pages(pages: list[TopPage]) -> Items[RankedPage]:
    return Items[RankedPage](items=[RankedPage(timestamp=page.month, **vars(page)) for page in pages])
