"""Text that people type reaches each kind of database as it is, under the default settings."""

from tests.events import ORDINARY_TEXTS, banner, banner_file, landing, landing_file
from tests.fundraising.helpers import Loader


def test_names_and_tracking_values_are_stored_as_they_are(tmp_path, pgehres_url):
    site = Loader(tmp_path, mysql_url=pgehres_url)
    columns = ("utm_source", "utm_campaign", "utm_medium", "utm_key", "contact_id", "link_id")
    site.put(banner_file(), [banner(campaign=text) for text in ORDINARY_TEXTS])
    site.put(landing_file(), [landing(**dict.fromkeys(columns, text)) for text in ORDINARY_TEXTS])
    site.run()
    assert site.cells("campaign, count") == sorted((text, 10) for text in ORDINARY_TEXTS)
    views = site.stored(f"SELECT {', '.join(columns[:4])} FROM landingpageimpression_raw")
    assert sorted(views) == sorted((text,) * 4 for text in ORDINARY_TEXTS)
    assert site.clicks("utm_source, contact_id, link_id") == sorted((text,) * 3 for text in ORDINARY_TEXTS)


def test_names_that_a_collation_takes_for_one_lose_no_count(tmp_path, pgehres_url):
    """MySQL tells no emoji from another, and passes over invisible signs."""
    site, names = Loader(tmp_path, mysql_url=pgehres_url), ["Go 🎉", "Go 😀", "Go", "G\N{ZERO WIDTH SPACE}o"]
    for stamp, some in {"20251202-001500": names, "20251202-003000": names[1::2]}.items():
        site.put(banner_file(stamp), [banner(campaign=name) for name in some])
        site.put(landing_file(stamp), [landing(utm_source=name, contact_id="7") for name in some])
        site.run()
    assert sum(count for _, count in site.cells()) == 60
    site.run(retract=(banner_file("20251202-001500"), landing_file("20251202-001500")))
    assert sum(count for _, count in site.cells()) == 20
    assert len(site.clicks()) == 2
