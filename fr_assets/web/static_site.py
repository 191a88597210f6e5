"""Writes the public pages as static files, which work with any web server or from disk."""

import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path

from fr_assets.catalog.catalog import Catalog
from fr_assets.home import Home
from fr_assets.resources.sql import fingerprint
from fr_assets.web.filters import open_view
from fr_assets.web.page import Choice, Page
from fr_assets.web.render import STATIC, Addresses, Renderer
from fr_assets.web.vega import vega_bundle


class FileAddresses(Addresses):
    """Gives each combination of the link-style filters its own file name."""

    live = False

    def __init__(self, variants: Mapping[str, Sequence[Mapping[str, str]]]) -> None:
        self._defaults = {name: of_page[0] for name, of_page in variants.items()}

    def page(self, name: str, values: Mapping[str, object]) -> str:
        stem = self._stem(name, values)
        return "index.html" if stem == next(iter(self._defaults)) else f"{stem}.html"

    def download(self, page: str, section: str, values: Mapping[str, object]) -> str:
        return f"csv/{self._stem(page, values)}.{section}.csv"

    def _stem(self, name: str, values: Mapping[str, object]) -> str:
        chosen = [(key, str(values.get(key) or default), default) for key, default in self._defaults[name].items()]
        return ".".join([name, *(f"{key}-{_file_word(value)}" for key, value, default in chosen if value != default)])


def write_site(home: Home, catalog: Catalog, pages: Sequence[Page], folder: Path) -> int:
    """Returns the number of pages written. Other files in the folder are left alone."""
    variants = {page.name: list(_variants(home, catalog, page)) for page in pages}
    addresses = FileAddresses(variants)
    renderer = Renderer(home, catalog, pages, addresses)
    for part in ("csv", "static"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    for file in STATIC.iterdir():
        shutil.copyfile(file, folder / "static" / file.name)
    (folder / "static" / "vega.js").write_bytes(vega_bundle())
    for page in pages:
        for values in variants[page.name]:
            (folder / addresses.page(page.name, values)).write_bytes(renderer.html(page, values).encode())
            for section in page.sections:
                text = renderer.csv(page, section, values)
                (folder / addresses.download(page.name, section.name, values)).write_bytes(text.encode())
    return sum(map(len, variants.values()))


def _variants(home: Home, catalog: Catalog, page: Page) -> Iterator[dict[str, str]]:
    """Each combination of values of the page's link-style filters, the default first."""
    names = [each.name for each in page.filters if isinstance(each, Choice) and each.links]
    with open_view(home, catalog, page, {}) as (_, controls):
        options = [list(control.options) for control in controls if control.name in names]
    return (dict(zip(names, values, strict=True)) for values in product(*options))


def _file_word(value: str) -> str:
    return value if re.fullmatch(r"[a-z0-9]{1,40}", value) else fingerprint(value)[:12]
