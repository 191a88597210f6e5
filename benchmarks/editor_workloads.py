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
from fr_assets.resources.change import Change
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

# Pairs are numbered in order of page. Arithmetic on a bare hash would be in 128 bits, and several times as slow.
EDIT_OF_PAIR = """
SELECT day, day AS first_edit_day,
    1 + (CAST(hash(page) >> 32 AS BIGINT) + pair) % 3000000 + other_editor AS user_central_id,
    CASE page % 3 WHEN 0 THEN 'enwiki' WHEN 1 THEN 'dewiki' ELSE 'frwiki' END AS wiki_id, 1 + page // 3 AS page_id,
    1 AS edit_count, true AS is_content_page, false AS is_bot
FROM (SELECT *, pair * 25 // 72 AS page FROM picked)
"""

# A month has one of each `$months` pairs in a row, and so is in order of page, as `user_edited_pages` is.
PAIRS_OF_A_MONTH = f"""
WITH picked AS (
    SELECT i * $months + ($month + CAST(hash(i) >> 32 AS BIGINT)) % $months AS pair, 0 AS other_editor,
        CAST($first_day AS DATE) + CAST(hash(pair) >> 60 AS INTEGER) AS day
    FROM range($rows) AS numbers(i)
) {EDIT_OF_PAIR}
"""

# Half of these edits repeat a pair of those months.
EDITS_OF_A_DAY = f"""
WITH picked AS (
    SELECT CAST(hash(i) >> 1 AS BIGINT) % $pairs AS pair, i % 2 * 3000000 AS other_editor, CAST($day AS DATE) AS day
    FROM range($edits) AS numbers(i)
) {EDIT_OF_PAIR}
"""

# 12 of every 25 pages are viewed. Each project's come together, in no order of id.
VIEWS = f"""
WITH shuffled AS (SELECT i // $rows AS wiki, i * 1000003 % $rows AS n FROM range(3 * $rows) AS numbers(i)),
numbered AS (SELECT wiki, n // 12 * 25 + n % 12 AS page FROM shuffled)
SELECT DATE '{DAY}' AS day, CASE wiki WHEN 0 THEN 'en' WHEN 1 THEN 'de' ELSE 'fr' END || '.wikipedia' AS project,
    1 + page // 3 AS page_id, 1 + hash(page) % 50 AS view_count, true AS from_dump, 'made up' AS filename
FROM numbered WHERE page % 3 = wiki
"""

MATCHED_WIKIS = f"SELECT unnest({WIKIS}) AS wiki_id, unnest({PROJECTS}) AS project, DATE '2001-01-01' AS first_edit_day"


def fill(home: Home, table: Table, query: str, **parameters: object) -> None:
    """Puts a query's rows into the lake, in place of the partitions that they fall in."""
    with home.lake.writing(), home.lake.staging() as staging:
        duck.write(home.duckdb, table, query, parameters, staging / "rows")
        _commit(home, table, staging / "rows")


def _commit(home: Home, table: Table, folder: Path) -> None:
    pieces = duck.collect(home.duckdb, table, folder)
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
    fill_views(home, pairs)


def fill_views(home: Home, pairs: int) -> None:
    size = {"rows": pages_of(pairs) * 12 // 25}
    with home.lake.writing(), home.lake.staging() as staging:
        duck.write_partition(home.duckdb, tables.PAGEVIEWS, VIEWS, size, staging / "rows", DAY)
        _commit(home, tables.PAGEVIEWS, staging / "rows")
    fill(home, tables.WIKI_PROJECTS, MATCHED_WIKIS)


def fill_months(home: Home, table: Table, pairs: int, months: int) -> None:
    """Edits or their pairs, up to the month before DAY's. Nothing is sorted, so a billion take minutes."""

    def write(month: int) -> None:
        year, number = divmod(DAY.year * 12 + DAY.month - 1 - months + month, 12)
        day = date(year, number + 1, 1)
        parameters = {"month": month, "months": months, "rows": pairs // months, "first_day": day}
        with home.duckdb.cursor() as cursor:
            duck.write_partition(cursor, table, PAIRS_OF_A_MONTH, parameters, staging / "rows", day)

    with home.lake.writing(), home.lake.staging() as staging, ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(write, range(months)))
        _commit(home, table, staging / "rows")


def fill_pairs_and_views(home: Home, pairs: int, months: int) -> None:
    fill_months(home, tables.USER_EDITED_PAGES, pairs, months)
    fill_views(home, pairs)


def fill_day_of_edits(home: Home, pairs: int, edits: int, day: date) -> None:
    """Takes the place of the edits of that day's month."""
    fill(home, tables.EDITS_PER_PAGE, EDITS_OF_A_DAY, pairs=pairs, edits=edits, day=day)


def fill_daily_views(home: Home, editors: int, days: int) -> None:
    query = (
        f"SELECT 1 + editor AS user_central_id, 'daily' AS granularity, DATE '{DAY}' - CAST(back AS INTEGER) AS dt, "
        "1 + hash(editor, back) % 5000 AS view_count FROM range($days) AS a(back), range($editors) AS b(editor)"
    )
    fill(home, tables.VIEWS_DAILY, query, editors=editors, days=days)
