"""The lake tables of validated fundraising events."""

from fr_assets.ingest.source import FILENAME, LINE_NUMBER
from fr_assets.resources.table import Column, Table

DAY = Column("day", "DATE", "The UTC day of the event.")
EVENT_TIME = Column("event_time", "TIMESTAMP", "When it happened, in UTC.")
COUNTRY = Column("country", "VARCHAR", "Two capital letters; `XX` if unknown.")

# CentralNotice's further parameters. Its random draws and `debugInfo`, which any script can fill, are not kept.
BANNER_DETAILS = (
    Column("campaign_category", "VARCHAR", "Such as `fundraising`; empty if not sent."),
    Column("banner_category", "VARCHAR", "Such as `fundraising`; empty if not sent."),
    Column("test_identifiers", "VARCHAR", "The tests that the page view was in, joined by commas; empty if none."),
    Column("project_family", "VARCHAR", "The parameter `project`, such as `wikipedia`; empty if not sent."),
    Column("result", "VARCHAR", "`show` or `hide`; empty if not sent."),
    Column("banner_count", "INTEGER", "The banners that the reader has seen, if the campaign counts them."),
    Column("requested_banner", "VARCHAR", "A banner that was asked for and not available; empty if none."),
    Column("error_message", "VARCHAR", "Why the banner could not be loaded; empty if not sent."),
    Column("campaigns_tried", "VARCHAR", "After a fallback, each campaign with its status: `C1 (2.1), C2 (6)`."),
    Column("uses_legacy", "BOOLEAN", "`campaignCategoryUsesLegacy`; NULL if not sent."),
    Column("not_guaranteed", "BOOLEAN", "`bannersNotGuaranteedToDisplay`; NULL if not sent."),
    Column("alter_function_missing", "BOOLEAN", "`alterFunctionMissing`; NULL if not sent."),
)

BANNER_EVENTS = Table(
    "banner_events",
    "One row for each page view in a campaign, whether a banner was shown or not. No bots and no duplicates.",
    (
        DAY,
        EVENT_TIME,
        Column("banner", "VARCHAR", "Empty if none was chosen."),
        Column("campaign", "VARCHAR", "The last campaign tried."),
        Column("project", "VARCHAR", "The wiki's database name, such as `enwiki`."),
        Column("language", "VARCHAR", "The reader's interface language."),
        COUNTRY,
        Column("region", "VARCHAR", "The part of the country; empty if not sent."),
        Column("device", "VARCHAR", "`desktop`, `android`, `iphone` and so on; empty if not sent."),
        Column("bucket", "INTEGER", "The reader's test group."),
        Column("logged_in", "BOOLEAN", "NULL if not sent."),
        Column("debug", "BOOLEAN", "Whether the page was in CentralNotice's debug mode."),
        Column("shown", "BOOLEAN", "Whether the banner was shown, which makes the event an impression."),
        Column("status_code", "VARCHAR", "CentralNotice's status, as text: 2.1 is not 2.10."),
        Column("reason", "VARCHAR", "Why the banner was not shown; empty if not sent."),
        Column("first_campaign", "VARCHAR", "The first campaign tried, before any fallback."),
        Column("first_status_code", "VARCHAR", "The status of that first attempt."),
        Column("file_weight", "DOUBLE", "How many events this one stands for, by the sample rate of its file."),
        Column("client_rate", "DOUBLE", "The share of page views that browsers reported; NULL if absent or unusable."),
        Column("feed", "VARCHAR", "`event` or `beacon`: the kind of log. Both report the same page views."),
        FILENAME,
        LINE_NUMBER,
        *BANNER_DETAILS,
    ),
    time_column=EVENT_TIME.name,
)

LANDING_EVENTS = Table(
    "landing_events",
    "One row for each view of a landing page on donate.wikimedia.org or an own site. No bots and no duplicates.",
    (
        DAY,
        EVENT_TIME,
        Column(
            "landingpage", "VARCHAR", "The page without its subpages, the five template parts joined by `~`, or a path."
        ),
        Column("utm_source", "VARCHAR", "The banner or e-mail that led here."),
        Column("utm_campaign", "VARCHAR", "Its campaign."),
        Column("utm_medium", "VARCHAR", "`sitenotice` for banners, `email` for e-mails."),
        Column("utm_key", "VARCHAR", "Further tracking values."),
        Column("contact_id", "VARCHAR", "The donor to whom the e-mail went; empty otherwise.", personal=True),
        Column("link_id", "VARCHAR", "Which link of the e-mail was followed."),
        Column("project", "VARCHAR", "`donatewiki`, or the own site."),
        Column("language", "VARCHAR", "`en` if not sent."),
        COUNTRY,
        FILENAME,
        LINE_NUMBER,
    ),
    time_column=EVENT_TIME.name,
)

MINUTE = Column("minute", "TIMESTAMP", "The minute, in UTC.")

INHERITED_BANNER_COUNTS = Table(
    "inherited_banner_counts",
    "The impressions that a predecessor counted, copied once from the adopted database. None is in `banner_events`.",
    (
        DAY,
        MINUTE,
        Column("banner", "VARCHAR", "The banner."),
        Column("campaign", "VARCHAR", "Its campaign."),
        Column("project", "VARCHAR", "As the predecessor stored it, so perhaps `other_project`."),
        Column("language", "VARCHAR", "As the predecessor stored it, so perhaps `other`."),
        COUNTRY,
        Column("impressions", "BIGINT", "Already scaled up by the sample rate; the raw count is not known."),
    ),
    time_column=MINUTE.name,
)

INHERITED_LANDING_COUNTS = Table(
    "inherited_landing_counts",
    "The landing page views that a predecessor stored, counted once in the adopted database. "
    "None is in `landing_events`.",
    (
        DAY,
        MINUTE,
        Column("landingpage", "VARCHAR", "As the predecessor stored it."),
        Column("utm_source", "VARCHAR", "The banner or e-mail that led here."),
        Column("utm_campaign", "VARCHAR", "Its campaign."),
        Column("utm_medium", "VARCHAR", "`sitenotice` for banners, `email` for e-mails."),
        Column("project", "VARCHAR", "As the predecessor stored it."),
        Column("language", "VARCHAR", "As the predecessor stored it."),
        COUNTRY,
        Column("views", "BIGINT", "The rows of `landingpageimpression_raw`."),
    ),
    time_column=MINUTE.name,
)
