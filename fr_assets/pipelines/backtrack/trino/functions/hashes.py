"""Hash functions that DuckDB lacks."""

import hashlib
import hmac
import struct
import zlib
from collections.abc import Callable, Sequence

import xxhash

MASK = 2**64 - 1
MURMUR_FACTORS = (0x87C37B91114253D5, 0x4CF5AD432745937F)
SPOOKY_START = 0xDEADBEEFDEADBEEF
# From this length on, SpookyHash has a state of twelve words instead of four.
SPOOKY_LONG = 192


def _hmac(digest: str) -> Callable[[bytes, bytes], bytes]:
    def sign(data: bytes, key: bytes) -> bytes:
        if not key:
            raise ValueError("The key of an HMAC must not be empty")
        return hmac.digest(key, data, digest)

    return sign


hmac_md5, hmac_sha1, hmac_sha256, hmac_sha512 = map(_hmac, ("md5", "sha1", "sha256", "sha512"))


def sha512(data: bytes) -> bytes:
    return hashlib.sha512(data).digest()


def crc32(data: bytes) -> int:
    return zlib.crc32(data)


def xxhash64(data: bytes) -> bytes:
    return xxhash.xxh64_digest(data)


def _rotated(word: int, bits: int) -> int:
    word &= MASK
    return (word << bits | word >> (64 - bits)) & MASK


def murmur3(data: bytes) -> bytes:
    """Austin Appleby's MurmurHash3, in its form for 64-bit machines with 128 bits, and the seed 0."""
    one, other = MURMUR_FACTORS
    low = high = 0
    blocks = struct.iter_unpack("<2Q", data + bytes(-len(data) % 16))
    for number, (first, second) in enumerate(blocks):
        is_whole = number < len(data) // 16
        low ^= _rotated(first * one, 31) * other
        if is_whole:
            low = (_rotated(low, 27) + high) * 5 + 0x52DCE729
        high ^= _rotated(second * other, 33) * one
        if is_whole:
            high = (_rotated(high, 31) + low) * 5 + 0x38495AB5
    low, high = low ^ len(data), high ^ len(data)
    low, high = _avalanche(low + high), _avalanche(low + 2 * high)
    return struct.pack("<2Q", (low + high) & MASK, (low + 2 * high) & MASK)


def _avalanche(word: int) -> int:
    word &= MASK
    for factor in (0xFF51AFD7ED558CCD, 0xC4CEB9FE1A85EC53):
        word = (word ^ word >> 33) * factor & MASK
    return word ^ word >> 33


def spooky_64(data: bytes) -> bytes:
    """Bob Jenkins's SpookyHash V2, with the seed 0."""
    return ((_spooky_short if len(data) < SPOOKY_LONG else _spooky_long)(data) & MASK).to_bytes(8)


def spooky_32(data: bytes) -> bytes:
    return spooky_64(data)[4:]


def _spooky_short(data: bytes) -> int:
    state = [0, 0, SPOOKY_START, SPOOKY_START]
    whole = len(data) - len(data) % 16
    for number, (first, second) in enumerate(struct.iter_unpack("<2Q", data[:whole])):
        place = 0 if number % 2 else 2
        state[place] += first
        state[place + 1] += second
        for step, bits in enumerate(() if number % 2 else (50, 52, 30, 41, 54, 48, 38, 37, 62, 34, 5, 36), 2):
            state[step % 4] = _rotated(state[step % 4], bits) + state[(step + 1) % 4]
            state[(step + 2) % 4] ^= state[step % 4]
    first, second = struct.unpack("<2Q", data[whole:].ljust(16, b"\0")) if data[whole:] else (SPOOKY_START,) * 2
    state[2] += first
    state[3] += second + (len(data) << 56)
    for step, bits in enumerate((15, 52, 26, 51, 28, 9, 47, 54, 32, 25, 63), 2):
        state[(step + 1) % 4] ^= state[step % 4]
        state[step % 4] = _rotated(state[step % 4], bits)
        state[(step + 1) % 4] += state[step % 4]
    return state[0]


def _spooky_long(data: bytes) -> int:
    state = [0, 0, SPOOKY_START] * 4
    left = len(data) % 96
    *blocks, last = struct.iter_unpack("<12Q", data + bytes(95 - left) + bytes([left]))
    for block in blocks:
        _spooky_mix(state, block)
    state = [word + added for word, added in zip(state, last, strict=True)]
    for step, bits in enumerate((44, 15, 34, 21, 38, 33, 10, 13, 38, 53, 42, 54) * 3):
        state[(step + 11) % 12] += state[(step + 1) % 12]
        state[(step + 2) % 12] ^= state[(step + 11) % 12]
        state[(step + 1) % 12] = _rotated(state[(step + 1) % 12], bits)
    return state[0]


def _spooky_mix(state: list[int], block: Sequence[int]) -> None:
    for step, bits in enumerate((11, 32, 43, 31, 17, 28, 39, 57, 55, 54, 22, 46)):
        state[step] += block[step]
        state[(step + 2) % 12] ^= state[step - 2]
        state[step - 1] ^= state[step]
        state[step] = _rotated(state[step], bits)
        state[step - 1] = (state[step - 1] + state[(step + 1) % 12]) & MASK
