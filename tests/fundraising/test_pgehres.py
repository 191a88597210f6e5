"""The same behaviour on SQLite, on MariaDB with LOAD DATA, and on MySQL with `local_infile` off."""

from dataclasses import replace
from datetime import date

import pytest

from fr_assets.ingest.samples import DAY, DEMO_START
from fr_assets.pipelines.fundraising.pgehres import checks, schema, stored
from fr_assets.pipelines.fundraising.samples.events import BANNER, LANDING
from fr_assets.resources.table import Days
from tests.events import banner, banner_file, landing, landing_file
from tests.fundraising.helpers import Loader
from tests.platform.forked import command
from tests.site import problems, real_logs

FIRST, SECOND, THIRD = "20251202-001500", "20251202-003000", "20251202-004500"


@pytest.fixture
def site(tmp_path, pgehres_url):
    return Loader(tmp_path, mysql_url=pgehres_url)


def everything(site):
    return {table.name: site.stored(f"SELECT * FROM {table.name} ORDER BY id") for table in schema.ASSETS}


def test_cells(site):
    # 8% weighs 12.5: each file's sum is rounded once, half up.
    site.put(banner_file(FIRST, 8), [banner(banner="Once"), *[banner(banner="Thrice")] * 3, banner(statusCode="2")])
    site.put(banner_file(SECOND, 8), [banner("2025-12-02T00:01:59.9Z", banner="Once")])
    spellings = [banner(banner="b_A", campaign="é"), banner(banner="B_a", campaign="E ")]
    grouped = [banner(banner="G", db="enwiktionary", uselang="no"), banner(banner="G", db="dewikibooks", uselang="cy")]
    site.put(banner_file(THIRD, 100), [*spellings, *grouped, banner(banner="N", uselang="nb", campaign="5%s März")])
    site.run()
    assert site.cells("banner, campaign, p.project, l.iso_code, count") == [
        ("B_a", "E ", "enwiki", "en", 2),
        ("G", "C1", "other_project", "other", 2),
        ("N", "5%s März", "enwiki", "nb", 1),
        ("Once", "C1", "enwiki", "en", 13 + 13),
        ("Thrice", "C1", "enwiki", "en", 38),
    ]
    assert set(site.cells("timestamp, c.iso_code, c.country")) == {("2025-12-02 00:01:00", "US", "United States")}
    columns = "impressiontype, timestamp, sample_rate, status, consumed_events, ignored_events, invalid_events"
    assert site.stored(f"SELECT {columns} FROM files WHERE filename = '{banner_file(FIRST, 8)}'") == [
        ("banner", "2025-12-02 00:15:00", 8, "consumed", 4, 1, 0)
    ]

    site.put(banner_file(FIRST, 8), [banner(banner="B_A", campaign="e")])
    report = site.run(retract=(banner_file(THIRD, 100),))
    assert site.cells() == [("Once", 26), ("Thrice", 38)]
    assert {each.table.name: each.rows for each in report.written}["files_and_bannerimpressions"] == 3
    site.run()
    assert site.cells() == [("B_A", 13), ("Once", 13)]
    assert site.stored("SELECT COUNT(*) FROM squidlog") == [(2,)]
    assert site.stored("SELECT project FROM project") == [("enwiki",)]


def click(at, link, source="sp1", contact="7", **fields):
    return landing(f"2025-12-{at}Z", utm_source=source, contact_id=contact, link_id=link, **fields)


def test_the_earliest_click_stands_and_a_retraction_promotes_the_next(site):
    others = [click("03T00:00:00", "x", contact="a"), click("03T00:00:00", "y", contact="A"), landing(utm_source="sp1")]
    site.put(landing_file(THIRD), [click("03T00:00:00", "third"), click("03T00:00:00", "later line"), *others])
    site.run()
    rest = [("A", "y"), ("a", "x")]
    assert site.clicks() == [("7", "third"), *rest]
    site.put(landing_file(SECOND), [click("03T00:00:00", "tie by name", "SP1 ", utm_campaign="another")])
    site.run()
    assert site.clicks() == [("7", "tie by name"), *rest]
    site.put(landing_file(FIRST), [click("01T23:59:59.9", "earlier day"), click("04T00:00:00", "other e-mail", "sp2")])
    site.run()
    assert site.clicks("timestamp, link_id")[0] == ("2025-12-01 23:59:59", "earlier day")
    assert len(site.clicks()) == 4
    site.run(retract=(landing_file(FIRST),))
    assert site.clicks() == [("7", "tie by name"), *rest]
    site.put(landing_file(SECOND), [landing()])
    site.run()
    assert site.stored("SELECT link_id, count FROM donatewiki_counts ORDER BY 1") == [("third", 1), ("x", 1), ("y", 1)]
    assert site.stored("SELECT COUNT(*), COUNT(squid_id) FROM landingpageimpression_raw") == [(6, 0)]


def test_text_is_stored_as_it_is(site):
    site.settings["fundraising"] = {"text_pattern": "(?s).*"}
    texts = ["NULL", "\\N", 'a"b,c\\', "it's 100%s", "line\nbreak", "😀" * 128, " padded ", ""]
    site.put(landing_file(), [landing(utm_key=text) for text in texts])
    site.run()
    assert site.stored("SELECT utm_key FROM landingpageimpression_raw ORDER BY id") == [(text,) for text in texts]


def test_a_new_or_damaged_database_is_filled_from_the_lake(tmp_path, pgehres_url):
    site = Loader(tmp_path)
    paths = [site.put(banner_file(), [banner()]), site.put(landing_file(), [click("02T00:00:00", "1")])]
    site.run()
    for path in [*paths, *tmp_path.glob("pgehres.sqlite*")]:
        path.unlink()
    site.settings["mysql_url"] = pgehres_url
    site.run()
    assert (site.cells(), site.clicks()) == ([("B1", 10)], [("7", "1")])
    site.execute("DROP TABLE bannerimpressions")
    site.run()
    assert (site.cells(), site.clicks()) == ([("B1", 10)], [("7", "1")])


def test_a_file_that_lost_its_mark_is_still_ours(site):
    site.put(banner_file(FIRST), [banner()])
    site.put(banner_file(SECOND), [banner()])
    site.run()
    site.execute("DELETE FROM fr_assets_files")
    site.run(retract=(banner_file(FIRST),))
    assert site.cells() == [("B1", 10)]


def test_a_second_home_is_warned_and_takes_nothing_away(tmp_path, mariadb_url):
    site, other = (Loader(tmp_path / name, mysql_url=mariadb_url) for name in ("home", "other"))
    site.put(banner_file(FIRST), [banner()])
    assert "one_home_writes" not in problems(site.run())
    other.put(banner_file(SECOND), [banner()])
    assert banner_file(FIRST) in problems(other.run())["one_home_writes"]
    assert site.cells() == [("B1", 20)]


def test_counts_without_their_shares_are_not_added_to(site):
    site.put(banner_file(), [banner()])
    site.run()
    site.execute("DROP TABLE files_and_bannerimpressions")
    assert "lacks files_and_bannerimpressions" in site.run(may_fail=True).failures[0]
    assert site.cells() == [("B1", 10)]


@pytest.mark.parametrize("busy_day_events", [0, 100])
def test_the_checks_notice_rows_that_were_changed(tmp_path, monkeypatch, busy_day_events):
    monkeypatch.setattr(stored, "BUSY_DAY_ROWS", busy_day_events)
    monkeypatch.setattr(checks, "FEW_ROWS", busy_day_events)
    site = Loader(tmp_path)
    site.put(banner_file(), [banner(country="DE")])
    site.put(landing_file(), [landing(), landing(landingpage="Other")])
    site.run()
    site.execute(
        "UPDATE files_and_bannerimpressions SET count = 9",
        "DELETE FROM landingpageimpression_raw WHERE landingpage = 'Other'",
        "DELETE FROM country WHERE iso_code = 'DE'",
    )
    site.put(banner_file(SECOND), [banner()])
    site.put(landing_file(SECOND), [landing()])
    found = " ".join(problems(site.run(may_fail=True)).values())
    assert f"{banner_file()} has 9 on 2025-12-02, the lake 10" in found
    assert f"{landing_file()} has 1 on 2025-12-02, the lake 2" in found
    # In a large table, a run that only added rows looks for orphans among those.
    assert ("ids that country lacks" in found) == bool(busy_day_events)


def test_the_checks_name_the_one_day_of_several_that_differs(site, monkeypatch):
    monkeypatch.setattr(checks, "DAYS_PER_QUERY", 2)
    times = [f"2025-12-0{day}T00:01:00Z" for day in (1, 2, 3, 4)]
    site.put(banner_file("20251204-001500"), [banner(time) for time in times])
    site.put(landing_file("20251204-001500"), [landing(time) for time in times])
    site.run()
    site.execute(
        "UPDATE bannerimpressions SET count = 7 WHERE timestamp >= '2025-12-04'",
        "UPDATE landingpageimpression_raw SET file_id = 1 WHERE DATE(timestamp) = '2025-12-02'",
    )
    later = [time.replace(":01:", ":02:") for time in times]
    site.put(banner_file("20251204-003000"), [banner(time) for time in later])
    site.put(landing_file("20251204-003000"), [landing(time) for time in later])
    site.run(may_fail=True)
    assert list(site.problems("totals_match_lake").values()) == [
        f"The totals differ: the cells of 2025-12-04 hold 17, their files 20. {checks.REMEDY}",
        f"The totals differ: {landing_file('20251204-001500')} has 0 on 2025-12-02, the lake 1. {checks.REMEDY}",
    ]
    site.run(may_fail=True, redo=Days())
    assert site.cells("count") == [(10,)] * 8
    assert site.problems("totals_match_lake") == {}


def test_counts_that_no_file_explains_stay_until_their_day_is_deleted(site):
    site.put(banner_file(FIRST), [banner("2025-12-01T23:59:00Z"), banner("2025-12-02T00:01:00Z")])
    site.run()
    day = Days(date(2025, 12, 2), date(2025, 12, 2))
    site.execute("UPDATE bannerimpressions SET count = 13 WHERE timestamp >= '2025-12-02'")
    site.run(may_fail=True, redo=day)
    assert list(site.problems("totals_match_lake").values()) == [
        f"The totals differ: the cells of 2025-12-02 hold 13, their files 10. {checks.REMEDY}"
    ]
    site.execute("DELETE FROM bannerimpressions WHERE timestamp >= '2025-12-02'")
    site.run(redo=day)
    assert site.cells("count") == [(10,), (10,)]


def test_the_real_files(site):
    folders = (real_logs("fundraising") / "central_notice", real_logs("fundraising") / "landing_page")
    site.run(paths=folders)
    sums = "COUNT(*), SUM(consumed_events), SUM(ignored_events), SUM(invalid_events)"
    assert site.stored(f"SELECT {sums} FROM files WHERE impressiontype = 'banner'") == [(12, 15, 230, 0)]
    assert site.stored("SELECT COUNT(*) FROM files WHERE impressiontype = 'landingpage'") == [(23,)]
    assert site.stored("SELECT COUNT(*), SUM(count) FROM bannerimpressions") == [(13, 150)]
    assert site.stored("SELECT COUNT(*), SUM(landingpage = 'Thank_You') FROM landingpageimpression_raw") == [(120, 83)]
    assert site.clicks() == []
    before = everything(site)
    assert not site.run(paths=folders).written
    assert everything(site) == before


def test_times_have_whole_seconds_even_under_dagster(tmp_path, mariadb_url):
    import dagster  # noqa: F401

    site = Loader(tmp_path, mysql_url=mariadb_url)
    site.run()
    assert site.stored("SHOW COLUMNS FROM bannerimpressions LIKE 'timestamp'")[0][1] == "datetime"


@pytest.mark.thorough
def test_a_new_file_is_published_and_checked_without_reading_the_other_days(tmp_path, mariadb):
    site = Loader(tmp_path, mysql_url=mariadb.new_database())
    for workload in (BANNER, LANDING):
        replace(workload, span=DAY, named_for_end=False).write(site.inbox, files=20, lines=400)
    # The whole command, since a day is counted again until Dagster has been told of it.
    assert command(site, "run")[0] == 0
    for workload in (BANNER, LANDING):
        workload.write(site.inbox, files=1, lines=10, start=DEMO_START + 20 * DAY)
    site.execute("SET GLOBAL userstat = 1")
    site.run()
    read = dict(
        site.stored(
            "SELECT table_name, rows_read FROM information_schema.table_statistics WHERE table_schema = DATABASE()"
        )
    )
    site.execute("SET GLOBAL userstat = 0")
    for table in (*schema.DAILY, schema.files_and_bannerimpressions):
        assert 0 < read[table.name] < site.stored(f"SELECT COUNT(*) FROM {table.name}")[0][0] / 10
