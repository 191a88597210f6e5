"""A row that several exports hold counts once, whatever their order."""

import random

import pytest

from tests.analysis.files import HEADER
from tests.site import Site

AT = "2025-12-02 14:03:00,B1,C1,m,US"
EXPORTS = {
    "donations-1.csv": [f"{HEADER},id", f"{AT},,,1", f"{AT},,,2", f"{AT},7,5,3", f"{AT},7,5,3"],
    # Row 1 has become a gift, the amount of row 3 is corrected, and row 4 is new.
    "donations-2.csv": [f"{HEADER},id", f"{AT},8,10,1", f"{AT},7,6,3", f"{AT},,,4"],
    # Without ids. It has five rows where the ids account for four.
    "donations-3.csv": [HEADER, f"{AT},7,6", *[f"{AT},,"] * 4],
}
ROWS = "SELECT id, contribution_id, total_amount FROM donations ORDER BY ALL"


@pytest.mark.parametrize("order", [sorted(EXPORTS), sorted(EXPORTS, reverse=True)])
def test_any_order_of_loading_and_a_retraction(tmp_path, order):
    site = Site(tmp_path)
    for name in order:
        site.put(name, EXPORTS[name])
        site.run()
    assert site.rows(ROWS) == [(1, 8, 10), (2, None, None), (3, 7, 6), (4, None, None), (None, None, None)]
    site.run(retract=("donations-2.csv", "donations-3.csv"))
    assert site.rows(ROWS) == [(1, None, None), (2, None, None), (3, 7, 5)]


def test_random_exports_of_one_table_give_that_table(tmp_path):
    rng, site = random.Random(1), Site(tmp_path)
    table = [
        (f"2025-12-0{rng.randint(1, 3)} 10:00:0{rng.randrange(4)}", rng.choice("AB"), n if rng.random() < 0.4 else None)
        for n in range(1, 201)
    ]
    times = sorted({ts for ts, *_ in table})
    for number, (first, last) in enumerate([(0, 5), (3, 9), (3, 4), (7, 11), (0, 1), (8, 11)]):
        with_ids = number % 2
        rows = [
            f"{ts},{source},C1,m,US,{gift or ''},{gift or ''}" + f",{n}" * with_ids
            for n, (ts, source, gift) in enumerate(table)
            if times[first] <= ts <= times[last]
        ]
        rng.shuffle(rows)
        site.put(f"donations-{number}.csv", [HEADER + ",id" * with_ids, *rows])
    site.run()
    found = site.rows("SELECT ts::VARCHAR, banner, contribution_id FROM donations")
    assert sorted(found, key=str) == sorted(table, key=str)
