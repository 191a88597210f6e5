"""A forgotten id is nowhere, stays away, and changes no count."""

import json
import lzma
import shutil

import pytest

from fr_assets.ingest.id_search import IdSearch
from fr_assets.resources.table import Days
from tests.backtrack.tasks import home_task, loose_task, run_files
from tests.connectors.iceberg import assert_equals_the_lake, local_catalog
from tests.events import banner, banner_file, landing_file
from tests.fundraising.helpers import landing_request_file, visit
from tests.fundraising.predecessors import DJANGO_BANNER_STATS, FRUEC, fill
from tests.fundraising.test_migrate import migrate
from tests.platform.busy import as_if_busy
from tests.platform.forked import KILLED, command
from tests.privacy.donors import ANN, BOB, CY, click, donors_at
from tests.servers import free_port
from tests.traffic import logs

FIRST, SECOND, THIRD = (landing_file(f"2025120{day}-001500") for day in (2, 3, 4))
LINES = [
    click(ANN, utm_key=f"id-{ANN}"),
    click(BOB),
    click(CY),
    click(ANN, link="b", second=9),
    f'{{"contact_id":{ANN}',
]
HEADER = "ts,utm_source,utm_campaign,utm_medium,country,contribution_id,total_amount,Contact ID"
TASK = """SELECT contact_id "#account_id", 'clicked' "#event_name", event_time "#time" FROM landing_events"""

PLEDGES = """
from datetime import date
from fr_assets import Column, Grain, Pipeline, Source, Table, TextLines, sql_beside

table = Table("pledges", "Pledges.", [Column("contact_id", "BIGINT", "The donor.")], Grain.WHOLE)
sql = sql_beside(__file__)
source = Source("pledge_lists", "Lists.", "pledges.txt", "pledges.txt", TextLines(), [sql("rows")], {table: None})
pipeline = Pipeline("pledges", date(2025, 1, 1), [source])
"""

LINKS = """
from datetime import date
from fr_assets import Column, Derived, Pipeline, Table, sql_beside
from fr_assets.pipelines.traffic.tables import PRIVATE_REQUESTS

table = Table("links", "Links.", [Column("day", "DATE", "The day."), Column("link", "VARCHAR", "The referer.")])
step = Derived(table, sql_beside(__file__)("links"), [PRIVATE_REQUESTS])
pipeline = Pipeline("links", date(2015, 1, 1), steps=[step])
"""


@pytest.fixture
def site(tmp_path):
    return donors_at(tmp_path)


def load(site):
    site.put(FIRST, LINES)
    site.put(f"{SECOND}.gz", [click(ANN, "2025-12-03"), click(BOB, "2025-12-03", "sp2")])
    site.put(THIRD, [click(CY, "2025-12-04")])
    site.run()


def test_the_command_leaves_the_id_only_in_the_raw_files_that_it_names(site):
    home_task(site, "clicks", TASK)
    holding = [
        site.put(landing_request_file(), [visit(f"contact_id={ANN}"), visit(f"x=a%3D{ANN}%26", dt="never")]),
        site.put("donations-1.csv", [HEADER, f"never,B,C,email,US,1,5,{ANN}", "2025-12-02 10:00,B,C,email,US,2,5,1"]),
        site.put(landing_file("20251205-001500"), [click(ANN) | {"wiki": "other"}]),
        site.put(banner_file(), [banner(), f"cut off {ANN}"]),
        site.put("../../outside/" + landing_file("20251207-001500"), [click(ANN, "2025-12-07")]).resolve(),
    ]
    site.run(paths=(holding[-1],))
    load(site)
    holding.append(site.put("kafka/landing_event_logs@topic.0.0.20251208.feed", [click(ANN, "2025-12-08")]))
    holding += [
        site.inbox / FIRST,
        site.inbox / f"{SECOND}.gz",
        site.put("sub/unknown.txt.xz", lzma.compress(f"{ANN} wrote".encode())),
    ]
    raw, counts = [each.read_bytes() for each in holding], site.counts()
    assert {"pgehres.sqlite", "donatewiki_unique", "landingpageimpression_raw"} <= set(site.holders(ANN))

    ids = (ANN, f" {BOB}", "99999", f"{CY},123")
    status, output = command(site, "forget", *(f"--contact-id={each}" for each in ids))

    assert status == 0, output
    assert site.holders(ANN) == site.holders(BOB) == []
    assert site.holders(CY)
    assert site.counts() == counts
    assert {line.split()[0] for line in output.splitlines() if line.startswith("  /")} == set(map(str, holding))
    assert f"Forgot {ANN}." in output
    assert "99999 was found nowhere" in output
    assert output.count("repeat the option") == output.partition(f"{CY},123 was")[2].count("repeat the option") == 1
    assert f"unknown.txt.xz (line 1: {ANN})" in output.partition("may hold")[2]
    assert [each.read_bytes() for each in holding] == raw
    for waiting in (site.inbox / "kafka", site.inbox / "sub"):
        shutil.rmtree(waiting)
    site.run()
    site.assert_green()


@pytest.mark.parametrize("donor", ["5", "558", ANN])
def test_a_raw_file_is_named_only_where_the_number_is_a_contact_id(site, donor):
    files = {
        "click.csv": f"Gifts, all, 2025\n\nid,ts,amount\n{donor},2025-12-02,{donor}.00\n",
        "gift.csv": f"id;Contact ID;amount\r{donor};1;{donor}\r",
        "cell.tsv": f"id\tContact ID\tamount\r\n1\t2\t3\r\n\t{donor}\t\r\n",
        "link.csv": f"id,ts,url\n1,2025-12-02,/?contact_id={donor}&a=b\n",
        "shifted.csv": f"id,name,contact_id\n{donor},a,1\n\n2,Doe, Ann,{donor}\n",
        "other_name.csv": f"id,ts,Contact no\n1,2025-12-02,{donor}\n",
        "headless.csv": f"1,2025-12-02,{donor}\n",
    }
    paths = {str(site.put(name, text.encode())): name for name, text in files.items()}
    site.wish(donor)
    with site.open() as (home, catalog):
        found = IdSearch(*catalog.ingest.pseudonyms(home), [donor], lambda _: None).raw_files(catalog.sources, ())
    assert {paths[path] for path in found.ids} == {"cell.tsv", "link.csv"}
    doubtful = {paths[path]: lines[donor] for path, lines in found.doubtful.items() if path not in found.ids}
    assert doubtful == {"shifted.csv": 4, "other_name.csv": 2} | ({} if donor == "5" else {"headless.csv": 1})


@pytest.mark.parametrize("value", ["", " ", "a\nb", "x" * 256])
def test_an_unusable_id_is_a_usage_error(site, value):
    assert command(site, "forget", "--contact-id", ANN, "--contact-id", value)[0] == 2
    assert not (site.folder / "forgotten").exists()


def test_only_the_files_that_hold_it_are_rewritten_and_no_raw_file_is_needed(site):
    load(site)
    counts, (other,) = site.counts(), site.folder.glob("lake/landing_events/day=2025-12-04/*")
    inode = other.stat().st_ino
    for file in site.inbox.iterdir():
        file.unlink()
    report = site.forget(ANN)
    assert (site.holders(ANN), site.counts(), other.stat().st_ino, report.loaded) == ([], counts, inode, [])
    assert {each.partition.day for each in report.written if each.table.name == "landingpageimpression_raw"} == {2, 3}
    assert not site.run().written
    site.assert_green()


@pytest.mark.parametrize("database", ["embedded", pytest.param("mariadb", marks=pytest.mark.thorough)])
def test_nothing_brings_it_back(site, request, database):
    if database == "mariadb":
        site.settings["mysql_url"] = request.getfixturevalue("mariadb_url")
    load(site)
    counts = site.counts()
    tables = ("donatewiki_unique", "landingpageimpression_raw", "fr_assets_files", "fr_assets_meta")
    site.execute(*(f"CREATE TABLE backup_{name} AS SELECT * FROM {name}" for name in tables))
    site.forget(ANN, BOB)
    for name in tables:
        site.execute(
            f"DELETE FROM {name}", f"INSERT INTO {name} SELECT * FROM backup_{name}", f"DROP TABLE backup_{name}"
        )
    assert site.problems("not_behind")
    site.run()
    assert (site.holders(ANN), site.counts()) == ([], counts)

    site.settings["fundraising"] = {"country_pattern": "[A-Z]+"}
    site.put(landing_file("20251201-001500"), LINES)
    site.run()
    (site.inbox / FIRST).unlink()
    site.run(redo=Days(), repair=Days())
    assert (site.holders(ANN), site.counts()) == ([], counts)

    site.put(landing_file("20251206-001500"), [click(ANN, "2025-12-06"), click(ANN, "2025-12-06", "sp2")])
    site.run()
    assert site.holders(ANN) == []
    assert site.counts()[-1] == [("sp1", "a", 3), ("sp2", "a", 2)]
    site.assert_green()


@pytest.mark.thorough
def test_files_that_are_merged_or_have_grown_while_the_database_was_away(site, monkeypatch, mariadb_url):
    as_if_busy(monkeypatch)
    site.settings["mysql_url"] = mariadb_url
    site.put(landing_file("20251202-003000"), [click(CY), click(ANN, second=1)])
    file = site.put(FIRST, LINES)
    site.run()
    assert list(site.folder.glob("lake/landing_events/*/merged-*"))

    def grow(line, **options):
        with file.open("a") as opened:
            print(json.dumps(line), file=opened)
        site.run(**options)

    site.settings["mysql_url"] = f"mysql://nobody:x@127.0.0.1:{free_port()}/none"
    grow(click(ANN, email="sp2"), may_fail=True)
    assert command(site, "forget", "--contact-id", ANN)[0] == 1
    assert "MySQL" in site.problems()
    site.settings["mysql_url"] = mariadb_url
    grow(click(ANN, email="sp3"))
    grow(click(ANN, email="sp3", second=5))
    assert site.holders(ANN) == []
    assert site.counts()[-1] == [("sp1", "a", 3), ("sp2", "a", 1), ("sp3", "a", 1)]
    site.assert_green()


@pytest.mark.parametrize(
    "moment",
    [
        "os.rename .parquet",
        *(
            pytest.param(each, marks=pytest.mark.thorough)
            for each in ("INTO moves", "INTO donatewiki_unique", "VACUUM")
        ),
    ],
)
def test_a_kill_leaves_a_problem_until_a_run_has_finished_the_work(site, moment):
    load(site)
    counts = site.counts()
    assert command(site, "forget", "--contact-id", ANN, killed_at=moment)[0] == KILLED
    assert site.problems("not_behind")
    site.run()
    assert (site.holders(ANN), site.counts()) == ([], counts)
    site.assert_green()


@pytest.mark.thorough
def test_a_short_id_leaves_other_text_alone(site):
    broken = '{"contact_id": "5", "n": 5, "dt": "2025-12-05'
    site.put(FIRST, [click("5", link="5", utm_key="5"), click("55"), broken, '{"contact_id": "15"'])
    site.put("donations-1.csv", [HEADER, "2025-12-02 10:00,B,C,email,US,2,5,1"])
    export = site.put("donations-2.csv", [HEADER, "2025-12-02 10:00,B,C,email,US,3,1,5"])
    site.run()
    _, output = command(site, "forget", "--contact-id", "5")
    (pseudonym, *rest), other = site.rows(
        "SELECT contact_id, link_id, utm_key FROM landing_events ORDER BY line_number"
    )
    assert (pseudonym[:5], rest, other) == ("anon-", ["5", "5"], ("55", "a", ""))
    lines = site.rows("SELECT line FROM rejected_lines ORDER BY line_number")
    assert lines == [(broken.replace('"5"', f'"{pseudonym}"'),), ('{"contact_id": "15"',)]
    assert [line.strip() for line in output.splitlines() if line.startswith("  /")] == [
        str(export),
        str(site.inbox / FIRST),
    ]


@pytest.mark.thorough
def test_a_damaged_file_loses_the_id_once_it_is_restored_and_so_do_files_set_aside(site):
    load(site)
    (site.inbox / FIRST).unlink()
    (file,) = site.folder.glob("lake/landing_events/day=2025-12-02/*")
    content = file.read_bytes()
    file.with_name("data.parquet").write_bytes(content)
    site.run()
    assert list(site.folder.glob("set-aside/**/*.parquet"))
    file.unlink()
    assert command(site, "forget", "--contact-id", ANN)[0] == 1
    for copy in (file, file.with_name("data.parquet")):
        copy.write_bytes(content)
    site.run()
    assert site.holders(ANN) == []
    site.assert_green()


def test_other_pipelines_lose_it_too(site):
    (folder := site.folder / "pipelines/pledges").mkdir(parents=True)
    (folder / "assets.py").write_text(PLEDGES)
    (folder / "sql").mkdir()
    (folder / "sql/rows.sql").write_text(
        "SELECT origin, NULL AS invalid, NULL AS ignored, NULL AS event_id, line AS contact_id FROM lines"
    )
    site.put("pledges.txt", [ANN, BOB])
    site.put(logs.LOG, [logs.save(referer=f"https://donate.wikimedia.org/?contact_id={ANN}")])
    selection = frozenset({"pledges", "private_requests", "rejected_lines", "landing_events", "pgehres/files"})
    site.run(selection=selection)
    assert len(site.holders(ANN)) == 2
    site.wish(ANN)
    for redo in (None, Days()):
        site.run(selection=selection, redo=redo)
        assert site.holders(ANN) == []
        assert site.rows("SELECT count(*), max(contact_id), count(contact_id) FROM pledges") == [(2, int(BOB), 1)]


@pytest.mark.thorough
def test_what_no_run_makes_again_is_named(site, mariadb_url):
    load(site)
    run_files(site, loose_task(site, "once", TASK))
    site.settings["mysql_url"] = mariadb_url
    status, output = command(site, "forget", "--contact-id", ANN)
    (result,) = (each for each in site.folder.glob("lake/**/*.parquet") if "once" in str(each.relative_to(site.folder)))
    assert status == 1
    assert str(result) in output
    assert "pgehres.sqlite is from before" in output


@pytest.mark.thorough
def test_a_frozen_partition_and_a_removed_pipelines_table_are_named(site):
    (folder := site.folder / "pipelines/links/sql").mkdir(parents=True)
    (folder.parent / "assets.py").write_text(LINKS)
    (folder / "links.sql").write_text("SELECT day, referer AS link FROM private_requests")
    site.put(logs.LOG, [logs.save(referer=f"https://donate.wikimedia.org/?contact_id={ANN}")])
    site.run()
    site.settings["retention_days"] = 0
    site.run(purge=True)
    (file,) = site.folder.glob("lake/links/*/*.parquet")

    def assert_named():
        status, output = command(site, "forget", "--contact-id", ANN)
        assert (status, str(file) in output) == (1, True), output

    assert_named()
    assert command(site, "forget", "--contact-id", BOB)[0] == 0
    shutil.rmtree(folder.parent)
    assert_named()
    shutil.rmtree(site.folder / "lake/links")
    assert command(site, "forget", "--contact-id", ANN)[0] == 0


@pytest.mark.thorough
def test_the_list_outlasts_a_fresh_start_and_nothing_loads_without_it(site):
    load(site)
    site.forget(ANN)
    kept = (site.folder / "forgotten").rename(site.folder / "kept")
    site.put(landing_file("20251206-001500"), [click(ANN, "2025-12-06")])
    assert "restore it" in site.run(may_fail=True).failures[0]
    kept.rename(site.folder / "forgotten")
    assert site.holders(ANN) == []
    shutil.rmtree(site.folder / "lake")
    (site.folder / "ledger.sqlite").unlink()
    assert len(site.run().loaded) == 4
    assert site.holders(ANN) == []


@pytest.mark.parametrize("columns", [["landing_events.contact_id"], pytest.param([], marks=pytest.mark.thorough)])
def test_iceberg_keeps_it_in_no_snapshot(site, tmp_path, columns):
    catalog = local_catalog(tmp_path / "warehouse")
    site.settings["iceberg"] = {"catalog": catalog, "tables": ["landing_events"], "personal_columns": columns}
    load(site)
    assert any(name.startswith("00000-") for name in site.holders(ANN))
    site.forget(ANN)
    assert site.holders(ANN) == []
    assert assert_equals_the_lake(site) == ["landing_events"]


@pytest.mark.parametrize("old", [DJANGO_BANNER_STATS, pytest.param(FRUEC, marks=pytest.mark.thorough)])
def test_a_predecessors_rows_lose_it_and_keep_their_place(tmp_path, mariadb_url, old):
    site = donors_at(tmp_path, mysql_url=mariadb_url)
    fill(site, old)
    site.execute(
        f"UPDATE donatewiki_unique SET contact_id = '{ANN}' WHERE contact_id = '7'",
        f"UPDATE landingpageimpression_raw SET utm_key = 'id-{ANN}'",
        # Which keeps the column binary.
        *(["UPDATE donatewiki_unique SET contact_id = x'ff' WHERE contact_id IS NULL"] * (old is not FRUEC)),
    )
    migrate(site)
    site.put(SECOND, [click(ANN, "2025-12-03"), click(BOB, "2025-12-03")])
    site.run()
    counts = site.counts()
    site.forget(ANN)
    assert (site.holders(ANN), site.counts()) == ([], counts)
    assert counts[-1] == [("sp1", "a", 1), ("sp1", "nobody", 1), ("sp1", "theirs", 1)]
    site.assert_green()
