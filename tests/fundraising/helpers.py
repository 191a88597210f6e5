"""Request lines, and reading pgehres and a file's outcomes back."""

from urllib.parse import urlencode

from fr_assets.catalog.catalog import Catalog
from fr_assets.graph.step import Request
from fr_assets.settings import Settings
from tests.site import Site

LOOK_UPS = (
    "JOIN project p ON p.id = project_id JOIN language l ON l.id = language_id JOIN country c ON c.id = country_id"
)
LOADED = ("*_events", "rejected_lines", "inherited_*", "pgehres/*")


class Loader(Site):
    """Leaves out the analysts' tables, which take most of a small run's time."""

    def run(self, may_fail=False, **request):
        request.setdefault("selection", Catalog(Settings(), self.folder).select(",".join(LOADED)))
        return super().run(may_fail, **request)

    def stored(self, query):
        """Times as text, which is how SQLite gives them."""
        with self.open() as (home, _), home.pgehres.connect() as connection:
            rows = connection.exec_driver_sql(query).all()
            connection.commit()
        return [tuple(str(value) if hasattr(value, "hour") else value for value in row) for row in rows]

    def execute(self, *statements):
        with self.open() as (home, _), home.pgehres.connect() as connection:
            for statement in statements:
                connection.exec_driver_sql(statement)
            connection.commit()

    def cells(self, columns="banner, count"):
        return sorted(self.stored(f"SELECT {columns} FROM bannerimpressions {LOOK_UPS}"))

    def clicks(self, columns="contact_id, link_id"):
        return sorted(self.stored(f"SELECT {columns} FROM donatewiki_unique"))

    def is_up_to_date(self):
        with self.open() as (home, catalog):
            steps = [step for step in catalog.steps if step.outputs[0].key in catalog.select(",".join(LOADED))]
            return not any(step.stale(home, Request()) for step in steps)


def beacon_file(stamp="20251202-001500", one_in=10):
    return f"beaconImpressions-sampled{one_in}.tsv.{stamp}.log.gz"


def landing_request_file(stamp="20251202-001500"):
    return f"landingpages.tsv.{stamp}.log.gz"


def request(url, **changes):
    """A field that is None is left out."""
    fields = {
        "host": "cp1.example.net", "sequence": "-", "dt": "2025-12-02T00:01:02", "firstbyte": "0.1",
        "address": "192.0.2.1", "status": "hit/200", "size": "0", "method": "GET", "url": url, "hierarchy": "-",
        "type": "text/html", "referer": "-", "forwarded": "-", "agent": "Firefox", "accept": "en", "analytics": "-",
    }  # fmt: skip
    return "\t".join(str(value) for value in (fields | changes).values() if value is not None)


def beacon(query="", **changes):
    """What `query` gives comes first, and so wins."""
    usual = urlencode({"banner": "B1", "campaign": "C1", "db": "enwiki"})
    return request(f"http://en.wikipedia.org/beacon/impression?{query}&{usual}", **changes)


def visit(query="", **changes):
    return request(f"https://donate.wikimedia.org/wiki/Special:LandingPage?{query}", **changes)


class Judged:
    """One run over a file that has a line for each case. A case is a line and what should come of it."""

    def __init__(self, site, filename, table, cases):
        site.put(filename, [line for line, _ in cases.values()])
        self.record = site.run(selection=frozenset({table, "rejected_lines"})).loaded[0]
        self._cases = cases
        self._rejected = dict(site.rows("SELECT line_number, reason FROM rejected_lines"))
        self._kept = dict(site.rows(f"SELECT line_number, {table} FROM {table}"))

    def check(self, name):
        """Expected is a dict of columns, an `Ignored`, or the start of the reason for which the line is invalid."""
        number, expected = list(self._cases).index(name) + 1, self._cases[name][1]
        row, reason = self._kept.get(number), self._rejected.get(number)
        if isinstance(expected, Ignored):
            assert (row, reason) == (None, None)
            assert self.record.ignored[expected] == [each for _, each in self._cases.values()].count(expected)
        elif isinstance(expected, str):
            assert row is None
            assert reason.startswith(expected)
        else:
            assert reason is None
            assert {column: row[column] for column in expected} == expected


class Ignored(str):
    __slots__ = ()
