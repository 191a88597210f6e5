"""One Apache Kafka broker that is its own controller, run from its Maven artifacts."""

import json
import secrets
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from tests.servers import install
from tests.servers.certificates import KEYSTORE_PASSWORD, make_certificates
from tests.servers.process import QUICK_START, Server, free_port

CLUSTER_ID = "ZnItYXNzZXRzLXRlc3RzIQ"
USER, PASSWORD = "reader", "s3cret/of+Kafka"


class Kafka(Server):
    """Beside its plain port, it has `secure_port`, which needs TLS and the login above."""

    def __init__(self, *, quick_start: bool = True):
        self._java_options = ["-Xmx512m", "-XX:+UseSerialGC", *(QUICK_START if quick_start else [])]

    def fetch(self) -> None:
        self._java, self._jars = install.java(), install.kafka_jars()
        install.openssl()

    @property
    def url(self) -> str:
        return f"kafka://{self.host}:{self.port}"

    def _initialise(self) -> None:
        controller, self.secure_port = free_port(), free_port()
        self.ca = make_certificates(self.folder) / "ca.pem"
        login = f'org.apache.kafka.common.security.plain.PlainLoginModule required user_{USER}="{PASSWORD}";'
        listeners = f"PLAINTEXT://{self.host}:{self.port},SASL_SSL://{self.host}:{self.secure_port}"
        config = {
            "node.id": 1,
            "process.roles": "broker,controller",
            "controller.quorum.voters": f"1@{self.host}:{controller}",
            "controller.listener.names": "CONTROLLER",
            "listeners": f"{listeners},CONTROLLER://{self.host}:{controller}",
            "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT",
            "advertised.listeners": listeners,
            "log.dirs": self.folder / "data",
            "auto.create.topics.enable": "false",
            "message.max.bytes": 8 << 20,
            # Each is mapped at its full size, which is costly where the folder is in memory.
            "log.index.size.max.bytes": 1 << 20,
            "log.cleaner.enable": "false",
            # After a crash, the broker is let in again once its old session has ended.
            "broker.session.timeout.ms": 3000,
            "broker.heartbeat.interval.ms": 250,
            "offsets.topic.num.partitions": 1,
            "offsets.topic.replication.factor": 1,
            "transaction.state.log.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "sasl.enabled.mechanisms": "PLAIN",
            "listener.name.sasl_ssl.plain.sasl.jaas.config": login,
            "ssl.keystore.type": "PKCS12",
            "ssl.keystore.location": self.folder / "keystore",
            "ssl.keystore.password": KEYSTORE_PASSWORD,
        }
        (self.folder / "server.properties").write_text("".join(f"{name}={value}\n" for name, value in config.items()))
        formatting = self._run("kafka.tools.StorageTool", "format", "-t", CLUSTER_ID, "-c", "server.properties")
        subprocess.run(formatting, cwd=self.folder, check=True, capture_output=True)

    def _run(self, *arguments: str) -> list[str]:
        return [str(self._java), *self._java_options, "-cp", str(self._jars / "*"), *arguments]

    def _command(self) -> list[str]:
        return self._run("kafka.Kafka", "server.properties")

    def _wait_until_ready(self) -> None:
        from confluent_kafka import KafkaException
        from confluent_kafka.admin import AdminClient

        def has_leaders() -> bool:
            with suppress(KafkaException):
                found = self.admin.list_topics(timeout=1)
                partitions = [each for topic in found.topics.values() for each in topic.partitions.values()]
                return bool(found.brokers) and all(each.leader >= 0 for each in partitions)
            return False

        self.wait_until(self.is_listening, "listened")
        self.admin = AdminClient(self.client_config())
        self.wait_until(has_leaders, "answered")

    def client_config(self, **more: object) -> dict[str, Any]:
        return {"bootstrap.servers": f"{self.host}:{self.port}", "log_level": 0, **more}

    def new_topic(self, partitions: int = 1, name: str | None = None) -> "Topic":
        from confluent_kafka.admin import NewTopic

        name = name or f"events.{secrets.token_hex(4)}"
        # Tests send messages with old times, which must not expire.
        self.admin.create_topics([NewTopic(name, partitions, 1, config={"retention.ms": "-1"})])[name].result()
        return Topic(self, name).once_it_has(partitions)


class Topic:
    def __init__(self, server: Kafka, name: str):
        self.server, self.name = server, name

    def once_it_has(self, partitions: int) -> "Topic":
        def is_there() -> bool:
            found = self.server.admin.list_topics(timeout=10).topics.get(self.name)
            return len(found.partitions if found else ()) == partitions

        self.server.wait_until(is_there, "changed the topic")
        return self

    def send(
        self, messages: Iterable[object], partition: int = 0, transaction: str | None = None, **options: int
    ) -> None:
        """A dict becomes JSON. `transaction` is `commit` or `abort`."""
        from confluent_kafka import Producer

        config = {"message.max.bytes": 8 << 20, "enable.idempotence": True, "retry.backoff.ms": 10}
        producer = Producer(
            self.server.client_config(**config, **({"transactional.id": self.name} if transaction else {}))
        )
        if transaction:
            producer.init_transactions()
            producer.begin_transaction()
        # Without this, the producer looks for the topic only after a second.
        producer.list_topics(self.name)
        failures = []
        for message in messages:
            value = json.dumps(message) if isinstance(message, dict) else message
            producer.produce(
                self.name, value, partition=partition, on_delivery=lambda error, _: failures.append(error), **options
            )
        assert producer.flush(60) == 0
        assert not any(failures)
        if transaction:
            getattr(producer, f"{transaction}_transaction")()
            # The broker writes the marker that ends it a moment later.
            self.server.wait_until(lambda: self.end(partition, committed=True) == self.end(partition), "ended it")

    def end(self, partition: int = 0, committed: bool = False) -> int:
        from confluent_kafka import IsolationLevel, TopicPartition
        from confluent_kafka.admin import OffsetSpec

        level = IsolationLevel.READ_COMMITTED if committed else IsolationLevel.READ_UNCOMMITTED
        asked = {TopicPartition(self.name, partition): OffsetSpec.latest()}
        (answer,) = self.server.admin.list_offsets(asked, isolation_level=level).values()
        return answer.result().offset

    def grow_to(self, partitions: int) -> None:
        from confluent_kafka.admin import NewPartitions

        self.server.admin.create_partitions([NewPartitions(self.name, partitions)])[self.name].result()
        self.once_it_has(partitions)

    def expire_before(self, offset: int, partition: int = 0) -> None:
        """As the broker's retention would."""
        from confluent_kafka import TopicPartition

        (deletion,) = self.server.admin.delete_records([TopicPartition(self.name, partition, offset)]).values()
        deletion.result()

    def delete(self) -> None:
        self.server.admin.delete_topics([self.name])[self.name].result()
        self.once_it_has(0)
