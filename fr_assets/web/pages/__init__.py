"""Every page, in the order of the menu."""

from fr_assets.web.pages.banner_history import BANNER_HISTORY
from fr_assets.web.pages.banner_test import BANNER_TEST
from fr_assets.web.pages.campaigns import CAMPAIGNS
from fr_assets.web.pages.data_health import DATA_HEALTH
from fr_assets.web.pages.editor import EDITOR
from fr_assets.web.pages.traffic import TRAFFIC
from fr_assets.web.pages.trends import TRENDS

# What `fr-assets report` publishes.
PUBLIC = (TRENDS, *TRAFFIC)
PAGES = (CAMPAIGNS, BANNER_TEST, BANNER_HISTORY, EDITOR, *PUBLIC, DATA_HEALTH)
