"""Mangled lines and names never crash a source, and every line is accounted for."""

import bz2
import gzip
import random

from fr_assets.ingest.raw_file import Refused, filename_of

JUNK = [
    *(
        b'"',
        b"\\",
        b"\t",
        b" ",
        b"{",
        b"}",
        b"[",
        b"null",
        b"%",
        b"%E4",
        b"%00",
        b"&",
        b"=",
        b"\x00",
        b"\xff",
        b"-",
        b"/",
    ),
    *(b"9" * 30, b"1e999", b"NaN", b"\\ud800", b"\\u0000", "ß𝔘\u2028".encode(), b"'", b"0000", b"9999", b",", b":"),
]


def mangled(rng, text):
    for _ in range(rng.randrange(1, 3)):
        start = rng.randrange(len(text) + 1)
        text = text[:start] + rng.choice([*JUNK, b""]) + text[start + rng.choice([0, 0, 1, 4, 20]) :]
    return text


def test_mangled_lines_of_every_sample_log(site, tmp_path):
    rng, expected = random.Random(1), {}
    with site.open() as (_, catalog):
        for pipeline in catalog.pipelines:
            pipeline.write_samples(tmp_path / "samples")
    samples = sorted(path for path in (tmp_path / "samples").rglob("*") if path.is_file())
    for source in catalog.sources:
        path = next((each for each in samples if source.read_name(filename_of(str(each)))), None)
        # A spreadsheet's rows may span lines, and share a layout that one odd row can make ambiguous.
        if path and path.suffix not in (".csv", ".parquet"):
            opener = {".gz": gzip.open, ".bz2": bz2.open}.get(path.suffix, open)
            with opener(path, "rb") as file:
                good = file.read().splitlines()[:100]
            lines = [*good, *(mangled(rng, rng.choice(good)) for _ in range(1500)), good[0]]
            name = filename_of(str(path))
            site.put(f"{name}.gz", gzip.compress(b"\n".join(lines) + b"\n"))
            expected[name] = sum(bool(line.decode(errors="replace").strip()) for line in lines)
    site.run()
    status = site.status()
    assert not status["refused"]
    assert len(expected) >= 4
    assert {f["filename"]: f["consumed"] + f["ignored"] + f["invalid"] for f in status["files"]} == expected
    rejected = site.rows("SELECT filename, count(*) FROM rejected_lines GROUP BY 1")
    assert dict(rejected) == {f["filename"]: f["invalid"] for f in status["files"] if f["invalid"]}


def test_mangled_names_are_read_refused_or_passed_over(site):
    rng, outcomes = random.Random(2), set()
    with site.open() as (_, catalog):
        for _ in range(5000):
            source = rng.choice(catalog.sources)
            name = mangled(rng, filename_of(source.example).encode()).decode(errors="replace")
            try:
                facts = source.read_name(name)
            except Refused:
                outcomes.add("refused")
                continue
            outcomes.add("read" if facts else "passed over")
            assert not facts or not facts.stamp or 2000 <= facts.stamp.year < 2100
            assert not facts or facts.sample_rate is None or 1 <= facts.sample_rate <= source.max_rate
    assert outcomes == {"read", "refused", "passed over"}
