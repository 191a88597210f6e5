"""Banner logs for homes with a long or a busy past. All end at the same quarter of an hour."""

import random
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from xopen import xopen

from benchmarks.harness import cached
from fr_assets.ingest.samples import DEMO_START, QUARTER_HOUR
from fr_assets.pipelines.fundraising.samples.events import BANNER, banner_events

# The last day has files until 20:00, which leaves it 16 free slots.
SLOTS_FILLED = 80
FIRST_FREE = DEMO_START + SLOTS_FILLED * QUARTER_HOUR
QUIET_LINES = 25
INVALID_EVERY = 1000
MINUTE = timedelta(minutes=1)


def quiet_files(count: int) -> Path:
    """Small files in consecutive slots. One in a thousand has an invalid line."""
    first = FIRST_FREE - count * QUARTER_HOUR

    def lines(rng: random.Random, start: datetime, size: int) -> Iterator[str]:
        if (start - first) // QUARTER_HOUR % INVALID_EVERY == 1:
            yield '{"dt": "no time", "event": {}}'
        yield from banner_events(rng, start, size)

    workload = replace(BANNER, make_lines=lines)
    name = f"banner-quiet-{count}x{QUIET_LINES}"
    return cached(name, lambda folder: workload.write(folder, count, QUIET_LINES, start=first))


def busy_files(lines: int) -> Path:
    """A file for each filled slot. They are copies of one with other times and ids, which is much faster."""

    def write(folder: Path) -> None:
        minutes = _template(lines)
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda slot: _write_copy(minutes, slot, folder), range(SLOTS_FILLED)))

    return cached(f"banner-busy-{SLOTS_FILLED}x{lines}", write)


def plain_file(lines: int) -> Path:
    """A folder with the uncompressed file of the last filled slot."""
    workload = replace(BANNER, name_format=BANNER.name_format.removesuffix(".gz"))
    start = FIRST_FREE - QUARTER_HOUR
    return cached(f"banner-plain-1x{lines}", lambda folder: workload.write(folder, 1, lines, start=start))


def _template(lines: int) -> list[bytes]:
    """The text of each minute of the first slot, with the first four digits of each id left out."""
    minutes: list[list[str]] = [[] for _ in range(QUARTER_HOUR // MINUTE)]
    for line in banner_events(random.Random("busy"), DEMO_START, lines):
        minutes[int(re.search(r"T00:(\d\d)", line)[1])].append(re.sub(r'(?<="uuid": ")....', "", line) + "\n")
    return ["".join(each).encode() for each in minutes]


def _write_copy(minutes: list[bytes], slot: int, folder: Path) -> None:
    start = DEMO_START + slot * QUARTER_HOUR
    with xopen(folder / (start + QUARTER_HOUR).strftime(BANNER.name_format), "wb", compresslevel=1, threads=0) as file:
        for minute, text in enumerate(minutes):
            moved = text.replace(b"T00:%02d:" % minute, f"T{start + minute * MINUTE:%H:%M}:".encode())
            file.write(moved.replace(b'"uuid": "', b'"uuid": "%04x' % slot))
