"""Spark reads the earlier pairs that the index found."""

import pytest

from fr_assets.pipelines.editors import new_pairs
from tests.editors.test_new_pairs import with_a_history
from tests.spark.sites import SparkSite

pytestmark = pytest.mark.xdist_group("spark")


@pytest.mark.thorough
def test_a_new_day_after_a_history(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(new_pairs, "INDEX_PAYS_FROM", 0)
    with_a_history(SparkSite(tmp_path / "home", spark))
