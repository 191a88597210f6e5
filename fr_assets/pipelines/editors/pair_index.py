"""An index of the (editor, page) pairs of earlier months, so that a new day need not read those months.

A file's name is the fingerprint of the months that it covers, so it is never out of date. One that is missing or
damaged is made again.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from fr_assets.home import Home
from fr_assets.pipelines.editors.key_file import DamagedKeyFileError, KeyFile, Keys, write_keys
from fr_assets.pipelines.editors.tables import EDITS_PER_PAGE
from fr_assets.resources import duck
from fr_assets.resources.ledger_schema import Piece
from fr_assets.resources.sql import fingerprint

FOLDER = "pair-index"
# Change this with the layout of a file or a key.
VERSION = 1
# A key is the page id above the editor's id. Wikimedia's ids are far below this.
ID_LIMIT = 2**32
FITS = f"page_id BETWEEN 0 AND {ID_LIMIT - 1} AND user_central_id BETWEEN 0 AND {ID_LIMIT - 1}"
KEY = f"CAST(page_id AS UBIGINT) * {ID_LIMIT} + CAST(user_central_id AS UBIGINT)"
KEYS_PER_BATCH = 1 << 20


def seen_before(home: Home, month: Piece, earlier: Sequence[Piece]) -> pa.Table | None:
    """The month's pairs that an earlier month has too, or None if one of its ids is too large for the index."""
    pairs = _pairs_by_wiki(home, month)
    if pairs is None:
        return None
    # Two files: a new month has only this year's made again, and there are never more to search.
    year = month.partition.year
    spans = [[each for each in earlier if (each.partition.year == year) is this_year] for this_year in (False, True)]
    files = {home.folder / FOLDER / _name(pieces): pieces for pieces in spans if pieces}
    (home.folder / FOLDER).mkdir(exist_ok=True)
    for outdated in set((home.folder / FOLDER).iterdir()) - files.keys():
        outdated.unlink()
    seen = []
    for file, pieces in files.items():
        try:
            found = _search(file, pairs)
        except DamagedKeyFileError:
            _build(home, pieces, file)
            found = _search(file, pairs)
        for wiki, is_found in found.items():
            seen.append(_as_rows(wiki, pairs[wiki][is_found]))
            pairs[wiki] = pairs[wiki][~is_found]
    return pa.concat_tables(seen or [_as_rows("", np.empty(0, np.uint64))])


def _name(pieces: Sequence[Piece]) -> str:
    return fingerprint(VERSION, [(each.rows, sorted(each.digests.items())) for each in pieces]) + ".keys"


def _rows(home: Home, pieces: Sequence[Piece]) -> str:
    return f"({duck.scan(EDITS_PER_PAGE, home.lake.paths(pieces))})"


def _pairs_by_wiki(home: Home, month: Piece) -> dict[str, Keys] | None:
    rows = _rows(home, [month])
    with home.duckdb.cursor() as cursor:
        if duck.execute(cursor, f"SELECT 1 FROM {rows} WHERE NOT ({FITS}) LIMIT 1").fetchall():
            return None
        # In batches, since a list of all of a wiki's keys could not spill.
        parts = defaultdict(list)
        for batch in duck.batches(cursor, f"SELECT wiki_id, {KEY} AS key FROM {rows} WHERE {FITS}", KEYS_PER_BATCH):
            wikis = batch["wiki_id"].dictionary_encode()
            numbers = wikis.indices.to_numpy()
            keys = batch["key"].to_numpy()[numbers.argsort(kind="stable")]
            for wiki, part in zip(wikis.dictionary, np.split(keys, np.bincount(numbers).cumsum()[:-1]), strict=True):
                parts[wiki.as_py()].append(part)
    return {wiki: _distinct(np.concatenate(each)) for wiki, each in parts.items()}


def _distinct(keys: Keys) -> Keys:
    """Several times as fast as `np.unique`."""
    keys = np.sort(keys)
    return keys.compress(np.append(True, keys[1:] != keys[:-1]))


def _search(file: Path, pairs: dict[str, Keys]) -> dict[str, np.ndarray]:
    index = KeyFile(file)
    return {wiki: index.holds(wiki, keys) for wiki, keys in pairs.items()}


def _build(home: Home, pieces: Sequence[Piece], file: Path) -> None:
    """Writes in place, since a file that a crash cut short is noticed like any other damage."""
    rows = f"{_rows(home, pieces)} WHERE {FITS}"
    with home.duckdb.cursor() as cursor:
        sizes = dict(duck.execute(cursor, f"SELECT wiki_id, count(*) FROM {rows} GROUP BY 1 ORDER BY 1").fetchall())
        file.unlink(missing_ok=True)
        write_keys(file, sizes, _sorted_keys(cursor, rows))


def _sorted_keys(cursor: duck.Connection, rows: str) -> Iterator[Keys]:
    for batch in duck.batches(cursor, f"SELECT {KEY} AS key FROM {rows} ORDER BY wiki_id, key", KEYS_PER_BATCH):
        yield batch["key"].to_numpy()


def _as_rows(wiki: str, keys: Keys) -> pa.Table:
    pages, editors = (ids.astype(np.int64) for ids in np.divmod(keys, np.uint64(ID_LIMIT)))
    return pa.table({"user_central_id": editors, "wiki_id": pa.repeat(wiki, len(keys)), "page_id": pages})
