"""A run is killed, and the log grows and is rotated before the next one. Each line still counts once."""

import json
import os
import random
import signal
from collections import Counter
from itertools import count

import pytest

from tests.access_logs.logs import BEACON, HOST, append, line, pages, rotate
from tests.platform.busy import as_if_busy
from tests.platform.test_faults import victim

# `make kills` asks for 100.
KILLS = int(os.environ.get("FR_TEST_KILLS", 6))


@pytest.mark.thorough
def test_kills_between_growth_and_rotation(site, mariadb_url, monkeypatch):
    as_if_busy(monkeypatch)
    site.settings |= {"traffic": {"sites": [HOST]}, "mysql_url": mariadb_url}
    rng, numbers, written, log = random.Random(3), count(1), Counter(), site.put("access.log", b"")

    def go_on(ways=("copytruncate", "compress", "rename", None, None)):
        """Each page comes with one impression."""
        page, time = f"p{next(numbers)}", f"0{rng.randint(1, 2)}/Dec/2025:12:00:00 +0000"
        append(log, f"{line(f'/{page}', time)}\n{line(BEACON, time)}\n".encode())
        written.update([page])
        if way := rng.choice(ways):
            rotate(log, way, next(numbers))

    go_on([None])
    site.run()
    go_on(["rename"])
    go_on([None])
    calls, kills = json.loads(victim(site).stdout), 0
    for place in rng.sample(sorted(calls), len(calls)):
        go_on()
        go_on([None])
        moment = f"{place} {rng.randint(1, calls[place])}"
        ended = victim(site, moment)
        assert ended.returncode in (0, -signal.SIGKILL), ended.stderr
        go_on()
        site.run()
        assert pages(site) == written, moment
        assert site.rows("SELECT sum(count) FROM bannerimpressions", "pgehres") == [(len(written),)], moment
        assert site.rows("SELECT sum(scaled_count) FROM traffic_methods_daily") == [(2 * len(written),)], moment
        assert not site.problems(), moment
        kills += ended.returncode == -signal.SIGKILL
        if kills == KILLS:
            break
    assert kills == KILLS
