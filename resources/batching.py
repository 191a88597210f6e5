"""Cutting work into batches."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def chunks(items: Sequence[Item], count: int) -> Iterator[Sequence[Item]]:
    return (items[start : start + count] for start in range(0, len(items), count))


def in_batches(items: Iterable[Item], size_of: Callable[[Item], int], size: int, count: int) -> Iterator[list[Item]]:
    """Keeps the order. A batch has at most `count` items, and exceeds `size` only if it is a single item."""
    batch: list[Item] = []
    total = 0
    for item in items:
        if batch and (total + size_of(item) > size or len(batch) == count):
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += size_of(item)
    if batch:
        yield batch
