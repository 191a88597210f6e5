"""The names of a topic's raw files, which say all that must outlast the ledger.

    SOURCE@TOPIC@TOPIC_ID.pPARTITION.OFFSET.DAY[.sampledRATE].feed

Line N of such a file is the message at OFFSET + N - 1; an offset without a message is a blank line. An empty file with
`OFFSET-lostCOUNT` says that the broker had deleted so many offsets before that one when they were to be read.
"""

import re
from dataclasses import dataclass
from datetime import date

from fr_assets.ingest.source import MAX_NAME_LENGTH, Source
from fr_assets.resources.sql import fingerprint

NAME = re.compile(
    r"(?P<start>.+@)(?P<topic_id>[0-9a-f]{8})\.p(?P<partition>\d+)\.(?P<offset>\d{13,})(?:-lost(?P<lost>\d+))?"
    r"\.(?P<day>\d{8})(?:\.sampled(?P<rate>\d+))?\.feed"
)
LOST = "-lost"
# What a name needs beside its source and its topic.
LONGEST_REST = 62


@dataclass(frozen=True)
class Segment:
    """A raw file of one partition. A partition's files follow one another in the order of their names."""

    start: str
    topic_id: str
    partition: int
    offset: int
    day: date
    rate: int | None = None
    lost: int = 0

    @property
    def filename(self) -> str:
        lost, rate = f"{LOST}{self.lost}" if self.lost else "", f".sampled{self.rate}" if self.rate else ""
        series = start_of_partition(self.start, self.topic_id, self.partition)
        return f"{series}{self.offset:013}{lost}.{self.day:%Y%m%d}{rate}.feed"


def segment_named(filename: str) -> Segment | None:
    if not (parts := NAME.fullmatch(filename)):
        return None
    numbers = int(parts["partition"]), int(parts["offset"])
    rate, lost = int(parts["rate"]) if parts["rate"] else None, int(parts["lost"] or 0)
    return Segment(parts["start"], parts["topic_id"], *numbers, date.fromisoformat(parts["day"]), rate, lost)


def start_of_topic(source: Source, topic: str) -> str:
    room = max(9, MAX_NAME_LENGTH - LONGEST_REST - len(source.start_of_feed_names))
    short = topic if len(topic) <= room else f"{topic[: room - 9]}~{fingerprint(topic)[:8]}"
    return f"{source.start_of_feed_names}{short}@"


def start_of_partition(start: str, topic_id: str, partition: int) -> str:
    return f"{start}{topic_id}.p{partition}."
