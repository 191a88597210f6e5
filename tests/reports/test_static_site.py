"""Writing the static site again, into a folder that also holds its owner's files."""

import pytest

from fr_assets.resources.errors import FrAssetsError
from fr_assets.web.site_folder import LIST
from tests.reports.test_commands import run
from tests.traffic.logs import line

KEPT, RETRACTED = "projectviews-20251201-010000", "projectviews-20251201-020000"
THEIRS = {
    "notes.txt": "mine",
    "csv/mine.csv": "\ufeffmonth,views\n",
    "static/mine.css": "a {}",
    "traffic.project-mine.html": "<title>Mine</title>",
    "csv/traffic.project-mine.months.csv": "month,mine\n",
    "traffic.backup.html": "<title>Monthly trends · fr-assets</title>",
}


def contents(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def retract(site, *names):
    for name in names:
        (site.inbox / name).unlink()
    site.run(retract=names)


def test_writing_again_leaves_nothing_of_retracted_data_and_all_of_the_owners(site, tmp_path):
    site.put(KEPT, ["en - 123 0"])
    site.put(RETRACTED, ["de.d - 777 0"])
    site.put("sampled-1000.tsv.log-20121002", [line()])
    site.run()
    listed, unlisted, cut_short, edited, clean = folders = [tmp_path / name for name in "abcde"]
    for folder in (listed, unlisted, edited):
        run(site, "report", "--out", folder)
    (unlisted / LIST).unlink()  # as the first release left it
    (edited / "traffic.project-wiktionary.html").write_text("Rewritten by hand")
    # This write stops after the trends, at a file that cannot be replaced.
    (cut_short / "traffic-loss.html").mkdir(parents=True)
    with pytest.raises(FrAssetsError, match=r"Cannot write .*traffic-loss.html \(Is a directory\)"):
        run(site, "report", "--out", cut_short)
    (cut_short / "traffic-loss.html").rmdir()
    for folder in folders:
        for name, text in THEIRS.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
    assert all("csv/traffic.project-wiktionary.months.csv" in contents(folder) for folder in folders[:4])
    countries = (listed / "traffic-countries.html").read_text(encoding="utf-8")
    assert ("No country is known" in countries, "FR_GEOIP_DB" in countries) == (True, False)

    retract(site, RETRACTED)
    warnings = [run(site, "report", "--out", folder).stderr for folder in folders]
    expected = contents(clean)
    assert [name for name, content in expected.items() if b"wiktionary" in content.lower()] == []
    assert all(expected[name].decode() == text for name, text in THEIRS.items())
    assert contents(listed) == contents(unlisted) == contents(cut_short) == expected
    assert contents(edited) == expected | {"traffic.project-wiktionary.html": b"Rewritten by hand"}
    assert ["Left traffic.project-wiktionary.html" in each for each in warnings] == [False, False, False, True, False]

    retract(site, KEPT, "sampled-1000.tsv.log-20121002")
    assert "Nothing is loaded" in run(site, "report", "--out", listed).stderr
    for name, content in contents(listed).items():
        assert "wikipedia" not in name
        if name.endswith(".html") and name not in THEIRS:
            assert b"None have been published for this report." in content
            assert [each for each in (b"inbox", b"fr-assets run", b"<table") if each in content] == []
        if name.endswith(".csv"):
            assert len(content.splitlines()) == 1


def test_the_owners_front_page_is_not_overwritten(filled, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(FrAssetsError, match=r"index.html is not a page of this site"):
        run(filled, "report", "--out", tmp_path)
    assert contents(tmp_path) == {"index.html": b"mine"}
