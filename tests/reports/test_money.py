"""Campaigns shows what the net figures leave out."""

from tests.analysis.files import HEADER
from tests.reports.conftest import serving
from tests.reports.reading import downloaded, words
from tests.site import Site


def test_refunds_instalments_and_withheld_amounts_stand_beside_the_gifts(tmp_path):
    site = Site(tmp_path, analysis={"currency": "USD"})
    payments = ["1,10,1,USD,", "2,6,1,USD,", "3,7,1,USD,", "4,200,2,USD,Refunded", "5,1500,3,JPY,"]
    site.put("donations.csv", [f"{HEADER},id,currency,status", *(f"2025-12-02,B1,C1,m,US,{each}" for each in payments)])
    site.run()
    with serving(site) as client:
        text = words(client, "campaigns")
        assert downloaded(client, "campaigns/money") == [["B1", "C1", "2", "10.00", "1", "200.00", "2", "13.00", "1"]]
    for figure in ("Amount 10 10.00 USD a gift", "Refunded 200 ", "Later instalments 13 ", "amounts leave out 1 gift."):
        assert figure in text
