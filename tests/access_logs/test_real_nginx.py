"""A real nginx, rotated by the real logrotate; and GoAccess's count of the same log."""

import json
import random
import subprocess
from collections import Counter
from datetime import datetime
from itertools import count

import pytest

from fr_assets.pipelines.traffic.samples import access_lines
from tests.access_logs.logs import BEACON, FIREFOX, HOST, load, pages
from tests.servers import Nginx, UnavailableError, goaccess, unavailable
from tests.servers.fixtures import available

HANDSHAKE = b"\x16\x03\x01\x00\xa5\x01\x00\x00\xa1\x03\x03\r\n\r\n"
DEBIANS = ("create", "compress", "delaycompress")


@pytest.fixture
def nginx():
    with available(Nginx()) as server:
        yield server


def get(nginx, target):
    nginx.send(f"GET {target} HTTP/1.1\r\nHost: {HOST}\r\nUser-Agent: {FIREFOX}\r\nConnection: close\r\n\r\n".encode())


def test_each_view_counts_once_through_every_kind_of_rotation(site, nginx):
    site.settings["traffic"] = {"sites": [HOST]}
    numbers, viewed = count(), Counter()

    def visit():
        viewed.update([page := f"page{next(numbers)}", "again"])
        for target in (f"/{page}?utm_source=B1", "/again", "/logo.png", "/missing", BEACON):
            get(nginx, target)
        nginx.send(HANDSHAKE)

    for directives in (DEBIANS, DEBIANS, ("copytruncate", "compress"), ("create", "dateext")):
        visit()
        load(site, paths=(nginx.logs,))
        assert pages(site) == viewed
        visit()
        nginx.rotate(*directives)
    visit()
    printed = site.cli("run", nginx.logs)

    assert {"access.log.1.gz", "access.log.3.gz"} < {each.name for each in nginx.logs.iterdir()}
    assert pages(site) == viewed
    assert site.rows("SELECT sum(views), sum(requests) FROM traffic_sites_daily") == [(18, 45)]
    assert site.rows("SELECT sum(count) FROM bannerimpressions", "pgehres") == [(9,)]
    assert site.rows("SELECT count(*) FROM landingpageimpression_raw", "pgehres") == [(9,)]
    status = site.status()
    assert sum(each["ignored"] for each in status["files"]) == 9
    assert not status["problems"]
    assert "error.log" not in printed.stdout + printed.stderr


def test_requests_statuses_and_bytes_agree_with_goaccess_but_for_noise(site, nginx):
    try:
        program = goaccess()
    except UnavailableError as error:
        unavailable(str(error))
    for target in ("/", "/old", "/missing", BEACON):
        get(nginx, target)
    nginx.send(HANDSHAKE)
    made_up = access_lines(random.Random(1), datetime(2025, 12, 2), 3000, agents=20)
    log = site.put("access.log", [*made_up, *(nginx.logs / "access.log").read_text().splitlines()])
    report = site.folder / "goaccess.json"
    command = [program, log, "--log-format=COMBINED", "--no-global-config", "--no-progress", "-o", report]
    subprocess.run(command, check=True, capture_output=True)
    theirs = json.loads(report.read_text())
    [record] = load(site).loaded

    # GoAccess counts a TLS handshake as a request. nginx answers each with 400, and with so many bytes.
    noise = [int(each.split()[7]) for each in log.read_text().splitlines() if r'"\x16' in each]
    assert len(noise) == sum(record.ignored.values()) > 0
    assert site.rows("SELECT count(*), sum(bytes) FROM requests") == [
        (theirs["general"]["valid_requests"] - len(noise), theirs["general"]["bandwidth"] - sum(noise))
    ]
    statuses = {
        row["data"][:3]: row["hits"]["count"] for kind in theirs["status_codes"]["data"] for row in kind["items"]
    }
    assert statuses.pop("400") == len(noise)
    assert dict(site.rows("SELECT status, count(*) FROM requests GROUP BY 1")) == statuses
    assert statuses.keys() == {"200", "204", "301", "302", "304", "404"}
