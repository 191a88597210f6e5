"""Where a request's country comes from."""

import pytest

from tests.site import problems
from tests.traffic.logs import LOG, line, spaced, write_geoip

NETWORKS = {"203.0.113.0/24": {"country": {"iso_code": "NL"}}, "192.0.2.0/24": {"country_code": "AT"}}
CLIENTS = [
    ("203.0.113.7", "-", "NL"),
    ("192.0.2.1", "-", "AT"),
    ("198.51.100.1", "-", "--"),
    ("2001:db8::1", "-", "--"),
    ("nonsense", "-", "--"),
    ("203.0.113.7|DE", "-", "DE"),
    ("203.0.113.7|XX", "-", "NL"),
    ("0.0.0.0|FR", "-", "FR"),
    ("10.64.0.1", "-", "--"),
    ("208.80.152.1|US", "unknown, 192.168.0.1,%20192.0.2.1, 203.0.113.7", "AT"),
    ("203.0.113.7:443", "-", "NL"),
    ("203.0.113.7:443|DE", "-", "DE"),
    ("::ffff:203.0.113.7", "-", "NL"),
    ("10.64.0.1:80", "10.0.0.1:1, [::1]:2, [fd00::1], 192.0.2.1:50123, 203.0.113.7", "AT"),
    ("[::1]:80", "[::ffff:192.0.2.1]:50123", "AT"),
    # Anyone can send the header, so only our own proxies are believed.
    ("203.0.113.7", "192.0.2.1", "NL"),
]


def countries(site):
    return [country for (country,) in site.rows("SELECT country FROM requests ORDER BY line_number")]


def test_database_tags_and_proxies(site, tmp_path):
    site.settings["geoip_db"] = write_geoip(tmp_path / "a.mmdb", NETWORKS)
    site.put(LOG, [line(client=client, forwarded_for=forwarded) for client, forwarded, _ in CLIENTS])
    assert "countries_known" not in problems(site.run())
    assert countries(site) == [country for *_, country in CLIENTS]


@pytest.mark.parametrize("written", [line, spaced])
def test_a_port_is_no_part_of_an_address(site, tmp_path, written):
    site.settings["geoip_db"] = write_geoip(tmp_path / "a.mmdb", NETWORKS | {"2001:db8::/32": {"country_code": "JP"}})
    hops = {"[2001:db8::1]:443": "2001:db8::1", "[2001:DB8::2]": "2001:db8::2", "2001:db8::3:443": "2001:db8::3:443"}
    hops |= {"192.0.2.1:443": "192.0.2.1"}
    direct = [written(client=hop) for hop in hops]
    site.put(LOG, direct + [written(client="10.0.0.1", forwarded_for=f"{hop}, 10.0.0.2:80") for hop in hops])
    site.run(selection=frozenset({"requests", "private_requests"}))
    assert countries(site) == ["JP", "JP", "JP", "AT"] * 2
    assert site.rows("SELECT address FROM private_requests ORDER BY line_number") == [(a,) for a in hops.values()] * 2


def test_files_are_read_again_when_the_database_changes(site, tmp_path):
    site.put(LOG, [line()])
    assert "FR_GEOIP_DB" in problems(site.run())["countries_known"]
    assert countries(site) == ["--"]

    site.settings["geoip_db"] = write_geoip(tmp_path / "a.mmdb", NETWORKS)
    site.run()
    assert countries(site) == ["NL"]
    site.settings["geoip_db"] = write_geoip(tmp_path / "moved.mmdb", NETWORKS)
    assert not site.run().loaded
    write_geoip(tmp_path / "moved.mmdb", {"203.0.113.0/24": {"country_code": "BE"}})
    site.run()
    assert site.rows("SELECT country, scaled_count FROM traffic_countries_daily") == [("BE", 1000)]


@pytest.mark.parametrize("content", [None, b"not a database"])
def test_unusable_database_is_named_and_loads_nothing(site, tmp_path, content):
    site.settings["geoip_db"] = tmp_path / "wrong.mmdb"
    if content:
        site.settings["geoip_db"].write_bytes(content)
    site.put(LOG, [line()])
    [failure] = site.run(may_fail=True).failures
    assert "wrong.mmdb" in failure and "FR_GEOIP_DB" in failure
    assert countries(site) == []
