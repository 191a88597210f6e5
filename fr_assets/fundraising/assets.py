"""The fundraising pipeline."""

from fr_assets.fundraising.pgehres.checks import pgehres_checks
from fr_assets.fundraising.pgehres.inherit import Inherit
from fr_assets.fundraising.pgehres.publish import PublishPgehres
from fr_assets.fundraising.samples import SHOWCASES
from fr_assets.fundraising.sources import impression_sources, sql
from fr_assets.fundraising.tables import BANNER_EVENTS
from fr_assets.graph.checks import sql_check
from fr_assets.pipeline import Pipeline
from fr_assets.settings import Settings

ONE_FEED = sql_check(
    BANNER_EVENTS,
    sql("one_feed_a_minute"),
    "No minute has impressions from both the beacon and the event feed, which report the same ones.",
    reads=[BANNER_EVENTS],
)


def fundraising(settings: Settings) -> Pipeline:
    sources = impression_sources(settings)
    publish = PublishPgehres(sources, settings.fundraising)
    return Pipeline(
        name="fundraising",
        first_day=settings.first_day,
        sources=sources,
        steps=[Inherit(sources), publish],
        checks=[ONE_FEED, *pgehres_checks(publish, settings.fundraising)],
        showcases=SHOWCASES,
    )
