import json
from datetime import datetime

import pytest

from fr_assets.resources.errors import StoreError
from tests.backtrack.tasks import track, user_set

NOON = "2024-03-01 12:00:00"


def test_each_property_is_a_column_of_its_first_type(site):
    first = {"Price": 2.5, "note": "it's", "paid": True, "at": NOON, "tags": ["a", 1], "cart": {"n": 1}, "#os": "iOS"}
    site.put(
        "ta-events-1.jsonl",
        [
            track("buy", "2024-03-02 00:00:00.250", price="free", note=NOON, **{"a b": 1, "#user_id": 5}),
            track("buy", NOON) | {"properties": first | {"PRICE": 9, "gone": None}},
        ],
    )
    report = site.run()
    assert "price (text)" in report.notices[-1]
    assert site.rows(
        'SELECT "$part_date", "$part_event", price, note, paid, "at", tags, cart, "#os" FROM ta.v_event_0 ORDER BY 1'
    ) == [
        ("2024-03-01", "buy", 2.5, "it's", True, datetime(2024, 3, 1, 12), ["a", "1"], '{"n":1}', "iOS"),
        ("2024-03-02", "buy", None, NOON, None, None, None, None, None),
    ]
    site.put("ta-events-0.jsonl", [track("buy", "2024-02-01 00:00:00", price="earlier, but came later")])
    site.run()
    assert site.rows("SELECT sum(price), count(*) FROM v_event_0") == [(2.5, 3)]


def test_every_line_is_accounted_for(site):
    good = track("buy", NOON) | {"#uuid": "u1"}
    bad = {
        "#app_id is missing: set backtrack.default_appid": good | {"#app_id": ""},
        "#type is not one of ThinkingData's": good | {"#type": "user_double"},
        "#type is missing, so it is not a ThinkingData record": {"level": "info"},
        "#event_id is missing": good | {"#type": "track_update"},
        "#time is missing or not a usable time": good | {"#time": "noon"},
        "#event_name is missing": good | {"#event_name": None},
        "#account_id or #distinct_id is missing": good | {"#account_id": ""},
        "properties is not an object": good | {"properties": [1]},
        "over 1000 properties": good | {"properties": {f"p{n}": n for n in range(1001)}},
        "not a JSON object": "buy",
    }
    site.put("ta-events.log.gz", [*bad.values(), good, good, track("buy", NOON) | {"properties": None}])
    (file,) = site.run().loaded
    assert (file.consumed, file.ignored, file.invalid) == (2, {"duplicate": 1}, dict.fromkeys(bad, 1))


def test_a_visitor_who_signs_up_stays_one_user(site):
    visits = [(None, "phone"), ("ann", "phone"), ("ann", None), ("ann", "laptop"), (None, "laptop")]
    visits += [("bob", "phone"), (None, "phone"), (None, "kiosk"), ("bob", "kiosk")]
    records = [track("visit", f"2024-03-01 0{n}:00:00", *ids, n=n) for n, ids in enumerate(visits)]
    sets = [user_set(NOON, None, "laptop", level=2, city="Oslo"), user_set("2024-03-01 11:00:00", level=1, age=30)]
    site.put("ta-events.jsonl", [*reversed(records), *sets, user_set("2024-03-01 13:00:00", city=None)])
    site.run()
    users = site.rows('SELECT list(n ORDER BY n) FROM v_event_0 GROUP BY "#user_id" ORDER BY 1')
    assert users == [([0, 1, 2, 3, 4, 6],), ([5, 8],), ([7],)]
    joined = 'v_user_0 u JOIN v_event_0 USING ("#user_id")'
    assert site.rows(f'SELECT u."#account_id", level, city, age, count(*) FROM {joined} GROUP BY ALL') == [
        ("ann", 2, "Oslo", 30, 6)
    ]


def test_projects_are_numbered_as_they_come_unless_a_setting_says(site):
    site.settings["backtrack"] = {"projects": {"fixed": 1}}
    site.put("ta-events.jsonl", [track("e", NOON, app=app) for app in ("zoo", "fixed", "art")])
    assert site.run().notices == [
        "The new appid zoo is project 0: its tables are v_event_0 and v_user_0.",
        "The new appid art is project 2: its tables are v_event_2 and v_user_2.",
    ]
    site.settings["backtrack"] = {"projects": {"art": 0}}
    assert site.rows("SELECT appid, project FROM ta_dictionary ORDER BY 2") == [("art", 0), ("fixed", 1), ("zoo", 2)]


def test_a_registry_of_a_newer_format_is_refused(site):
    site.put("ta-events.jsonl", [track("e", NOON)])
    site.run()
    path = site.folder / "lake" / "_backtrack.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 2}))
    with pytest.raises(StoreError, match="newer format"):
        site.rows("FROM v_event_0")
