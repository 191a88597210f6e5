"""With Spark as the engine, a dump, a history file and a stream go in, and the API answers from Cassandra."""

import pytest
from fastapi.testclient import TestClient

from fr_assets.web.app import create_app
from tests.editors.files import dump_file, edit, history, viewed
from tests.spark.sites import SparkSite

pytestmark = pytest.mark.xdist_group("spark")


@pytest.mark.thorough
def test_the_api_answers_what_spark_computed(spark, cassandra_url, tmp_path):
    site = SparkSite(tmp_path, spark, cassandra_url=cassandra_url)
    in_both = {"revision": 77_000, "page": 11, "namespace": 1}
    past = [history(day) for day in ("2004-02-28", "2004-02-29", "2004-03-01")]
    site.put("2025-12.enwiki.all-time.tsv.bz2", [*past, history("2025-11-30", **in_both)])
    site.put("page_change.jsonl", [edit("2025-11-30", **in_both), edit("2025-12-03", wiki="dewiki")])
    # The German page is read before and after its first edit, and page 12 is nobody's.
    site.put(dump_file("2025-12-02"), [viewed(10, 20), viewed(10, 1000, "de.wikipedia"), viewed(12, 100)])
    site.put(dump_file("2025-12-03"), [viewed(10, 10), viewed(11, 1), viewed(10, 30, "de.wikipedia")])
    site.run()

    with site.open() as (home, _), TestClient(create_app(home)) as client:

        def items(path, *fields):
            found = client.get(f"/metrics/{path}/20251101/20251231").json()["items"]
            return [(item["timestamp"][:10], *(item[field] for field in fields)) for item in found]

        assert items("edits/v3/per_editor/1/non_content/daily", "edit_count") == [("2025-11-30", 1)]
        assert items("pageviews/v3/per_editor/1/daily", "view_count") == [("2025-12-02", 20), ("2025-12-03", 41)]
        assert items("pageviews/v3/per_editor/1/monthly", "view_count") == [("2025-12-01", 61)]
        assert items("pageviews/v3/top_pages_per_editor/1/monthly", "wiki_id", "page_id", "rank", "view_count") == [
            ("2025-12-01", "dewiki", 10, 1, 30),
            ("2025-12-01", "enwiki", 10, 1, 30),
            ("2025-12-01", "enwiki", 11, 3, 1),
        ]
        assert client.get("/metrics/editors/v1/summary/1/20010115/20251231").json() == {
            "edit_count": 5,
            "days_edited": 5,
            "longest_streak": {"days": 3, "start": "2004-02-28", "end": "2004-03-01"},
            "view_count": 61,
        }
