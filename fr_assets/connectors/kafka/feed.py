"""A topic as a feed: what there is to read, reading it, and what is wrong with it."""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace

from fr_assets.connectors.kafka import problems
from fr_assets.connectors.kafka.broker import Broker, TopicState
from fr_assets.connectors.kafka.names import start_of_topic
from fr_assets.connectors.kafka.positions import Position, StoredTopic
from fr_assets.connectors.kafka.writer import PartitionWriter, compress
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
        first = self._first_wanted(home, state, stored)
        positions = {number: stored.position(number, first[number]) for number in state.partitions}
        if any(each.offset > state.partitions[number].end for number, each in positions.items()):
            # A run may have read on since the broker answered.
            later = home.client(Broker).state(self.topic).partitions
            state = replace(state, partitions={n: later.get(n, offsets) for n, offsets in state.partitions.items()})
        return state, stored, positions

    def _first_wanted(self, home: Home, state: TopicState, stored: StoredTopic) -> dict[int, int]:
        """For partitions that have not been read yet. What the broker has deleted from there on is lost."""
        oldest = {number: offsets.oldest for number, offsets in state.partitions.items()}
        if stored.noted:
            return dict.fromkeys(oldest, 0)  # added since the last reading
        if not (start := home.settings.kafka.start):
            return oldest
        found = home.client(Broker).offsets_since(self.topic, state, start.timestamp())
        # With no earlier message left, those that were deleted may have been wanted too.
        return {number: offset if offset > oldest[number] else 0 for number, offset in found.items()}

    def pending(self, home: Home) -> dict[str, str]:
        state, stored, positions = self._look(home)
        # Not the end, which would make work that keeps failing look new at every message.
        return {
            f"{self.topic} {number}": f"{state.id} {position.offset}"
            for number, position in positions.items()
            if position.offset < state.partitions[number].end
            or (position.offset > state.partitions[number].end and position.broker_fell_behind is None)
            or (position.filename and position != stored.noted.get(stored.series(number)))
            or stored.holes(number, position.settled)[0]
        }

    def fetch(self, run: Run) -> None:
        try:
            self._fetch(run)
        except OSError as error:
            raise StoreError(
                f"Cannot keep the messages of {self.topic} in {run.home.inbox}: {error.strerror}."
            ) from None

    def _fetch(self, run: Run) -> None:
        started = time.time()
        state, stored, positions = self._look(run.home)
        stored.folder.mkdir(parents=True, exist_ok=True)
        ends = {number: offsets.end for number, offsets in state.partitions.items()}
        for number, position in positions.items():
            fell_behind = position.offset if position.offset > ends[number] else position.broker_fell_behind
            settled = self._fill_holes(run, stored, number, position.settled, state.partitions[number].oldest)
            positions[number] = replace(position, broker_fell_behind=fell_behind, settled=settled)
            for path in stored.plain_files_before(number, position):
                compress(path)
        stored.note(positions)
        writers = {
            number: PartitionWriter(stored, number, position, self.rate, state.partitions[number].oldest)
            for number, position in positions.items()
        }
        self._read(run, writers, ends)
        stored.note(
            {
                number: replace(each.position, offset=max(each.position.offset, ends[number]), caught_up_at=started)
                for number, each in writers.items()
            }
        )
        run.home.client(Broker).commit(self.topic, ends)

    def _fill_holes(self, run: Run, stored: StoredTopic, partition: int, settled: int, oldest: int) -> int:
        """Returns how far all is settled."""
        holes, settled = stored.holes(partition, settled)
        for hole in holes:
            rate = name.rate if (name := hole.start.name) else self.rate
            writer = PartitionWriter(stored, partition, hole.start, rate, min(oldest, hole.stop))
            self._read(run, {partition: writer}, {partition: hole.stop})
            if writer.position.end < hole.stop:
                writer.pass_over(hole.stop, is_lost=False)
        return settled

    def _read(self, run: Run, writers: Mapping[int, PartitionWriter], ends: Mapping[int, int]) -> None:
        ranges = {n: unread for n, each in writers.items() if (unread := range(each.position.offset, ends[n]))}
        with ExitStack() as finishing:
            for writer in writers.values():
                finishing.callback(writer.flush)  # what was read before a failure is kept too
            count = 0
            for messages in run.home.client(Broker).messages(self.topic, ranges) if ranges else ():
                for message in messages:
                    writers[message.partition()].add(message)
                count += len(messages)
                run.progress(f"Reading the topic {self.topic} ({count:,} messages)")

    def problems(self, home: Home) -> Iterator[Problem]:
        yield from problems.losses(home, self)
        state, stored, positions = self._look(home)
        yield from problems.recreations(home, self, state)
        yield from problems.holes(self, stored, positions)
        yield from problems.unreadable(home, self, state, stored)
        yield from problems.delays(home, self, state, positions)
