"""Each fault names the file and the cause, writes nothing, and leaves other tasks alone."""

import json
import socket

import pytest

from fr_assets.pipelines.backtrack.errors import TaskError
from fr_assets.pipelines.backtrack.sandbox import Confinement, confined
from tests.backtrack.tasks import EVENT, loose_task, run_files, track
from tests.site import Site


def task(sql=f"SELECT {EVENT}", **keys):
    return json.dumps({"appid": "shop", "type": "event", "sql": sql} | keys)


FAULTS = {
    "json": ('{"appid": "shop",\n}', "not valid JSON"),
    "empty": ("", "not valid JSON"),
    "array": ("[]", "one JSON object"),
    "deep_json": ("[" * 200_000, "nested too deeply"),
    "huge": (" " * 300_000, "too large"),
    "repeated_key": ('{"sql": "a", "sql": "b"}', "sql is given twice"),
    "no_key": (task(appid=None), "appid is missing"),
    "type": (task(type="both"), "must be event or user"),
    "names": (task(event_desc=["a"]), "event_desc must be an object"),
    "syntax": (task("SELECT FROM WHERE"), "not valid Trino SQL"),
    "deep_sql": (task("SELECT " + "(" * 5000 + "1" + ")" * 5000), "nested too deeply"),
    "slow_to_parse": (task("SELECT " + "row(" * 30 + "1" + ")" * 30), "nested too deeply"),
    "unseen": (task(f"SELECT {EVENT}, mark FROM v_event_0"), "mark is written by good.json"),
    "macro": (task("SELECT '@[{yyyy}-{1fortnight}]'"), "@[{yyyy}-{1fortnight}] is malformed"),
    "table": (task("SELECT * FROM nowhere"), "nowhere is unknown"),
    "project": (task("SELECT * FROM v_event_9"), "v_event_9 is unknown"),
    "private": (task("SELECT * FROM rejected_lines"), "rejected_lines is unknown or private"),
    "property": (task(f"SELECT {EVENT}, absent FROM v_event_0"), "absent"),
    "no_time": (task("""SELECT 'a' "#account_id", 'e' "#event_name" """), "lacks the column #time"),
    "no_name": (task("""SELECT 'a' "#account_id", now() "#time" """), "lacks the column #event_name"),
    "no_id": (task('SELECT now() "#time"', type="user", appid="new"), "#account_id or #distinct_id"),
    "time_type": (task("""SELECT 'a' "#account_id", 1 "#time" """, type="user"), "#time is INTEGER"),
    "twice": (task(f"SELECT {EVENT}, 1 n, 2 N"), "column n twice"),
    "unnamed": (task(f"SELECT {EVENT}, count(*)"), "needs a name"),
    "conflict": (task(f"SELECT {EVENT}, 1 fresh, 'low' price"), "price is text, but that property's type is number"),
    "not_a_time": (task(f"SELECT {EVENT}, 'soon' due"), "due is text, but that property's type is time"),
    "inexact": (task(f"SELECT {EVENT}, 9007199254740993 n"), "would be rounded"),
    "midway": (task(f"SELECT {EVENT}, 1 / (n - 9000) fresh FROM unnest(sequence(1, 9999)) t(n)"), "Division by zero"),
    "dependency": (task(depends_on=["absent.json"]), "depends_on names absent.json"),
    "itself": (task(depends_on=["itself"]), "cycle: itself.json -> itself.json"),
    "hen": (task(depends_on=["egg"]), "cycle"),
    "egg": (task(depends_on=["hen"]), "cycle"),
    "delete": (task("DELETE FROM v_event_0"), "only reads"),
    "into": (task("SELECT 1 INTO t"), "only reads"),
    "two": (task("SELECT 1; SELECT 2"), "one statement"),
    "function": (task("SELECT * FROM read_text('good.json')"), "may read only tables"),
    "lateral": (task("SELECT * FROM v_event_0, LATERAL read_text('good.json')"), "may read only tables"),
    "file": (task('SELECT * FROM "good.json"'), "good.json is unknown"),
}


@pytest.fixture(scope="module")
def outcome(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("bad") / "home")
    site.put("ta-events.jsonl", [track("buy", "2024-03-01 00:00:00", price=1, due="2024-03-02 00:00:00")])
    site.run()
    good = loose_task(site, "good", f"SELECT {EVENT}, '2024-03-03 00:00:00' due, 1 mark")
    for name, (text, _) in FAULTS.items():
        good.with_name(f"{name}.json").write_text(text)
    return site, run_files(site, *sorted(good.parent.iterdir()), may_fail=True)


@pytest.mark.parametrize("name", FAULTS)
def test_the_failure_names_the_file_and_the_cause(outcome, name):
    (failure,) = [each for each in outcome[1].failures if f"/{name}.json failed" in each]
    assert FAULTS[name][1] in failure


def test_only_the_good_task_wrote(outcome):
    site, report = outcome
    assert [each.table.name for each in report.written] == ["backtrack/good"]
    assert site.rows('SELECT "#event_name", day(due) FROM v_event_0 ORDER BY 1') == [("buy", 2), ("made", 3)]
    assert site.rows("SELECT appid, name FROM ta_dictionary ORDER BY 2") == [
        ("shop", n) for n in ("due", "mark", "price", None)
    ]


def test_even_a_statement_that_got_past_the_parser_is_confined(tmp_path):
    (tmp_path / "open").mkdir()
    (tmp_path / "open" / "note.txt").write_text("public")
    (tmp_path / "opened.txt").write_text("private")
    limits = Confinement([], [tmp_path / "open"], tmp_path / "spill", "256MiB", "1GiB", 60)
    with socket.create_server(("127.0.0.1", 0)) as listener, confined(limits) as execute:
        assert execute(f"SELECT content FROM read_text('{tmp_path}/open/note.txt')") == [("public",)]
        for statement in (
            f"FROM read_text('{tmp_path}/opened.txt')",
            f"FROM read_text('{tmp_path}/open/../opened.txt')",
            f"COPY (SELECT 1) TO '{tmp_path}/new.csv'",
            f"FROM read_csv('http://127.0.0.1:{listener.getsockname()[1]}/a.csv')",
            "SET enable_external_access = true",
        ):
            with pytest.raises(TaskError, match=r"disabled|locked"):
                execute(statement)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert not (tmp_path / "new.csv").exists()


def test_a_runaway_query_ends_at_its_time_limit(site):
    site.settings["backtrack"] = {"timeout_seconds": 0.3}
    endless = f"WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n FROM t) SELECT {EVENT}, count(*) n FROM t"
    (failure,) = run_files(site, loose_task(site, "endless", endless), may_fail=True).failures
    assert "time limit of 0.3 s" in failure


def test_a_greedy_query_ends_at_its_memory_limit_and_the_next_one_runs(site):
    site.settings["memory_limit"] = "128MiB"
    pairs = "transform(sequence(1, 10000), a -> transform(sequence(a, a + 9999), b -> array[a, b]))"
    greedy = loose_task(site, "greedy", f"SELECT {EVENT}, {pairs} pairs")
    report = run_files(site, greedy, loose_task(site, "modest", f"SELECT {EVENT}"), may_fail=True)
    assert ["out of memory" in each for each in report.failures] == [True]
    assert site.rows("SELECT count(*) FROM v_event_0") == [(1,)]
