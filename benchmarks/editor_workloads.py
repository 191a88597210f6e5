"""Editor workloads too large to write row by row in Python. DuckDB makes them from hashes, the same every time."""

import bz2
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb

from benchmarks.harness import CACHE

ROWS_PER_STREAM = 500_000

# As in a real dump: in order of project and title, about 1.6 rows a page, 4.5% without an id, 11 bytes a row packed.
DUMP_ROWS = """
WITH numbered AS (
    SELECT i, i * 5 // 8 AS page, 1 + hash(i) % 3 AS views, CAST(hash(i, 1) % 12 AS INTEGER) AS hour,
        CAST(hash(i, 2) % 12 AS INTEGER) AS later_hour, hash(i, 3) % 22 = 0 AS from_app, hash(i, 4) % 3 = 0 AS twice
    FROM range($first, $end) AS numbers(i)
)
SELECT string_agg(concat_ws(' ',
    ['commons.wikimedia', 'de.wikipedia', 'en.wikipedia', 'en.wikipedia', 'wikidata'][1 + i * 5 // $rows],
    'Page_' || page // 100 || '_' || left(md5(CAST(page AS VARCHAR)), 10),
    CASE WHEN from_app THEN 'null' ELSE CAST(1 + hash(page) % 80000000 AS VARCHAR) END,
    CASE WHEN from_app THEN 'mobile-app' WHEN i % 2 = 0 THEN 'desktop' ELSE 'mobile-web' END,
    views + CAST(twice AS INTEGER),
    chr(65 + hour) || views || CASE WHEN twice THEN chr(77 + later_hour) || '1' ELSE '' END
) || chr(10), '')
FROM numbered
"""


def pageview_dump(rows: int) -> Path:
    """Compressing takes several times as long as loading, so it is done on every core and the file is kept."""
    path = CACHE / f"dump-{rows}" / "pageviews-20251202-user.bz2"
    if path.exists():
        return path

    def stream(first: int) -> bytes:
        with duckdb.connect(config={"threads": 1}) as connection:
            bounds = {"first": first, "end": min(first + ROWS_PER_STREAM, rows), "rows": rows}
            return bz2.compress(connection.execute(DUMP_ROWS, bounds).fetchone()[0].encode())

    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_suffix(".part").open("wb") as file, ThreadPoolExecutor(os.cpu_count()) as pool:
        file.writelines(pool.map(stream, range(0, rows, ROWS_PER_STREAM)))
    return path.with_suffix(".part").rename(path)
