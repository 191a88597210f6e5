"""Donors' clicks, and looking for an id as an auditor would: in decoded Parquet and in raw bytes."""

import pyarrow.parquet as pq

from fr_assets.health.verify import verify
from fr_assets.resources.table import Days
from tests.events import landing
from tests.fundraising.helpers import Loader

ANN, BOB, CY = "73519468", "88214097", "60427751"


class Donors(Loader):
    def run(self, may_fail=False, **request):
        """Makes all tables, unlike a `Loader`."""
        return super().run(may_fail, **{"selection": None} | request)

    def wish(self, *ids):
        """What `forget` does before its run."""
        with self.open() as (home, catalog):
            (pseudonyms,) = catalog.ingest.pseudonyms(home)
            pseudonyms.forget(ids)

    def forget(self, *ids):
        self.wish(*ids)
        return self.run(load=False)

    def counts(self):
        return [
            sorted(self.rows("SELECT day, utm_source, link_id, count(*) FROM landing_events GROUP BY ALL")),
            sorted(self.rows("SELECT day, utm_source, link_id, first_in_email FROM email_link_clicks")),
            sorted(self.stored("SELECT utm_source, count(*) FROM landingpageimpression_raw GROUP BY 1")),
            sorted(self.stored("SELECT utm_source, link_id, count FROM donatewiki_counts")),
        ]

    def holders(self, value):
        """The files beside and in the home, and the tables of pgehres, that have the text."""
        raw = {self.inbox, self.folder.with_name("outside")}
        files = [each for each in self.folder.parent.rglob("*") if each.is_file() and raw.isdisjoint(each.parents)]
        found = [each.name for each in files if value.encode() in _content(each) and each.name != "home.log"]
        for table in ("donatewiki_unique", "landingpageimpression_raw"):
            found += [table] if value in str(self.stored(f"SELECT * FROM {table}")) else []
        return found

    def assert_green(self):
        with self.open() as (home, graph):
            assert verify(home, graph, graph.tables.values(), Days(), lambda _: None) == []
        assert self.problems() == {}


def _content(file):
    decoded = str(pq.read_table(file, partitioning=None).to_pylist()) if file.suffix == ".parquet" else ""
    return file.read_bytes() + decoded.encode()


def donors_at(folder, **settings):
    """Its few files have gaps between them, and many invalid lines."""
    return Donors(folder / "home", max_invalid_share=1, ignore_problems=["no_missing_slots *"], **settings)


def click(donor, day="2025-12-02", email="sp1", link="a", second=2, **fields):
    return landing(f"{day}T00:01:{second:02}Z", contact_id=donor, utm_source=email, link_id=link, **fields)
