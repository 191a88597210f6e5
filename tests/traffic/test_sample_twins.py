"""Made-up lines with the oddities of Wikimedia's sample logs, for where those cannot be had."""

from datetime import datetime

import pytest

from tests.site import Site
from tests.traffic.logs import line, spaced

WIKI = "http://nl.wikipedia.org/wiki"
OLD_IE = "Mozilla/4.0%20(compatible;%20MSIE%206.0;%20Windows%20NT%205.1;%20Plover%202)"
TERMINATOR = {"server": "ssl9001", "duration": "0.317", "client": "0.0.0.0", "status": "FAKE_CACHE_STATUS/301"}
TERMINATOR |= {"peer": "NONE/wikipedia", "mime": "-", "agent": "tunebox/3.1b", "accept_language": "nl,en;q=0.4"}

SPACED = {
    "URL of a scheme alone": (
        spaced(url="http:", status="TCP_MISS/500", peer="CARP/192.0.2.54", referer=f"{WIKI}/Kievit?a=b%3Dc+d"),
        {"wiki": "other", "origin": "wp:nl", "mime": "text/html", "is_view": False},
    ),
    "parent peer and a dollar sign": (
        spaced(url=f"{WIKI}/Help:$prijs", status="TCP_MISS/504", peer="ANY_PARENT/192.0.2.42"),
        {"wiki": "wp:nl", "status": "TCP_MISS/504", "mime": "text/html", "is_view": False},
    ),
    "request that a terminator could not parse": (
        "ssl9001 77 2011-11-05T06:07:08.009 0.000 2001:db8::beef FAKE_CACHE_STATUS/400 0 - "
        "http://sandbox.wikimedia.org- NONE/- - - - -",
        {"method": "-", "mime": "-", "agent": "-", "wiki": "other", "origin": "no referer", "is_view": False},
    ),
    # 1,170,000,000 s are 13,541 days and 16 hours.
    "years older than its file, from loopback": (
        spaced(time="1170000000.250", client="127.0.0.9", status="TCP_MEM_HIT/200", agent=OLD_IE),
        {"event_time": datetime(2007, 1, 28, 16, 0, 0, 250_000), "browser": "IE", "country": "--", "is_view": True},
    ),
    "referer with another URL in its query": (
        spaced(referer="http://www.wikibooks.org/url?q=a%20b&url=http%3A%2F%2Fnl.wikipedia.org%2Fwiki%2FGrutto"),
        {"origin": "wb:www", "is_view": True},
    ),
}
TITLES = [
    r"Overleg:Caf\xC3\xA9 de Kr\xC3\xB6\xC3\xA9/Oud archief",
    "Regen - De Tweede Ronde (Live) (CD2 of 9)_(album)",
    "Ends in a space ",
    "Special:Bijdragen/Piet77 q q x 3",
    "Sjabloon:Kaart/2031-04-7 (nl)",
    r"Zo\xC3\xAB</b></td></tr></div><a href=",
    "'s Ochtends d'r op uit",
]
# The agent as logged, as stored, and whether it is a bot's.
AGENTS = [
    ('"Mozilla/5.0%20(X11;%20Plover)"', '"Mozilla/5.0 (X11; Plover)"', False),
    ("%22%22", '""', False),
    ("**", "**", False),
    ("7", "7", False),
    (";;", ";;", False),
    ("%25C3%25A9cran/1.2", "%C3%A9cran/1.2", False),
    ("%D0%A7%D0%B8%D0%B1%D0%B8%D1%81/4", "Чибис/4", False),
    # The fixture writes this one in Latin-1, so its file is not UTF-8.
    ("Pl\xcever%20(240*400)", "Pl\ufffdver (240*400)", False),
    ("%96Plover/2", "%96Plover/2", False),
    (f"Plover/2%20(token={'Zm9v' * 130})", f"Plover/2 (token={'Zm9v' * 130})", False),
    ("Plover%20(WB%20from:%20http://www.bsalsa.com/)", "Plover (WB from: http://www.bsalsa.com/)", False),
    ("Heronspider+(+about)", "Heronspider+(+about)", True),
    ("Heron/2+(+http://heron.example)%AE", "Heron/2+(+http://heron.example)%AE", True),
    ("Feeds;%20(+http://feeds.example;%203%20readers)", "Feeds; (+http://feeds.example; 3 readers)", True),
    ("Heron::Bot%200.4", "Heron::Bot 0.4", True),
    ("TagParser/0.3", "TagParser/0.3", True),
    ("heronCRAWLER", "heronCRAWLER", True),
]
ANDROID = "Mozilla/5.0%20(Linux;%20U;%20Android%202.3.9;%20nl-nl;%20Plover%20Build/ZZ1)"
CLIENTS = {
    f"{ANDROID}%20Mobile%20Safari/533.1": {"os": "Android", "device": "mobile"},
    f"{ANDROID}%20Safari/533.1": {"os": "Android", "device": "tablet"},
    "Dalvik/1.4.9%20(Linux;%20U;%20Android%202.3.9;%20Plover)": {"os": "Android", "device": "app"},
    "Plover/3.0%20CFNetwork/500.1%20Darwin/11.9.0": {"device": "app"},
    "Plover-P1/V2%20Profile/MIDP-2.0%20Configuration/CLDC-1.0": {"device": "mobile"},
    "Mozilla/4.0%20(compatible;%20MSIE%208.0;%20Plover%0A%09%09Bar)": {"browser": "IE", "crawler": None},
}
ORIGINS = {
    "": "no referer",
    "nl.wikipedia.org": "invalid origin",
    "plover-heron": "invalid origin",
    "http://net": "invalid origin",
    "http://nl.wikibooks..org": "invalid origin",
    "https:/x/nl.wikipedia.org": "invalid origin",
    "*shop.example.com/items*": "invalid origin",
    "198.51.100.4": "invalid origin",
    f"http://{'far.' * 70}example.com/": "invalid origin",
    "http://'x'.join(1+2)+(load'y' Z.z('a.example.com'))": "invalid origin",
    "https://nl.wikipedia.org/wiki/bing.com": "wp:nl",
    "https://nl.wikinews.org": "wn:nl",
    "http://nl.wikiquote.org": "wq:nl",
    "http://nl.wikisource.org": "ws:nl",
    "http://nl.wikiversity.org": "wv:nl",
    "http://www.example.com?from=google.nl": "example",
    "https://google.example.net/": "example",
    "https://plovergoogle.com": "plovergoogle",
    "https://cn.bing.com:443/google.nl?x=": "bing",
    "https://nl.search.yahoo.com/search;_a=b;_c=d?p=kievit": "yahoo",
    "https://m.baidu.com/s?word=": "baidu",
    "https://music.youtube.com": "youtube",
}
FILES = {
    "sampled-1000.log-20121001": [text for text, _ in SPACED.values()],
    "sampled-1000.tab.log-20121002": [line(url=f"{WIKI}/{title}", **TERMINATOR) for title in TITLES],
    "sampled-1000.log-20121003": [spaced(url=f"{WIKI}/{title}", **TERMINATOR) for title in TITLES],
    "sampled-1000.tsv.log-20121004": [line(agent=agent) for agent, *_ in AGENTS],
    "sampled-1000.tsv.log-20121005": [line(agent=agent) for agent in CLIENTS],
    "sampled-1000.tsv.log-20121006": [line(referer=referer) for referer in ORIGINS],
}


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("twins"))
    for name, lines in FILES.items():
        site.put(name, "".join(f"{text}\n" for text in lines).encode("latin-1"))
    site.run(selection=frozenset({"requests", "rejected_lines"}))
    return site


def rows_of(site, day):
    query = f"SELECT requests FROM requests WHERE filename LIKE '%-201210{day:02}' ORDER BY line_number"
    return [row for (row,) in site.rows(query)]


def assert_columns(rows, expected):
    assert [{name: row[name] for name in each} for row, each in zip(rows, expected, strict=True)] == expected


def test_every_line_is_read(loaded):
    counts = {each["filename"]: (each["lines"], each["consumed"]) for each in loaded.status()["files"]}
    assert counts == {name: (len(lines), len(lines)) for name, lines in FILES.items()}


def test_odd_space_separated_lines(loaded):
    assert_columns(rows_of(loaded, 1), [expected for _, expected in SPACED.values()])


@pytest.mark.parametrize("day", [2, 3], ids=["tabs", "spaces"])
def test_a_terminators_raw_title_shifts_no_field(loaded, day):
    expected = {name: TERMINATOR[name] for name in ("server", "status", "mime", "agent")}
    assert_columns(rows_of(loaded, day), [expected | {"origin": "no referer", "is_view": False}] * len(TITLES))


def test_agents_are_decoded_once_and_bots_are_told_by_their_words(loaded):
    assert [(row["agent"], row["crawler"] is not None) for row in rows_of(loaded, 4)] == [each[1:] for each in AGENTS]


def test_old_phones_and_apps(loaded):
    assert_columns(rows_of(loaded, 5), list(CLIENTS.values()))


def test_only_a_referers_host_decides_its_origin(loaded):
    assert dict(zip(ORIGINS, (row["origin"] for row in rows_of(loaded, 6)), strict=True)) == ORIGINS
