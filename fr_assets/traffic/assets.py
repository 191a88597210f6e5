"""The traffic pipeline."""

from fr_assets.pipeline import Pipeline
from fr_assets.settings import Settings


def traffic(settings: Settings) -> Pipeline:
    return Pipeline("traffic", settings.first_day, [], [])
