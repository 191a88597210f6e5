"""Seeded, made-up log files. As in real traffic, a few values account for most lines."""

import bz2
import gzip
import io
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import accumulate
from pathlib import Path
from typing import TypeVar

Value = TypeVar("Value")

QUARTER_HOUR = timedelta(minutes=15)
DAY = timedelta(days=1)
ISO = "%Y-%m-%dT%H:%M:%SZ"
DEMO_START = datetime(2025, 12, 2)
LANGUAGES = ["en", "de", "fr", "es", "it", "ja", "nl", "pt", "sv", "pl", "ru", "zh", "en-gb", "ca", "eu", "cy"]
BROWSER = "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:133.0) Gecko/20100101 Firefox/133.0"


@dataclass(frozen=True)
class Workload:
    kind: str
    make_lines: Callable[[random.Random, datetime, int], Iterator[str]]
    # The time that one file covers.
    span: timedelta
    name_format: str
    named_for_end: bool = True

    def write(self, folder: Path, files: int, lines: int, seed: int = 1, start: datetime = DEMO_START) -> list[Path]:
        folder.mkdir(parents=True, exist_ok=True)
        paths = []
        for begin in (start + self.span * n for n in range(files)):
            path = folder / (begin + self.span if self.named_for_end else begin).strftime(self.name_format)
            write_lines(path, self.make_lines(random.Random(f"{self.kind} {seed} {begin}"), begin, lines))
            paths.append(path)
        return paths


def write_lines(path: Path, lines: Iterator[str]) -> None:
    """Compresses according to the suffix. The same lines always give the same bytes."""
    raw: io.BufferedIOBase
    if path.suffix == ".gz":
        raw = gzip.GzipFile(path, "wb", compresslevel=6, mtime=0)
    else:
        raw = bz2.BZ2File(path, "wb", compresslevel=6) if path.suffix == ".bz2" else path.open("wb")
    with io.TextIOWrapper(raw, encoding="utf-8") as file:
        file.writelines(line + "\n" for line in lines)


def skewed(rng: random.Random, values: Sequence[Value], power: float = 1.5) -> Callable[[], Value]:
    """A function that draws from `values`, where the n-th has weight 1 / n ** power."""
    weights = list(accumulate(1 / n**power for n in range(1, len(values) + 1)))
    return lambda: rng.choices(values, cum_weights=weights)[0]


def heavy_tail(rng: random.Random, limit: int, power: int) -> int:
    """A random number from 1 to `limit`, skewed towards low values."""
    return int(rng.random() ** power * limit) + 1


def moments(start: datetime, span: timedelta, count: int) -> Iterator[datetime]:
    return (start + span * n / count for n in range(count))


def address(rng: random.Random) -> str:
    """An IPv6 address from the range reserved for documentation."""
    return f"2001:db8::{rng.getrandbits(16):x}:{rng.getrandbits(16):x}"
