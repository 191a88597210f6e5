"""Every line is accounted for, under the number that an editor shows, and a bad one affects only itself."""

import json
import tracemalloc

from fr_assets.ingest.lines import TextLines
from fr_assets.ingest.raw_file import BLOCK_BYTES, open_raw
from tests.events import banner, banner_file
from tests.site import problems

GOOD = json.dumps(banner()).encode()


def outcome(site, content):
    site.put(banner_file(), content)
    report = site.run()
    consumed = [number for (number,) in site.rows("SELECT line_number FROM banner_events ORDER BY 1")]
    return consumed, dict(site.rows("SELECT line_number, reason FROM rejected_lines")), report


def test_numbers_survive_blank_lines_line_ends_and_bad_bytes(site):
    lines = [
        b"\xef\xbb\xbf" + GOOD + b"\r",
        b"",
        b"  \t\r",
        b"a lone\rreturn",
        b"\xff\xfe\x00",
        GOOD,
        b"[1]",
        b"{",
        GOOD,
    ]
    consumed, rejected, report = outcome(site, b"\n".join(lines))
    assert consumed == [1, 6, 9]
    assert rejected == dict.fromkeys([4, 5, 7, 8], "not a JSON object")
    assert site.rows("SELECT line FROM rejected_lines WHERE line_number = 4") == [("a lone\rreturn",)]
    assert "4 of 7" in problems(report)["few_invalid_lines"]


def test_numbers_run_on_across_blocks(site):
    count = 2 * BLOCK_BYTES // len(GOOD)
    consumed, rejected, _ = outcome(site, (GOOD + b"\n") * count + b"\nbad\n" + GOOD + b"\n")
    assert consumed == [*range(1, count + 1), count + 3]
    assert list(rejected) == [count + 2]


def test_lines_past_the_limits_are_rejected_and_those_below_are_not(site):
    def padded(value):
        return GOOD[:-1] + b', "x": ' + value + b"}"

    lines = [
        padded(b'"' + b"a" * 1_000_000 + b'"'),
        padded(b'"' + b"a" * 1_100_000 + b'"'),
        padded(b'"' + b"a" * 9_000_000 + b'"'),
        padded(b"[" * 900 + b"]" * 900),
        padded(b"[" * 200_000 + b"]" * 200_000),
        padded(b'"' + b"[" * 5000 + b'"'),
    ]
    consumed, rejected, _ = outcome(site, b"\n".join(lines) + b"\n")
    assert consumed == [1, 4, 6]
    assert rejected == {2: "line is over 1 MB", 3: "line is over 1 MB", 5: "JSON is nested over 1000 deep"}
    assert site.rows("SELECT max(length(line)) FROM rejected_lines") == [(1000,)]


def test_a_huge_line_is_never_held_in_memory(site):
    path = site.put("huge.gz", ["x" * 100_000_000, "next"])
    tracemalloc.start()
    with open_raw(path) as raw:
        rows = [row for batch in TextLines().batches(raw) for row in batch.to_pylist()]
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert [(row["line_number"], row["problem"]) for row in rows] == [(1, "line is over 1 MB"), (2, None)]
    assert peak < 60_000_000


def test_a_file_with_no_valid_line_is_warned_about(site):
    assert "2 of 2" in problems(outcome(site, b"a new\nformat\n")[2])["few_invalid_lines"]
