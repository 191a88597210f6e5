"""One line in, and what `requests` or `rejected_lines` says of it."""

from datetime import datetime, timedelta

import pytest

from tests.site import Site
from tests.traffic.logs import FIREFOX, GOOGLEBOT, LOG, line, requests_by_line, save, spaced

EN = "http://en.wikipedia.org"
INDEX = f"{EN}/w/index.php"
UPLOAD = "http://upload.wikimedia.org/wikipedia/commons"
APP = "WikipediaApp/2.7 (Android 9; Phone)"
VIEW, NO_VIEW = {"is_view": True}, {"is_view": False}
UNSHIFTED = {"mime": "text/html", "origin": "yahoo", "browser": "Firefox", "is_view": True}
YAHOO = "http://search.yahoo.co.jp/search?p=a"

READ = {
    "tabs": (line(), {"event_time": datetime(2012, 10, 1, 12, 0, 0, 123000), "wiki": "wp:en", "country": "--", **VIEW}),
    "14 tab fields": (line().rsplit("\t", 2)[0], {"browser_version": "15.0", "engine": "Gecko 2010"}),
    "15 tab fields": (line().rsplit("\t", 1)[0], {"os": "Windows", "os_version": "7", "device": "desktop"}),
    "spaces": (spaced(referer=YAHOO), UNSHIFTED),
    "epoch time": (spaced(time="1349092800.066"), {"event_time": datetime(2012, 10, 1, 12, 0, 0, 66000)}),
    "time with an offset": (line(time="2012-10-01T14:00:00+02:00"), {"event_time": datetime(2012, 10, 1, 12)}),
    "negative sequence number": (line(sequence=-1510149917), {"sequence_number": -1510149917}),
    "space in the URL": (spaced(url=f"{EN}/wiki/Kevin Smith", referer=YAHOO), UNSHIFTED),
    "space in the URL, with tabs": (line(url=f"{EN}/wiki/Kevin Smith", referer=YAHOO), UNSHIFTED),
    "URL that holds what looks like fields": (spaced(url=f"{EN}/wiki/A - AC/DC and/or B", referer=YAHOO), UNSHIFTED),
    "space in the mime type": (spaced(mime="text/html; charset=utf-8", referer=YAHOO), UNSHIFTED),
    "spaces everywhere": (
        spaced(
            url=f"{EN}/wiki/A B", mime="text/html; charset=utf-8", referer=f"{YAHOO} b c",
            forwarded_for="10.0.0.1, 192.0.2.1", agent=FIREFOX.replace("%20", " "),
        ),
        UNSHIFTED | {"agent": FIREFOX.replace("%20", " ")},
    ),
    "agent that is not UTF-8": (line(agent="Caf%E9%20Browser"), {"agent": "Caf%E9 Browser"}),
    "agent with an e-mail": (line(agent="a.b@example.org http://example.org"), {"agent": ".. http://example.org"}),
    "agent with other addresses": (
        line(agent="Bot/1.9.0.1 (rv:1.9.0.1; ip:192.0.2.1; http://192.0.2.2/a; via 192.0.2.3)"),
        {"agent": "Bot/1.9.0.1 (rv:1.9.0.1; ip:..; http://../a; via ..)"},
    ),
    "agent that holds the address": (line(agent="Proxy for 203.0.113.7"), {"agent": "Proxy for .."}),
    "agent with IPv6 addresses": (
        line(agent="Bot (2001:db8::7,ip:2001:DB8:0:0:0:0:0:1; http://[2001:db8::]:80/ ::ffff:192.0.2.1 ::1)"),
        {"agent": "Bot (..,ip:..; http://[..]:80/ .. ..)"},
    ),
    "agent with other colons": (line(agent="LWP::Simple :: 12:30:59"), {"agent": "LWP::Simple :: 12:30:59"}),
    # Page views
    "not modified": (line(status="hit/304"), VIEW),
    "not found": (line(status="TCP_MISS/404"), NO_VIEW),
    "redirect": (line(status="TCP_MISS/301"), NO_VIEW),
    "not HTML": (line(mime="text/css"), NO_VIEW),
    "language variant": (line(url="http://zh.wikipedia.org/zh-tw/A"), VIEW),
    "title query": (line(url=f"{EN}/?title=A"), VIEW),
    "revision query": (line(url=f"{EN}/?oldid=7"), VIEW),
    "other path": (line(url=f"{EN}/robots.html"), NO_VIEW),
    "API": (line(url=f"{EN}/w/api.php?title=A"), NO_VIEW | {"service": "api"}),
    "edit form": (line(url=f"{INDEX}?title=A&amp;action=edit"), NO_VIEW | {"is_edit": True, "is_save": False}),
    "history": (line(url=f"{INDEX}?title=A&action=history"), VIEW),
    "special page": (line(url=f"{EN}/wiki/Special:BannerLoader"), NO_VIEW),
    "special page by title": (line(url=f"{INDEX}?title=Special%3AUserLogin&returnto=Special:Search"), NO_VIEW),
    "search": (line(url=f"{INDEX}?title=Special%3ASearch&search=a"), VIEW),
    "recent changes": (line(url=f"{EN}/wiki/Special:RecentChanges"), VIEW),
    "recent changes linked": (line(url=f"{EN}/wiki/Special:RecentChangesLinked/A"), NO_VIEW),
    "tagged special page": (line(url="http://de.wikipedia.org/wiki/Spezial:X", analytics="special=Log"), NO_VIEW),
    "portal": (line(url="http://www.wikipedia.org/wiki/A"), NO_VIEW | {"wiki": "wp:www"}),
    "foreign host": (line(url="http://en.wikipedia.org.example.com/wiki/A"), NO_VIEW | {"wiki": "other"}),
    "app": (
        line(url=f"{EN}/w/api.php?page=A", mime="application/json", agent=APP, analytics="a=b;pageview=1"),
        VIEW | {"access": "mobile", "device": "app"},
    ),
    "app as a browser": (line(agent=APP), {"browser": "Wikipedia app", "browser_version": "2.7", "os": "Android"}),
    "app on an iPad": (line(agent="WikipediaApp/7.4.3 (iPadOS 17.1; Tablet)"), {"browser": "Wikipedia app"}),
    "app without the tag": (line(url=f"{EN}/w/api.php?page=A", mime="application/json", agent=APP), NO_VIEW),
    "app that fetches an article": (line(agent=APP, analytics="ns=0"), NO_VIEW | {"wiki": "%wp:en"}),
    "app on a special page": (line(agent=APP, analytics="pageview=1;special=Log"), NO_VIEW),
    "app that fetches an image": (line(url=f"{UPLOAD}/a.png", agent=APP), {"wiki": "xx:upload", "access": "mobile"}),
    "old app for iOS": (line(agent="Wikipedia/5.0.1 CFNetwork/758"), {"access": "mobile"}),
    "browser with the app's tag": (line(url=f"{EN}/w/api.php", analytics="pageview=1"), NO_VIEW),
    "visual editor": (line(url=f"{EN}/wiki/A?veaction=editsource"), NO_VIEW | {"is_edit": False}),
    "title after another argument": (line(url=f"{EN}/?a=b&title=A"), NO_VIEW),
    "REST API": (line(url=f"{EN}/w/rest.php/v1/page/A/html", mime='text/html; profile="https://a/2.8"'), NO_VIEW),
    "article named like the API": (line(url=f"{EN}/wiki/Api.php"), VIEW),
    "page preview": (line(analytics="https=1;preview=1"), NO_VIEW),
    "other tags that end alike": (line(analytics="nodebug=1;xspecial=Log;notismobile=1"), VIEW | {"wiki": "wp:en"}),
    "function": (line(url="https://www.wikifunctions.org/view/fr/Z801", analytics="special=ViewObject"), VIEW),
    "events": (line(url="https://meta.wikimedia.org/wiki/Special:AllEvents"), VIEW),
    "tagged search": (line(url="http://de.wikipedia.org/wiki/Spezial:Suche", analytics="ns=-1; special=Search"), VIEW),
    "tagged mobile": (line(analytics="ismobile=1;https=1"), {"access": "mobile", "service": "mobile"}),
    "tagged not mobile": (line(analytics="ismobile=0"), {"access": "desktop", "wiki": "wp:en"}),
    "tagged mobile Commons": (
        line(url="https://commons.wikimedia.org/wiki/A", analytics="ismobile=1"), VIEW | {"wiki": "%wm:commons"},
    ),
    "ssl terminator": (line(server="ssl1002", status="-/200"), NO_VIEW | {"service": "https"}),
    "mobile page without a type": (line(url="http://en.m.wikipedia.org/wiki/A", mime="-"), VIEW),
    # Saves
    "save": (save(), {"is_save": True, "arguments": "action=submit&title=.."}),
    "mobile save": (save(url="http://en.m.wikipedia.org/w/index.php?action=submit&title=A"), {"is_save": True}),
    "talk page save": (save(url=f"{INDEX}?title=Talk:A&action=submit"), {"is_save": True}),
    "preview": (save(status="TCP_MISS/200"), {"is_save": False, "is_edit": True}),
    "login": (save(url=f"{INDEX}?title=A&action=submitlogin"), {"is_save": False, "is_edit": False}),
    "save at a terminator": (save(server="ssl3001", status="FAKE_CACHE_STATUS/302"), {"is_save": False}),
    # Bots
    "Googlebot": (
        line(agent=GOOGLEBOT, client="66.249.66.1"),
        {"crawler": "Googlebot", "google_range": "66.249.66", "origin": "google (by ip)"},
    ),
    "false Googlebot": (
        line(agent=GOOGLEBOT, client="66.249.96.1"),
        {"google_range": None, "origin": "google (by agent)"},
    ),
    "spider": (line(agent="ExampleSpider/1.0"), {"crawler": "ExampleSpider"}),
    "URL in the agent": (line(agent="Fetcher (https://example.org)"), {"crawler": "Fetcher"}),
    "CUBOT": (line(agent="Mozilla/5.0 (Linux; Android 9; CUBOT X19) Mobile"), {"crawler": None, "device": "mobile"}),
    "bsalsa": (line(agent="Mozilla/4.0 (Embedded Web Browser from: http://bsalsa.com/)"), {"crawler": None}),
    "no agent": (line(agent=""), {"crawler": "no agent", "agent": "-"}),
    "library": (line(agent="curl/8.5.0"), {"crawler": "curl"}),
    "library in a browser's agent": (line(agent="Mozilla/4.0 (compatible; MSIE 8.0; .NET CLR 2)"), {"crawler": None}),
    "e-mail as agent": (line(agent="ann@example.org Lister/1.0"), {"crawler": "Other", "agent": ".. Lister/1.0"}),
    "user page as agent": (line(agent="User:Plover"), {"crawler": "Other"}),
    "spider by ua-parser alone": (line(agent="Mozilla/5.0 (compatible; heritrix/3.4)"), {"crawler": "heritrix"}),
    "phone named bot": (line(agent="Mozilla/5.0 (Linux; U; Android 8.1; en-us; ID Bot 53) Mobile"), {"crawler": None}),
    "bot on a phone": (line(agent="Mozilla/5.0 (Linux; Android 9; K) (compatible; HeronBot)"), {"crawler": "HeronBot"}),
    "bot as a phone's model": (line(agent="Mozilla/5.0 (Linux; Android 9; HeronBot/1.0)"), {"crawler": "HeronBot"}),
    "tablet": (
        line(agent="Mozilla/5.0 (iPad; U; CPU OS 5_1 like Mac OS X; nl-nl) Mobile/9B176"),
        {"device": "tablet", "locale": "nl"},
    ),
    "WAP": (line(url="http://en.mobile.wikipedia.org/transcode.php?go=A&seg=2"), {"device": "wap", "wiki": "@wp:en"}),
    # Origins
    "mobile referer": (line(referer="https://de.m.wikipedia.org/wiki/A"), {"source": "internal", "origin": "%wp:de"}),
    "Google": (line(referer="http://www.Google.co.uk:80/?q=a"), {"origin": "google (by referer)", "suffix": ".co.uk"}),
    "no referer": (line(client="2001:db8::1"), {"origin": "no referer", "referer_site": "-"}),
    "address as referer": (line(referer="http://192.0.2.1/a"), {"origin": "ip address", "referer_site": "ip address"}),
    "IPv6 as referer": (line(referer="http://[2001:db8::1]/a"), {"referer_site": "ip address"}),
    "address in a referer's name": (
        line(referer="http://203-0-113-7.dsl.example.net/"),
        {"referer_site": "example.net"},
    ),
    "referer with a password": (line(referer="http://me:secret@example.org/"), {"referer_site": "example.org"}),
    "referer that is no URL": (line(referer="my diary"), {"referer_site": "invalid origin"}),
    # Files
    "thumbnail": (
        line(url=f"{UPLOAD}/thumb/a/ab/X.JPEG/239px-X.JPEG", mime="image/jpeg"),
        {"extension": "jp[e]g", "width_range": "220-239", "mime_class": "image", "wiki": "xx:upload"},
    ),
    "original": (
        line(url=f"{UPLOAD}/a/ab/Été.svg?x=1", mime="image/svg+xml"),
        {"width_range": "???", "upload_path": "wikipedia/commons/a/ab/été.svg", "mime_class": "other"},
    ),
    "article named like a script": (line(url=f"{EN}/wiki/Node.js"), {"extension": "none", "script": None}),
    "skin": (
        line(url=f"{EN}/skins-1.5/common/ajax.js?283"),
        {"skin": "skins-1.5/common/ajax.js?283", "script": "ajax.js"},
    ),
    "arguments": (
        line(url=f"{INDEX}?title=Secret&redlink=1&action=raw&empty=&word&203.0.113.7&gen=a1"),
        {"arguments": "..&..&action=raw&empty=&gen=..&redlink=1&title=.."},
    ),
}  # fmt: skip
PROGRAMS = {
    "axios/1.6.0": "axios", "node-fetch": "node-fetch", "node": "node", "Dart/3.2 (dart:io)": "Dart",
    "PostmanRuntime/7.36.0": "PostmanRuntime", "Go-http-client/1.1": "Go-http-client", "Deno/2.1": "Deno",
    "Mozilla/5.0 (X11; Linux x86_64) HeadlessChrome/120.0.0.0 Safari/537.36": "HeadlessChrome",
    "MyTool/1.0 (jane@example.org)": "MyTool",
}  # fmt: skip
READ |= {agent: (line(agent=agent), {"crawler": name}) for agent, name in PROGRAMS.items()}
CODES = {
    "en.m.wikipedia.org": "%wp:en", "en.wap.wikipedia.org": "*wp:en", "en.zero.wikipedia.org": "%wp:en",
    "commons.wikimedia.org": "wx:commons", "commons.m.wikimedia.org": "%wm:commons", "bits.wikimedia.org": "wm:bits",
    "www.wikipedia.de": "wp:de", "wikipedia.com": "wp:www", "wikimediafoundation.org": "wmf:www",
    "www.mediawiki.org": "mw:www", "www.wikidata.org": "wd:www", "m.wikidata.org": "%wd:www",
    "de.wikivoyage.org": "wo:de", "FR.Wiktionary.org:80": "wk:fr", "zh-min-nan.wikibooks.org": "wb:zh-min-nan",
}  # fmt: skip
READ |= {host: (line(url=f"https://{host}/wiki/A"), {"wiki": code}) for host, code in CODES.items()}
COUNTED = """
    simple.wikipedia.org be-tarask.wikipedia.org tok.m.wikiquote.org en.zero.m.wikipedia.org test2.wikipedia.org
    wikisource.org beta.wikiversity.org m.wikifunctions.org wikimania.wikimedia.org nyc.wikimedia.org pl.m.wikimedia.org
    fr.wikipedia.org. foo.wikipedia.org
"""
NOT_COUNTED = """
    25.wikipedia.org arbcom-de.wikipedia.org sysop-it.wikipedia.org donate.wikipedia.org m.wikipedia.org
    test.wikidata.org query.wikidata.org doc.wikimedia.org api.wikimedia.org office.wikimedia.org www.wikimedia.org
    wikimania2018.wikimedia.org login.wikimedia.org en.wikipedia.com foobar.wikipedia.org
"""
for hosts, verdict in ((COUNTED, VIEW), (NOT_COUNTED, NO_VIEW)):
    READ |= {f"view of {host}": (line(url=f"https://{host}/wiki/A"), verdict) for host in hosts.split()}
CLASSES = {
    "-": ("none", "no referer"),
    "https://de.wikipedia.org/wiki/A": ("internal", "wp:de"),
    "https://www.wikifunctions.org/": ("internal", "wf:www"),
    "https://www.google.com.br/": ("search", "google.com.br"),
    "https://fr.search.yahoo.com/": ("search", "yahoo.com"),
    "https://suche.example.de/": ("search", "example.de"),
    "https://translate.googleusercontent.com/t?hl=fi&prev=search": ("search", "googleusercontent.com"),
    "https://translate.googleusercontent.com/t?hl=fi": ("other", "googleusercontent.com"),
    "https://news.yahoo.com/": ("other", "yahoo.com"),
    "https://mail.google.com/": ("other", "google.com"),
    "https://research.example.edu/": ("other", "example.edu"),
    "https://google.example.org/?bing.com": ("other", "example.org"),
    "https://box.com/": ("other", "box.com"),
    "https://l.facebook.com/": ("social media", "facebook.com"),
    "https://old.reddit.com:443/r/a": ("social media", "reddit.com"),
    "https://gemini.google.com/": ("AI assistant", "google.com"),
    "https://www.perplexity.ai/search/a": ("AI assistant", "perplexity.ai"),
    "http://192.0.2.1/": ("other", "ip address"),
    "google.com": ("other", "invalid origin"),
    "android-app://com.google.android.googlequicksearchbox/https/www.google.com": ("search", "google.com"),
    "android-app://com.google.android.gm/": ("other", "google.com"),
    "android-app://com.google.android.apps.messaging/": ("other", "google.com"),
    "android-app://com.google.android.apps.searchlite/": ("search", "google.com"),
    "android-app://ru.yandex.taxi/": ("other", "yandex.ru"),
    "android-app://com.duckduckgo.mobile.android/": ("search", "duckduckgo.com"),
    "https://www.rakuten.co.jp/": ("search", "rakuten.co.jp"),
    "android-app://org.telegram.messenger/": ("social media", "telegram.org"),
    "android-app://m.facebook.com": ("social media", "facebook.com"),
    "android-app://com.openai.chatgpt/": ("AI assistant", "chatgpt.com"),
    "android-app://uk.co.Example.reader/": ("other", "example.co.uk"),
    "android-app://org.wikipedia/": ("internal", "wp:www"),
    "ios-app://com.google.GoogleMobile": ("search", "google.com"),
    "ios-app://284882215/fb/a": ("social media", "facebook.com"),
    "ios-app://12345/a/b": ("other", "unknown app"),
    "android-app://": ("other", "unknown app"),
}  # fmt: skip

REJECTED = {
    "a b c": "line has fewer than 14 fields",
    line().rsplit("\t", 3)[0]: "line has fewer than 14 fields",
    line() + "\tx": "line has more than 16 fields",
    spaced(url=f"{EN}/wiki/A B").rsplit(" ", 1)[
        0
    ]: "no peer, mime type, referer, X-Forwarded-For and agent follow the URL",
    line(server="=1+1"): "server is not a host name",
    line(sequence="1.5"): "sequence number is not a whole number",
    line(status="TCP_MISS/50"): "status does not end in an HTTP status code",
    line(method="G,T"): "method is not a word",
    line(url=""): "URL is missing",
    line(time="2012-13-01T00:00:00"): "time is missing or not a usable time",
    line(time="1999-01-01T00:00:00"): "time is before 2007-01-01",
    line(time="9999999999.9"): "time is over a day in the future",
}


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("rules"))
    site.put(LOG, [*(text for text, _ in READ.values()), *REJECTED])
    site.run()
    return requests_by_line(site), dict(site.rows("SELECT line, reason FROM rejected_lines"))


@pytest.mark.parametrize("case", READ)
def test_line_is_read(loaded, case):
    row, expected = loaded[0][list(READ).index(case) + 1], READ[case][1]
    assert {name: row[name] for name in expected} == expected


def test_bad_lines_are_rejected_with_their_reasons(loaded):
    assert loaded[1] == REJECTED


def test_referers_have_a_class_and_a_site(site):
    # A day for each, so that the daily table keeps them apart.
    times = (datetime(2012, 8, 1, 12) + timedelta(days=n) for n in range(len(CLASSES)))
    site.put(LOG, [line(referer=each, time=time.isoformat()) for time, each in zip(times, CLASSES, strict=True)])
    site.run(selection=frozenset({"requests", "traffic_origins_daily"}))
    found = site.rows("SELECT referer_class, origin_site FROM traffic_origins_daily ORDER BY day")
    assert dict(zip(CLASSES, found, strict=True)) == CLASSES


def test_requests_hold_no_address_title_or_whole_referer(loaded):
    text = str(loaded[0]).lower()
    assert not [each for each in ("203.0.113", "203-0-113", "192.0.2", "2001:db8", "secret", "?p=a") if each in text]
