"""Editor workloads too large to write row by row in Python. DuckDB makes them from hashes, the same every time."""

import bz2
import os
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from pathlib import Path

import duckdb

from benchmarks.harness import CACHE
from fr_assets.home import Home
from fr_assets.pipelines.editors import tables
from fr_assets.resources import duck
from fr_assets.resources.lake import Change
from fr_assets.resources.sql import quote_text
from fr_assets.resources.table import Table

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


# The 78 columns of mediawiki_history, by position from 1. The others stay empty.
HISTORY_FIELDS = {
    1: "'enwiki'",
    3: "'revision'",
    4: "'create'",
    5: "strftime(TIMESTAMP '2001-01-15' + to_seconds(i * 25 * 365 * 86400 // $rows), '%Y-%m-%d %H:%M:%S.0')",
    6: "'/* Section */ ' || md5(CAST(i AS VARCHAR))",
    8: "1 + hash(i) % (1 + hash(i, 1) % ($rows // 50 + 1))",
    21: "false",
    22: "true",
    29: "1 + hash(i, 2) % ($rows // 10 + 1)",
    32: "hash(i, 2) % 7 // 6",
    61: "i + 1",
}


def edit_history(rows: int, folder: Path) -> Path:
    path = folder / "2026-01.enwiki.all-time.tsv.gz"
    fields = ", ".join(f"{HISTORY_FIELDS.get(position, 'NULL')} AS c{position}" for position in range(1, 79))
    with duckdb.connect() as connection:
        query = f"SELECT {fields} FROM range($rows) AS numbers(i)"
        connection.execute(f"COPY ({query}) TO {quote_text(path)} (SEPARATOR '\t', HEADER false)", {"rows": rows})
    return path


DAY = date(2025, 12, 2)
WIKIS = "['enwiki', 'dewiki', 'frwiki']"
PROJECTS = "['en.wikipedia', 'de.wikipedia', 'fr.wikipedia']"

# One edit for each pair, spread evenly over the days before DAY. A page has about three editors.
EDITS = f"""
WITH numbered AS (SELECT i, (i * 1000003) % $pages AS page FROM range($first, $end) AS numbers(i))
SELECT CAST($first_day AS DATE) + CAST((i - $first) * $days // ($end - $first) AS INTEGER) AS day,
    1 + (hash(page) // 2 + i // $pages) % 3000000 AS user_central_id, {WIKIS}[1 + page % 3] AS wiki_id,
    1 + page // 3 AS page_id, 1 AS edit_count, true AS is_content_page, false AS is_bot
FROM numbered
"""

# 12 of every 25 pages are viewed.
VIEWS = f"""
WITH numbered AS (SELECT i // 12 * 25 + i % 12 AS page FROM range($pages * 12 // 25) AS numbers(i))
SELECT DATE '{DAY}' AS day, {PROJECTS}[1 + page % 3] AS project, 1 + page // 3 AS page_id,
    1 + hash(page) % 50 AS view_count, true AS from_dump, 'made up' AS filename
FROM numbered ORDER BY project, hash(page)
"""

MATCHED_WIKIS = f"SELECT unnest({WIKIS}) AS wiki_id, unnest({PROJECTS}) AS project, DATE '2001-01-01' AS first_edit_day"


def fill(home: Home, table: Table, query: str, **parameters: object) -> None:
    """Puts a query's rows into the lake, in place of the partitions that they fall in."""
    with home.lake.writing(), home.lake.staging() as staging:
        duck.write(home.duckdb, table, query, parameters, staging / "rows")
        pieces = duck.collect(home.duckdb, table, staging / "rows")
        home.lake.commit(Change(pieces, partitions={(table, piece.partition): "made up" for piece in pieces}))


def pages_of(pairs: int) -> int:
    """30 million pairs give 5 million view rows, and 14.4 million rows of result."""
    return pairs * 25 // 72


def fill_edits_and_views(home: Home, pairs: int, days: int) -> None:
    """The edits end with the month before DAY's."""
    pages, first_day = pages_of(pairs), DAY.replace(day=1) - timedelta(days)
    fill(home, tables.EDITS_PER_PAGE, EDITS, first=0, end=pairs, pages=pages, first_day=first_day, days=days)
    # A real history starts with a tiny month, which misleads a planner that takes the first file for typical.
    fill(home, tables.EDITS_PER_PAGE, EDITS, first=0, end=1, pages=pages, first_day=tables.FIRST_DAY, days=1)
    fill(home, tables.PAGEVIEWS, VIEWS, pages=pages)
    fill(home, tables.WIKI_PROJECTS, MATCHED_WIKIS)


def fill_next_day(home: Home, pairs: int, edits: int) -> None:
    """Half of these edits are to pairs that the history has."""
    bounds = {"first": pairs - edits // 2, "end": pairs + edits // 2}
    fill(home, tables.EDITS_PER_PAGE, EDITS, **bounds, pages=pages_of(pairs), first_day=DAY + timedelta(1), days=1)


def fill_daily_views(home: Home, editors: int, days: int) -> None:
    query = (
        f"SELECT 1 + editor AS user_central_id, 'daily' AS granularity, DATE '{DAY}' - CAST(back AS INTEGER) AS dt, "
        "1 + hash(editor, back) % 5000 AS view_count FROM range($days) AS a(back), range($editors) AS b(editor)"
    )
    fill(home, tables.VIEWS_DAILY, query, editors=editors, days=days)
