"""What a referer says: which site or app sent a reader, and what kind of site that is."""

import re
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from fr_assets.pipelines.traffic.hosts import PROJECT_CODES, describe_site

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

# A name covers its subdomains, the longest name wins, and * is any public suffix.
SITES = {
    "search": """
        google.* bing.com duckduckgo.com search.yahoo.* yandex.* ya.ru baidu.com ecosia.* qwant.* startpage.*
        ixquick.* kagi.com ask.com lilo.* seznam.* coccoc.com sogou.com so.com sm.cn mojeek.com go.mail.ru
        docomo.ne.jp presearch.* rakuten.*
    """,
    "social media": """
        facebook.com fb.com fb.me messenger.com instagram.com cdninstagram.com ig.me threads.com threads.net
        whatsapp.com x.com twitter.com twimg.com t.co bsky.app mastodon.social linkedin.com lnkd.in reddit.com redd.it
        youtube.com youtu.be tiktok.com twitch.tv snapchat.com pinterest.* pin.it tumblr.com t.me telegram.org
        telegram.me discord.com discordapp.com line.me vk.com ok.ru weibo.com weibo.cn zhihu.com tieba.baidu.com
        quora.com medium.com ycombinator.com github.com stackoverflow.com stackexchange.com askubuntu.com superuser.com
        serverfault.com mathoverflow.net coursera.org steam.com steamcommunity.com plus.google.com
    """,
    "AI assistant": """
        chatgpt.com chat.openai.com claude.ai gemini.google.com bard.google.com notebooklm.google.com deepmind.google
        copilot.microsoft.com copilot.com perplexity.ai grok.com meta.ai deepseek.com chat.mistral.ai poe.com you.com
        phind.com duck.ai chat.qwen.ai kimi.com doubao.com
    """,
    # The search companies' services where people follow a link that they did not search for.
    "other": """
        mail.google.* docs.google.* drive.google.* sites.google.* groups.google.* calendar.google.* classroom.google.*
        accounts.google.* keep.google.* chat.google.* meet.google.* mail.yandex.* email.seznam.cz baike.baidu.com
    """,
    "internal": " ".join(f"{project}.org" for project in PROJECT_CODES),
}
CLASS_OF = {site: kind for kind, sites in SITES.items() for site in sites.split()}
# Most of the smaller search engines say so in their host's name.
SEARCH_IN_NAME = re.compile(r"(?<!re)search|securesearch|suche")
# These make apps of every kind, so that only an app's id tells whether it is for searching.
PORTALS = ("baidu", "docomo", "google", "rakuten", "seznam", "sogou", "yandex")
SEARCH_APP = re.compile(r"search|browser|googlemobile")

# The apps whose id is not their site's name backwards. Those of iOS are numbers.
APP_SITES = {
    "com.google.android.gm": "mail.google.com",
    "com.google.android.apps.docs": "docs.google.com",
    "com.google.android.apps.bard": "gemini.google.com",
    "com.google.android.youtube": "youtube.com",
    "com.microsoft.bing": "bing.com",
    "com.openai.chatgpt": "chatgpt.com",
    "com.anthropic.claude": "claude.ai",
    "ai.x.grok": "grok.com",
    "com.zhiliaoapp.musically": "tiktok.com",
    "com.instagram.barcelona": "threads.com",
    "com.vkontakte.android": "vk.com",
    "jp.naver.line.android": "line.me",
    "jp.co.yahoo.android.yjtop": "search.yahoo.co.jp",
    "com.nhn.android.search": "search.naver.com",
    "xyz.blueskyweb.app": "bsky.app",
    "org.wikipedia.beta": "wikipedia.org",
    "284815942": "google.com",
    "284882215": "facebook.com",
    "324715238": "wikipedia.org",
    "333903271": "x.com",
    "389801252": "instagram.com",
    "544007664": "youtube.com",
    "1064216828": "reddit.com",
    "6448311069": "chatgpt.com",
}

HOST_NAME = re.compile(r"(?:[\w-]{1,63}\.){1,20}[^\W\d_][\w-]{1,62}")
ADDRESS = re.compile(r"\d+(?:\.\d+){3}|\[.*")
# Providers name their customers' machines by address, as in 203-0-113-9.dsl.example.net.
ADDRESS_IN_NAME = re.compile(r"\d{1,3}(?:[.-]\d{1,3}){3}")


class Origin(NamedTuple):
    source: str
    origin: str
    suffix: str
    referer_site: str
    referer_class: str


def describe_origin(host: str) -> Origin:
    """The host is `-` if there was no referer, and empty if that was no URL."""
    if host == "-":
        return Origin("external", "no referer", "", "-", "none")
    if (site := describe_site(host)).project:
        return Origin("internal", site.wiki, "org", site.wiki, "internal")
    return describe_outside_origin(host)


def describe_outside_origin(host: str) -> Origin:
    domain = _suffixes().privatesuffix(host) if HOST_NAME.fullmatch(host) else None
    if host == "localhost":
        return _labelled(host)
    if ADDRESS.fullmatch(host) or ADDRESS_IN_NAME.search(domain or ""):
        return _labelled("ip address")
    if not domain:
        return _labelled("invalid origin")
    name, _, suffix = domain.partition(".")
    return Origin(
        "external", name, f".{suffix}", domain if ADDRESS_IN_NAME.search(host) else host, _class(host, suffix)
    )


def describe_app(app: str) -> Origin:
    """An app counts as its maker's site: com.reddit.frontpage as frontpage.reddit.com."""
    labels = app.split(".")
    if app in APP_SITES:
        return describe_origin(APP_SITES[app])
    if len(labels) == 1:
        return _labelled("unknown app")
    # Some apps give their site's name as it is.
    is_backwards = _suffixes().is_public(labels[0], accept_unknown=False) and labels[-1] not in ("com", "org", "net")
    if not is_backwards:
        return describe_origin(app)
    origin = describe_origin(".".join(reversed(labels)))
    if origin.referer_class == "search" and origin.origin in PORTALS and not SEARCH_APP.search(app):
        return origin._replace(referer_class="other")
    return origin


def _labelled(label: str) -> Origin:
    return Origin("external", label, "", label, "other")


def _class(host: str, suffix: str) -> str:
    labels = host.removesuffix(f".{suffix}").split(".")
    names = (".".join([*labels[start:], ending]) for start in range(len(labels)) for ending in (suffix, "*"))
    listed = next((CLASS_OF[name] for name in names if name in CLASS_OF), None)
    return listed or ("search" if SEARCH_IN_NAME.search(host) else "other")


@cache
def _suffixes() -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList

    # With the private section, each blog on a hosting service would be a site of its own.
    return PublicSuffixList(only_icann=True)
