"""Gifts are net of refunds and failures, and later instalments are a measure of their own."""

import random
from collections import Counter
from datetime import date, timedelta

import pytest

from tests.site import Site, problems

COLUMNS = "id,contribution_id,total_amount,ts,utm_source,utm_campaign,utm_medium,country"
MEASURES = "clicks gifts amount refunded_gifts refunded_amount instalments instalment_amount withheld_gifts".split()
DAY = date(2024, 12, 2)

# Each case is a campaign: further columns, its exports, and its measures. A row is `id,contribution_id,total_amount`,
# then the days after DAY, then the further cells.
CASES = {
    "refunds": (
        "contribution_status",
        ["1,1,100,0,Completed 2,2,200,0,Completed 3,3,400,0,Completed 4,4,800,0,Completed",
         "1,1,100,0,Refunded 2,2,-200,0,Refunded 3,3,0,0,Chargeback"],
        (4, 1, 800, 3, 700),
    ),
    "refund-sorts-first": ("status", ["1,1,100,0,refunded", "1,1,100,0,completed"], (1, 0, 0, 1, 100)),
    "refund-alone": ("status", ["1,1,100,0,Refunded 2,2,,0,Refunded"], (2, 0, 0, 2, 100)),
    "status-ids": ("contribution_status_id", ["1,1,1,0,1 2,2,2,0,2 3,3,4,0,3 4,4,,0,4 5,5,16,0,7"], (5, 1, 1, 1, 16)),
    "settles": ("status", ["1,1,5,0,Pending 2,2,7,0,Paid", "1,1,5,3,Paid 2,2,7,0,Pending"], (2, 2, 12)),
    "bounces": ("status", ["1,1,5,0,Paid 2,2,7,0,Failed", "1,1,5,0,Failed 2,2,7,0,Paid"], (2, 1, 7)),
    "retried": ("status", ["1,1,5,0,Failed 1,2,7,0,Paid 1,3,9,30,Failed"], (1, 1, 7)),
    "own-word": ("status", ["1,1,5,0,Storniert"], (1, 0, 0)),
    "parts": ("note", ["1,1,100,0 1,1,-10,2", "1,1,-10,2 1,1,(10.00),40"], (1, 1, 80, 0, 20)),
    "later": ("status", ["1,1,100,0 2,2,50,0 3,3,20,0", ",1,100,200,Refunded 2,9,-50,45 3,,-5,9"], (3, 1, 15, 2, 155)),
    "too-late": ("status", ["1,1,100,0", "1,1,100,201,Refunded"], (1, 1, 100)),
    "unlinked": ("note", ["1,1,100,0 ,,-100,3"], (1, 1, 100)),
    "overdrawn": ("note", ["1,1,5,0 1,2,5,30 1,3,-5,40 1,4,-5,40"], (1, 1, 5)),
    "unknown-part": ("status", ["1,1,100,0,Partially_refunded"], (1, 1, 0, 0, 0, 0, 0, 1)),
    "refund-columns": (
        "Refund Date,Amount Refunded", ["1,1,100,0,2025-01-01,30 2,2,50,0,2025-01-01, 3,3,7,0,,0"], (3, 2, 77, 1, 80)
    ),
    "flags": (
        "is_test,is_deleted", ["1,1,1,0,0,0 2,2,2,0,0,0 3,,,0,0,0", "2,2,2,0,0,1 3,,,0,TRUE, 4,4,4,0,yes,"], (1, 1, 1)
    ),
    "recurring": ("note", ["1,1,5,0 1,2,6,0 1,3,7,0"], (1, 1, 5, 0, 0, 2, 13)),
    "for-years": ("note", ["1,3,7,730", "1,1,5,0 1,2,6,365"], (1, 1, 5, 0, 0, 2, 13)),
    "first-refunded": ("status", ["1,1,5,0,Refunded 1,2,6,31 1,3,7,62 1,4,-6,70"], (1, 0, 0, 1, 5, 1, 7)),
    "by-series": ("contribution_recur_id", ["1,1,5,0,77 ,2,6,31,77 3,3,7,31,78"], (2, 2, 12, 0, 0, 1, 6)),
    "by-number": ("Installment Number", ["1,1,5,0,1 2,2,6,0,14"], (1, 1, 5, 0, 0, 1, 6)),
    "bounced-and-retried": ("status", ["1,1,5,0,Completed", "1,1,5,0,Failed 1,2,5,0,Completed"], (1, 1, 5)),
    "no-status-and-retried": ("status", ["1,1,5,0,", "1,1,5,0,Failed 1,2,7,0,Paid 1,9,-2,3,"], (1, 1, 5, 0, 2)),
    "late-after-a-part": ("note", ["1,1,50,0 1,1,-10,59 1,1,-40,229"], (1, 1, 40, 0, 10)),
    "late-after-pending": ("status", ["1,1,10,0,Pending 1,1,10,59,Completed 1,1,-10,229,Refunded"], (1, 1, 10)),
    "paid-late": ("status", ["1,1,10,0,Pending 1,1,10,150,Pending 1,1,10,250,Paid"], (1, 0, 0)),
    "equal-parts": ("note", ["1,1,30,0 1,1,-10,3 1,1,-10,3", "1,1,-10,3"], (1, 1, 10, 0, 20)),
    "own-id-twice": ("note", ["1,1,30,0 1,2,-10,3 1,2,-10,3"], (1, 1, 20, 0, 10)),
    "won": ("status", ["1,1,5,0,Chargeback", "1,1,5,0,Chargeback_reversed"], (1, 0, 0, 1, 5)),
    "paid-again": ("note", ["1,1,5,0 1,1,-5,9 1,1,5,40"], (1, 0, 0, 1, 5)),
    "reversal-alone": ("status", ["1,1,5,0,Chargeback_reversed"], (1, 1, 5)),
    "reused": ("note", ["1,1,5,0", "2,1,7,1 2,1,-2,9"], (2, 2, 10, 0, 2)),
    "moved": ("note", ["1,1,5,0", "1,1,5,1"], (1, 1, 5)),
    "two-series": ("contribution_recur_id", ["1,1,5,0,81", "1,2,6,1,82"], (2, 2, 11)),
    "passed-over": ("Amount Unit,type,fee_amount,is_fraud,seen_to", ["1,1,5,0,100,Refund,1,0,x"], (1, 1, 5)),
    "accepted": ("status_of_donor,is_template", ["1,1,5,0,new,maybe"], (1, 1, 5)),
}  # fmt: skip


def line(campaign, offset, row):
    click, payment, amount, days, *rest = row.split(",")
    ids = [each and str(int(each) + offset) for each in (click, payment)]
    return ",".join([*ids, amount, f"{DAY + timedelta(int(days))} 10:00", "B.no-LP.rcc", campaign, "m", "US", *rest])


def measures(site):
    sums = ", ".join(f"sum({name})" for name in MEASURES)
    rows = site.rows(f"SELECT campaign, {sums} FROM banner_performance_daily GROUP BY campaign")
    return {campaign: tuple(values) for campaign, *values in rows}


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    settings = {
        "donations_statuses": {"storniert": "failed"},
        "donations_ignored_columns": ["Status of donor", "is_template"],
    }
    site = Site(tmp_path_factory.mktemp("payments"), analysis=settings)
    for number, (campaign, (columns, exports, _)) in enumerate(CASES.items()):
        for n, rows in enumerate(exports):
            lines = [line(campaign, 100 * number, row) for row in rows.split()]
            site.put(f"donations-{campaign}-{n}.csv", [f"{COLUMNS},{columns}", *lines])
    return site, problems(site.run()), measures(site)


@pytest.mark.parametrize("campaign", CASES)
def test_measures(loaded, campaign):
    assert loaded[2][campaign] == (*CASES[campaign][2], *[0] * len(MEASURES))[: len(MEASURES)]


def test_plain_queries_of_donations_are_net_too(loaded):
    query = "SELECT utm_campaign, count(*), count(contribution_id), coalesce(sum(total_amount), 0) FROM donations"
    found = {campaign: tuple(values) for campaign, *values in loaded[0].rows(f"{query} GROUP BY ALL")}
    assert found == {campaign: expected[:3] for campaign, (*_, expected) in CASES.items()}


def test_what_is_in_doubt_is_on_the_health_record(loaded):
    query = "SELECT DISTINCT utm_campaign FROM payment_rows WHERE is_unlinked"
    late = {"too-late", "late-after-a-part", "late-after-pending", "paid-late"}
    assert {campaign for (campaign,) in loaded[0].rows(query)} == {*late, "unlinked"}
    expected = {
        "refunds_find_their_gifts": "donations-overdrawn-0.csv has refunds",
        "no_amount_withheld": "1 payment has its amount withheld (see donations-unknown-part-0",
        "no_column_passed_over": "donations-passed-over-0.csv mean: Amount Unit, type. Put",
        "no_refund_undone": "2 of the refunds and chargebacks (see donations-paid-again-0.csv line 3)",
        "no_id_in_doubt": "1 of the payments (see donations-reused-1.csv line 2) may count twice",
    }
    assert loaded[1].keys() == expected.keys()
    for check, text in expected.items():
        assert text in loaded[1][check]


# Two exports of `day,utm_source,country,id,contribution_id,total_amount`; gifts, amount and instalments; the warning.
TWO_EXPORTS = {
    "row-numbers": ("1,A.x.rcc,US,1,1,10 1,A,US,2,2,10", "2,B.x.rcc,US,1,3,20 2,A,FR,2,4,20", (4, 60, 0), None),
    "recurring": ("1,A.x.rcc,US,1,1,10", "2,a.x.rcc,US,1,2,20", (1, 10, 1), None),
    "nothing-recurs": ("1,A.x.cc,US,0,1,10", "2,A.x.rtbt,US,0,2,20", (2, 30, 0), "no_id_in_doubt"),
    "both-reused": ("1,A.x.cc,US,1,1,10", "2,B.x.cc,DE,1,1,20", (2, 30, 0), "no_id_in_doubt"),
    "foreign-refund": ("1,A.x.cc,US,1,1,10", "2,B.x.cc,DE,1,,-10", (1, 10, 0), "refunds_find_their_gifts"),
    "bare-refund": ("1,A.x.cc,US,1,1,10", "2,,,1,,-4", (1, 6, 0), None),
    "no-seconds": ("1,A,US,1,1,50 3_14:03:11,A,US,1,1,-10", "1,A,US,1,1,50 3_14:03,A,US,1,1,-10", (1, 40, 0), None),
}  # fmt: skip


@pytest.mark.parametrize("name", TWO_EXPORTS)
@pytest.mark.thorough
def test_ids_link_days_only_where_the_rows_agree(site, name):
    *exports, totals, warning = TWO_EXPORTS[name]
    for n, rows in enumerate(exports):
        lines = [f"C,m,2025-11-0{row.replace('_', ' ')}" for row in rows.split()]
        site.put(
            f"donations-{n}.csv",
            ["utm_campaign,utm_medium,ts,utm_source,country,id,contribution_id,total_amount", *lines],
        )
    assert list(problems(site.run())) == [warning] * bool(warning)
    assert site.rows("SELECT sum(gifts), sum(amount), sum(instalments) FROM banner_performance_daily") == [totals]


def test_exports_of_a_ledger_give_its_totals_in_any_order(tmp_path):
    rng, site, rows, expected = random.Random(2), Site(tmp_path), [], Counter()
    for click in range(1, 81):
        day, number = rng.randrange(5), 10 * click
        expected["clicks"] += 1
        for nth in range(rng.choice([0, 1, 1, 3])):
            amount, paid_on = rng.randint(3, 50), day + 31 * nth
            back = rng.choice([0, 0, 2, amount])
            rows.append((paid_on, f"{click},{number + nth},{amount},{paid_on},Completed"))
            if back:
                refund_id = rng.choice([number + nth, number + nth + 5])
                rows.append((paid_on + 20, f"{click},{refund_id},-{back},{paid_on + 20},Refunded"))
            if nth:
                expected.update(instalments=int(back < amount), instalment_amount=amount - back)
            else:
                expected.update(gifts=int(back < amount), amount=amount - back)
                expected.update(refunded_gifts=int(back == amount), refunded_amount=back)
        rows.append((day, f"{click},,,{day},"))
    for first, last in [(45, 99), (0, 22), (15, 55)]:
        lines = [line("C", 0, row) for day, row in rows if first <= day <= last]
        site.put(f"donations-{rng.random()}.csv", [f"{COLUMNS},status", *rng.sample(lines, len(lines))])
        report = site.run()
    assert problems(report) == {}
    assert measures(site) == {"C": tuple(expected[name] for name in MEASURES)}
