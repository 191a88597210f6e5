"""An export as people save it gives the clean file's rows, or a message that names the cause."""

from collections import defaultdict
from datetime import datetime
from decimal import Decimal

import pytest

from fr_assets.pipelines.fundraising.analysis import saved_table
from tests.analysis.files import HEADER, outcome
from tests.site import Site, problems

TIMES = ["2025-12-02 14:03:00", "2025-11-14 00:30:00", "2025-12-02 12:00:00"]
AMOUNTS = ["2.75", "1250.50", ""]
EXPECTED = [
    (datetime(2025, 12, 2, 14, 3), "B1", "März 100%", "US", 51001, Decimal("2.75")),
    (datetime(2025, 11, 14, 0, 30), "B2", "C2", "NA", 51002, Decimal("1250.50")),
    (datetime(2025, 12, 2, 12), "B1", "C2", "XX", None, None),
]


def export(times=TIMES, amounts=AMOUNTS, separator=",", header=HEADER, ids=("51001", "51002", ""), end="\n"):
    middles = [["B1.no-LP.cc", "März 100%", "m", "us"], ["B2", "C2", "m", "NA"], ["B1.x", "C2", "m", ""]]
    rows = [[t, *middle, i, a] for t, middle, i, a in zip(times, middles, ids, amounts, strict=True)]
    lines = [separator.join(f'"{c}"' if separator in c else c for c in row) for row in [header.split(","), *rows]]
    return end.join(lines) + end


SAME = {
    "clean": export(),
    "german": export(["2.12.2025 14:03", "14.11.25 00:30", "02.12.2025 12:00:00"], ["2,75 €", "1.250,50 €", ""], ";"),
    "french": export(["02/12/2025 14:03", "14/11/2025 00:30", "02/12/2025 12:00"], ["2,75", "1\u202f250,5", ""], "\t"),
    "american": export(["12/2/25 2:03 PM", "11/14/25 12:30 AM", "12/2/25 12:00 pm"], ["$2.75", "$1,250.50", ""]),
    "months": export(["2 Dec 2025 14:03", "November 14th, 2025, 12:30 am", "02-DEC-25 12:00"]),
    "zones": export(["2025-12-02T15:03:00+01:00", "2025-11-13 19:30 -0500", "2025/12/02 12:00:00.000 UTC"]),
    "named-zones": export(["2025-12-02 6:03 AM PST", "14.11.2025 01:30 europe/berlin", "20251202210000 JST"]),
    "offsets": export(["2025-12-02 19:33 UTC+5:30", "2025-11-13 18:30 -0600 CST", "2025-12-02T13:00+01[Europe/Paris]"]),
    "zone-heading": export(
        ["2025-12-02 09:03", "2025-11-13 19:30", "2025-12-02 12:00Z"], header=HEADER.replace("ts,", "TS (EST),")
    ),
    "zone-column": export(
        ["2025-12-02 15:03,+1", "2025-11-14 11:30,Australia/Sydney", "2025-12-02 07:00,ET"],
        header=HEADER.replace("ts,", "ts,Time Zone,"),
    ).replace('"', ""),
    "signs": export(amounts=["US$ 2.75", "$1,250.50 usd", ""]),
    "crowns": export(amounts=["kr. 2,75", "1 250,50 kr.", ""], separator=";"),
    "numbers": export(["20251202140300", "45975.0208333333", "45993,5"], ["2.75E+00", "1250.4999999", "0"]),
    "quoted-decimal-commas": export(amounts=["2,75", "1250,50", ""]),
    "ids": export(ids=["51,001", "51002.0", "NULL"], amounts=["2.75", "1250.5", "NULL"], separator="|"),
    "header": export(header="TS, UTM Source ,Utm-Campaign,UTM_MEDIUM,Country,Contribution ID,Total Amount"),
    "windows": "\ufeffsep=;\r\n" + export(separator=";", end="\r\n"),
    "mac": export(end="\r").rstrip(),
    "title": '"Gifts, by country",,\n\n' + export(end="\n,,,,,,\n\n") + f"Total,,,,,,1253.25\n{HEADER}\n",
    "trailing": export(end=",\n").replace("total_amount,", "total_amount"),
    "trimmed": export().replace(",,,\n", "\n"),
    "notes": export(header=f"{HEADER},Note").replace("2.75", '2.75,"rang, twice\nwill write"'),
}

GOOD = "2025-12-02 14:03:00,B1,C1,m,US,1,5.00"
REFUSED = {
    "order": (
        export(["01/02/2025 14:03"] * 3),
        "on line 2, the date 01/02/2025 does not show whether day or month comes first, and no other line does",
    ),
    "orders": (export(["01/02/2025", "13/02/2025", "02/13/2025"]), "13/02/2025 on line 3 and 02/13/2025 on line 4"),
    "mark": (export(amounts=["5", "1.250", ""]), "on line 3, the amount 1.250 does not show whether its mark"),
    "currencies": (export(amounts=["$5 EUR", "5", ""]), "on line 2, the amount is said to be in $ and in EUR"),
    "status": (f"{HEADER},Payment Status\n{GOOD},On hold\n", "on line 2, the Payment Status On hold is not known"),
    "flag": (f"{HEADER},is_test\n{GOOD},perhaps\n", "on line 2, the is_test perhaps is neither yes nor no"),
    "refund": (f"{HEADER},refund_amount\n{GOOD},half\n", "the refund_amount half is not an amount"),
    "cents": (export(header=f"{HEADER} (cents)"), "lacks total_amount"),
    "suffix": (export(["2025-12-02 14:03 CST"] * 3), "on line 2, the time zone CST is ambiguous"),
    "zone": (f"{HEADER},tz\n{GOOD},IST\n", "the time zone IST is ambiguous (India, Ireland or Israel)"),
    "heading": (export(header=HEADER.replace("ts,", "ts (BST),")), "the time zone BST is ambiguous"),
    "windows-zone": (f"{HEADER},tz\n{GOOD},(UTC-08:00) Pacific Time\n", "column in `donations_ignored_columns`"),
    "minutes": (f"{HEADER},utc_offset\n{GOOD},-300\n", "the time zone -300 is not known"),
    "gap": (f"{HEADER},tz\n{GOOD},PST\n{GOOD},EST\n{GOOD},\n", "on line 4, the tz is empty"),
    "column": (export(header=HEADER.replace("country", "land")), "header on line 1 lacks country"),
    "twice": (export(header=f"{HEADER},TS"), "has ts twice"),
    "cut": (f"{HEADER}\n{GOOD}\n2025-12-02 14:03:00,B1,C", "stops in the middle of line 3"),
    "times": ("\n".join([HEADER, *(f"{1764633600 + n},B1,C1,m,US,," for n in range(10_001))]), "write times as"),
    "empty": ("", "save it as CSV in UTF-8"),
}

BAD_ROWS = {
    "-,B1,C1,m,US,2,5": "ts is missing or not a usable time",
    "31/31/2025,B1,C1,m,US,2,5": "ts is missing or not a usable time",
    "2.02512E+13,B1,C1,m,US,2,5": "ts is missing or not a usable time",
    "2999-01-01,B1,C1,m,US,2,5": "ts is over a day in the future",
    "2025-12-02,B1,C1,m,US,1.2E+11,5": "contribution_id is not a whole number",
    "2025-12-02,B1,C1,m,US,2,": "total_amount is missing",
    "2025-12-02,B1,C1,m,US,2,NaN": "total_amount is not an amount below a billion",
    "2025-12-02,B1,C1,m,US,2,about 5": "total_amount is not an amount below a billion",
    "2025-12-02,B1,C1,m,US,2,1e99": "total_amount is not an amount below a billion",
    "2025-12-02,B1,C1,m,USA,2,5": "country does not match its pattern",
    "2025-12-02,B1,C1,m,US,2,5,50": "more cells than the header has; a value that holds the separator needs quotes",
    "2025-12-02,B1": "fewer cells than the header has",
    '2025-12-02,"B1,C1,m,US,2,5': "a quote is not closed, or a cell is over 131,072 characters",
    "2025-12-02,B1,M\ufffdrz,m,US,2,5": "a utm value is not UTF-8; save the file as CSV UTF-8",
}


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("exports"))
    for name, text in (SAME | {name: text for name, (text, _) in REFUSED.items()}).items():
        site.put(f"donations-{name}.csv", text.encode())
    site.put("donations.xlsx", b"PK")
    click = "2025-12-02,B1,C1,m,US,,"
    site.put("donations-bad.csv", ["Title", "", HEADER, *(line for bad in BAD_ROWS for line in (bad, click))])
    report = site.run(may_fail=True)
    rows = defaultdict(list)
    query = "SELECT filename, ts, banner, utm_campaign, country, contribution_id, total_amount FROM donation_rows"
    for filename, *row in site.rows(f"{query} ORDER BY line_number"):
        rows[filename].append(tuple(row))
    with site.open() as (home, _):
        causes = {path.rpartition("/")[2]: each.cause for path, each in home.ledger.seen_paths().items()}
    return site, report, rows, causes


@pytest.mark.parametrize("name", SAME)
def test_same_rows_as_the_clean_file(loaded, name):
    _, report, rows, causes = loaded
    assert causes[f"donations-{name}.csv"] is None
    assert outcome(report, f"donations-{name}.csv")[2] == {}
    assert rows[f"donations-{name}.csv"] == EXPECTED


@pytest.mark.parametrize("name", REFUSED)
def test_refused_with_the_cause(loaded, name):
    *_, rows, causes = loaded
    assert REFUSED[name][1] in causes[f"donations-{name}.csv"]
    assert f"donations-{name}.csv" not in rows


def test_a_workbook_is_refused(loaded):
    assert "not a CSV file" in loaded[3]["donations.xlsx"]


def test_every_row_is_accounted_for(loaded):
    ignored = {"title or header": 3, "empty row": 4, "totals row": 1}
    assert outcome(loaded[1], "donations-title.csv") == (3, ignored, {})
    assert "lines_add_up" not in problems(loaded[1])


def test_a_bad_row_costs_only_itself_and_has_the_number_that_an_editor_shows(loaded):
    site, report, rows, _ = loaded
    rejected = site.rows("SELECT line_number, line, reason FROM rejected_lines ORDER BY 1")
    assert rejected == [(4 + 2 * n, line, reason) for n, (line, reason) in enumerate(BAD_ROWS.items())]
    assert len(rows["donations-bad.csv"]) == len(BAD_ROWS)
    assert "donations-bad.csv" in problems(report)["few_invalid_lines"]


def test_a_setting_settles_what_the_file_leaves_open(tmp_path):
    site = Site(tmp_path)
    site.put("donations-open.csv", [HEADER, "01/02/2025,B1,C1,m,US,1,1.250"])
    site.put("donations-shown.csv", [HEADER, "03/04/2025,B1,C1,m,US,2,2.500", "03/24/2025,B1,C1,m,US,3,2.75"])
    site.run(may_fail=True)
    site.settings["analysis"] = {"donations_date_order": "day-first", "donations_decimal_mark": ","}
    site.run()
    assert site.rows("SELECT day::VARCHAR, total_amount FROM donations ORDER BY contribution_id") == [
        ("2025-02-01", 1250),
        ("2025-03-04", Decimal("2.50")),
        ("2025-03-24", Decimal("2.75")),
    ]


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_LINES"])
def test_an_export_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(saved_table, limit, 2)
    site = Site(tmp_path)
    site.put("donations.csv", export().encode())
    assert "split it into several exports" in problems(site.run(may_fail=True))["no_file_refused"]
