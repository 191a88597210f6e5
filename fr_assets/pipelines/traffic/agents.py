"""What a user agent says about the client, and whether that is a bot."""

import re
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ua_parser.regex import Resolver

# Real agents are a few hundred characters long, and the time to match one grows with its length.
MAX_LENGTH = 1000

APP = re.compile(r"WikipediaApp|WikipediaMobile|WiktionaryMobile|CFNetwork|Dalvik")
WIKIPEDIA_APP = re.compile(r"WikipediaApp(?:/(\d{1,4})(?:\.(\d{1,4}))?)?")
TABLET = re.compile(r"iPad|Tablet(?! PC)|Kindle|Silk/|PlayBook|TouchPad")
PHONE = re.compile(r"Mobi|Opera Mini|iPhone|iPod|MIDP|J2ME|Symbian|BlackBerry|Windows (Phone|CE)|DoCoMo|UP\.Browser")
ENGINE = re.compile(r"\b(AppleWebKit|Gecko|Trident|Presto|KHTML)/(\d{1,4})")
# "wv" in that place marks Android's web view.
LOCALE = re.compile(r"[;(] ?(?!wv)([a-z]{2})(?:[-_][A-Za-z]{2})?[;)]")
BOT_NAME = re.compile(r"(?i)(?<![\w./@-])[\w-]*(?:bot|crawler|parser|spider)[\w-]*")
# Names are published however rare they are, so one stops short of a user's page.
NAME_ENDS = re.compile(r"(?i)[/ (]|user(?:_talk)?:")

# In lower case. The lists hold the facts of Wikimedia's spider rule (Webrequest.java in analytics-refinery-source), and
# more HTTP libraries and tools, which docs/traffic.md names. These words may be anywhere in the agent.
SPIDER_WORDS = (
    *("bot", "crawler", "parser", "spider"),
    *("headlesschrome", "phantomjs"),
    *("http", "powershell", "python-requests", "python-urllib"),
    *("appengine", "appledictionaryservice", "facebook", "rockpeaks", "wordpress", "yahoo"),
    # Monitors and scanners, which on a small site can outnumber its readers.
    *("uptime", "zabbix", "monit/", "healthcheck", "kube-probe", "pingdom", "statuscake", "prometheus", "nagios"),
    *("blackbox", "censys", "expanse", "masscan", "nikto", "nmap", "nuclei", "sqlmap", "zgrab"),
)
# These only at its start, since browsers name some of them too.
LIBRARIES = """
    .net apache axios bun/ curl dart/ deno/ faraday go-resty got/ insomnia jakarta java/ ktor libcurl libwww lwp node
    php/ postman pycurl python reqwest rest-client restsharp ruby scrapy twisted undici wget zend
"""
SERVICES = """
    admantx com.eusoft find-link fsresearchit inaturalist lagotto livedoor magnus mediawiki meetingroomapp mld peggo
    projectplan9 recuweb wikidemo
"""
SPIDER_STARTS = (
    *LIBRARIES.split(),
    *SERVICES.split(),
    *("blackboard safeassign", "damn small xss", "goo wikipedia", "j. river", "microsoft monitoring"),
    # Wikimedia asks the authors of bots to say where they can be reached.
    *("github", "tools.wmflabs.org", "user:", "user_talk:"),
)
EMAIL = re.compile(r"[^\s@]@[\w.-]+\.[a-z]{2}")
# People's software that the rule would catch: an embedded browser, and phones such as CUBOT and "M bot 51".
HARMLESS = re.compile(r"(?i)cubot|https?://(?:www\.)?bsalsa\.com")
PHONE_MODEL = re.compile(r"(?<=; )Android[ \d.]*;[^()]*")
BOT_IN_MODEL = re.compile(r"(?i)bot(?![\w-]*/)")


class Client(NamedTuple):
    device: str
    browser: str
    browser_version: str | None
    engine: str | None
    os: str
    os_version: str | None
    locale: str | None
    # The name to report if the agent is a bot.
    bot_name: str


def is_spider(agent: str) -> bool:
    """The agent is `-` if none was sent, which no browser does."""
    from ua_parser import Device, Domain

    agent = PHONE_MODEL.sub(lambda model: BOT_IN_MODEL.sub("", model[0]), HARMLESS.sub("", agent[:MAX_LENGTH]))
    text = agent.lower()
    return (
        text == "-"
        or any(word in text for word in SPIDER_WORDS)
        or text.startswith(SPIDER_STARTS)
        or bool(EMAIL.search(text))
        or (_resolver()(agent, Domain.DEVICE).device or Device()).family == "Spider"
    )


def describe_agent(agent: str) -> Client:
    from ua_parser import OS, Device, Domain, UserAgent

    agent = agent[:MAX_LENGTH]
    result = _resolver()(agent, Domain.USER_AGENT | Domain.OS)
    browser, system = result.user_agent or UserAgent(), result.os or OS()
    if app := WIKIPEDIA_APP.search(agent):
        browser = UserAgent("Wikipedia app", *app.groups())
    engine, locale, named = ENGINE.search(agent), LOCALE.search(agent), BOT_NAME.search(agent)
    bot_name = browser.family
    if bot_name == "Other" or (named and (_resolver()(agent, Domain.DEVICE).device or Device()).family != "Spider"):
        bot_name = named[0] if named else NAME_ENDS.split(agent)[0].strip(".") or "Other"
    return Client(
        device=_device(agent, system.family),
        browser=browser.family,
        browser_version=_version(browser.major, browser.minor),
        engine=" ".join(engine.groups()) if engine else None,
        os=system.family,
        os_version=_version(system.major, system.minor),
        locale=locale[1] if locale else None,
        bot_name="no agent" if agent == "-" else bot_name,
    )


@cache
def _resolver() -> "Resolver":
    """Without the library's cache, which costs as much as the matching and would never see an agent twice."""
    from ua_parser import load_lazy_builtins
    from ua_parser.regex import Resolver

    return Resolver(load_lazy_builtins())


def _device(agent: str, system: str) -> str:
    if APP.search(agent):
        return "app"
    if TABLET.search(agent):
        return "tablet"
    if PHONE.search(agent) or system == "iOS":
        return "mobile"
    # Android's browsers say "Mobile" on phones only.
    return "tablet" if system == "Android" else "desktop"


def _version(*parts: str | None) -> str | None:
    return ".".join(filter(None, parts)) or None
