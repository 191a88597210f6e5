"""Binary functions that DuckDB lacks."""

import base64
import binascii
import re
import sys

from fr_assets.pipelines.backtrack.trino.functions.strings import SURROGATES, sql_or_python

# Trino replaces a lead byte together with the continuation bytes that belong to it. Decoding has made each a surrogate.
INVALID_SEQUENCE = re.compile(
    "[\udcc0-\udcdf]_?|[\udce0-\udcef]_{0,2}|[\udcf0-\udcf7]_{0,3}|[\udcf8-\udcfb]_{0,4}|[\udcfc\udcfd]_{0,5}"
    "|[\udc80-\udcff]".replace("_", "[\udc80-\udcbf]")
)

from_utf8 = sql_or_python("from_utf8")


def decode(data: bytes, replacement: str | int = "\ufffd") -> str:
    if isinstance(replacement, int) and (not 0 <= replacement <= sys.maxunicode or replacement in SURROGATES):
        raise ValueError("Invalid replacement character")
    character = chr(replacement) if isinstance(replacement, int) else replacement
    if len(character) > 1:
        raise ValueError("The replacement of from_utf8 must be empty or a single character")
    return INVALID_SEQUENCE.sub(lambda _: character, data.decode(errors="surrogateescape"))


def reverse(data: bytes) -> bytes:
    return data[::-1]


def lpad(data: bytes, size: int, padding: bytes) -> bytes:
    return _filling(data, size, padding) + data[:size]


def rpad(data: bytes, size: int, padding: bytes) -> bytes:
    return data[:size] + _filling(data, size, padding)


def _filling(data: bytes, size: int, padding: bytes) -> bytes:
    if not 0 <= size < 2**31:
        raise ValueError("Target length must be in the range [0..2147483647]")
    if not padding:
        raise ValueError("Padding must not be empty")
    missing = max(size - len(data), 0)
    return (padding * (missing // len(padding) + 1))[:missing]


def from_hex(text: bytes) -> bytes:
    return binascii.unhexlify(text)


def to_base32(data: bytes) -> str:
    return base64.b32encode(data).decode()


def from_base32(text: str | bytes) -> bytes:
    digits = (text.encode() if isinstance(text, str) else text).rstrip(b"=")
    return base64.b32decode(digits + b"=" * (-len(digits) % 8))
