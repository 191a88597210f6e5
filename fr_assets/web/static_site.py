"""Writes the public pages as static files, which work with any web server or from disk."""

import codecs
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path

from filelock import FileLock

from fr_assets.catalog.catalog import Catalog
from fr_assets.home import Home
from fr_assets.resources.errors import UsageError
from fr_assets.resources.sql import fingerprint
from fr_assets.web.filters import open_view
from fr_assets.web.page import Choice, Page
from fr_assets.web.render import STATIC, Addresses, Renderer
from fr_assets.web.site_folder import Entry, entry, listed_files, replace_files
from fr_assets.web.vega import vega_bundle

# In every page that any release has written.
OUR_TITLE = " · fr-assets</title>".encode()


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


def write_site(home: Home, catalog: Catalog, pages: Sequence[Page], folder: Path) -> tuple[int, list[str]]:
    """Returns the number of pages, and the outdated files that stay since somebody has changed them."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(home.folder / "report.lock"):
        # All are made first, so that a page that fails leaves the site as it was.
        files = dict(_files(home, catalog, [page for page in pages if page.applies(home)]))
        written = [folder / name for name in files if name.endswith(".html")]
        for file in written:
            if file.is_file() and OUR_TITLE not in file.read_bytes():
                raise UsageError(f"{file} is not a page of this site: move it away, or choose another --out.")
        return len(written), replace_files(folder, earlier_files(pages, folder), files)


def earlier_files(pages: Sequence[Page], folder: Path) -> set[Entry]:
    """The first release kept no list. Its files are told by a name that it could have given, and by how they start."""
    if (listed := listed_files(folder)) is not None:
        return listed
    found = set()
    for page in pages:
        stem = re.escape(page.name) + "".join(rf"(\.{name}-[a-z0-9]+)?" for name in _link_filters(page))
        marks = {rf"{stem}\.html": OUR_TITLE} | {
            rf"csv/{stem}\.{re.escape(section.name)}\.csv": codecs.BOM_UTF8 + section.fields[0].name.encode() + b","
            for section in page.sections
            if section.fields
        }
        for file in [*folder.glob(f"{page.name}.*"), *folder.glob(f"csv/{page.name}.*")]:
            name = file.relative_to(folder).as_posix()
            mark = next((mark for pattern, mark in marks.items() if re.fullmatch(pattern, name)), None)
            if mark and file.is_file() and mark in (content := file.read_bytes()):
                found.add(entry(name, content))
    return found


def _files(home: Home, catalog: Catalog, pages: Sequence[Page]) -> Iterator[tuple[str, bytes]]:
    variants = {page.name: list(_variants(home, catalog, page)) for page in pages}
    addresses = FileAddresses(variants)
    renderer = Renderer(home, catalog, pages, addresses)
    yield from ((f"static/{file.name}", file.read_bytes()) for file in STATIC.iterdir())
    yield "static/vega.js", vega_bundle()
    for page in pages:
        for values in variants[page.name]:
            for section in page.sections:
                yield addresses.download(page.name, section.name, values), renderer.csv(page, section, values).encode()
            yield addresses.page(page.name, values), renderer.html(page, values).encode()


def _link_filters(page: Page) -> list[str]:
    return [each.name for each in page.filters if isinstance(each, Choice) and each.links]


def _variants(home: Home, catalog: Catalog, page: Page) -> Iterator[dict[str, str]]:
    """Each combination of values of the page's link-style filters, the default first."""
    names = _link_filters(page)
    with open_view(home, catalog, page, {}) as (_, controls):
        options = [list(control.options) for control in controls if control.name in names]
    return (dict(zip(names, values, strict=True)) for values in product(*options))


def _file_word(value: str) -> str:
    return value if re.fullmatch(r"[a-z0-9]{1,40}", value) else fingerprint(value)[:12]
