"""All that is asked of Kafka: a topic's partitions and offsets, its messages, and a commit for lag tools."""

import logging
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import confluent_kafka as kafka
from confluent_kafka.admin import AdminClient, OffsetSpec

from fr_assets.resources.errors import StoreError
from fr_assets.settings import Settings, secret
from fr_assets.settings.kafka import FIXED_PROPERTIES, client_properties
from fr_assets.settings.properties import revealed, without_secrets

ANSWER_SECONDS = 10
# A client tries each address of each broker, so its first failure is not yet the answer.
SECONDS_AFTER_FAILURE = 2
# Long enough for a broker to restart, or for another to take over.
SILENCE_SECONDS = 30
MESSAGES_PER_CALL = 5000
# librdkafka's own pauses suit a consumer that never stops, and would add a second to each reading.
READING = {"fetch.wait.max.ms": "100", "fetch.queue.backoff.ms": "10"}
# Its lines would repeat the errors that we report, and may name the user.
NO_LOG = logging.Logger("librdkafka", logging.CRITICAL + 1)


@dataclass(frozen=True)
class Offsets:
    oldest: int
    # One past the last that can be read. A transaction that is still open holds it back.
    end: int


@dataclass(frozen=True)
class TopicState:
    # A topic that is deleted and made again gets another.
    id: str
    partitions: dict[int, Offsets]


class Broker:
    def __init__(self, settings: Settings) -> None:
        self._group = settings.kafka.group
        given = client_properties(secret(settings.kafka_url) or "") | revealed(settings.kafka.properties)
        self._properties = {"client.id": "fr-assets", "allow.auto.create.topics": "false"} | given
        # The client's last word on a connection, which says more than "timed out".
        self._trouble: str | None = None
        with self._explaining("Cannot use the properties of the Kafka client."):
            self._admin = AdminClient(self._config())

    def _config(self, **more: str) -> dict[str, Any]:
        return {**more, **self._properties, "error_cb": self._note_trouble, "logger": NO_LOG}

    def _note_trouble(self, error: kafka.KafkaError) -> None:
        if error.code() != kafka.KafkaError._ALL_BROKERS_DOWN or not self._trouble:
            self._trouble = error.str()

    @contextmanager
    def _explaining(self, sentence: str) -> Iterator[None]:
        try:
            yield
        except (kafka.KafkaException, TimeoutError) as error:
            cause = error.args[0].str() if isinstance(error, kafka.KafkaException) else self._trouble or "no answer"
            # Its durations differ each time, which would make each look a new problem.
            cause = without_secrets(cause.partition(" (after ")[0], self._properties)
            raise StoreError(f"{sentence} Kafka says: {cause.rstrip('.')}.") from None

    def _result(self, future: "Future[Any]") -> Any:
        started, self._trouble = time.monotonic(), None
        while not wait([future], timeout=0.05).done:
            self._admin.poll(0)
            if time.monotonic() - started > (SECONDS_AFTER_FAILURE if self._trouble else ANSWER_SECONDS):
                raise TimeoutError
        return future.result()

    def state(self, topic: str) -> TopicState:
        with self._explaining(f"Cannot look at the topic {topic}: check kafka_url and kafka.topics."):
            described = self._result(self._admin.describe_topics(kafka.TopicCollection([topic]))[topic])
            numbers = [partition.id for partition in described.partitions]
            oldest = self._offsets(topic, numbers, OffsetSpec.earliest())
            ends = self._offsets(topic, numbers, OffsetSpec.latest())
        identity = f"{described.topic_id.get_most_significant_bits() >> 32 & 0xFFFFFFFF:08x}"
        return TopicState(identity, {n: Offsets(oldest[n], max(oldest[n], ends[n])) for n in sorted(numbers)})

    def offsets_since(self, topic: str, state: TopicState, timestamp: float) -> dict[int, int]:
        """In each partition, the first offset whose message is of this time or later; else the end."""
        with self._explaining(f"Cannot look at the topic {topic}."):
            spec = OffsetSpec.for_timestamp(max(0, int(timestamp * 1000)))
            found = self._offsets(topic, list(state.partitions), spec)
        return {n: each.end if found[n] < 0 else min(found[n], each.end) for n, each in state.partitions.items()}

    def held_back(self, topic: str, state: TopicState) -> dict[int, range]:
        """The offsets that cannot be read until an open transaction ends, where there are any."""
        with self._explaining(f"Cannot look at the topic {topic}."):
            numbers, latest = list(state.partitions), OffsetSpec.latest()
            # In this order, a message that comes between the two questions is not taken for one.
            written = self._offsets(topic, numbers, latest, kafka.IsolationLevel.READ_UNCOMMITTED)
            readable = self._offsets(topic, numbers, latest)
        return {number: waiting for number in numbers if (waiting := range(readable[number], written[number]))}

    def _offsets(
        self, topic: str, numbers: list[int], spec: Any, isolation: Any = kafka.IsolationLevel.READ_COMMITTED
    ) -> dict[int, int]:
        asked = {kafka.TopicPartition(topic, number): spec for number in numbers}
        answers = self._admin.list_offsets(asked, isolation_level=isolation)
        return {partition.partition: self._result(answer).offset for partition, answer in answers.items()}

    def messages(self, topic: str, ranges: Mapping[int, range]) -> Iterator[list[Any]]:
        """All committed messages in the ranges, those of each partition in order."""
        config = self._config(**READING) | FIXED_PROPERTIES | {"group.id": self._group}
        with self._explaining(f"Cannot read the topic {topic}."), closing(kafka.Consumer(config)) as consumer:
            consumer.assign([kafka.TopicPartition(topic, number, each.start) for number, each in ranges.items()])
            ends, last_heard = {number: each.stop for number, each in ranges.items()}, time.monotonic()
            while ends:
                unfinished, polled = set(ends), consumer.consume(MESSAGES_PER_CALL, 0.05)
                yield list(_within(polled, ends))
                if finished := unfinished - ends.keys():
                    consumer.pause([kafka.TopicPartition(topic, number) for number in finished])
                if polled:
                    last_heard = time.monotonic()
                elif time.monotonic() - last_heard > SILENCE_SECONDS:
                    raise TimeoutError

    def commit(self, topic: str, positions: Mapping[int, int]) -> None:
        """Nothing here reads these offsets, so a failure changes no result."""
        offsets = [kafka.TopicPartition(topic, number, offset) for number, offset in positions.items()]
        request = kafka.ConsumerGroupTopicPartitions(self._group, offsets)
        with suppress(kafka.KafkaException, TimeoutError):
            self._result(self._admin.alter_consumer_group_offsets([request])[self._group])


def _within(polled: list[Any], ends: dict[int, int]) -> Iterator[Any]:
    """The messages before their partition's end. Takes out of `ends` each partition that reaches it."""
    for message in polled:
        partition, offset, error = message.partition(), message.offset(), message.error()
        if error and error.code() != kafka.KafkaError._PARTITION_EOF:
            raise kafka.KafkaException(error)
        if (end := ends.get(partition)) is None:
            continue
        if not error and offset < end:
            yield message
        if offset + (not error) >= end:
            del ends[partition]
