"""The lake's Parquet files: their names and signatures, and a new one that waits to be committed."""

import os
import re
import secrets
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from fr_assets.resources.sql import fingerprint
from fr_assets.resources.table import Grain, Table

# In place of a signature.
MISSING = "is missing"
_MERGED_NAME = re.compile(r"merged-[0-9a-f]{16}\.parquet")


@dataclass(frozen=True)
class StagedPiece:
    table: Table
    partition: date
    owner: str
    file: Path
    rows: int
    digests: dict[str, int]
    minutes: bytes | None = None
    part: int = 0

    @property
    def path(self) -> str:
        return f"{partition_folder(self.table, self.partition)}/{piece_name(self.owner, self.part)}"


def partition_folder(table: Table, partition: date) -> str:
    return table.folder if table.grain is Grain.WHOLE else f"{table.folder}/{table.partition_column}={partition}"


def piece_name(owner: str, part: int = 0) -> str:
    # Spark hides names that start with _ or a dot, and every engine reads * ? [ as a pattern.
    readable = re.sub(r"[^A-Za-z0-9._-]", "-", owner).lstrip("._")
    stem = f"{readable}.{fingerprint(owner)[:12]}" if owner else "data"
    return f"{stem}-{part}.parquet" if part else f"{stem}.parquet"


def without_part(name: str) -> str:
    return re.sub(r"-\d+\.parquet$", ".parquet", name)


def new_merged_path(table: Table, partition: date) -> str:
    return f"{partition_folder(table, partition)}/merged-{secrets.token_hex(8)}.parquet"


def is_derived(path: str) -> bool:
    return without_part(path).endswith(f"/{piece_name('')}")


def is_merged(path: str) -> bool:
    return bool(_MERGED_NAME.fullmatch(path.rpartition("/")[2]))


def signature_of(status: os.stat_result) -> str:
    """Without the change time, which a link or a rename alters."""
    return f"{status.st_size} {status.st_mtime_ns}"


def size_and_time(signature: str) -> tuple[int, float]:
    """In bytes, and in seconds since 1970."""
    size, nanoseconds = map(int, signature.split())
    return size, nanoseconds / 1e9
