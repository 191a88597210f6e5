"""`compare`, `serve` and `report` on the command line."""

import json
import signal
from urllib.request import urlopen

import pytest
from click.testing import CliRunner

from fr_assets.cli import cli
from fr_assets.resources.errors import FrAssetsError
from tests.reports.logs import MARKUP


def run(site, *arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), env={"FR_HOME": str(site.folder)}, catch_exceptions=False)


def test_compare_gives_the_verdict_in_words(filled):
    text = run(filled, "compare", "c1").stdout
    assert "Dec 1 to Dec 2, 2025, against the control B_cnt" in text
    # (40 * 600/1100 + 10 * 400/900) / (20 * 500/1100), from the two hours.
    assert "B_new brings more gifts than the control.\n+188.9% per impression" in text


def test_compare_for_programs(filled):
    result = run(filled, "compare", "C1", "--control", "B_new", "--to", "2025-12-01", "--format", "json")
    rows = [(row["measure"], row["banner"], row["per_thousand"]) for row in json.loads(result.stdout)]
    assert rows == [
        ("gifts", "B_new", 80),
        ("gifts", "B_cnt", pytest.approx(100 / 3)),
        ("amount", "B_new", 400),
        ("amount", "B_cnt", pytest.approx(1000 / 3)),
    ]
    result = run(filled, "compare", MARKUP, "--format", "csv")
    assert result.stdout.splitlines()[2].startswith("'=1+1,gifts,200,20,40,200.0,")
    assert "Warning: The split of traffic is uneven" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["C2"], "No campaign named 'C2' showed banners. Those that did: C1, "),
        (["C1", "--country", "FR"], "in that selection. Try other days or countries"),
        (["C1", "--control", "B"], "Choose one of: B_cnt, B_new"),
    ],
)
def test_compare_says_what_there_is_to_choose(filled, arguments, message):
    with pytest.raises(FrAssetsError, match=message):
        run(filled, "compare", *arguments)


def test_report_refuses_an_empty_home_and_a_folder_that_cannot_be(site, filled, tmp_path):
    with pytest.raises(FrAssetsError, match="Nothing is loaded for the public pages"):
        run(site, "report", "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()
    (tmp_path / "file").touch()
    (tmp_path / "loop").symlink_to("loop")
    (tmp_path / "dangling").symlink_to("nowhere/at/all")
    for folder in ("file/out", "loop/out", "dangling/out", 300 * "x"):
        for command in (["report"], ["traffic", "export", "-d", "20251201"]):
            with pytest.raises(FrAssetsError, match=f"Cannot write {tmp_path}/{folder[:4]}"):
                run(filled, *command, "--out", tmp_path / folder)


def test_serve_listens_on_loopback_until_stopped(filled):
    with filled.start("serve", "--port", 0) as server:
        try:
            address = server.stdout.readline().split()[-1]
            assert address.startswith("http://127.0.0.1:")
            with urlopen(address) as reply:
                assert reply.url.endswith("/campaigns")
            with pytest.raises(FrAssetsError, match=r"address already in use.*another --port"):
                run(filled, "serve", "--port", address.rpartition(":")[2])
        finally:
            server.send_signal(signal.SIGTERM)
        assert server.communicate(timeout=30)[1] == ""
