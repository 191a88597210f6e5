"""Hourly counts to `project_views_monthly` and the Report Card."""

from datetime import date

from tests.site import problems
from tests.traffic.logs import run_export

CODES = {
    "en": ("wikipedia", "en", "desktop"),
    "en.m": ("wikipedia", "en", "mobile"),
    "de.mw": ("wikipedia", "de", "mobile"),
    "fr.zero": ("wikipedia", "fr", "mobile"),
    "en.b": ("wikibooks", "en", "desktop"),
    "en.m.d": ("wiktionary", "en", "mobile"),
    "en.zero.voy": ("wikivoyage", "en", "mobile"),
    "commons.m": ("wikimedia", "commons", "desktop"),
    "commons.m.m": ("wikimedia", "commons", "mobile"),
    "meta.mw": ("wikimedia", "meta", "mobile"),
    "outreach.m": ("wikimedia", "outreach", "desktop"),
    "www.wd": ("wikidata", "www", "desktop"),
    "m.wd": ("wikidata", "www", "mobile"),
    "www.w": ("mediawiki", "www", "desktop"),
    '""': ("wikifunctions", "www", "desktop"),
    "wikitech.m": ("wikimedia", "wikitech", "desktop"),
    "wikitech.m.m": ("wikimedia", "wikitech", "mobile"),
    "wikimania.m": ("wikimedia", "wikimania", "desktop"),
    "wikimania2015.m": ("wikimedia", "wikimania2015", "desktop"),
    "15": ("wikipedia", "15", "desktop"),
    "api.m": ("wikimedia", "api", "desktop"),
    "advisory.m": ("wikimedia", "advisory", "desktop"),
    "quality.m": ("wikimedia", "quality", "desktop"),
    "nyc.m": ("wikimedia", "nyc", "desktop"),
    "ua.m": ("wikimedia", "ua", "desktop"),
    "nl.m": ("wikipedia", "nl", "mobile"),
    "nl.m.m": ("wikimedia", "nl", "mobile"),
    "simple.m": ("wikipedia", "simple", "mobile"),
    "test2.m": ("wikipedia", "test2", "mobile"),
    "be-tarask.m": ("wikipedia", "be-tarask", "mobile"),
    "www": ("wikipedia", "www", "desktop"),
    "m": ("wikipedia", "www", "mobile"),
    "www.m": ("wikimedia", "www", "desktop"),
    "m.m": ("wikimedia", "www", "mobile"),
    "m.s": ("wikisource", "www", "mobile"),
    "ZH-min-nan.s": ("wikisource", "zh-min-nan", "desktop"),
}
MONTHLY = "SELECT month(month), view_count, corrected_count, normalized_count FROM project_views_monthly ORDER BY month"


def test_codes(site):
    lines = [f"{code} - {n} 0" for n, code in enumerate(CODES)]
    site.put("projectviews-20151001-010000.gz", [*lines, "en.xyz - 1 0", "en - many 0", "en Main_Page 1 0", "é - 1 0"])
    [record] = site.run().loaded
    assert site.rows("SELECT project, language, access FROM project_views_monthly ORDER BY view_count") == [
        *CODES.values()
    ]
    assert (record.ignored, sum(record.invalid.values())) == ({"unknown project": 1}, 3)


def test_empty_code_without_quotes_reaches_the_report_card(site, tmp_path):
    site.put("projectviews-20251101-000000", [" - 1 0"])
    site.run()
    run_export(site, tmp_path, date(2025, 10, 31))
    assert (tmp_path / "analytics_in_page_views.csv").read_text() == "wx,wikifunctions,2025-10,744,0,720,0\n"
    assert ",720,Wikifunctions\n" in (tmp_path / "wikilytics_in_pageviews.csv").read_text()


def test_months_are_corrected_and_normalised_but_the_running_one_is_not_extrapolated(site):
    site.put("projectcounts-20150210-120001", ["en - 999 5"])
    site.put("projectviews-20150210-120000", ["en - 10 0"])
    site.put("projectcounts-20150301-000000", ["en - 18 5"])  # February's last hour
    site.put("projectviews-20150301-010000", ["en - 31 0"])
    site.put("projectviews-20150301-030000", ["en - 31 0"])
    assert "2015-03 is corrected for 1 missing hourly files of 3" in problems(site.run())["no_missing_hours"]
    assert site.rows(MONTHLY) == [(2, 28, 28 * 672 // 2, 28 * 720 // 2), (3, 62, 93, 90)]

    site.put("projectviews-20150601-010000", ["en - 1 0"])
    site.run()
    assert site.rows(MONTHLY)[1] == (3, 62, 31 * 744, 31 * 720)


def test_report_card(site, tmp_path):
    site.put("projectviews-20080815-010000", ["en - 3 0", "en.m - 2 0", "de.d - 1 0"])
    site.put("projectviews-20080915-010000", ["en - 9 0"])
    site.run()
    run_export(site, tmp_path, date(2008, 8, 15))

    blocks = (tmp_path / "wikilytics_in_pageviews.csv").read_text().strip().split("\n\n")
    sections = {title: rows.splitlines() for title, rows in zip(blocks[::2], blocks[1::2], strict=True)}
    indent = "," * 8
    assert len(sections) == 6
    assert sections["=== Page view totals non-mobile + mobile ==="] == [
        f"{indent}project,07/2008,08/2008,project",
        f"{indent}English,,3600,English",
        f"{indent}German Wk,,720,German Wk",
    ]
    assert sections["=== Page view totals mobile ==="][1:] == ["," * 23 + "English Mobile,,1440,English Mobile"]
    assert sections["=== Page view totals per project - non-mobile ==="][1] == f"{indent}Total,,2880,Total"
    assert (tmp_path / "analytics_in_page_views.csv").read_text().splitlines() == [
        "wk,de,2008-08,744,0,720,0",
        "wp,en,2008-08,2232,1488,2160,1440",
    ]
