"""The analysis pipeline."""

from fr_assets.pipeline import Pipeline
from fr_assets.settings import Settings


def analysis(settings: Settings) -> Pipeline:
    return Pipeline("fundraising", settings.first_day, [], [])
