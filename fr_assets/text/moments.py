"""Days and times of day, as people type them for the ends of a period."""

import re
from datetime import UTC, date, datetime, timedelta

DAY, HOUR, MINUTE = timedelta(days=1), timedelta(hours=1), timedelta(minutes=1)


def parse_moment(text: str, step: timedelta, end: bool = False) -> date | datetime:
    """A day, or the start of the `step` that holds a time, in UTC. Raises ValueError for any other text.

    As the `end` of a period, an hour without minutes stands for its last step.
    """
    day, *clock = re.split("[T ]+", text.strip().upper().replace("/", "-"), maxsplit=1)
    if not clock:
        return date.fromisoformat(day)
    if step >= DAY:
        raise ValueError(f"{text} has a time of day")
    moment = datetime.fromisoformat(f"{day}T{clock[0]}")
    if end and re.fullmatch(r"\d\d(Z|[+-].*)?", clock[0]):
        moment = moment.replace(minute=59)
    try:
        moment = moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    except OverflowError as error:
        raise ValueError(error) from None
    return moment - (moment - datetime.min) % step
