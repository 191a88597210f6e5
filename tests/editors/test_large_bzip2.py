"""Large bzip2 files take another decompressor than small ones, which must be as strict."""

import bz2
import random

import pytest

from fr_assets.ingest import raw_file
from fr_assets.ingest.raw_file import Refused, open_raw

TEXT = random.Random(1).randbytes(60_000).hex().encode()
# Two blocks in a stream. Wikimedia's dumps hold many streams.
STREAM = bz2.compress(TEXT, compresslevel=1)


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setattr(raw_file, "PARALLEL_BZIP2_BYTES", 0)

    def read(content):
        path = tmp_path / "file.bz2"
        path.write_bytes(content)
        with open_raw(path) as raw:
            return b"".join(iter(raw.read, b""))

    return read


def test_streams_follow_each_other(read):
    assert read(STREAM) == TEXT
    assert read(STREAM + bz2.compress(b"end")) == TEXT + b"end"


def test_empty_streams_add_nothing(read):
    empty = bz2.compress(b"")
    assert read(empty + STREAM + empty + empty + STREAM + empty) == TEXT * 2


def test_a_file_cut_anywhere_is_refused(read):
    size = len(STREAM)
    for end in (1, 4, 9, 11, size // 2, size - 11, size - 1, size + 1, size + 4, size + 9, size + 11, 2 * size - 1):
        with pytest.raises(Refused, match=r"truncated|damaged"):
            read((STREAM * 2)[:end])
    with pytest.raises(Refused, match="truncated"):
        read(STREAM[: size // 2])


def test_a_changed_bit_is_refused_in_headers_markers_and_data(read):
    size = len(STREAM)
    for position in (start + offset for start in (0, size) for offset in (0, 5, 10, size // 2, size - 8)):
        content = bytearray(STREAM * 2)
        content[position] ^= 0x10
        with pytest.raises(Refused, match="damaged"):
            read(content)


def test_a_file_that_is_not_bzip2_is_refused(read):
    with pytest.raises(Refused, match="damaged"):
        read(TEXT)


def test_the_cap_on_expansion_holds(read, monkeypatch):
    monkeypatch.setattr(raw_file, "FREE_EXPANSION_BYTES", 1 << 20)
    with pytest.raises(Refused, match="expands"):
        read(bz2.compress(b"a" * (4 << 20)))
