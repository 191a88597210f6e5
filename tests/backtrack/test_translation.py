"""Tasks as a whole, where the translation needs the child process or has something to say."""

from tests.backtrack.tasks import EVENT, loose_task, run_files, track

CHECK = "no_task_in_doubt"


def test_a_function_without_a_record_runs_with_a_warning_until_the_task_is_mended(site):
    task = loose_task(site, "codes", f"SELECT {EVENT}, ascii('a') code")
    assert "codes.json is in doubt. It runs ascii by" in " ".join(run_files(site, task).notices)
    assert site.rows("SELECT code FROM v_event_0") == [(97,)]
    assert list(site.problems(CHECK)) == ["task codes.json"]
    run_files(site, loose_task(site, "codes", f"SELECT {EVENT}, codepoint('a') code"))
    assert not site.problems(CHECK)


def test_a_task_calls_macros_and_python_functions_and_stores_a_zoned_time_as_its_instant(site):
    site.put("ta-events-1.jsonl", [track("buy", "2024-03-01 23:00:00", price=255, url="https://a.example/?q=x+y")])
    site.run()
    sql = """
        SELECT "#account_id", 'made' "#event_name", with_timezone("#event_time", 'Asia/Shanghai') "#time",
            url_extract_parameter(url, 'q') query, to_base32(to_utf8("#account_id")) code, cast(NULL as bigint) nothing
        FROM v_event_0
    """
    assert not [each for each in run_files(site, loose_task(site, "mixed", sql)).notices if "DuckDB" in each]
    stored = """SELECT hour("#event_time"), query, code, nothing FROM v_event_0 WHERE "#event_name" = 'made'"""
    assert site.rows(stored) == [(15, "x y", "MFXG4===", None)]
