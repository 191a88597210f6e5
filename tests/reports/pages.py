"""The pages that ship."""

from pathlib import Path

from fr_assets.catalog.catalog import Catalog
from fr_assets.health.page import DATA_HEALTH
from fr_assets.settings import Settings

PAGES = [*Catalog(Settings(), Path("no home")).pages, DATA_HEALTH]
PUBLIC = [page for page in PAGES if page.public]
