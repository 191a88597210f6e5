"""What the editors pipeline is measured against. Each function returns the seconds of its work, without start-up."""

import os
import sys
import time

from benchmarks.editor_workloads import DAY
from fr_assets.home import Home
from fr_assets.pipelines.editors import serving, tables
from fr_assets.resources import duck
from fr_assets.resources.serving.settings import parse_url
from fr_assets.resources.sql import quote_text

# Wikimedia's table of edits also holds the editor's name and the wiki's other names.
WIDE_EDITS = """
SELECT edits.*, user_central_id + 7 AS user_id, 'Editor ' || user_central_id AS user_name, project
FROM edit_per_editor_per_page_daily AS edits JOIN wiki_projects USING (wiki_id)
"""

# The plan of Wikimedia's job: each day it finds every pair anew in all edits, and again each pair's last edit.
FROM_ALL_EDITS = f"""
WITH past AS (SELECT * FROM edits WHERE day <= DATE '{DAY}'),
pairs AS (SELECT DISTINCT user_central_id, wiki_id, page_id, project FROM past),
last_days AS (SELECT user_central_id, wiki_id, page_id, max(day) AS day FROM past GROUP BY 1, 2, 3),
last_edits AS (SELECT * FROM edits JOIN last_days USING (user_central_id, wiki_id, page_id, day)),
totals AS (SELECT day, project, page_id, sum(view_count) AS view_count FROM views GROUP BY 1, 2, 3)
SELECT totals.day, pairs.*, user_id, user_name, is_bot, view_count
FROM pairs
JOIN last_edits USING (user_central_id, wiki_id, page_id)
JOIN totals ON totals.project = pairs.project AND totals.page_id = pairs.page_id
"""


def views_on_spark(home: Home) -> float:
    """Also checks that the rows and their sum equal those in the lake."""
    from pyspark.sql import SparkSession

    edits, result = home.scratch / "edits.parquet", home.scratch / "result"
    for table in (tables.EDITS_PER_PAGE, tables.WIKI_PROJECTS, tables.VIEWS_PER_PAGE):
        duck.attach(home.duckdb, table, home.lake.files(table))
    home.duckdb.execute(f"COPY ({WIDE_EDITS}) TO {quote_text(edits)}")
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    options = {"spark.driver.memory": "4g", "spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
    with SparkSession.builder.master(f"local[{os.cpu_count()}]").config(map=options).getOrCreate() as spark:
        spark.read.parquet(str(edits)).createTempView("edits")
        spark.read.parquet(str(home.lake.root / tables.PAGEVIEWS.folder)).createTempView("views")
        started = time.perf_counter()
        spark.sql(FROM_ALL_EDITS).write.parquet(str(result))
        seconds = time.perf_counter() - started
    ours, theirs = (
        home.duckdb.execute(f"SELECT count(*), sum(view_count) FROM {rows}").fetchone()
        for rows in (tables.VIEWS_PER_PAGE.name, quote_text(result / "*.parquet"))
    )
    if ours != theirs:
        raise RuntimeError(f"The lake has rows and views {ours}, and Spark made {theirs}.")
    return seconds


def plain_concurrent_inserts(home: Home, url: str) -> float:
    from cassandra.cluster import Cluster
    from cassandra.concurrent import execute_concurrent_with_args

    home.serving.prepare(serving.SERVED)
    query = duck.scan(tables.VIEWS_DAILY, home.lake.files(tables.VIEWS_DAILY))
    rows = home.duckdb.execute(query).fetchall()
    address = parse_url(url)
    with Cluster(list(address.hosts), port=address.port) as cluster:
        session = cluster.connect(address.keyspace)
        insert = session.prepare(
            "INSERT INTO pageviews_per_editor (user_central_id, granularity, dt, view_count) VALUES (?, ?, ?, ?)"
        )
        started = time.perf_counter()
        # It retries nothing, so on a busy machine a few writes time out. They are told, and cost it no more time.
        results = execute_concurrent_with_args(session, insert, rows, raise_on_first_error=False)
        if failures := [result for success, result in results if not success]:
            print(f"The plain loop lost {len(failures):,} writes, the first to {failures[0]!r}.", file=sys.stderr)
        return time.perf_counter() - started
