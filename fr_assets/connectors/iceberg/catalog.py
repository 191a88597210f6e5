"""The Iceberg catalog: finding and making our tables in it, and its failures as sentences."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager

import duckdb
import pyarrow as pa
from pyiceberg.catalog import Catalog, load_catalog
from pyiceberg.exceptions import NoSuchNamespaceError, NoSuchTableError
from pyiceberg.table import Table

from fr_assets.resources import duck
from fr_assets.resources.errors import FrAssetsError, StoreError
from fr_assets.settings import Settings
from fr_assets.settings.properties import revealed, without_secrets

FORMAT_PROPERTY, FORMAT = "fr-assets.format-version", "1"
NEW_TABLE = {
    FORMAT_PROPERTY: FORMAT,
    # Else each commit would leave a manifest and a file of metadata for ever.
    "commit.manifest-merge.enabled": "true",
    "commit.manifest.min-count-to-merge": "10",
    "write.metadata.delete-after-commit.enabled": "true",
    "write.metadata.previous-versions-max": "10",
}
# After a slow failure, the other tables fail at once for this long.
SLOW_SECONDS, DOWN_SECONDS = 1, 20
ANSWER_SECONDS = 20


class Iceberg:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._properties = settings.iceberg, revealed(settings.iceberg.catalog)
        self._catalog: Catalog | None = None
        self._down: tuple[float, StoreError] | None = None

    @contextmanager
    def explaining(self, sentence: str) -> Iterator[None]:
        try:
            yield
        except (FrAssetsError, duckdb.Error):
            raise
        except Exception as error:  # each kind of catalog and of storage has exceptions of its own
            duck.raise_if_interrupted(error)
            cause = without_secrets(str(error).partition("\n")[0] or type(error).__name__, self._properties)
            raise StoreError(f"{sentence} Iceberg says: {cause.rstrip('.')}.") from None

    def _open(self) -> Catalog:
        self._catalog = self._catalog or load_catalog(self._settings.catalog_name, **self._properties)
        return self._catalog

    def full_name(self, name: str) -> str:
        return f"{self._settings.namespace}.{name}"

    def find(self, name: str) -> Table | None:
        """Raises for a table that is not ours."""
        if self._down and time.monotonic() < self._down[0]:
            raise self._down[1]
        started = time.monotonic()
        try:
            with self.explaining("Cannot use Iceberg: check iceberg.catalog."):
                try:
                    table = _within(ANSWER_SECONDS, lambda: self._open().load_table(self.full_name(name)))
                except (NoSuchTableError, NoSuchNamespaceError):
                    return None
        except StoreError as error:
            if time.monotonic() - started > SLOW_SECONDS:
                self._down = time.monotonic() + DOWN_SECONDS, error
            raise
        if table.properties.get(FORMAT_PROPERTY) != FORMAT:
            raise StoreError(
                f"The Iceberg table {self.full_name(name)} was not made by this release of fr-assets, so it is left "
                "alone. Leave it out of iceberg.tables, or set iceberg.namespace to another."
            )
        return table

    def create(self, name: str, schema: pa.Schema) -> Table:
        self._open().create_namespace_if_not_exists(self._settings.namespace)
        return self._open().create_table(self.full_name(name), schema, properties=NEW_TABLE)


def _within(seconds: float, load: Callable[[], Table]) -> Table:
    """PyIceberg waits for a silent catalog for ever, and so would `status` and the alerts."""
    result: Future[Table] = Future()

    def ask() -> None:
        try:
            result.set_result(load())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    if not wait([result], seconds).done:
        raise TimeoutError("no answer")
    return result.result()
