"""Random records of every type, against a replay of them one by one."""

import json
import random
from collections import Counter
from datetime import datetime

import pytest

import fr_assets
from tests.backtrack.tasks import loose_task, run_files, track, user_set

USER_TYPES = "set set setOnce setOnce add add add unset append append uniq_append uniq_append del".split()
TIME = "2024-01-01 00:00:00"
COLUMNS = {"n": float, "m": float, "note": str, "tags": list, "ok": bool, "items": "objects"}
VALUES = {
    "n": [1, 2.5, -4, 0, "wrong", None],
    "m": [10, 20],
    "note": ["x", "y", "", TIME, 7],
    "tags": [["a"], ["b", "a"], ["c", "c"], [], "wrong"],
    "ok": [True, False],
    "items": [[{"id": 1}], [{"id": 2}, {"id": 3}], []],
}
TYPICAL = {name: values[0] for name, values in VALUES.items()}
PROPERTIES = ", ".join(COLUMNS)
USERS = f'SELECT "#account_id", {PROPERTIES} FROM v_user_0'
EVENTS = f'SELECT "#account_id", "#event_name", "#event_time", {PROPERTIES} FROM v_event_0'


def random_record(rng):
    time = f"2024-03-0{rng.randint(1, 4)} {rng.choice(['00', '23'])}:00:00"
    properties = {name: rng.choice(values) for name, values in VALUES.items() if rng.random() < 0.5}
    record = track(rng.choice(["order", "cost"]), time, f"u{rng.randrange(50)}", **properties)
    if rng.random() < 0.7:
        return record | {"#type": f"user_{rng.choice(USER_TYPES)}"}
    key = str(rng.randrange(15))
    updatable = [{"#type": each, "#event_id": key} for each in ("track_update", "track_update", "track_overwrite")]
    return record | rng.choice([{}, {"#event_id": key}, {"#first_check_id": key}, *updatable])


def fitting(properties):
    def fits(value, wanted):
        if wanted is float:
            return type(value) in (int, float)
        return isinstance(value, list) if wanted == "objects" else type(value) is wanted

    return {name: value for name, value in properties.items() if fits(value, COLUMNS[name])}


def replay_users(records):
    users = {}
    for record in (each for each in records if each["#type"].startswith("user_")):
        action, user = record["#type"][5:], users.setdefault(record["#account_id"], {})
        if action == "del":
            del users[record["#account_id"]]
        for name in record["properties"] if action == "unset" else ():
            user.pop(name, None)
        for name, value in fitting(record["properties"]).items():
            if action == "set" or (action == "setOnce" and name not in user):
                user[name] = value
            elif action == "add" and COLUMNS[name] is float:
                user[name] = user.get(name, 0) + value
            elif action.endswith("append") and COLUMNS[name] is list:
                longer = user.get(name, []) + value
                user[name] = list(dict.fromkeys(longer)) if action == "uniq_append" else longer
    return [(account, *cells(user)) for account, user in users.items()]


def replay_events(records):
    events = {}
    for number, record in enumerate(each for each in records if each["#type"].startswith("track")):
        name, values = record["#event_name"], fitting(record["properties"])
        about = (record["#account_id"], name, datetime.fromisoformat(record["#time"]))
        if record["#type"] == "track":
            events.setdefault(("first", name, record.get("#first_check_id", number)), (about, values))
            continue
        key = ("updatable", name, record["#event_id"])
        earlier = events[key][1] if key in events and record["#type"] == "track_update" else {}
        events[key] = (about, earlier | values)
    return [(*about, *cells(values)) for about, values in events.values()]


def cells(values):
    items = json.dumps(values["items"], separators=(",", ":")) if "items" in values else None
    numbers = {name: float(values[name]) for name in ("n", "m") if name in values}
    return [(values | numbers | {"items": items}).get(name) for name in COLUMNS]


def counted(rows):
    return Counter(map(repr, rows))


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.thorough) for seed in range(1, 6))])
def test_every_reader_sees_what_a_replay_gives_whatever_the_order_of_files(site, seed):
    rng = random.Random(seed)
    # This file comes first, and fixes the types.
    files = {"log.2024-01-01": [track("order", TIME, **TYPICAL), user_set(TIME, **TYPICAL)]}
    site.put("log.2024-01-01", files["log.2024-01-01"])
    site.run()
    with fr_assets.connect(site.folder) as opened_early:
        files |= {f"log.2024-03-04_{number}": [random_record(rng) for _ in range(80)] for number in range(12)}
        arriving = rng.sample(list(files)[1:], 12)
        for names in (arriving[:5], arriving[5:]):
            for name in names:
                site.put(name, files[name])
            site.run()
        site.run(retract=(arriving[0],))
        del files[arriving[0]]
        records = sorted((record for each in files.values() for record in each), key=lambda record: record["#time"])
        users, events = replay_users(records), replay_events(records)
        for query, expected in ((USERS, users), (EVENTS, events)):
            assert counted(site.rows(query)) == counted(expected)
            assert counted(opened_early.sql(query).fetchall()) == counted(expected)

    of_users = f"""SELECT "#account_id", 'user' "#event_name", "#update_time" "#time", {PROPERTIES} FROM v_user_0"""
    of_day = f"""SELECT "#account_id", "#event_name", "#event_time" "#time", {PROPERTIES} FROM v_event_0
        WHERE "$part_date" = '@[{{yyyy-MM-dd}}]'"""
    tasks = loose_task(site, "users", of_users, appid="copy"), loose_task(site, "day", of_day, appid="copy")
    run_files(site, *tasks, date="2024-03-03")
    copied = site.rows(f'SELECT "#account_id", "#event_name", "#event_time", {PROPERTIES} FROM v_event_1')
    assert counted((each[0], *each[3:]) for each in copied if each[1] == "user") == counted(users)
    assert counted(each for each in copied if each[1] != "user") == counted(e for e in events if e[2].day == 3)
