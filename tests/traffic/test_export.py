"""The export of a day that spans two log files, against counts made here from the lines themselves."""

import bz2
import random
import re
from collections import Counter, defaultdict
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

import click
import pytest

from fr_assets.pipelines.traffic import tables
from fr_assets.pipelines.traffic.commands import DayRange
from fr_assets.resources.errors import FrAssetsError
from fr_assets.resources.table import Days
from tests.site import Site
from tests.traffic.logs import DAY, FIREFOX, GOOGLEBOT, LOG, SUBMIT, line, rows_of, run_export, save

FOLDER = "2012-10/2012-10-01"
IPHONE = (
    "Mozilla/5.0 (iPhone; CPU iPhone OS 6_0 like Mac OS X; de-de) AppleWebKit/536.26 (KHTML, like Gecko) "
    "Version/6.0 Mobile/10A Safari/8536.25"
)
BOTS = (GOOGLEBOT, '=cmd|"a,b"!bot')


class Kind(NamedTuple):
    name: str
    url: str
    status: str
    mime: str
    wiki: str
    extension: str


KINDS = [
    Kind("view", "http://en.wikipedia.org/wiki/A, B", "TCP_MISS/200", "text/html", "wp:en", "none"),
    Kind("view", "http://de.m.wikipedia.org/wiki/C", "hit/304", "text/html", "%wp:de", "none"),
    Kind("missing", "http://en.wikipedia.org/wiki/D", "TCP_MISS/404", "text/html", "wp:en", "none"),
    Kind("image", "http://upload.wikimedia.org/a/120px-b,c.png", "TCP_HIT/200", "image/png", "xx:upload", "png"),
    Kind("skin", "http://bits.wikimedia.org/skins-1.5/a.css", "hit/200", "text/css", "wm:bits", "css"),
    Kind("save", SUBMIT, "TCP_MISS/302", "text/html", "wp:en", "php"),
]
CLASSES = {"text/html": "page", "image/png": "image", "text/css": "other"}
REFERERS = {
    "-": ("-", "-", "external", "no referer", ""),
    "http://fr.wikipedia.org/wiki/Private": ("wp:fr", "wp:fr", "internal", "wp:fr", "org"),
    "http://uk.search.yahoo.com/?p=private": ("uk.search.yahoo.com", "ext", "external", "yahoo", ".com"),
}


class Hit(NamedTuple):
    at: datetime
    server: str
    sequence: int
    address: str
    country: str
    kind: Kind
    agent: str
    referer: str

    @property
    def text(self):
        return line(
            server=self.server, sequence=self.sequence, time=self.at.isoformat(),
            client=f"{self.address}|{self.country}",
            url=self.kind.url, status=self.kind.status, mime=self.kind.mime, agent=self.agent, referer=self.referer,
        )  # fmt: skip


def make_hits():
    rng, sequences = random.Random(1), Counter()
    for n in range(2880):
        server, agent = rng.choice(["sq1", "cp3001"]), rng.choice([FIREFOX, FIREFOX, IPHONE, *BOTS])
        sequences[server] += rng.randrange(500, 1600)
        address = "66.249.66.9" if agent == GOOGLEBOT else f"203.0.113.{rng.randrange(250)}"
        at = datetime(2012, 9, 30, 6, 30) + timedelta(minutes=n)
        drawn = rng.choice(["NL", "US"]), rng.choice(KINDS), agent, rng.choice(list(REFERERS))
        yield Hit(at, server, sequences[server], address, *drawn)


ALL = list(make_hits())
HITS = [hit for hit in ALL if hit.at.date() == DAY]
EDITS = Counter(hit.address for hit in HITS if hit.kind.name == "save")
PEOPLE = [hit for hit in HITS if hit.agent not in BOTS]


def of(*names):
    return [hit for hit in HITS if hit.kind.name in names]


def bot(hit):
    return "bot=Y" if hit.agent in BOTS or (hit.kind.name == "save" and EDITS[hit.address] > 1) else "bot=N"


def origin(hit):
    source, name, suffix = REFERERS[hit.referer][2:]
    return (source, "google (by ip)", "") if source == "external" and hit.agent == GOOGLEBOT else (source, name, suffix)


def request(hit):
    extension, arguments = ("php(index.php)", ARGUMENTS) if hit.kind.name == "save" else (hit.kind.extension, "")
    return hit.kind.wiki, REFERERS[hit.referer][0], extension, hit.kind.mime, arguments


ARGUMENTS = "action=submit&title=.."
EXPECTED = {
    "Agents": [("'" * (h.agent == BOTS[1]) + h.agent.replace("%20", " ").replace(",", ";"),) for h in HITS],
    "Binaries": [("a/120px-b,c.png",) for _ in of("image")],
    "CountriesViews": [(bot(h), h.kind.wiki, h.country) for h in of("view")],
    "CountriesSaves": [(bot(h), h.kind.wiki, h.country) for h in of("save")],
    "CountriesViewsTimed": [
        (bot(h), h.kind.wiki, h.country, str((h.at.hour * 60 + h.at.minute) // 15 * 15)) for h in of("view")
    ],
    "Extensions": [(h.kind.extension,) for h in HITS],
    "GoogleBots": [(f"{h.at:%Y/%m/%d %H}:00:00", "66.249.66") for h in HITS if h.agent == GOOGLEBOT],
    "Images": [("120-139",) for _ in of("image")],
    "IndexPhp": [(bot(h), "wp:en", REFERERS[h.referer][1], "TCP_MISS/302", "text/html", ARGUMENTS) for h in of("save")],
    "Languages": [("Mobile Safari", "de") for h in HITS if h.agent == IPHONE],
    "Methods": [("GET", h.kind.status) for h in HITS],
    "Origins": [(*origin(h), CLASSES[h.kind.mime]) for h in HITS],
    "Requests": [request(h) for h in HITS],
    "Scripts": [("css", "a.css", "") for _ in of("skin")] + [("php", "index.php", ARGUMENTS) for _ in of("save")],
    "Skins": [("skins-1.5/a.css",) for _ in of("skin")],
}


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("export"))
    site.put("sampled-1000.tsv.log-20121001.gz", [hit.text for hit in ALL[:1440]])
    site.put(LOG, [hit.text for hit in ALL[1440:]])
    site.run()
    return site


@pytest.fixture(scope="module")
def out(loaded):
    loaded.cli("traffic", "export", "-d", "2012/09/30-20121002", "--out", loaded.folder / "out")
    return loaded.folder / "out"


def public(out, name):
    return rows_of(out / FOLDER / "public" / f"SquidData{name}.csv")


@pytest.mark.parametrize("name", EXPECTED)
def test_counts(out, name):
    assert sorted(public(out, name)) == sorted([*key, str(count)] for key, count in Counter(EXPECTED[name]).items())


def test_clients_systems_and_crawlers(out):
    pages = [hit for hit in PEOPLE if hit.kind.mime == "text/html"]
    on_phones, firefox = sum(hit.agent == IPHONE for hit in pages), sum(hit.agent == FIREFOX for hit in PEOPLE)
    share = [str(on_phones), f"{on_phones / len(pages):.2%}"]
    assert ["M", "Mobile Safari/6.0", "page", *share] in public(out, "Clients")
    assert ["G", "M", "Mobile Safari", "page", *share] in public(out, "Clients")
    assert ["E", "Gecko 2010", str(firefox)] in public(out, "Clients")
    assert ["-", "Windows 7", str(firefox), f"{firefox / len(PEOPLE):.2%}"] in public(out, "OpSys")
    assert ["G", "Windows", str(firefox), f"{firefox / len(PEOPLE):.2%}"] in public(out, "OpSys")
    german = sum(hit.agent == FIREFOX and hit.kind.wiki == "%wp:de" for hit in HITS)
    row = ["-", "Firefox/15.0", "wikipedia", "de", "", str(german), f"{german / len(PEOPLE):.2%}"]
    assert row in public(out, "ClientsByWiki")
    assert [str(sum(hit.agent == BOTS[1] for hit in of("skin"))), "text/css", f"'{BOTS[1]}"] in public(out, "Crawlers")


def test_sequence_numbers(out):
    gaps, last = defaultdict(list), {}
    for hit in HITS:
        if hit.server in last:
            gaps[hit.server, f"{hit.at:%H}"].append(hit.sequence - last[hit.server])
        last[hit.server] = hit.sequence

    def mean(values):
        return str(int(sum(values) / len(values) + 0.5))

    expected = [[*key, str(len(each)), str(sum(each)), mean(each)] for key, each in sorted(gaps.items())]
    assert public(out, "SequenceNumbersPerSquidHour")[1:] == expected
    first_hour = gaps["sq1", "00"] + gaps["cp3001", "00"]
    assert public(out, "SequenceNumbersAllSquids")[1] == ["2012-10-01", "00", str(len(first_hour)), mean(first_hour)]
    assert ["2012-10-01", "00", mean(first_hour)] in rows_of(out / "SquidDataHourlyAverageDeltaSequenceNumbers.csv")
    day = [gap for each in gaps.values() for gap in each]
    row = ["2012-10-01", "*", "1438", mean(day), "2012-10-01", str(round(sum(day) / 1000))]
    assert row in rows_of(out / "2012-10/SquidDataSequenceNumbersAllSquids.csv")


def test_monthly_files(out):
    def views(first, last):
        return sum(
            first <= h.at.date() <= last and h.kind is KINDS[0] and h.country == "NL" and h.agent not in BOTS
            for h in ALL
        )

    scaled_up = int(views(DAY, date(2012, 10, 2)) * 744 / 30 + 0.5)  # the logs end at 06:29 on the 2nd
    assert ["2012-10", "wp", "en", "NL", "U", str(scaled_up)] in rows_of(out / "SquidDataVisitsPerCountryMonthly.csv")
    row = ["2012-10-01", "wp", "en", "NL", "U", str(views(DAY, DAY))]
    assert row in rows_of(out / "SquidDataVisitsPerCountryPerWikiDaily.csv")
    header, _, day, _ = rows_of(out / "SquidDataVisitsPerCountryDailyDetailed.csv")[3:]
    assert day[header.index("wp-en-NL")] == str(views(DAY, DAY))
    saves = sum(bot(hit) == "bot=N" for hit in of("save"))
    assert ["2012-10-01", "U", str(saves * 1000)] in rows_of(out / "SquidDataSavesDaily.csv")
    pages = [hit.agent == FIREFOX for hit in PEOPLE if hit.kind.mime == "text/html"]
    assert rows_of(out / "SquidDataBrowserSharesDaily.csv")[2][:2] == ["2012-10-01", f"{sum(pages) / len(pages):.2%}"]
    head_and_tail = [LOG, "2012-10-01T06:30:00.000", "2012-10-02T06:29:00.000"]
    assert head_and_tail in rows_of(out / "2012-10/SquidDataLogFilesHeadTail.csv")


def test_only_private_files_hold_addresses_and_referers(out):
    for path in out.rglob("*"):
        if "private" in path.relative_to(out).parts:
            assert not path.stat().st_mode & 0o077
        elif path.is_file():
            assert not re.search(r"203\.0\.113|66\.249\.66\.9|[Pp]rivate", path.read_text()), path
    folder = out / FOLDER / "private"
    edits = bz2.decompress((folder / "SquidDataEditsSavesDoNotPublish.txt.bz2").read_bytes()).decode()
    assert edits.splitlines() == [hit.text for hit in of("save")]
    frequencies = bz2.decompress((folder / "SquidDataIpFrequenciesDoNotPublish.csv.bz2").read_bytes()).decode()
    pages = Counter(hit.address for hit in HITS if hit.kind.mime == "text/html")
    assert set(re.findall(r"(?m)^\d.*", frequencies)) == {f"{n},{address}" for address, n in pages.items() if n > 1}
    yahoo = [hit.referer for hit in HITS if "yahoo" in hit.referer]
    assert f"{len(yahoo)} : {yahoo[0]}\n" in (folder / "SquidDataReferersDoNotPublish.txt").read_text()


def test_only_a_whole_day_is_ready_and_then_skipped_unless_forced(loaded, out, tmp_path):
    assert [path.parent.name for path in out.rglob("#Ready")] == ["2012-10-01"]
    run_export(loaded, tmp_path)
    methods = tmp_path / FOLDER / "public/SquidDataMethods.csv"
    methods.unlink()
    assert "skipped" in run_export(loaded, tmp_path)[0]
    assert not methods.exists()
    run_export(loaded, tmp_path, force=True)
    assert methods.read_text() == (out / FOLDER / "public/SquidDataMethods.csv").read_text()


def test_days_without_logs_are_an_error(loaded, tmp_path):
    with pytest.raises(FrAssetsError, match="No request log covers 2013-01-01"):
        run_export(loaded, tmp_path, date(2013, 1, 1))


def test_folder_of_a_day_without_logs_is_kept_and_named(loaded, tmp_path):
    (tmp_path / "2012-09/2012-09-29").mkdir(parents=True)
    said = run_export(loaded, tmp_path, date(2012, 9, 28), date(2012, 9, 30))
    [left] = [each for each in said if each.startswith("Left the folders of 2012-09-29 as they are")]
    assert "If you retracted their logs, delete those folders" in left
    assert (tmp_path / "2012-09/2012-09-29").exists()


def test_edits_log_keeps_no_agent(site):
    site.put("edits.tsv.log-20121002", [save(), save(agent=GOOGLEBOT)])
    site.run()
    assert site.rows("SELECT agent, crawler FROM requests ORDER BY line_number") == [("-", None), ("-", "Googlebot")]


def test_day_is_not_ready_while_a_file_is_missing_or_a_table_is_behind(site, tmp_path):
    out = tmp_path / "out"
    site.put("sampled-1000.log-20121001", [line(time="2012-09-30T07:00:00"), line(time="2012-10-01T06:00:00")])
    site.put("sampled-1000.log-20121003", [line(time="2012-10-02T07:00:00")])
    site.run()
    assert "do not span both midnights" in run_export(site, out)[0]
    site.put("sampled-1000.log-20121002", [line(time="2012-10-01T07:00:00"), line(time="2012-10-02T06:00:00")])
    site.run(selection=frozenset(each.key for each in (tables.REQUESTS, tables.PRIVATE_REQUESTS)))
    with pytest.raises(FrAssetsError, match="not up to date for 2012-10-01"):
        run_export(site, out)
    site.run()
    run_export(site, out)
    assert (out / FOLDER / "#Ready").exists()


def test_purge_takes_the_private_files_and_leaves_the_public_counts(site, tmp_path):
    out = tmp_path / "out"
    site.put(LOG, [save(), save(), line()])
    site.run()
    run_export(site, out)
    before = {path: path.read_bytes() for path in out.rglob("*.csv")}
    assert public(out, "CountriesSaves") == [["bot=Y", "wp:en", "--", "2"]]

    site.settings["retention_days"] = 0
    site.run(load=False, purge=True)
    site.run(redo=Days(DAY, DAY))
    assert site.rows("SELECT count(*) FROM private_requests") == [(0,)]
    said = " ".join(run_export(site, out, force=True))
    assert "Removed the private files of 2012-10-01" in said and "no private files" in said
    assert not list(out.rglob("*DoNotPublish*"))
    assert {path: path.read_bytes() for path in out.rglob("*.csv")} == before


def test_spellings_of_days():
    def days(text):
        return DayRange().convert(text, None, None)

    for text in ("2012/10/01-2012/10/07", "20121001-20121007", "2012-10-01-2012-10-07", "2012/10/1-2012/10/7"):
        assert days(text) == (DAY, date(2012, 10, 7))
    assert days("20121001") == (DAY, DAY)
    today = datetime.now(UTC).date()
    assert days("1-7") == days("-1-7") == days("7-1") == (today - timedelta(7), today - timedelta(1))
    for text in ("yesterday", "2012/13/01", "20121007-20121001", "201210", ""):
        with pytest.raises(click.BadParameter):
            days(text)
