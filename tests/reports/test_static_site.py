"""Writing the static site again, into a folder that also holds its owner's files."""

import shutil

import pytest

from fr_assets.resources.errors import FrAssetsError
from fr_assets.web.site_folder import LIST, listed_files, replace_files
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
    listed, unlisted = tmp_path / "listed", tmp_path / "unlisted"
    run(site, "report", "--out", listed)
    for name, text in THEIRS.items():
        (listed / name).write_text(text, encoding="utf-8")
    shutil.copytree(listed, unlisted)
    (unlisted / LIST).unlink()  # as the first release left it
    assert b"777" in contents(listed)["csv/traffic.project-wiktionary.months.csv"]
    countries = (listed / "traffic-countries.html").read_text(encoding="utf-8")
    assert ("No country is known" in countries, "FR_GEOIP_DB" in countries) == (True, False)

    retract(site, RETRACTED)
    for folder in (listed, unlisted):
        run(site, "report", "--out", folder)
    found = contents(listed)
    assert [name for name, content in found.items() if b"wiktionary" in name.encode() + content.lower()] == []
    assert {name: found[name].decode() for name in THEIRS} == THEIRS
    assert contents(unlisted) == found

    retract(site, KEPT, "sampled-1000.tsv.log-20121002")
    assert "Nothing is loaded" in run(site, "report", "--out", listed).stderr
    for name, content in contents(listed).items():
        assert "wikipedia" not in name
        if name.endswith(".html") and name not in THEIRS:
            assert b"None have been published for this report." in content
            assert [each for each in (b"inbox", b"fr-assets run", b"<table") if each in content] == []
        if name.endswith(".csv"):
            assert len(content.splitlines()) == 1


def test_a_write_that_was_cut_short_is_cleared_up_and_a_changed_file_stays(tmp_path):
    replace_files(tmp_path, set(), {"old.html": b"1", "changed.html": b"1", "both.html": b"1"})
    (tmp_path / "changed.html").write_bytes(b"mine")
    (tmp_path / "blocked.html").mkdir()
    second = {"both.html": b"2", "csv/new.csv": b"2", "blocked.html": b"2", "never.html": b"2"}
    with pytest.raises(IsADirectoryError):
        replace_files(tmp_path, listed_files(tmp_path), second)
    assert (tmp_path / "csv/new.csv").exists()
    (tmp_path / "never.html").write_bytes(b"mine")

    assert replace_files(tmp_path, listed_files(tmp_path), {"index.html": b"3"}) == ["changed.html", "never.html"]
    assert contents(tmp_path).keys() == {LIST, "index.html", "changed.html", "never.html"}


def test_the_owners_front_page_is_not_overwritten(filled, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(FrAssetsError, match=r"index.html is not a page of this site"):
        run(filled, "report", "--out", tmp_path)
    assert contents(tmp_path) == {"index.html": b"mine"}
