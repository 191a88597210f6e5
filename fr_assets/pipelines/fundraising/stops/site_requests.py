"""When the access logs of one's own sites have any request. A campaign's silence at such a time is its own."""

from datetime import date, datetime, time, timedelta

import sqlalchemy as sa

from fr_assets.home import Home
from fr_assets.pipelines.fundraising.own_sites import ACCESS_LOGS
from fr_assets.resources.ledger_schema import FileState, files, pieces
from fr_assets.resources.minutes import unpack

# The traffic pipeline's table. The ledger knows in which minutes it has rows, so none is read.
REQUESTS = "requests"


def has_access_logs(home: Home) -> bool:
    loaded = files.c.source.in_(ACCESS_LOGS) & (files.c.state == FileState.LOADED)
    return bool(home.ledger.select(sa.select(files.c.filename).where(loaded).limit(1)))


def minutes_with_requests(home: Home, first: datetime, last: datetime) -> set[datetime]:
    query = sa.select(*pieces.c["partition", "minutes"]).where(_of_access_logs(first.date(), last.date()))
    found = {(day, minute) for day, packed in home.ledger.select(query) for minute, _, _ in unpack(packed or b"")}
    moments = (datetime.combine(day, time()) + timedelta(minutes=minute) for day, minute in found)
    return {each for each in moments if first <= each <= last}


def latest_request(home: Home, limit: datetime) -> datetime | None:
    query = sa.select(pieces.c.partition).where(_of_access_logs(date.min, limit.date()))
    for (day,) in home.ledger.select(query.order_by(pieces.c.partition.desc()).limit(1)):
        return max(minutes_with_requests(home, datetime.combine(day, time()), limit), default=None)
    return None


def _of_access_logs(first: date, last: date) -> sa.ColumnElement[bool]:
    source = sa.select(files.c.source).where(files.c.filename == pieces.c.owner).scalar_subquery()
    return (pieces.c.table_name == REQUESTS) & pieces.c.partition.between(first, last) & source.in_(ACCESS_LOGS)
