"""The lake tables for analysts. `docs/analysts.md` shows how to use them."""

from fr_assets.ingest.source import FILENAME, LINE_NUMBER
from fr_assets.pipelines.fundraising.tables import COUNTRY, DAY, EVENT_TIME
from fr_assets.resources.table import Column, Table

MONEY = "DECIMAL(18,2)"

CAMPAIGN = Column("campaign", "VARCHAR", "The campaign; empty if none was chosen.")
BANNER = Column("banner", "VARCHAR", "The banner; empty if none was chosen.")
PROJECT = Column("project", "VARCHAR", "The wiki's database name, such as `enwiki`.")
LANGUAGE = Column("language", "VARCHAR", "The reader's language.")
STATUS_CODE = Column("status_code", "VARCHAR", "CentralNotice's status and reason, as text: 2.1 is not 2.10.")
STATUS = Column("status", "VARCHAR", "The name of the status, such as `banner_shown`; `unknown` if it has none.")
REASON = Column("reason", "VARCHAR", "Why the banner was not shown, such as `close`; empty if none was given.")

HOUR = Column("hour", "TIMESTAMP", "The start of the hour, in UTC.")

HISTORY_ENTRY = (
    Column("day", "DATE", "The UTC day on which the log was sent; for a bare blob, the day in its file's name."),
    Column("log_id", "VARCHAR", "The random id of the log. A donation with this id links it to a donor."),
    Column("position", "INTEGER", "The entry's place in its log, from 1 for the oldest."),
    *(BANNER, CAMPAIGN),
    Column("seen_at", "TIMESTAMP", "By the browser's clock, with up to 30 seconds of noise. Order by `position`."),
    *(STATUS_CODE, STATUS, REASON),
    Column("sample_rate", "DOUBLE", "NULL if the log was not in the sample, and was sent for a click on Donate."),
    *(FILENAME, LINE_NUMBER),
)

BANNER_HISTORY_ENTRIES = Table(
    "banner_history_entries",
    "Each entry of a banner history log, in each file that holds the log.",
    HISTORY_ENTRY,
    private=True,
)

BANNER_HISTORY = Table(
    "banner_history",
    "A reader's recent page views in campaigns, one row for each entry of a log. A log that was resent counts once.",
    HISTORY_ENTRY,
    private=True,
)

UTM = (
    Column("utm_source", "VARCHAR", "The banner or e-mail that led here."),
    Column("utm_campaign", "VARCHAR", "Its campaign."),
)
TRACKING_ROW = (
    DAY,
    Column("ts", "TIMESTAMP", "When the reader went on to pay, in UTC."),
    Column("id", "BIGINT", "The id of the tracking row; NULL if the export has none.", personal=True),
    *UTM,
    Column("utm_medium", "VARCHAR", "`sitenotice` for banners, `email` for e-mails."),
    Column("banner", "VARCHAR", "`utm_source` up to its first dot."),
    Column("landingpage", "VARCHAR", "Its second part; `no-LP` where a banner led straight to payment."),
    Column("payment_method", "VARCHAR", "Its third part; a leading `r` means recurring."),
    COUNTRY,
    Column("language", "VARCHAR", "NULL if the export has none."),
    Column("contribution_id", "BIGINT", "The gift; NULL for a click without one.", personal=True),
    Column("total_amount", MONEY, "The amount of the gift; NULL for a click without one."),
    Column(
        "banner_history_log_id", "VARCHAR", "The `log_id` in `banner_history`; NULL if there is none.", personal=True
    ),
    *(FILENAME, LINE_NUMBER),
)

DONATION_ROWS = Table("donation_rows", "Each row of contribution tracking, in each export that holds it.", TRACKING_ROW)

DONATIONS = Table(
    "donations",
    "One row for each click through to payment, with its gift if one followed. Overlapping exports count a row once.",
    TRACKING_ROW,
    time_column="ts",
)

GIFTS = Column("gifts", "BIGINT", "Clicks that ended in a gift.")
AMOUNT = Column("amount", MONEY, "The sum of those gifts.")
PERFORMANCE = (
    Column("inherited", "BOOLEAN", "Whether the counts were copied from the database of an earlier loader."),
    Column("impressions", "DOUBLE", "Banners shown, scaled as in `bannerimpressions` but not rounded."),
    Column("raw_impressions", "BIGINT", "Those in the logs; NULL if inherited."),
    Column("squared_weights", "DOUBLE", "The sum of each logged impression's weight squared; NULL if inherited."),
    Column("landing_views", "BIGINT", "Views of a landing page."),
    Column("clicks", "BIGINT", "Rows of `donations`: readers who went on to pay."),
    *(GIFTS, AMOUNT),
    Column("squared_amounts", "DECIMAL(38,4)", "The sum of each gift's amount squared, for the variance."),
)
APPEAL = Column("banner", "VARCHAR", "The banner; for other appeals, such as e-mails, their `utm_source`.")

READER_LANGUAGE = Column(
    "language", "VARCHAR", "The reader's language; NULL for clicks and gifts from an export without it."
)

BANNER_COUNTS_HOURLY = Table(
    "banner_counts_hourly",
    "The rows of `banner_performance_hourly`, before each name is given one spelling for the whole day.",
    (
        *(DAY, HOUR, CAMPAIGN, APPEAL, COUNTRY, READER_LANGUAGE),
        Column("shown_campaign", "VARCHAR", "The campaign as its impressions spell it; NULL without any."),
        Column("shown_banner", "VARCHAR", "The banner as its impressions spell it; NULL without any."),
        *PERFORMANCE,
    ),
    time_column=HOUR.name,
)

PERFORMANCE_HOURLY = Table(
    "banner_performance_hourly",
    "Impressions, landing views, clicks and gifts by hour, campaign, banner, country and language.",
    (DAY, HOUR, CAMPAIGN, APPEAL, COUNTRY, READER_LANGUAGE, *PERFORMANCE),
)

PERFORMANCE_DAILY = Table(
    "banner_performance_daily",
    "Impressions, landing views, clicks and gifts by day, campaign, banner and country.",
    (DAY, CAMPAIGN, APPEAL, COUNTRY, *PERFORMANCE),
)

BANNER_OUTCOMES = Table(
    "banner_outcomes",
    "What followed each banner in readers' banner history: a close, or a gift. It holds no log id.",
    (
        Column("day", "DATE", "The UTC day on which the logs were sent."),
        *(CAMPAIGN, BANNER),
        Column("banners_seen", "INTEGER", "1 if this was the first banner shown in the log, 2 if the second, and on."),
        Column("showings", "BIGINT", "How often it was shown, in sampled logs alone. Not scaled."),
        Column("closes", "BIGINT", "Those showings after which, before any other, a banner was hidden for a close."),
        Column("gifts", "BIGINT", "Gifts whose log has this as the last banner shown."),
        AMOUNT,
    ),
)

EMAIL_CLICK = (
    *(DAY, EVENT_TIME, *UTM),
    Column("contact_id", "VARCHAR", "The donor to whom the e-mail went.", personal=True),
    Column("link_id", "VARCHAR", "Which link of the e-mail was followed."),
    *(COUNTRY, LANGUAGE, FILENAME, LINE_NUMBER),
)

EMAIL_CLICKS_DAILY = Table(
    "email_link_clicks_daily",
    "A donor's first click of the day on each link, so that finding the first ever need not read all landing events.",
    EMAIL_CLICK,
)

EMAIL_LINK_CLICKS = Table(
    "email_link_clicks",
    "The first click for each e-mail, campaign, donor and link.",
    (
        *EMAIL_CLICK,
        Column("first_in_email", "BOOLEAN", "Whether it is the donor's first on any link, as in `donatewiki_unique`."),
    ),
)
