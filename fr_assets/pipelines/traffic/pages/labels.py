"""How the traffic pages name projects and languages."""

from fr_assets.text import formats

PROJECTS = {"mediawiki": "MediaWiki", "wikimediafoundation": "Wikimedia Foundation"}
# In place of a language, for a wiki such as Wikidata that has no editions.
NO_LANGUAGE = "www"


def project(name: str) -> str:
    """An own site keeps its host's name."""
    return name if "." in name else PROJECTS.get(name.lower()) or formats.words(name)


def language(code: str) -> str:
    return "Multilingual" if code.lower() == NO_LANGUAGE else formats.language(code)
