"""The backtrack pipeline: the base data, and through its hooks a step for each task file."""

from fr_assets.pipeline import Pipeline
from fr_assets.pipelines.backtrack.base_data import RegisterProperties, base_source
from fr_assets.pipelines.backtrack.doubts import NO_TASK_IN_DOUBT
from fr_assets.pipelines.backtrack.hooks import BacktrackHooks, Import
from fr_assets.pipelines.backtrack.keyed_events import SettleEvents
from fr_assets.pipelines.backtrack.samples import SHOWCASES, write_samples
from fr_assets.settings import Settings


def pipeline(settings: Settings, given: Import | None = None) -> Pipeline:
    return Pipeline(
        name="backtrack",
        first_day=settings.first_day,
        sources=[base_source(settings)],
        steps=[RegisterProperties(), SettleEvents()],
        checks=[NO_TASK_IN_DOUBT],
        write_samples=write_samples,
        showcases=SHOWCASES,
        rank=4,
        hooks=BacktrackHooks(given),
    )
