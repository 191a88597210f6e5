"""A file of sorted 64-bit keys in named groups, which is searched in place and notices its own damage.

It holds the keys, a checksum for each block of them, where each group lies (as JSON), and a trailer.
"""

import json
import mmap
import shutil
import struct
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate, chain
from pathlib import Path

import numpy as np
import xxhash
from numpy.typing import NDArray

Keys = NDArray[np.uint64]

KEY = np.dtype("<u8")
# One cache line, so that checking a block reads nothing that the search has not.
BLOCK = 8
# Odd, so that a change to any one key changes the checksum.
WEIGHTS = np.array([xxhash.xxh3_64_intdigest(bytes([place])) | 1 for place in range(BLOCK + 1)], KEY)
# The length and the hash of the JSON.
TRAILER = struct.Struct("<QQ")
# Pages that were searched count as this process's memory, so they are given back after this many keys of the file.
WINDOW = 1 << 24


class DamagedKeyFileError(Exception):
    pass


def write_keys(file: Path, sizes: Mapping[str, int], batches: Iterable[Keys]) -> None:
    """`batches` has the keys of each group in `sizes` in turn, in rising order. The file's name is hashed with them."""
    ends = list(accumulate(sizes.values()))
    groups = json.dumps({group: [end - size, end] for (group, size), end in zip(sizes.items(), ends, strict=True)})
    seal, written = _seal(file, groups.encode()), 0
    with file.open("wb") as out, tempfile.TemporaryFile(dir=file.parent) as checksums:
        for blocks in _in_blocks(batches):
            out.write(blocks.data)
            checksums.write(_checksums(blocks, np.arange(written, written + len(blocks)), seal).data)
            written += len(blocks)
        checksums.seek(0)
        shutil.copyfileobj(checksums, out)
        out.write(groups.encode() + TRAILER.pack(len(groups), seal))


class KeyFile:
    """Raises `DamagedKeyFileError` rather than answer from bytes that are not those written under this name."""

    def __init__(self, file: Path) -> None:
        try:
            with file.open("rb") as opened:
                self._map = mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ)
            length, self._seal = TRAILER.unpack(self._map[-TRAILER.size :])
        except (OSError, ValueError, struct.error):
            raise DamagedKeyFileError from None
        groups = self._map[-TRAILER.size - length : -TRAILER.size]
        if _seal(file, groups) != self._seal:
            raise DamagedKeyFileError
        self._groups: dict[str, list[int]] = json.loads(groups)
        blocks = max((end for _, end in self._groups.values()), default=0) // BLOCK + 1
        if len(self._map) != blocks * (BLOCK + 1) * KEY.itemsize + length + TRAILER.size:
            raise DamagedKeyFileError
        words = np.frombuffer(self._map, KEY, blocks * (BLOCK + 1))
        self._keys, self._checksums = words[: blocks * BLOCK], words[blocks * BLOCK :]

    def holds(self, group: str, wanted: Keys) -> NDArray[np.bool_]:
        """For each of `wanted`, which must be in rising order, whether the group has it."""
        found = np.zeros(len(wanted), np.bool_)
        first, end = self._groups.get(group, (0, 0))
        done = 0
        for start in range(first, end, WINDOW):
            stop = min(start + WINDOW, end)
            self._check(np.array([stop - 1]))
            upto = int(wanted.searchsorted(self._keys[stop - 1], "right"))
            if upto > done:
                found[done:upto] = self._search(start, stop, wanted[done:upto])
                self._map.madvise(mmap.MADV_DONTNEED)
            done = upto
        return found

    def _search(self, start: int, stop: int, wanted: Keys) -> NDArray[np.bool_]:
        """Damage may lead a search astray, but two sound neighbours on either side of a key prove its answer."""
        after = np.minimum(start + self._keys[start:stop].searchsorted(wanted), stop - 1)
        before = np.maximum(after - 1, start)
        self._check(np.column_stack([before, after]).ravel())
        above = self._keys[after]
        if not ((wanted <= above) & ((self._keys[before] < wanted) | (after == start))).all():
            raise DamagedKeyFileError
        return np.equal(above, wanted)

    def _check(self, places: NDArray[np.intp]) -> None:
        numbers = places // BLOCK
        numbers = numbers[np.diff(numbers, prepend=-1) != 0]
        blocks = self._keys.reshape(-1, BLOCK).take(numbers, axis=0)
        if not np.array_equal(_checksums(blocks, numbers, self._seal), self._checksums[numbers]):
            raise DamagedKeyFileError


def _in_blocks(batches: Iterable[Keys]) -> Iterator[Keys]:
    """Zeros fill up the last block."""
    rest = np.empty(0, KEY)
    for batch in chain(batches, [np.zeros(BLOCK, KEY)]):
        keys = np.concatenate([rest, batch], dtype=KEY)
        whole, rest = np.split(keys, [len(keys) // BLOCK * BLOCK])
        yield whole.reshape(-1, BLOCK)


def _checksums(blocks: Keys, numbers: NDArray[np.intp], seal: int) -> Keys:
    """They cover a block's place and its file too, so that zeros or another file's blocks do not pass."""
    sums: Keys = blocks @ WEIGHTS[:BLOCK] + numbers.astype(KEY) * WEIGHTS[BLOCK]
    return sums + np.uint64(seal)


def _seal(file: Path, groups: bytes) -> int:
    return xxhash.xxh3_64_intdigest(file.name.encode() + groups)
