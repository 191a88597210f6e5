"""A URL is refused where a setting needs a local path."""

from pathlib import Path

import pytest

from fr_assets.resources.errors import UsageError
from fr_assets.settings import SETTINGS_FILE, load_settings

URLS = ["s3://bucket/x", "SFTP://me:hunter2@host/x", "file:///x", "hdfs:/x", " gs://x", "simplecache::s3://x"]


@pytest.mark.parametrize("url", URLS)
@pytest.mark.parametrize("name", ["inbox", "geoip_db"])
def test_a_url_in_the_file_is_refused_with_the_remedy(tmp_path, name, url):
    (tmp_path / SETTINGS_FILE).write_text(f'{name} = "{url}"')
    with pytest.raises(UsageError, match=f"{name} in .* not a URL: sync or mount it to a local folder") as refusal:
        load_settings(tmp_path)
    assert "hunter2" not in str(refusal.value)


def test_the_command_names_the_variable_and_makes_no_folder(site):
    site.settings["inbox"] = "s3://me:hunter2@bucket/x"
    printed = site.cli("status", status=2).stderr
    assert "FR_INBOX" in printed and "hunter2" not in printed
    assert not list(site.folder.glob("s3*"))


@pytest.mark.parametrize("path", ["logs", "/mnt/s3://x", "./s3:/x", "~/logs", "logs-12:00"])
def test_a_local_path_may_hold_a_colon(tmp_path, monkeypatch, path):
    monkeypatch.setenv("FR_INBOX", path)
    assert load_settings(tmp_path).inbox == Path(path)
