"""Whatever happens to a line, it is accounted for and harms no other."""

import random

from tests.traffic.logs import DAY, LOG, line, rows_of, run_export, save, spaced

PIECES = [*" \t%\0\r,\"'\\/?&=|:;-.@[#éİ😀", "9" * 25, *"%E4 %00 // px- .php? NONE/- action=submit =cmd()".split()]


def damaged(rng, text):
    for _ in range(rng.randint(1, 5)):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice([*PIECES, ""]) + text[at + rng.choice([0, 0, 1, 5, 40]) :]
    return text


def test_fuzzed_lines_are_all_accounted_for_and_export_safely(site, tmp_path):
    rng = random.Random(5)
    seeds = [
        line(referer="http://www.google.com/search?q=a", agent="FooBot/1.0", client="66.249.66.1|US"),
        spaced(time="1349092800.066", client="10.0.0.1", forwarded_for="10.0.0.2, 192.0.2.1", url="http://a/b c.php?d"),
        save(),
        line(url="http://upload.wikimedia.org/a/220px-b.png", mime="image/png"),
    ]
    good = line(server="intact")
    lines = [text for _ in range(3000) for text in (damaged(rng, rng.choice(seeds)), good)]
    site.put(f"{LOG}.gz", lines)
    site.run()

    read = [n for (n,) in site.rows("SELECT line_number FROM requests")]
    rejected = [n for (n,) in site.rows("SELECT line_number FROM rejected_lines")]
    assert sorted(read + rejected) == [n for n, text in enumerate(lines, 1) if text.strip()]
    assert min(len(read) - 3000, len(rejected)) > 500
    assert site.rows("SELECT count(*) FROM requests WHERE server = 'intact' AND is_view") == [(3000,)]

    run_export(site, tmp_path / "out", DAY)
    public = tmp_path / "out/2012-10/2012-10-01/public"
    for name, width in {"Binaries": 2, "Crawlers": 3, "Requests": 6, "Scripts": 4, "Origins": 5}.items():
        rows = rows_of(public / f"SquidData{name}.csv")
        assert {len(row) for row in rows} == {width}
        assert not [cell for row in rows for cell in row if cell.startswith(("=", "+", "@", "-")) and cell != "-"]


def test_very_long_fields_take_no_long_time(site):
    long = 200_000
    site.put(
        LOG, [spaced(url="http://a/" + "- " * long), line(agent="(a; " * long), line(referer="http://" + "a." * long)]
    )
    site.run()
    assert site.rows("SELECT (SELECT count(*) FROM requests) + (SELECT count(*) FROM rejected_lines)") == [(3,)]


def test_log_that_stops_in_a_line_is_refused(site):
    site.put(LOG, f"{line()}\n{line()[:80]}".encode())
    site.run()
    assert site.rows("SELECT count(*) FROM requests") == [(0,)]
    assert "truncated" in str(site.status())
