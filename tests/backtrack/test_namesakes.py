"""Tasks that have the same file name."""

import json

import pytest

import fr_assets
from fr_assets.pipelines.backtrack.receipts import receipts_of
from fr_assets.pipelines.backtrack.retract import retract_tasks
from fr_assets.pipelines.backtrack.tables import task_table
from fr_assets.resources.change import Change
from fr_assets.resources.errors import FrAssetsError
from fr_assets.resources.piece_files import StagedPiece
from fr_assets.resources.table import Days
from tests.backtrack.tasks import DAY, EVENT, home_task, loose_task, run_files, write_task

DAILY = f"""SELECT 'system' "#account_id", 'daily' "#event_name", {DAY} "#time", """
BOTH = "SELECT (SELECT list(n ORDER BY n) FROM v_event_0), (SELECT list(n ORDER BY n) FROM v_event_1)"


def daily(site, appid, n, folder=None):
    return write_task(site.folder.parent / (folder or appid), "daily", f"{DAILY}{n} n", appid=appid)


def test_each_project_keeps_its_rows_through_reruns_and_retractions(site):
    a, b = daily(site, "gameA", 1), daily(site, "gameB", 2)
    run_files(site, a)
    run_files(site, b)
    assert site.rows(BOTH) == [([1], [2])]
    with fr_assets.connect(site.folder) as lake:
        run_files(site, daily(site, "gameA", 3))
        (written,) = run_files(site, a, b, date="2024-03-02").written
        assert written.rows == 2
        assert lake.sql(BOTH).fetchall() == site.rows(BOTH) == [([3, 3], [2, 2])]

    total = f"SELECT {EVENT}, sum(n) total FROM v_event_1"
    run_files(site, loose_task(site, "after", total, appid="third", depends_on=["daily"]))
    assert site.rows("SELECT total FROM v_event_2") == [(4,)]

    with site.open() as (home, _), pytest.raises(FrAssetsError, match=r"rows in gameA .* and gameB .*give the path"):
        retract_tasks(home, ["daily.json"])
    a.unlink()
    with site.open() as (home, _):
        retract_tasks(home, [str(a)])
        with pytest.raises(FrAssetsError, match="has rows in gameB"):
            retract_tasks(home, [str(a)])
    assert site.rows(BOTH) == [(None, [2, 2])]


@pytest.mark.thorough
def test_the_commands_take_namesakes_by_their_paths(site):
    a, b = daily(site, "gameA", 1), daily(site, "gameB", 2)
    assert site.cli("backtrack", "-conf", a, b, "--dry-run").stdout.count("would write 1 row") == 2
    site.cli("backtrack", "-conf", a, b, "--date", "2025-12-02")
    site.cli("retract", a)
    assert site.rows(BOTH) == [(None, [2])]


def test_within_a_project_nothing_is_replaced_in_silence(site):
    one, two, other = daily(site, "gameA", 1, "one"), daily(site, "gameA", 2, "two"), daily(site, "gameB", 3)
    run_files(site, one)
    (failure,) = run_files(site, one, two, other, may_fail=True).failures
    assert f"{one} has the same name and appid" in failure
    assert site.rows(BOTH) == [([1], [3])]
    (notice,) = run_files(site, two).notices
    assert f"replaces what {one} wrote for 2024-03-01" in notice
    assert site.rows(BOTH) == [([2], [3])]


def test_a_scheduled_task_leaves_its_namesake_alone_and_takes_its_rows_to_a_new_appid(site):
    home_task(site, "daily", f"SELECT {EVENT}, 1 n", appid="gameA")
    site.run()
    b = daily(site, "gameB", 2)
    run_files(site, b)
    assert not site.run().written
    home_task(site, "daily", f"SELECT {EVENT}, 1 n", appid="gameC")
    assert any("left the project gameA" in each for each in site.run(redo=Days()).notices)
    assert site.rows(f"{BOTH}, (SELECT list(n) FROM v_event_2)") == [(None, [2], [1])]
    with site.open() as (home, _):
        retract_tasks(home, [str(b)])
    assert site.rows(BOTH) == [(None, None)]
    assert not site.run().written


def store_as_the_first_release_did(site):
    table = task_table("backtrack/daily")
    with site.open() as (home, _), home.lake.writing(), home.lake.staging() as staging:
        (receipt,), (piece,) = receipts_of(home.ledger, table), home.ledger.pieces(table)
        old = {key: value for key, value in json.loads(str(receipt)).items() if key not in ("file", "part")}
        (copy := staging / "copy").write_bytes((home.lake.root / piece.path).read_bytes())
        staged = StagedPiece(table, piece.partition, "", copy, piece.rows, piece.digests)
        home.lake.commit(Change([staged], partitions={(table, piece.partition): json.dumps(old)}))


def test_a_result_of_the_first_release_is_kept_by_a_namesake_and_replaced_by_a_rerun(site):
    run_files(site, daily(site, "gameA", 1))
    store_as_the_first_release_did(site)
    run_files(site, daily(site, "gameB", 2))
    with fr_assets.connect(site.folder) as lake:
        assert lake.sql(BOTH).fetchall() == site.rows(BOTH) == [([1], [2])]
        run_files(site, daily(site, "gameA", 3))
        assert lake.sql(BOTH).fetchall() == site.rows(BOTH) == [([3], [2])]
