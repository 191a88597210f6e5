"""The fundraising pipeline."""

from datetime import timedelta

from fr_assets.graph.checks import sql_check
from fr_assets.pipeline import Pipeline
from fr_assets.pipelines.fundraising.activity.druid import banner_activity_in_druid
from fr_assets.pipelines.fundraising.activity.steps import activity_steps
from fr_assets.pipelines.fundraising.analysis.checks import analysis_checks
from fr_assets.pipelines.fundraising.analysis.sources import analysis_sources
from fr_assets.pipelines.fundraising.analysis.steps import analysis_steps
from fr_assets.pipelines.fundraising.attributes.steps import ATTRIBUTES_STEP, ONE_VALUE_A_BANNER, attributes_source
from fr_assets.pipelines.fundraising.explore.page import EXPLORE
from fr_assets.pipelines.fundraising.hooks import FundraisingHooks
from fr_assets.pipelines.fundraising.own_sites import site_extracts
from fr_assets.pipelines.fundraising.pages.banner_elements import BANNER_ELEMENTS
from fr_assets.pipelines.fundraising.pages.banner_history import BANNER_HISTORY
from fr_assets.pipelines.fundraising.pages.campaigns import CAMPAIGNS
from fr_assets.pipelines.fundraising.pages.comparison import BANNER_TEST
from fr_assets.pipelines.fundraising.pgehres.checks import pgehres_checks
from fr_assets.pipelines.fundraising.pgehres.inherit import Inherit
from fr_assets.pipelines.fundraising.pgehres.publish import PublishPgehres
from fr_assets.pipelines.fundraising.privacy.contact_ids import with_contact_ids
from fr_assets.pipelines.fundraising.samples.story import SHOWCASES, write_samples
from fr_assets.pipelines.fundraising.settings import FundraisingSettings
from fr_assets.pipelines.fundraising.sources import impression_sources, sql
from fr_assets.pipelines.fundraising.stops.steps import CAMPAIGN_SLOTS_STEP
from fr_assets.pipelines.fundraising.stops.watch import CAMPAIGNS_GO_ON
from fr_assets.pipelines.fundraising.tables import BANNER_EVENTS
from fr_assets.settings import Settings

ONE_FEED = sql_check(
    BANNER_EVENTS,
    sql("one_feed_a_minute"),
    "No minute has impressions from both the beacon and the event feed, which report the same ones.",
    reads=[BANNER_EVENTS],
    period=timedelta(minutes=1),
)


def pipeline(settings: Settings) -> Pipeline:
    impressions, own = impression_sources(settings), settings.section(FundraisingSettings)
    publish = PublishPgehres(impressions, own)
    return Pipeline(
        name="fundraising",
        first_day=settings.first_day,
        sources=with_contact_ids([*impressions, *analysis_sources(settings), attributes_source(own)], own),
        steps=[
            Inherit(impressions),
            publish,
            *activity_steps(),
            *analysis_steps(settings),
            CAMPAIGN_SLOTS_STEP,
            ATTRIBUTES_STEP,
            banner_activity_in_druid(settings),
        ],
        checks=[
            ONE_FEED,
            CAMPAIGNS_GO_ON,
            ONE_VALUE_A_BANNER,
            *pgehres_checks(publish, own),
            *analysis_checks(settings),
        ],
        write_samples=write_samples,
        showcases=SHOWCASES,
        pages=[CAMPAIGNS, BANNER_TEST, EXPLORE, BANNER_HISTORY, BANNER_ELEMENTS],
        rank=1,
        hooks=FundraisingHooks(),
        extracts=site_extracts(settings),
    )
