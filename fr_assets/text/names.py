"""Long names, shortened so that they can still be told apart."""

from collections import Counter
from collections.abc import Sequence


def shortened(names: Sequence[str], most: int) -> list[str]:
    """Distinct names in about `most` characters each: their ends, and the places where they part from the others."""
    texts = [_shortened(name, names, most) for name in names]
    # Such as runs of one letter that differ only in length.
    uses = Counter(texts)
    return [f"{text} #{number}" if uses[text] > 1 else text for number, text in enumerate(texts, 1)]


def _shortened(name: str, names: Sequence[str], most: int) -> str:
    if len(name) <= most:
        return name
    anchors = {0, len(name) - 1, *(_first_difference(name, other) for other in names if other != name)}
    nearest = sorted(range(len(name)), key=lambda at: min(abs(at - anchor) for anchor in anchors))
    for size in range(most - 1, 0, -1):
        kept = set(nearest[:size])
        text = "".join(letter if at in kept else "…" * (at - 1 in kept) for at, letter in enumerate(name))
        if len(text) <= most:
            break
    return text


def _first_difference(name: str, other: str) -> int:
    return next(at for at in range(len(name) + 1) if name[at : at + 1] != other[at : at + 1])
