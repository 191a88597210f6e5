"""The format version of a store, and migrating an older store when it is opened."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from fr_assets.resources.errors import StoreError

Store = TypeVar("Store")


@dataclass(frozen=True)
class Format(Generic[Store]):
    """The first migration takes a store from version 1 to 2, and so on. A released one is never edited.

    A version is recorded after its migration, so a crash repeats that one. Unless the store runs both in one
    transaction, a migration must therefore be safe to repeat from any point.
    """

    migrations: Sequence[Callable[[Store], object]] = ()

    @property
    def version(self) -> int:
        return len(self.migrations) + 1

    def is_current(self, name: object, stored: int) -> bool:
        """Raises if the store is newer. `name` is what the user knows it by."""
        if stored > self.version:
            raise StoreError(
                f"{name} has a newer format than this release reads (format version {stored}): upgrade fr-assets."
            )
        return stored == self.version

    def upgrade(self, store: Store, stored: int, record: Callable[[int], object]) -> None:
        """Hold the store's write lock, and read `stored` under it."""
        for version, migrate in enumerate(self.migrations[stored - 1 :], stored + 1):
            migrate(store)
            record(version)
