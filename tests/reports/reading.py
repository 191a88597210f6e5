"""What a page or a download says."""

import csv
import html
import re


def downloaded(client, address, **filters):
    reply = client.get(f"/{address}.csv", params=filters)
    assert reply.status_code == 200, reply.text
    return list(csv.reader(reply.content.decode("utf-8-sig").splitlines()))[1:]


def words(client, page, status=200, **filters):
    """The text of a page, with single spaces."""
    reply = client.get(f"/{page}", params=filters)
    assert reply.status_code == status, reply.text
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", reply.text)).split())
