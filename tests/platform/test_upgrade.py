"""A home that a released version wrote opens with equal tables, although its raw files are gone."""

import contextlib
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tarfile

import pytest

from fr_assets import build_defs
from fr_assets.graph.built_in_checks import FROZEN, NOT_BEHIND
from fr_assets.home import Home
from fr_assets.pipelines.fundraising.pgehres import schema
from fr_assets.resources import lake
from fr_assets.resources.formats import Format
from fr_assets.resources.serving import store
from tests.analysis.files import LINKED_HEADER, log
from tests.backtrack.tasks import track, user_set
from tests.editors.files import edit
from tests.events import banner, banner_file
from tests.examples import write_examples
from tests.platform.busy import as_if_busy
from tests.platform.dagster_view import open_instance, rows_shown, unsynced
from tests.platform.forked import KILLED, command
from tests.platform.snapshot import snapshot
from tests.reports.conftest import serving
from tests.reports.reading import words
from tests.servers import unavailable
from tests.site import ROOT, Site
from tests.traffic.logs import LOG, line

FIRST_RELEASE = "7955207"
BEHIND = (NOT_BEHIND, FROZEN)
ORIGIN_TOTALS = """
SELECT day, source, origin, suffix, mime_class, sum(sampled_count), sum(scaled_count)
FROM traffic_origins_daily GROUP BY ALL ORDER BY ALL
"""
SNAPSHOT = """
import json, pathlib, sys
from tests.platform.snapshot import snapshot
from tests.site import Site
held = snapshot(Site(pathlib.Path(sys.argv[1]), **json.loads(sys.argv[2])), *map(json.loads, sys.argv[3:]))
print(json.dumps({name: sorted(map(repr, rows.items())) for name, rows in held.items()}))
"""
WIDTHS = """
import json, pathlib, sys
from tests.site import Site
with Site(pathlib.Path(sys.argv[1])).open() as (_, catalog):
    print(json.dumps({table.name: len(table.columns) for table in catalog.tables.values() if table.store == "lake"}))
"""


@pytest.fixture
def first_release(tmp_path):
    archive = tmp_path / "release.tar"
    if subprocess.run(["git", "archive", "--output", archive, FIRST_RELEASE], cwd=ROOT).returncode:
        unavailable(f"The commit {FIRST_RELEASE} is not here: use a clone with its whole history.")
    with tarfile.open(archive) as files:
        files.extractall(tmp_path / "release", filter="data")
    return tmp_path / "release"


def python_in(checkout, site, *arguments):
    environment = site.environment | {"PYTHONPATH": os.fspath(checkout)}
    return subprocess.check_output([sys.executable, *arguments], cwd=checkout, env=environment, text=True)


def differences(before, after):
    """For each table that differs, a few rows that only one side has."""
    return {
        name: [sorted(set(one) - set(other))[:8] for one, other in ((rows, after[name]), (after[name], rows))]
        for name, rows in before.items()
        if rows != after[name]
    }


def schema_of(ledger):
    with contextlib.closing(sqlite3.connect(ledger)) as database:
        names = database.execute("SELECT type, name FROM sqlite_master ORDER BY 1, 2").fetchall()
        return [(name, database.execute(f"PRAGMA {kind}_info({name})").fetchall()) for kind, name in names]


def test_a_home_of_the_first_release(tmp_path, first_release, mariadb_url, cassandra_url):
    site = Site(tmp_path / "home")
    python_in(first_release, site, "-m", "fr_assets", "demo")
    site.settings |= {"mysql_url": mariadb_url, "cassandra_url": cassandra_url}
    python_in(first_release, site, "-m", "fr_assets", "run")
    site.settings["retention_days"] = 0
    python_in(first_release, site, "-m", "fr_assets", "purge")
    assert not (site.folder / "views.duckdb").exists(), "The code of today has run."
    shutil.rmtree(site.inbox)
    site.inbox.mkdir()
    printing = ["-c", SNAPSHOT, site.folder, json.dumps(site.settings)]
    before = json.loads(python_in(first_release, site, *printing))
    widths = python_in(first_release, site, "-c", WIDTHS, site.folder)
    assert {"banner_events", "requests", "pgehres cells", "served edits_per_editor"} <= before.keys()

    # In the middle of the ledger's migration.
    assert command(site, "status", killed_at="INSERT INTO states")[0] == KILLED
    # And of the lake's.
    assert command(site, "status", killed_at="INSERT OR REPLACE INTO moves")[0] == KILLED
    opened = json.loads(python_in(ROOT, site, *printing, widths))
    assert not differences(before, opened)
    origin_totals = site.rows(ORIGIN_TOTALS)
    site.cli("migrate")
    done = site.cli("run")
    assert not re.search("pgehres|cassandra", done.stdout + done.stderr)
    site.cli("verify")
    # Only an export may have had columns that the first release passed over.
    wrong = [each for each in site.status()["problems"] if each["severity"] == "error" or each["check"] in BEHIND]
    assert [each["subject"] for each in wrong] == ["lost files of donation_exports"]
    with open_instance(site) as instance:
        assert unsynced(instance, build_defs(site.folder)) == set()
        assert sum(rows_shown(instance, "pgehres/bannerimpressions").values()) == len(before["pgehres cells"])
    with Home(tmp_path / "new") as new:
        assert schema_of(site.folder / "ledger.sqlite") == schema_of(new.ledger.path)
    after = json.loads(python_in(ROOT, site, *printing, widths))
    # Made again, it has a row for each referer class of an origin such as "google (by ip)", with the same totals.
    del before["traffic_origins_daily"]
    assert site.rows(ORIGIN_TOTALS) == origin_totals
    assert not differences(before, after)
    assert site.rows("SELECT count(*) FROM v_event_0") == [(6,)]
    assert (site.folder / "views.duckdb").exists()


def test_purged_days_whose_files_are_gone_get_their_new_columns_and_a_note(site, first_release):
    referers = {
        "-": ("none", "no referer"),
        "https://de.wikipedia.org/": ("internal", "wp:de"),
        "https://www.wikifunctions.org/": ("internal", "wikifunctions.org"),
        "https://a.b.wikimedia.org/": ("internal", "wikimedia.org"),
        "https://www.google.de/": ("search", "google.de"),
        "https://www.rakuten.co.jp/": ("search", "rakuten.co.jp"),
        "https://t.co/a": ("social media", "t.co"),
        "https://chatgpt.com/": ("AI assistant", "chatgpt.com"),
        "https://notwikipedia.org/": ("other", "notwikipedia.org"),
    }
    gone = [
        site.put(LOG, [line(referer=each) for each in referers]),
        site.put("projectviews-20121001-010000", ["en - 1 0"]),
        site.put("ta-events-1.jsonl", [track("a", "2024-03-01 10:00:00"), user_set("2024-03-01 11:00:00", a=1)]),
    ]
    python_in(first_release, site, "-m", "fr_assets", "run")
    site.settings["retention_days"] = 0
    python_in(first_release, site, "-m", "fr_assets", "purge")
    for file in gone:
        file.unlink()
    site.put("sampled-1000.tsv.log-20121003", [line(time="2012-10-02T12:00:00")])

    # As the migration leaves them, and as the next run does.
    for _ in range(2):
        assert site.rows("SELECT referer_class FROM requests WHERE day = '2012-10-01' ORDER BY line_number") == [
            (kind,) for kind, _ in referers.values()
        ]
        origins = site.rows("SELECT referer_class, origin_site FROM traffic_origins_daily WHERE day = '2012-10-01'")
        assert sorted(origins) == sorted(referers.values())
        assert site.rows("SELECT record_type FROM ta_records ORDER BY event_time") == [("track",), ("user_set",)]
        assert site.rows("FROM private_requests WHERE day = '2012-10-01'") == []
        site.run()
    assert not site.problems(NOT_BEHIND)
    with serving(site) as client:
        for page in ("traffic-countries", "traffic-clients", "traffic-requests"):
            assert "2012-10-01 was counted by earlier rules for bots and mobile views." in words(client, page)
            assert "earlier rules" not in words(client, page, **{"from": "2012-10-02"})
        assert "Oct 2012 was counted by earlier rules" in words(client, "traffic")


def test_a_log_that_the_first_release_counted_twice_counts_once(site, first_release):
    for stamp in ("20251202-001500", "20251202-003000"):
        site.put(banner_file(stamp), [banner()])
    python_in(first_release, site, "-m", "fr_assets", "run")
    site.run()
    assert site.rows("SELECT sum(count) FROM bannerimpressions", "pgehres") == [(10,)]
    assert list(site.problems("no_duplicate_files")) == [banner_file("20251202-003000")]


@pytest.mark.thorough
def test_a_frozen_day_of_outcomes_is_a_problem_if_its_money_has_changed(site, first_release):
    statuses = {"2025-09-02": "Completed", "2025-10-02": "Refunded", "2025-11-02": "Failed"}
    rows = [f"{day},B1,C1,m,US,{n},5,a{n},{status}" for n, (day, status) in enumerate(statuses.items(), 1)]
    site.put("donations.csv", [f"{LINKED_HEADER},status", *rows])
    for n, day in enumerate(statuses, 1):
        site.put(f"banner_history_{day}.jsonl", [log(f"a{n}", "B1:6")])
    python_in(first_release, site, "-m", "fr_assets", "run")
    site.settings["retention_days"] = 0
    python_in(first_release, site, "-m", "fr_assets", "purge")
    site.run()
    assert site.rows("SELECT sum(gifts) FROM banner_outcomes") == [(3,)]
    assert [subject[-10:] for subject in sorted(site.problems(NOT_BEHIND))] == ["2025-10-02", "2025-11-02"]


@pytest.mark.parametrize(("module", "name"), [(lake, "LAKE_FORMAT"), (schema, "FORMAT"), (store, "SERVING_FORMAT")])
def test_migrations_go_on_after_a_crash_and_then_shut_out_the_older_release(
    site, mariadb_url, cassandra_url, monkeypatch, module, name
):
    site.settings |= {"mysql_url": mariadb_url, "cassandra_url": cassandra_url}
    site.put("page_change-1.jsonl", [edit("2025-12-01")])
    site.run()
    calls, released = [], getattr(module, name)

    def second(_):
        calls.append(3)
        if calls == [2, 3]:
            raise KeyboardInterrupt

    with monkeypatch.context() as newer:
        newer.setattr(module, name, Format([*released.migrations, lambda _: calls.append(2), second]))
        site.put("page_change-2.jsonl", [edit("2025-12-02")])
        with pytest.raises(KeyboardInterrupt):
            site.run()
        site.run()
        site.run()
    assert calls == [2, 3, 3]
    assert f"(format version {released.version + 2}): upgrade fr-assets" in str(site.problems())


@pytest.mark.thorough
def test_a_source_added_to_the_first_release_moves_as_the_manual_says(site, first_release):
    write_examples("adding-a-source.md", first_release, first_release)
    catalog = first_release / "fr_assets/catalog.py"
    listed = catalog.read_text().replace("built_in = [", "built_in = [signups(settings), ")
    catalog.write_text(f"{listed}\nfrom fr_assets.signups.assets import signups\n")
    site.put("signups-20251202.jsonl", [{"id": "a1", "dt": "2025-12-02T10:00:00Z", "plan": "free"}])
    python_in(first_release, site, "-m", "fr_assets", "run")

    (site.folder / "pipelines").mkdir()
    assets = (first_release / "fr_assets/signups").rename(site.folder / "pipelines/signups") / "assets.py"
    renamed = assets.read_text().replace("def signups(", "def pipeline(")
    assets.write_text(re.sub(r"from resources\.\w+", "from fr_assets", renamed))
    assert "Nothing to do" in site.cli("run").stdout
    assert site.rows("SELECT plan, signup_count FROM signups_daily") == [("free", 1)]


@pytest.mark.thorough
def test_a_day_of_the_first_release_is_merged_and_goes_on_in_spans(site, first_release, tmp_path, monkeypatch):
    def put(site, number):
        events = [banner(f"2025-12-02T0{hour}:00:0{number}Z") for hour in range(3)]
        return site.put(banner_file(f"20251202-0{number}0000"), events)

    old_files = [put(site, number) for number in range(3)]
    python_in(first_release, site, "-m", "fr_assets", "run")
    for file in old_files:
        file.unlink()
    as_if_busy(monkeypatch)
    for number in (3, 4):
        put(site, number)
        site.run()
    site.run(retract=(old_files[1].name,))
    assert len(list(site.folder.glob("lake/banner_events/*/*"))) == 1
    monkeypatch.undo()
    clean = Site(tmp_path / "clean")
    for number in (0, 2, 3, 4):
        put(clean, number)
    clean.run()
    assert snapshot(site) == snapshot(clean)


def test_logs_of_the_first_release_gain_what_it_dropped_if_they_are_there_or_come_back(site, first_release):
    events = [banner(campaign="Vote!"), banner(campaignCategory="fundraising")]
    here, gone = (site.put(banner_file(f"20251202-0{n}0000"), n * events) for n in (1, 2))
    python_in(first_release, site, "-m", "fr_assets", "run")
    content = gone.read_bytes()
    gone.unlink()
    site.run()
    query = (
        "SELECT filename, count(*), count(*) FILTER (campaign_category <> '') FROM banner_events GROUP BY 1 ORDER BY 1"
    )
    assert site.rows(query) == [(here.name, 2, 1), (gone.name, 2, 0)]
    assert not site.problems(NOT_BEHIND)
    gone.write_bytes(content)
    site.run()
    assert site.rows(query) == [(here.name, 2, 1), (gone.name, 4, 2)]
    assert site.rows("SELECT sum(count) FROM bannerimpressions", "pgehres") == [(60,)]
