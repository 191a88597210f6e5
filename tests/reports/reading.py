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


def table(client, page, section, **filters):
    """The cells of a section's table, as shown."""
    reply = client.get(f"/{page}", params=filters)
    assert reply.status_code == 200, reply.text
    body = re.search(rf'(?s)id="{section}".*?<tbody>(.*?)</tbody>', reply.text)[1]
    rows = [re.findall(r"(?s)<td.*?</td>", row) for row in body.split("</tr>")[:-1]]
    return [[html.unescape(re.sub(r"<[^>]*>", "", cell)) for cell in row] for row in rows]
