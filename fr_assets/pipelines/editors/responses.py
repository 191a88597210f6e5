"""The metrics in the JSON form of Wikimedia's Analytics API."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated, Generic, TypeVar

from pydantic import BaseModel, Field, PlainSerializer

from fr_assets.pipelines.editors.metrics import Granularity, PageType, TopPage

Item = TypeVar("Item")
Timestamp = Annotated[
    date,
    PlainSerializer(lambda day: f"{day.isoformat()}T00:00:00.000Z", return_type=str),
    Field(description="The start of the UTC day or month."),
]


@dataclass(frozen=True)
class Asked:
    """The parameters that all series have, as the request gave them."""

    user_central_id: int
    granularity: Granularity
    start: date
    end: date


class Context(BaseModel):
    """The request that is answered."""

    endpoint: str
    user_central_id: int
    page_type: PageType | None = Field(None, description="Only for edits.", exclude_if=lambda value: value is None)
    granularity: Granularity
    start: Timestamp
    end: Timestamp


class Items(BaseModel, Generic[Item]):
    context: Context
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


def edit_counts(counts: dict[date, int], asked: Asked, page_type: PageType) -> Items[EditCount]:
    context = Context(endpoint="edits/v3/per_editor", page_type=page_type, **vars(asked))
    items = [EditCount(timestamp=day, edit_count=count) for day, count in counts.items()]
    return Items[EditCount](context=context, items=items)


def view_counts(counts: dict[date, int], asked: Asked) -> Items[ViewCount]:
    items = [ViewCount(timestamp=day, view_count=count) for day, count in counts.items()]
    return Items[ViewCount](context=Context(endpoint="pageviews/v3/per_editor", **vars(asked)), items=items)


def ranked_pages(pages: list[TopPage], asked: Asked) -> Items[RankedPage]:
    items = [RankedPage(timestamp=page.month, **vars(page)) for page in pages]
    return Items[RankedPage](context=Context(endpoint="pageviews/v3/top_pages_per_editor", **vars(asked)), items=items)
