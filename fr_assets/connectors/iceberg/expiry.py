"""Expiring a table's old snapshots, and deleting their files, which PyIceberg leaves."""

import re
import time
from collections.abc import Iterable
from contextlib import suppress
from itertools import pairwise

from pyarrow.fs import FileSelector
from pyiceberg.io.pyarrow import PyArrowFileIO
from pyiceberg.table import Table
from pyiceberg.table.snapshots import Snapshot

from fr_assets.connectors.iceberg.commits import DATA_FOLDER, UNFINISHED

# How PyIceberg's data files are named. Another engine's may belong to a compaction that is yet to commit.
OUR_DATA_FILES = re.compile(r"00000-\d+-[0-9a-f-]{36}\.parquet")


def expire(table: Table, keep_seconds: float, most_kept: int) -> None:
    """So many snapshots are kept for so long after they were replaced. One that the user has tagged stays."""
    in_order, cutoff = sorted(table.snapshots(), key=lambda each: each.sequence_number or 0), time.time() - keep_seconds
    recent = [
        snapshot.snapshot_id
        for snapshot, following in pairwise(in_order)
        if following.timestamp_ms / 1000 > cutoff and not _is_unfinished(snapshot)
    ]
    kept = {*recent[::-1][:most_kept], *(each.snapshot_id for each in table.refs().values())}
    old = [each for each in in_order if each.snapshot_id not in kept]
    unused = _files_of(table, old)
    if old:
        table.maintenance.expire_snapshots().by_ids([each.snapshot_id for each in old]).commit()
    used = _files_of(table, table.snapshots())
    for path in unused - used:
        with suppress(FileNotFoundError):
            table.io.delete(path)
    if folder := table.properties.get(DATA_FOLDER):
        _delete_orphans(table, folder, {path.rpartition("/")[2] for path in used})


def _is_unfinished(snapshot: Snapshot) -> bool:
    return snapshot.summary is not None and UNFINISHED.keys() <= snapshot.summary.additional_properties.keys()


def _files_of(table: Table, snapshots: Iterable[Snapshot]) -> set[str]:
    lists = {each.manifest_list: each.manifests(table.io) for each in snapshots}
    manifests = {each.manifest_path: each for listed in lists.values() for each in listed}
    entries = (entry for each in manifests.values() for entry in each.fetch_manifest_entry(table.io))
    return {*lists, *manifests, *(entry.data_file.file_path for entry in entries)}


def _delete_orphans(table: Table, folder: str, used_names: set[str]) -> None:
    """Data files that a crash left, before a commit or after an expiry."""
    io = PyArrowFileIO(table.io.properties)
    scheme, host, path = io.parse_location(folder, table.io.properties)
    storage = io.fs_by_scheme(scheme, host)
    for each in storage.get_file_info(FileSelector(path, allow_not_found=True, recursive=True)):
        if each.is_file and OUR_DATA_FILES.fullmatch(each.base_name) and each.base_name not in used_names:
            storage.delete_file(each.path)
