"""Lines of access logs, and reading back what they gave."""

import gzip
import shutil
from collections import Counter

HOST = "wiki.example.org"
FIREFOX = "Mozilla/5.0 (X11; Linux x86_64; rv:133.0) Gecko/20100101 Firefox/133.0"
IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) AppleWebKit/605 Version/18.1 Mobile/15E148 Safari/604"
GOOGLEBOT = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"
# Spares a run the derived tables.
EVENTS_ONLY = frozenset({"requests", "private_requests", "rejected_lines", "banner_events", "landing_events"})
BEACON = "/beacon/impression?banner=B1&campaign=C1&db=gardenwiki&uselang=en&country=DE&statusCode=6"


def line(target="/", time="02/Dec/2025:12:00:00 +0000", status=200, method="GET", **more):
    fields = {"who": "198.51.100.7 - -", "size": 100, "referer": "-", "agent": FIREFOX, "after": ""} | more
    return '{who} [{time}] "{method} {target} HTTP/1.1" {status} {size} "{referer}" "{agent}"{after}'.format(
        time=time, method=method, target=target, status=status, **fields
    )


def text(*pages):
    return "".join(line(f"/{page}") + "\n" for page in pages).encode()


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


def rotate(log, how, number):
    if how == "copytruncate":
        shutil.copy(log, log.with_name(f"access.log.{number}"))
    elif how == "compress":
        log.with_name(f"access.log-2025{number:04}.gz").write_bytes(gzip.compress(log.read_bytes()))
    else:
        log.rename(log.with_name(f"access.log.{number}"))
    log.write_bytes(b"")


def load(site, **request):
    return site.run(selection=EVENTS_ONLY, **request)


def pages(site):
    return Counter(page[1:] for (page,) in site.rows("SELECT page FROM requests WHERE is_view"))


def file_problems(site):
    """Without those of the tables that `load` leaves behind."""
    return {each["subject"]: each["message"] for each in site.status()["problems"] if each["check"] != "not_behind"}
