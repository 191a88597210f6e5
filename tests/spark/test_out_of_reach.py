"""A Spark that cannot be had gives one sentence, and leaves its tables stale for the next run."""

import socket
import sys

import pytest

from fr_assets.resources.errors import UsageError
from fr_assets.resources.spark.url import SparkUrl
from fr_assets.settings import load_settings, secret
from tests.editors.files import dump_file, edit, viewed


@pytest.fixture
def closed_port():
    """Ours for the length of the test, with nothing listening."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def failure_of(site, **settings):
    site.put("page_change.jsonl", [edit("2025-12-01")])
    site.put(dump_file("2025-12-01"), [viewed(10, 5)])
    site.settings = {"engine": "spark", **settings}
    (failure,) = site.run(may_fail=True).failures
    site.settings = {}
    site.run()
    assert site.rows("SELECT view_count FROM pageviews_per_editor_per_page") == [(5,)]
    return failure


def test_without_pyspark(site, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspark", None)
    assert 'pip install ".[spark]"' in failure_of(site)


def test_without_java(pyspark, site, monkeypatch, tmp_path):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    assert failure_of(site) == "Spark needs Java 17 or later: install it, or point JAVA_HOME at it."


def test_with_a_java_that_fails(pyspark, site, monkeypatch, tmp_path):
    java = tmp_path / "bin" / "java"
    java.parent.mkdir()
    java.write_text("#!/bin/sh\necho UnsupportedClassVersionError >&2\nexit 1\n")
    java.chmod(0o755)
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    assert failure_of(site) == f"Spark ended at once; it needs Java 17 or later: see {site.folder / 'spark.log'}."
    assert "UnsupportedClassVersionError" in (site.folder / "spark.log").read_text()


@pytest.mark.parametrize(("scheme", "options"), [("spark", ""), ("sc", "/;token=hunter2")])
def test_with_nothing_at_the_url(scheme, options, pyspark, site, closed_port):
    place = f"{scheme}://127.0.0.1:{closed_port}"
    failure = failure_of(site, spark_url=place + options)
    assert failure == f"Spark does not answer at {place}: start it, or correct the setting spark_url."


@pytest.mark.thorough
def test_a_master_that_never_answers_is_given_up(pyspark, site, monkeypatch):
    """In a process of its own, since one process has one Spark."""
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    site.put("page_change.jsonl", [edit("2025-12-01")])
    with socket.create_server(("127.0.0.1", 0)) as silent:
        place = f"spark://127.0.0.1:{silent.getsockname()[1]}"
        site.settings = {"engine": "spark", "spark_url": place, "spark_wait_seconds": 2}
        result = site.cli("run", status=1)
    assert f"Spark at {place} gave no worker within 2 seconds" in " ".join((result.stdout + result.stderr).split())


def test_spark_is_not_needed_when_there_is_nothing_to_derive(site, monkeypatch):
    site.put("page_change.jsonl", [edit("2025-12-01")])
    site.run()
    monkeypatch.setitem(sys.modules, "pyspark", None)
    site.settings["engine"] = "spark"
    assert site.run().written == []


@pytest.mark.parametrize("variable", ["FR_SPARK_URL", "FR_SPARK_MASTER", "FR_SPARK_REMOTE"])
def test_each_spelling_of_the_url(variable, tmp_path, monkeypatch):
    (tmp_path / "fr-assets.toml").write_text('spark_url = "local[1]"')
    monkeypatch.setenv(variable, "spark://one:7077,two:7077")
    assert secret(load_settings(tmp_path).spark_url) == "spark://one:7077,two:7077"
    for wrong in ("host:7077", "spark://host", "sc://host:99999", "sc://user:hunter2@host", "sc://host;token=hunter2"):
        monkeypatch.setenv(variable, wrong)
        with pytest.raises(UsageError, match=f"The setting {variable} is wrong") as error:
            load_settings(tmp_path)
        assert "hunter2" not in str(error.value)


def test_a_message_loses_the_secrets_of_the_url():
    url = SparkUrl.parse("sc://host/;use_ssl=true;token=a%2Fb;x-api-key=hunter2")
    assert url.without_secrets("true: a/b, a%2Fb, hunter2") == "true: ***, ***, ***"
