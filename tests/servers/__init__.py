"""Real MariaDB, MySQL and Cassandra servers on loopback, for tests, benchmarks and trying things out."""

from tests.servers.availability import UnavailableError, unavailable
from tests.servers.cassandra import Cassandra
from tests.servers.install import chromium, java
from tests.servers.mysql import MariaDB, MySQL
from tests.servers.process import free_port

__all__ = ["Cassandra", "MariaDB", "MySQL", "UnavailableError", "chromium", "free_port", "java", "unavailable"]
