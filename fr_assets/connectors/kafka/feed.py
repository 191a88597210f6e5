"""A topic as a feed: what there is to read, reading it, and what is wrong with it."""

import re
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime

from fr_assets.connectors.kafka import problems
from fr_assets.connectors.kafka.broker import Broker, TopicState
from fr_assets.connectors.kafka.names import start_of_topic
from fr_assets.connectors.kafka.positions import Position, StoredTopic
from fr_assets.connectors.kafka.writer import PartitionWriter
from fr_assets.graph.step import Run
from fr_assets.health.problem import Problem
from fr_assets.home import Home
from fr_assets.ingest.feed import Feed
from fr_assets.ingest.source import Source
from fr_assets.resources.errors import DeclarationError, StoreError

FOLDER = "kafka"


class TopicFeed(Feed):
    kind = "kafka"
    checks = problems.CHECKS

    def __init__(self, topic: str, source: Source, rate: int | None) -> None:
        if rate is not None and "rate" not in re.compile(source.pattern).groupindex:
            raise DeclarationError(f"{source.name} is never sampled, so it takes no sample rate")
        if rate is not None and not 1 <= rate <= source.max_rate:
            raise DeclarationError(f"its sample rate must be from 1 to {source.max_rate:,}")
        self.topic, self.source, self.rate = topic, source, rate
        self.key = f"kafka/{re.sub(r'[.-]', '_', topic)}"
        self.description = f"The Kafka topic `{topic}`. Its messages are kept as raw files of `{source.name}`."
        self.start = start_of_topic(source, topic)

    def _look(self, home: Home) -> tuple[TopicState, StoredTopic, dict[int, Position]]:
        state = home.client(Broker).state(self.topic)
        stored = StoredTopic(home, self.source, home.inbox / FOLDER / self.topic, self.start, state.id)
        known = {number: stored.position(number) for number in state.partitions}
        first = {number: offsets.oldest for number, offsets in state.partitions.items()}
        if stored.noted:
            # A partition that was added since the last reading is due from its very first message.
            first = dict.fromkeys(first, 0)
        elif (start := home.settings.kafka.start) and None in known.values():
            first = home.client(Broker).offsets_since(self.topic, state, start.timestamp())
        return state, stored, {number: position or Position(first[number]) for number, position in known.items()}

    def pending(self, home: Home) -> dict[str, str]:
        state, stored, positions = self._look(home)
        # Not the end, which would make work that keeps failing look new at every message.
        return {
            f"{self.topic} {number}": f"{state.id} {position.offset}"
            for number, position in positions.items()
            if position.offset < state.partitions[number].end
            or (position.offset > state.partitions[number].end and position.broker_fell_behind is None)
            or (position.filename and position != stored.noted.get(stored.series(number)))
        }

    def fetch(self, run: Run) -> None:
        try:
            self._fetch(run)
        except OSError as error:
            raise StoreError(
                f"Cannot keep the messages of {self.topic} in {run.home.inbox}: {error.strerror}."
            ) from None

    def _fetch(self, run: Run) -> None:
        started, broker = time.time(), run.home.client(Broker)
        state, stored, positions = self._look(run.home)
        ends = {number: offsets.end for number, offsets in state.partitions.items()}
        for number, position in positions.items():
            if position.offset > ends[number]:
                positions[number] = replace(position, broker_fell_behind=position.offset)
        stored.note(positions)
        stored.folder.mkdir(parents=True, exist_ok=True)
        writers = {n: PartitionWriter(stored, n, each, self.rate) for n, each in positions.items()}
        with ExitStack() as finishing:
            # What was read before a failure is kept too.
            finishing.callback(lambda: stored.note({number: each.position for number, each in writers.items()}))
            for number, writer in writers.items():
                finishing.callback(writer.flush)
                if writer.position.offset < (oldest := state.partitions[number].oldest):
                    writer.skip_lost(oldest, datetime.now(UTC).date())
            ranges = {n: unread for n, each in writers.items() if (unread := range(each.position.offset, ends[n]))}
            count = 0
            for messages in broker.messages(self.topic, ranges) if ranges else ():
                for message in messages:
                    writers[message.partition()].add(message)
                count += len(messages)
                run.progress(f"Reading the topic {self.topic} ({count:,} messages)")
            for number, writer in writers.items():
                writer.flush()
                offset = max(writer.position.offset, ends[number])
                writer.position = replace(writer.position, offset=offset, caught_up_at=started)
        broker.commit(self.topic, ends)

    def problems(self, home: Home) -> Iterator[Problem]:
        yield from problems.gaps(home, self)
        state, _, positions = self._look(home)
        yield from problems.recreations(home, self, state)
        yield from problems.delays(home, self, state, positions)
