"""Which Wikimedia site a host is, and whether its pages count as views."""

import re
from typing import NamedTuple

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
    "wikifunctions": "wf",
    "wikimedia": "wm",
    "wikimediafoundation": "wmf",
    "mediawiki": "mw",
}
SPECIAL_CODES = {"upload": "xx", "commons": "wx", "meta": "wx", "species": "wx", "foundation": "wx"}
MOBILE_MARKS = {"m": "%", "zero": "%", "mobile": "@", "wap": "*"}

# The subdomains of a project with a wiki for each language: a language code, or one of a few names.
EDITION = r"[a-z]{2,3}(?:-[a-z]+)*|simple|beta|nostalgia|abstract|thankyou|test2?"
# Under wikimedia.org, the content wikis have names, and the chapters' wikis have codes of two or three letters.
WIKIMEDIA_WIKI = r"commons|meta|species|foundation|incubator|outreach|strategy|usability|advisory|wikimania|wikitech"
CHAPTER = r"[a-z]{2,3}"
# These look like such codes, but are portals or tools.
NO_CODES = ("www", "api", "doc", "git", "irc", "svn")
SINGLE_WIKIS = ("wikidata", "wikifunctions", "mediawiki", "wikimediafoundation")

WIKIMEDIA_HOST = re.compile(
    rf"(?:(?P<language>[a-z0-9-]{{1,40}})\.)??(?:(?P<mobile>{'|'.join(MOBILE_MARKS)})\.){{0,2}}"
    rf"(?P<project>{'|'.join(PROJECT_CODES)})\.(?P<top>org|com)"
)
NATIONAL_PORTAL = re.compile(r"(?:www\.)?wikipedia\.([a-z]{2})")


class Site(NamedTuple):
    wiki: str = "other"
    # The code for a request that is mobile by its tag or its app, whatever its host.
    mobile_wiki: str = "other"
    project: str | None = None
    language: str | None = None
    is_mobile_host: bool = False
    is_counted: bool = False


def describe_site(host: str) -> Site:
    if portal := NATIONAL_PORTAL.fullmatch(host):
        return Site(f"wp:{portal[1]}", f"wp:{portal[1]}", "wikipedia", portal[1])
    if not (match := WIKIMEDIA_HOST.fullmatch(host)):
        return Site()
    project, language, mobile = match["project"], match["language"] or "www", match["mobile"]
    counted = match["top"] == "org" and is_counted(project, language)
    code = PROJECT_CODES[project]
    mobile_wiki = f"{MOBILE_MARKS[mobile or 'm']}{code}:{language}"
    desktop_wiki = f"{SPECIAL_CODES.get(language, code) if project == 'wikimedia' else code}:{language}"
    wiki = mobile_wiki if mobile else desktop_wiki
    return Site(wiki, mobile_wiki if counted else wiki, project, language, bool(mobile), counted)


def is_counted(project: str, subdomain: str) -> bool:
    """Which hosts have page views. Wikimedia keeps a list; a rule also covers the wikis that are yet to open."""
    if project in SINGLE_WIKIS:
        return not subdomain.startswith(("test", "query"))
    if subdomain in NO_CODES:
        return (project, subdomain) == ("wikisource", "www")
    return bool(re.fullmatch(f"{WIKIMEDIA_WIKI}|{CHAPTER}" if project == "wikimedia" else EDITION, subdomain))
