"""Real MariaDB, MySQL, Cassandra, Kafka and Druid servers on loopback, for tests, benchmarks and trying things out."""

from tests.servers.availability import UnavailableError, unavailable
from tests.servers.cassandra import Cassandra
from tests.servers.druid import Druid
from tests.servers.install import chromium, goaccess, java
from tests.servers.kafka import Kafka
from tests.servers.mysql import MariaDB, MySQL
from tests.servers.nginx import Nginx
from tests.servers.process import free_port

__all__ = [
    "Cassandra",
    "Druid",
    "Kafka",
    "MariaDB",
    "MySQL",
    "Nginx",
    "UnavailableError",
    "chromium",
    "free_port",
    "goaccess",
    "java",
    "unavailable",
]
