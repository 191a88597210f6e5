"""What shortens a command's start. Above all, it parses its first batch while Dagster starts."""

import subprocess
import sys
import threading
from contextlib import contextmanager

import dagster as dg
import pytest
import sqlalchemy as sa

from fr_assets.graph.refresh import refresh
from fr_assets.graph.step import Request, Run
from fr_assets.ingest import parse, parsing
from fr_assets.orchestration.event_log import staying_connected
from resources import duck
from tests.events import banner, banner_file, landing, landing_file

NAME, LATER = banner_file(), banner_file("20251202-003000")


@pytest.fixture
def opened(monkeypatch):
    """The names of the files that were opened for parsing."""
    names, open_raw = [], parse.open_raw
    monkeypatch.setattr(parse, "open_raw", lambda path: names.append(path.name) or open_raw(path))
    return names


@pytest.fixture
def parsed(monkeypatch):
    done = threading.Event()
    monkeypatch.setattr(parsing, "parse", lambda *arguments: (parse.parse(*arguments), done.set()))
    return done


@contextmanager
def head_start(site):
    """Gives the run that follows it."""
    with site.open() as (home, catalog), catalog.ingest.getting_ahead(home, catalog.ingest.survey(home, Request())):

        def run():
            with site.open() as (own_home, _), own_home.lake.writing():
                run = Run(own_home)
                list(refresh(catalog, run, on_bug=pytest.fail))
            assert not run.report.failures

        yield run


def impressions(site):
    return site.rows("SELECT coalesce(sum(count), 0) FROM bannerimpressions", "pgehres")[0][0]


def test_each_file_is_parsed_once(site, opened, parsed):
    site.put(LATER, [banner(), "bad"])
    site.put(landing_file(), [landing()])
    with head_start(site) as run:
        assert parsed.wait(60)
        assert opened == [LATER]
        site.put(NAME, [banner(), banner()])
        run()
    assert opened == [LATER, NAME, landing_file()]
    assert impressions(site) == 30
    assert site.rows("SELECT filename, line_number FROM rejected_lines") == [(LATER, 2)]


def _load_and_retract(site):
    site.run()
    site.run(retract=(NAME,))


@pytest.mark.parametrize(
    ("meanwhile", "expected"),
    [
        pytest.param(lambda site: site.put(NAME, [banner(), banner(), banner()]), 40, id="changed"),
        pytest.param(lambda site: (site.inbox / NAME).unlink(), 10, id="removed"),
        pytest.param(lambda site: site.put(f"{NAME}.gz", [banner(), banner()]), 10, id="joined by a different copy"),
        pytest.param(lambda site: site.run(), 20, id="loaded by another run"),
        pytest.param(_load_and_retract, 10, id="loaded and retracted"),
    ],
)
def test_a_file_counts_as_it_is_when_the_run_begins(site, parsed, meanwhile, expected):
    site.put(NAME, [banner()])
    site.put(LATER, [banner()])
    with head_start(site) as run:
        assert parsed.wait(60)
        meanwhile(site)
        run()
    assert impressions(site) == expected


def test_a_failure_before_the_run_is_not_the_runs(site, monkeypatch):
    errors = [OSError("Passing.")]

    def fail_once(*arguments):
        if errors:
            raise errors.pop()
        parse.parse(*arguments)

    monkeypatch.setattr(parsing, "parse", fail_once)
    site.put(NAME, [banner()])
    with head_start(site) as run:
        run()
    assert (errors, impressions(site)) == ([], 10)


def test_a_file_that_could_not_be_read_before_the_run_is_tried_again(site, monkeypatch, parsed):
    open_raw = parse.open_raw
    monkeypatch.setattr(parse, "open_raw", lambda path: open_raw(path if parsed.is_set() else path / "gone"))
    site.put(NAME, [banner()])
    with head_start(site) as run:
        assert parsed.wait(60)
        run()
    assert impressions(site) == 10


def test_without_a_run_it_is_stopped_and_leaves_nothing(site, monkeypatch, parsed):
    def parse_for_ever(cursor, *arguments):
        parse.parse(cursor, *arguments)
        parsed.set()
        duck.execute(cursor, "SELECT sum(hash(range)) FROM range(20000000000000)")

    monkeypatch.setattr(parsing, "parse", parse_for_ever)
    site.put(NAME, [banner(), "bad"])
    with head_start(site):
        assert parsed.wait(60)
        assert len(list(site.folder.rglob("*.parquet"))) == 2
    assert list(site.folder.rglob("*.parquet")) == []
    assert site.status()["files"] == []


def test_nothing_is_read_while_another_run_writes(site, opened):
    site.put(NAME, [banner()])
    with site.open() as (other, _), other.lake.writing(), head_start(site):
        assert list(site.folder.glob("tmp/**/pieces")) == []
    assert opened == []


RUN_THEN_FRAME = """
import sys, pyarrow
from fr_assets.cli import cli
try:
    cli(["run"])
finally:
    print("pandas" in sys.modules, pyarrow.table({"n": [7]}).to_pandas().n.tolist())
"""


def test_a_run_imports_pandas_only_when_a_data_frame_is_asked_for(site):
    site.put(NAME, [banner()])
    done = subprocess.run([sys.executable, "-c", RUN_THEN_FRAME], env=site.environment, capture_output=True, text=True)
    assert done.stdout.splitlines()[-1] == "False [7]"
    assert impressions(site) == 10


def test_events_share_their_connections(tmp_path):
    connections = []

    def count(*_):
        connections.append(1)

    with dg.DagsterInstance.local_temp(str(tmp_path)) as instance:
        with staying_connected(instance):
            instance.report_runless_asset_event(dg.AssetMaterialization("table"))
            sa.event.listen(sa.Pool, "connect", count)
            instance.report_runless_asset_event(dg.AssetMaterialization("table"))
            sa.event.remove(sa.Pool, "connect", count)
        assert connections == []
        assert len(instance.fetch_materializations(dg.AssetKey("table"), limit=9).records) == 2
