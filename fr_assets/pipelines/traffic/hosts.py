"""What a host name says: which Wikimedia site it is, or which other site sent a reader."""

import re
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

# By second-level domain.
PROJECT_CODES = {
    "wikipedia": "wp",
    "wikibooks": "wb",
    "wiktionary": "wk",
    "wikinews": "wn",
    "wikiquote": "wq",
    "wikisource": "ws",
    "wikiversity": "wv",
    "wikivoyage": "wo",
    "wikidata": "wd",
    "wikimedia": "wm",
    "wikimediafoundation": "wmf",
    "mediawiki": "mw",
}
# The hosts under wikimedia.org that are wikis with readers. The others serve files, scripts and tools.
WIKIMEDIA_WIKIS = "commons meta species foundation incubator outreach quality strategy usability".split()
SPECIAL_CODES = {"upload": "xx", "commons": "wx", "meta": "wx", "species": "wx", "foundation": "wx"}
MOBILE_MARKS = {"m": "%", "mobile": "@", "wap": "*"}
# Projects that are one wiki. On the other domains, www is a portal.
WIKIS_AT_WWW = ("wikidata", "mediawiki", "wikimediafoundation", "wikisource")

WIKIMEDIA_HOST = re.compile(
    rf"(?:(?P<language>[a-z0-9-]{{1,40}})\.)??(?:(?P<mobile>m|mobile|wap|zero)\.)?"
    rf"(?P<project>{'|'.join(PROJECT_CODES)})\.(?:org|com)"
)
NATIONAL_PORTAL = re.compile(r"(?:www\.)?wikipedia\.([a-z]{2})")
HOST_NAME = re.compile(r"(?:[\w-]{1,63}\.){1,20}[^\W\d_][\w-]{1,62}")
ADDRESS = re.compile(r"\d+(?:\.\d+){3}|\[.*")
# Providers name their customers' machines by address, as in 203-0-113-9.dsl.example.net.
ADDRESS_IN_NAME = re.compile(r"\d{1,3}(?:[.-]\d{1,3}){3}")


class Site(NamedTuple):
    wiki: str = "other"
    project: str | None = None
    language: str | None = None
    is_mobile: bool = False
    is_wiki: bool = False


class Origin(NamedTuple):
    source: str
    origin: str
    suffix: str
    referer_site: str


def describe_site(host: str) -> Site:
    if portal := NATIONAL_PORTAL.fullmatch(host):
        return Site(f"wp:{portal[1]}", "wikipedia", portal[1])
    if not (match := WIKIMEDIA_HOST.fullmatch(host)):
        return Site()
    project, language, mobile = match["project"], match["language"] or "www", match["mobile"]
    code = PROJECT_CODES[project]
    if project == "wikimedia":
        is_wiki = language in WIKIMEDIA_WIKIS
        code = code if mobile else SPECIAL_CODES.get(language, code)
    else:
        is_wiki = project in WIKIS_AT_WWW if language == "www" else not language.startswith(("test", "donate", "query"))
    wiki = "other" if mobile == "zero" else f"{MOBILE_MARKS.get(mobile, '')}{code}:{language}"
    return Site(wiki, project, language, bool(mobile), is_wiki)


def describe_origin(host: str) -> Origin:
    """The host is `-` if there was no referer, and empty if that was no URL."""
    if host == "-":
        return Origin("external", "no referer", "", "-")
    if (site := describe_site(host)).project:
        return Origin("internal", site.wiki, "org", site.wiki)
    domain = _suffixes().privatesuffix(host) if HOST_NAME.fullmatch(host) else None
    if host == "localhost":
        label = host
    elif ADDRESS.fullmatch(host) or ADDRESS_IN_NAME.search(domain or ""):
        label = "ip address"
    elif not domain:
        label = "invalid origin"
    else:
        name, _, suffix = domain.partition(".")
        return Origin("external", name, f".{suffix}", domain if ADDRESS_IN_NAME.search(host) else host)
    return Origin("external", label, "", label)


@cache
def _suffixes() -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList

    # With the private section, each blog on a hosting service would be a site of its own.
    return PublicSuffixList(only_icann=True)
