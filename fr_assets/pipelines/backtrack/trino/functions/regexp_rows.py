"""Trino's functions of regular expressions in Python, for what RE2 cannot do."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from fr_assets.pipelines.backtrack.trino.functions.patterns import read_pattern

REPLACEMENT_PART = re.compile(r"(?s)\$\{(?P<name>[^}]*)\}?|\$(?P<digits>[0-9]+)|\\(?P<escaped>.)|(?P<plain>[^$\\]+)|.")


def _matches(text: str, pattern: str, start: int = 0) -> Iterator[re.Match[str]]:
    """After an empty match Trino moves on by a character, where `finditer` would try the same place again."""
    search = read_pattern(pattern).python.search
    while start <= len(text) and (found := search(text, start)):
        yield found
        start = found.end() + (not found[0])


def like(text: str, pattern: str) -> bool:
    return bool(read_pattern(pattern).python.search(text))


def _check_group(pattern: str, group: int) -> None:
    if not 0 <= group <= (last := read_pattern(pattern).python.groups):
        raise ValueError(f"Pattern has {last} groups. Cannot access group {group}")


def extract(text: str, pattern: str, group: int) -> str | None:
    _check_group(pattern, group)
    return next((found[group] for found in _matches(text, pattern)), None)


def extract_all(text: str, pattern: str, group: int) -> list[str | None]:
    _check_group(pattern, group)
    return [found[group] for found in _matches(text, pattern)]


def groups(text: str, pattern: str) -> list[list[str | None]]:
    return [list(found.groups()) for found in _matches(text, pattern)]


def position(text: str, pattern: str, start: int = 1, occurrence: int = 1) -> int:
    if min(start, occurrence) < 1:
        raise ValueError("The start and the occurrence of regexp_position cannot be smaller than 1")
    found = next(islice(_matches(text, pattern, start - 1), occurrence - 1, None), None)
    return found.start() + 1 if found and start <= len(text) else -1


def split(text: str, pattern: str) -> list[str]:
    edges = [0, *(edge for found in _matches(text, pattern) for edge in found.span()), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def replace(text: str, pattern: str, replacement: str) -> str:
    pieces, done = [], 0
    for found in _matches(text, pattern):
        pieces.append(text[done : found.start()])
        pieces += [part if isinstance(part, str) else found[part] or "" for part in parts_of(replacement, pattern)]
        done = found.end()
    return "".join(pieces) + text[done:]


@lru_cache(maxsize=1024)
def parts_of(replacement: str, pattern: str) -> list[str | int]:
    """Literal text, and the numbers of groups."""
    read = read_pattern(pattern)
    parts: list[str | int] = []
    for found in REPLACEMENT_PART.finditer(replacement):
        digits = found["digits"] or ""
        # $12 is group 1 and a 2, unless there are twelve groups.
        used = sum(int(digits[: n + 1]) <= read.python.groups for n in range(len(digits)))
        if used:
            parts += [int(digits[:used]), digits[used:]]
        elif part := found["escaped"] or found["plain"] or read.names.get(found["name"]):
            parts.append(part)
        else:
            raise ValueError(f"Illegal replacement sequence {found[0]} in {replacement}")
    return parts
