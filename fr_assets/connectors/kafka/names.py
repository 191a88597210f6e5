"""The names of a topic's raw files, which say all that must outlast the ledger.

    SOURCE@TOPIC@TOPIC_ID.pPARTITION.OFFSET[-afterCOUNT|-lostCOUNT].DAY[.sampledRATE].feed

Line N of such a file is the message at OFFSET + N - 1; an offset without a message is a blank line. The file also
accounts for COUNT offsets before its first: they had no message, or the broker had deleted them when they were to be
read. So each file takes up where the one before it ends, and a missing one leaves a hole.
"""

import re
from dataclasses import dataclass
from datetime import date

from fr_assets.ingest.source import MAX_NAME_LENGTH, Source
from fr_assets.resources.sql import fingerprint

NAME = re.compile(
    r"(?P<start>.+@)(?P<topic_id>[0-9a-f]{8})\.p(?P<partition>\d+)\.(?P<offset>\d{13,})"
    r"(?:(?P<why>-after|-lost)(?P<skipped>\d+))?\.(?P<day>\d{8})(?:\.sampled(?P<rate>\d+))?\.feed"
)
AFTER, LOST = "-after", "-lost"
# What a name needs beside its source and its topic.
LONGEST_REST = 70


@dataclass(frozen=True)
class FileName:
    """Of a raw file of one partition. A partition's files follow one another in the order of their names."""

    start: str
    topic_id: str
    partition: int
    offset: int
    day: date
    rate: int | None = None
    skipped: int = 0
    is_lost: bool = False

    def __str__(self) -> str:
        skipped = f"{LOST if self.is_lost else AFTER}{self.skipped}" if self.skipped else ""
        rate = f".sampled{self.rate}" if self.rate else ""
        series = start_of_partition(self.start, self.topic_id, self.partition)
        return f"{series}{self.offset:013}{skipped}.{self.day:%Y%m%d}{rate}.feed"

    @property
    def accounts_from(self) -> int:
        return self.offset - self.skipped


def parse_name(filename: str) -> FileName:
    """Raises `ValueError` for a name that `NAME` does not match."""
    if not (parts := NAME.fullmatch(filename)):
        raise ValueError(filename)
    place = parts["start"], parts["topic_id"], int(parts["partition"]), int(parts["offset"])
    rate, skipped = int(parts["rate"]) if parts["rate"] else None, int(parts["skipped"] or 0)
    return FileName(*place, date.fromisoformat(parts["day"]), rate, skipped, parts["why"] == LOST)


def start_of_topic(source: Source, topic: str) -> str:
    room = max(9, MAX_NAME_LENGTH - LONGEST_REST - len(source.start_of_feed_names))
    short = topic if len(topic) <= room else f"{topic[: room - 9]}~{fingerprint(topic)[:8]}"
    return f"{source.start_of_feed_names}{short}@"


def start_of_partition(start: str, topic_id: str, partition: int) -> str:
    return f"{start}{topic_id}.p{partition}."
