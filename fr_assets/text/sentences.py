"""Parts of messages for people."""

from collections.abc import Sequence


def listed(items: Sequence[object], most: int = 5) -> str:
    """The first few items, for a sentence."""
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + rest
