"""A dump, a history file and a stream go in, and the API answers from each serving store."""

import json
import re

import pytest
from fastapi.testclient import TestClient

from fr_assets.web.app import create_app
from tests.editors.files import dump_file, edit, history, viewed, visibility
from tests.servers import free_port
from tests.site import Site

EDITS = "/metrics/edits/v3/per_editor"
VIEWS = "/metrics/pageviews/v3/per_editor"
TOP = "/metrics/pageviews/v3/top_pages_per_editor"
SUMMARY = "/metrics/editors/v1/summary"
LARGEST_ID = 2**63 - 1


@pytest.fixture(scope="module", params=["sqlite", "cassandra"])
def site(request, tmp_path_factory):
    url = request.getfixturevalue("cassandra").new_keyspace() if request.param == "cassandra" else None
    site = Site(tmp_path_factory.mktemp("home"), cassandra_url=url)
    past = [history(day) for day in ("2004-02-28", "2004-02-29", "2004-03-01", "2025-11-29")]
    site.put("2025-12.enwiki.all-time.tsv.bz2", [*past, history("2025-11-30", revision=77_000, page=11, namespace=1)])
    stream = [edit("2025-11-30", revision=77_000, page=11, namespace=1), edit("2025-12-01"), edit("2025-12-01")]
    stream += [edit("2025-12-03", wiki="dewiki"), edit("2025-12-01", editor=2**40, page=12)]
    site.put("page_change.sse", [line for event in stream for line in ("event: message", f"data: {json.dumps(event)}")])
    site.put(dump_file("2025-11-30"), [viewed(10, 5), viewed(11, 7), viewed(12, 100)])
    site.put(dump_file("2025-12-02"), [viewed(10, 20), viewed(10, 1000, "de.wikipedia")])
    site.put(dump_file("2025-12-03"), [viewed(10, 10), viewed(11, 1), viewed(10, 30, "de.wikipedia"), viewed(12, 3)])
    hidden = edit("2025-12-01", editor=3)
    site.put("page_change-more.jsonl", [hidden])
    site.run()
    site.put("page_change-hiding.jsonl", [visibility(hidden, "2026-01-05T00:00:00", False)])
    site.run()
    return site


@pytest.fixture(scope="module")
def client(site):
    with site.open() as (home, _), TestClient(create_app(home)) as client:
        yield client


def series(client, path, count):
    answer = client.get(path)
    assert answer.status_code == 200
    assert all(item.keys() == {"timestamp", count} for item in answer.json()["items"])
    return [(item["timestamp"].removesuffix("T00:00:00.000Z"), item[count]) for item in answer.json()["items"]]


def problem(answer, status):
    assert (answer.status_code, answer.headers["content-type"]) == (status, "application/problem+json")
    assert answer.json().keys() == {"type", "title", "status", "detail", "method", "uri"}
    assert answer.json()["status"] == status
    return answer.json()["detail"]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("all_page_types/daily/20251130/20251203", [("2025-11-30", 1), ("2025-12-01", 2), ("2025-12-03", 1)]),
        ("non_content/daily/00010101/99991231", [("2025-11-30", 1)]),
        ("content/monthly/20040301/20251201", [("2004-03-01", 1), ("2025-11-01", 1), ("2025-12-01", 3)]),
        ("all_page_types/monthly/20251130/20251130", [("2025-11-01", 2)]),
    ],
)
def test_edits(client, path, expected):
    assert series(client, f"{EDITS}/1/{path}", "edit_count") == expected


def test_views_count_from_the_day_of_the_first_edit(client):
    daily = [("2025-11-30", 12), ("2025-12-02", 20), ("2025-12-03", 41)]
    assert series(client, f"{VIEWS}/1/daily/20251130/20251203", "view_count") == daily
    assert series(client, f"{VIEWS}/1/monthly/20251115/99991231", "view_count") == [
        ("2025-11-01", 12),
        ("2025-12-01", 61),
    ]
    assert series(client, f"{VIEWS}/{2**40}/daily/20250101/20251231", "view_count") == [("2025-12-03", 3)]


def test_top_pages_come_by_rank(client):
    assert client.get(f"{TOP}/1/monthly/20251201/20251231").json()["items"] == [
        {"timestamp": "2025-12-01T00:00:00.000Z", "wiki_id": wiki, "page_id": page, "rank": rank, "view_count": views}
        for wiki, page, rank, views in [("dewiki", 10, 1, 30), ("enwiki", 10, 1, 30), ("enwiki", 11, 3, 1)]
    ]


@pytest.mark.parametrize(
    ("days", "edits", "days_edited", "streak", "views"),
    [
        ("20010101/20251231", 8, 7, (3, "2004-02-28", "2004-03-01"), 73),
        ("20040229/20251202", 6, 5, (3, "2025-11-29", "2025-12-01"), 32),
        ("20251203/20251203", 1, 1, (1, "2025-12-03", "2025-12-03"), 41),
        ("20251202/20251202", 0, 0, (0, None, None), 20),
    ],
)
def test_summary_with_the_earliest_longest_streak_inside_the_range(client, days, edits, days_edited, streak, views):
    assert client.get(f"{SUMMARY}/1/{days}").json() == {
        "edit_count": edits,
        "days_edited": days_edited,
        "longest_streak": dict(zip(("days", "start", "end"), streak, strict=True)),
        "view_count": views,
    }


def test_a_series_repeats_its_request_as_its_context(client):
    days = {"start": "2025-11-30T00:00:00.000Z", "end": "2025-12-03T00:00:00.000Z"}
    for route, rest, more in [
        (EDITS, "content/daily", {"page_type": "content", "granularity": "daily"}),
        (VIEWS, "monthly", {"granularity": "monthly"}),
        (TOP, "monthly", {"granularity": "monthly"}),
    ]:
        context = client.get(f"{route}/1/{rest}/20251130/20251203").json()["context"]
        assert context == {"endpoint": route.removeprefix("/metrics/"), "user_central_id": 1, **days, **more}


def test_a_setting_makes_end_the_first_month_not_counted(site):
    theirs = Site(site.folder, **site.settings, editors={"monthly_end": "excluded"})
    with theirs.open() as (home, _), TestClient(create_app(home)) as client:
        for days in ("20251101/20251201", "20251130/20251231"):
            assert series(client, f"{EDITS}/1/all_page_types/monthly/{days}", "edit_count") == [("2025-11-01", 2)]
            assert series(client, f"{VIEWS}/1/monthly/{days}", "view_count") == [("2025-11-01", 12)]
            assert [item["view_count"] for item in client.get(f"{TOP}/1/monthly/{days}").json()["items"]] == [7, 5]
        year = client.get(f"{VIEWS}/1/monthly/20251201/20261201").json()
        assert (year["context"]["end"][:10], len(year["items"])) == ("2026-12-01", 1)
        for days in ("20251201/20251231", "00010101/00010101"):
            assert "first month not counted" in problem(client.get(f"{VIEWS}/1/monthly/{days}"), 400)
        assert series(client, f"{VIEWS}/1/daily/20251203/20251203", "view_count") == [("2025-12-03", 41)]
        assert client.get(f"{SUMMARY}/1/20251203/20251203").json()["view_count"] == 41
        assert "is in the first month not counted" in client.get("/metrics/openapi.json").json()["info"]["description"]
        assert [client.get(path).status_code for path in links_to_try(client)] == [200] * 4


def links_to_try(client):
    return re.findall(r'href="([^"]+)">Try it', client.get("/docs").text)


def test_the_docs_page_offers_only_what_is_loaded(tmp_path):
    site = Site(tmp_path)
    with site.open() as (home, _), TestClient(create_app(home)) as client:
        assert client.get("/docs").text.count("There is nothing to try yet") == 4
        site.put("page_change.jsonl", [edit("2011-03-31", editor=987, namespace=1)])
        site.run()
        assert [client.get(path).status_code for path in links_to_try(client)] == [200] * 2
        assert client.get("/docs").text.count("There is nothing to try yet") == 2
        (site.folder / "serving.sqlite").write_text("not a database " * 20)
        assert client.get("/docs").text.count("the store cannot be read") == 4


ROUTES = [
    f"{EDITS}/{{}}/content/daily/{{}}",
    f"{VIEWS}/{{}}/daily/{{}}",
    f"{TOP}/{{}}/monthly/{{}}",
    f"{SUMMARY}/{{}}/{{}}",
]


@pytest.mark.parametrize("route", ROUTES)
def test_a_wrong_parameter_is_named_and_no_data_is_not_found(client, route):
    for editor in ("x", "0", "-1", "1.0", "1_0", "%201", "%D9%A1", "%00", "%FF", LARGEST_ID + 1, "9" * 5000):
        assert problem(client.get(route.format(editor, "20251201/20251231")), 400).startswith("id: ")
    for day in ("2025-12-01", "20250230", "00000101", "2025W011", "2025120100", "202512", "%D9%A1" * 8, "2025121%0A"):
        assert problem(client.get(route.format(1, f"{day}/20251231")), 400).startswith("start: ")
        assert problem(client.get(route.format(1, f"20010101/{day}")), 400).startswith("end: ")
    assert problem(client.get(route.format(1, "20251202/20251201")), 400) == "start is after end."
    problem(client.get(route.format(LARGEST_ID, "20251201/20251231")), 404)
    problem(client.get(route.format(1, "20100101/20101231")), 404)


@pytest.mark.parametrize("route", ROUTES)
def test_an_editor_whose_only_edit_was_hidden_is_no_longer_served(client, route):
    problem(client.get(route.format(3, "20251201/20251231")), 404)


def test_other_mistakes_are_problems_too(client):
    assert "non_content" in problem(client.get(f"{EDITS}/1/all/daily/20251201/20251231"), 400)
    assert "monthly" in problem(client.get(f"{VIEWS}/1/hourly/20251201/20251231"), 400)
    assert "monthly" in problem(client.get(f"{TOP}/1/daily/20251201/20251231"), 400)
    problem(client.get("/metrics/nothing"), 404)
    problem(client.post(f"{SUMMARY}/1/20251201/20251231"), 405)


def test_the_examples_of_the_docs_page_work_and_it_names_no_other_host(client):
    reply = client.get("/docs")
    page = reply.text
    assert reply.headers["content-security-policy"].startswith("default-src 'self'")
    assert '="/' not in page
    assert "start, end }, items: [{ timestamp, edit_count }] }" in page
    assert "editors.monthly_end = excluded" in page
    assert [client.get(path).status_code for path in links_to_try(client)] == [200] * 4
    assert "//" not in page
    described = client.get("/metrics/openapi.json").json()
    assert described["servers"] == [{"url": "../metrics"}]
    assert [list(each["get"]["responses"]) for each in described["paths"].values()] == [
        ["200", "400", "404", "503", "default"]
    ] * 4


def test_the_command_prints_the_same(site, client):
    arguments = ("editor", 1, "--from", "2025-11-30", "--to", "2025-12-03")
    days = "20251130/20251203"
    assert json.loads(site.cli(*arguments, "--format", "json").stdout) == {
        "summary": client.get(f"{SUMMARY}/1/{days}").json(),
        "edits": client.get(f"{EDITS}/1/all_page_types/daily/{days}").json(),
        "pageviews": client.get(f"{VIEWS}/1/daily/{days}").json(),
        "top_pages": client.get(f"{TOP}/1/monthly/{days}").json(),
    }
    if not site.settings["cassandra_url"]:
        lines = [" ".join(line.split()) for line in site.cli(*arguments).stdout.splitlines()]
        assert {"Longest streak, in days: 2 (2025-11-30 to 2025-12-01)", "2025-12-02 0 20"} <= set(lines)
        assert lines[-1] == "2025-12 3 enwiki 11 1"


def test_a_cluster_that_cannot_be_reached_is_named_in_the_log_alone(tmp_path, caplog):
    port = free_port()
    site = Site(tmp_path, cassandra_url=f"cassandra://me:secret@127.0.0.1:{port}/k")
    with site.open() as (home, _), TestClient(create_app(home)) as client:
        for path in ("/health", f"{SUMMARY}/1/20251201/20251231"):
            assert str(port) not in problem(client.get(path), 503)
    assert f"127.0.0.1:{port}/k cannot be reached" in caplog.text
    assert "secret" not in caplog.text


def test_the_api_recovers_with_its_embedded_store(tmp_path):
    """`test_serving_store.py` has the same through an outage of Cassandra."""
    site = Site(tmp_path)
    site.put("page_change.jsonl", [edit("2025-12-01")])
    site.put(dump_file("2025-12-01"), [viewed(10, 1)])
    site.run()
    paths = ["/health", *(route.format(1, "20251201/20251231") for route in ROUTES)]
    file = site.folder / "serving.sqlite"
    content = file.read_bytes()
    with site.open() as (home, _), TestClient(create_app(home)) as client:
        file.write_text("not a database " * 20)
        for path in paths:
            problem(client.get(path), 503)
        file.write_bytes(content)
        assert [client.get(path).status_code for path in paths] == [200] * 5
