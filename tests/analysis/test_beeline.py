"""Banner history as Hive's client prints it."""

import json

import pytest

from tests.analysis.files import log, outcome
from tests.site import Site, problems

LOG = json.dumps(log("00aa11bb22cc33dd", "B1:6", campaign="Editors' week", n=1, r=0.01), separators=(",", ":"))
BORDER = "+----------+--+"
BEFORE = [
    "SLF4J: Class path contains multiple SLF4J bindings.",
    "scan complete in 2ms",
    "Connecting to jdbc:hive2://hive.example.org:10000",
    "Connected to: Apache Hive (version 1.1.0)",
    "Driver: Hive JDBC (version 1.1.0)",
    "Transaction isolation: TRANSACTION_REPEATABLE_READ",
    "0: jdbc:hive2://hive.example.org:10000> USE cps;",
    "No rows affected (0.05 seconds)",
    "0: jdbc:hive2://hive.example.org:10000> SELECT get_json_object(json_string, '$.event') as bh_event",
    ". . . . . . . . . . . . . . . .> FROM cps.CentralNoticeBannerHistory20171204;",
    "INFO  : Compiling command(queryId=hive_1): SELECT",
    "17/12/04 10:00:00 [main]: WARN conf.HiveConf: no such property",
]
AFTER = ["1,204 rows selected (31.2 seconds)", "Beeline version 1.1.0 by Apache Hive", "Closing: 0: jdbc:hive2://hive"]
FORMATS = {
    "table": [BORDER, "| bh_event |", BORDER, f"| {LOG}      |", "| NULL     |", BORDER, "|  bh_event  |", BORDER],
    "tsv2": ["bh_event", LOG, "NULL"],
    "csv2": ["t.json_string", '"' + LOG.replace('"', '""') + '"', "NULL"],
    "unquoted": ["_c0", f"\0{LOG}\0", "NULL"],
    "csv": ["'bh_event'", f"'{LOG}'", "''"],
    "vertical": [f"bh_event  {LOG}", "", "bh_event  NULL"],
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("beeline"))
    for name, lines in FORMATS.items():
        site.put(f"banner_history_2025_12_02-{name}.out", [*BEFORE, *lines, *AFTER])
    site.put("banner_history_2025_12_03.out", [BORDER, f"| {LOG[:40]} |", "stray words", f"| {LOG} |"])
    site.put("banner_history_2025_12_04.out", [f"| {LOG} |", "Error: Error while processing statement (code=2)"])
    site.put("banner_history_2025_12_05.out", f"| {LOG} |\n| {LOG[:40]}".encode())
    site.put("banner_history.out", [*BEFORE, *FORMATS["table"]])
    return site.run(may_fail=True)


@pytest.mark.parametrize("name", FORMATS)
def test_the_log_is_read_and_all_else_is_ignored(report, name):
    filename = f"banner_history_2025_12_02-{name}.out"
    consumed, ignored, invalid = outcome(report, filename)
    assert (consumed, invalid) == (1, {})
    assert (ignored["NULL row"], ignored["message of beeline"]) == (1, len(BEFORE + AFTER))
    entries = report.site.rows(f"SELECT banner, campaign FROM banner_history_entries WHERE filename = '{filename}'")
    assert entries == [("B1", "Editors' week")]


def test_a_log_that_was_cut_to_the_screens_width_is_invalid(report):
    assert outcome(report, "banner_history_2025_12_03.out") == (1, {"border or header": 1}, {"not a JSON object": 2})


@pytest.mark.parametrize(
    "cause",
    [
        "12_04.out: It is not loaded: on line 2, beeline reports an error",
        "12_05.out: It is not loaded: it stops in the middle of line 2",
        "banner_history.out: It is not loaded: bare blobs have no day",
    ],
)
def test_refused(report, cause):
    assert cause in problems(report)["no_file_refused"]
