"""The promise: whatever the order, lateness or repetition, the tables equal one clean run over the current files."""

import random

import pytest

from fr_assets.ingest import step as ingest
from tests.platform.busy import as_if_busy
from tests.platform.logs import MAKERS, lines_of
from tests.platform.snapshot import snapshot
from tests.site import Site


@pytest.mark.parametrize(
    ("seed", "database", "keyspace"),
    [
        pytest.param(4, None, None, marks=pytest.mark.thorough),
        (2, "mariadb_url", "cassandra_url"),
        pytest.param(3, "mysql_url", None, marks=pytest.mark.thorough),
    ],
)
def test_shuffled_repeated_changed_and_retracted_files_end_as_one_clean_run(
    request, tmp_path, monkeypatch, seed, database, keyspace
):
    def new_site(name):
        urls = [fixture and request.getfixturevalue(fixture.removesuffix("_url")) for fixture in (database, keyspace)]
        return Site(
            tmp_path / name,
            mysql_url=urls[0] and urls[0].new_database(),
            cassandra_url=urls[1] and urls[1].new_keyspace(),
        )

    if seed != 3:
        as_if_busy(monkeypatch)
    rng, site = random.Random(seed), new_site("busy")
    current, retracted = {}, {}
    for _ in range(5):
        # A batch for each file has the earlier ones published while the later ones are read.
        monkeypatch.setattr(ingest, "BATCH_TEXT_BYTES", rng.choice([1, 10**6]))
        for name in rng.sample(list(MAKERS), 4):
            for earlier in site.inbox.glob(f"{name}*"):
                earlier.unlink()
            if name in current and rng.random() < 0.2:
                continue  # moved out of the inbox, which retracts nothing
            version = rng.randrange(3)
            site.put(name + rng.choice(["", ".gz"]), lines_of(name, version))
            if retracted.get(name) != version:
                current[name] = version
                retracted.pop(name, None)
        site.run()
        if rng.random() < 0.5:
            name = rng.choice(sorted(current))
            retracted[name] = current.pop(name)
            site.run(retract=(name,))

    monkeypatch.undo()
    clean = new_site("clean")
    for name, version in current.items():
        clean.put(name, lines_of(name, version))
    clean.run()
    expected = snapshot(clean)
    assert {"pgehres cells", "pgehres clicks", "served pageviews_per_editor"} <= expected.keys()
    assert snapshot(site) == expected
    assert not site.run().written
