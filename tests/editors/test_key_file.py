"""A file of keys answers as a set does, or says that it is damaged."""

import random
from contextlib import suppress

import numpy as np
import pytest

from fr_assets.pipelines.editors import key_file
from fr_assets.pipelines.editors.key_file import DamagedKeyFileError, KeyFile, write_keys


@pytest.fixture(autouse=True)
def small_windows(monkeypatch):
    monkeypatch.setattr(key_file, "WINDOW", 21)


def write(file, groups):
    keys = np.array([key for each in groups.values() for key in sorted(each)], np.uint64)
    write_keys(file, {name: len(each) for name, each in groups.items()}, np.array_split(keys, 3))


def held(file, group, wanted):
    keys = np.array(sorted(wanted), np.uint64)
    return set(keys[KeyFile(file).holds(group, keys)].tolist())


@pytest.mark.parametrize("size", [0, 1, 5, 6, 21, 100])
def test_it_holds_what_was_written(tmp_path, size):
    rng, wanted = random.Random(size), {*range(70), 2**63, 2**64 - 1}
    groups = {"b": rng.choices(range(60), k=size), "é": [0, 2**64 - 1], "a": rng.choices(range(60), k=size)}
    write(tmp_path / "keys", groups)
    for group in (*groups, "absent"):
        assert held(tmp_path / "keys", group, wanted) == set(groups.get(group, ()))


def test_no_damage_changes_an_answer(tmp_path):
    file, keys = tmp_path / "keys", range(10, 160, 3)
    write(file, {"a": [1, 2], "b": keys})
    whole = file.read_bytes()
    places = range(len(whole))
    flipped = [whole[:at] + bytes([whole[at] ^ 0x10]) + whole[at + 1 :] for at in places]
    zeroed = [whole[:at] + bytes(64) + whole[at + 64 :] for at in places[::8]]
    for damaged in [*flipped, *zeroed, *(whole[:at] for at in places[::7]), whole[64:128] + whole[:64] + whole[128:]]:
        file.write_bytes(damaged)
        for wanted in ({13}, {64, 65}, {157}, set(range(170))):
            with suppress(DamagedKeyFileError):
                assert held(file, "b", wanted) == wanted & set(keys)
