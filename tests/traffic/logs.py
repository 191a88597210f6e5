"""Request log lines, small GeoIP databases and exported files, for tests."""

import csv
import ipaddress
import struct
from datetime import date

from fr_assets.pipelines.traffic.export.exporter import export
from fr_assets.resources.table import Days

FIREFOX = "Mozilla/5.0%20(Windows%20NT%206.1;%20rv:15.0)%20Gecko/20100101%20Firefox/15.0"
GOOGLEBOT = "Mozilla/5.0%20(compatible;%20Googlebot/2.1;%20+http://www.google.com/bot.html)"
SUBMIT = "http://en.wikipedia.org/w/index.php?title=A&action=submit"
LOG = "sampled-1000.tsv.log-20121002"
DAY = date(2012, 10, 1)
FIELDS = {
    "server": "sq60.wikimedia.org",
    "sequence": 1000,
    "time": "2012-10-01T12:00:00.123",
    "duration": 1,
    "client": "203.0.113.7",
    "status": "TCP_MISS/200",
    "size": 9120,
    "method": "GET",
    "url": "http://en.wikipedia.org/wiki/Main_Page",
    "peer": "NONE/-",
    "mime": "text/html",
    "referer": "-",
    "forwarded_for": "-",
    "agent": FIREFOX,
    "accept_language": "en",
    "analytics": "-",
}


def line(**fields):
    return "\t".join(map(str, (FIELDS | fields).values()))


def spaced(**fields):
    return " ".join(line(**fields).split("\t")[:14])


def save(**fields):
    return line(**{"url": SUBMIT, "status": "TCP_MISS/302", "method": "POST"} | fields)


def requests_by_line(site):
    """The rows of `requests`, as dicts, by line number."""
    return {row["line_number"]: row for (row,) in site.rows("SELECT requests FROM requests")}


def run_export(site, out, first=DAY, last=None, force=False):
    with site.open() as (home, _):
        return list(export(home, Days(first, last or first), out, force))


def rows_of(path):
    """As the readers of these files do: without comments and headers."""
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(each for each in file if not each.startswith(("#", ":"))))


def write_geoip(path, records):
    """A database of networks, in the format of https://maxmind.github.io/MaxMind-DB/."""
    nodes, data = [[None, None]], b""
    version, bits = (6, 128) if any(":" in text for text in records) else (4, 32)
    for text, record in records.items():
        network, node = ipaddress.ip_network(text), nodes[0]
        *way, last = map(int, f"{int(network[0]):0{bits}b}"[: bits - network.max_prefixlen + network.prefixlen])
        for bit in way:
            if node[bit] is None:
                node[bit] = len(nodes)
                nodes.append([None, None])
            node = nodes[node[bit]]
        node[last] = (len(data),)
        data += _encoded(record)

    def pointer(child):
        return len(nodes) if child is None else child if isinstance(child, int) else len(nodes) + 16 + child[0]

    metadata = {
        "node_count": b"\xc4" + struct.pack(">I", len(nodes)),
        "record_size": b"\xa1\x20",
        "ip_version": bytes([0xA1, version]),
        "binary_format_major_version": b"\xa1\x02",
        "binary_format_minor_version": b"\xa0",
        "build_epoch": b"\x01\x02\x01",
        "languages": b"\x00\x04",
        "database_type": "Test",
        "description": {},
    }
    tree = b"".join(struct.pack(">II", *map(pointer, node)) for node in nodes)
    path.write_bytes(tree + bytes(16) + data + b"\xab\xcd\xefMaxMind.com" + _encoded(metadata))
    return path


def _encoded(value):
    if isinstance(value, dict):
        return bytes([0xE0 | len(value)]) + b"".join(_encoded(key) + _encoded(each) for key, each in value.items())
    return bytes([0x40 | len(value)]) + value.encode() if isinstance(value, str) else value
