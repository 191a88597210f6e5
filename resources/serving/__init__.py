"""The store that the HTTP API reads: Cassandra, or an SQLite file. Importing this loads neither driver nor Arrow."""

from pathlib import Path

from fr_assets.resources.serving.settings import CassandraSettings, parse_url
from fr_assets.resources.serving.store import ServingStore
from fr_assets.resources.serving.table import ServingTable

__all__ = ["CassandraSettings", "ServingStore", "ServingTable", "check_url", "open_serving_store"]


def open_serving_store(url: str | None, embedded: Path, settings: CassandraSettings) -> ServingStore:
    """The Cassandra keyspace at `url` or, without one, the file `embedded`. Connects on first use."""
    if not url:
        from fr_assets.resources.serving.sqlite_store import SQLiteStore

        return SQLiteStore(embedded)

    from fr_assets.resources.serving.cassandra_store import CassandraStore

    return CassandraStore(parse_url(url), settings)


def check_url(url: str) -> None:
    """Raise UsageError if this is not a Cassandra URL."""
    parse_url(url)
