"""The lake tables for analysts. `docs/analysts.md` and `docs/donations.md` show how to use them."""

from fr_assets.ingest.source import FILENAME, LINE_NUMBER
from fr_assets.pipelines.fundraising.tables import COUNTRY, DAY, EVENT_TIME
from fr_assets.resources.table import Column, Grain, Table

MONEY = "DECIMAL(18,2)"
RATE = "DECIMAL(21,12)"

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
SOURCE_BANNER = Column("banner", "VARCHAR", "`utm_source` up to its first dot.")
EXPORT_LANGUAGE = Column("language", "VARCHAR", "NULL if the export has none.")
TRACKING_ID = Column("id", "BIGINT", "The id of the tracking row; NULL if the export has none.", personal=True)
CLICK = (
    DAY,
    Column("ts", "TIMESTAMP", "When the reader went on to pay, in UTC."),
    *(TRACKING_ID, *UTM),
    Column("utm_medium", "VARCHAR", "`sitenotice` for banners, `email` for e-mails."),
    SOURCE_BANNER,
    Column("landingpage", "VARCHAR", "Its second part; `no-LP` where a banner led straight to payment."),
    Column("payment_method", "VARCHAR", "Its third part; a leading `r` means recurring."),
    *(COUNTRY, EXPORT_LANGUAGE),
)
LOG_ID = Column(
    "banner_history_log_id", "VARCHAR", "The `log_id` in `banner_history`; NULL if there is none.", personal=True
)
CURRENCY = Column(
    "currency",
    "VARCHAR",
    "The export's currency: a code, or a sign that several share, such as `$`. NULL if its file names none. "
    "If only other rows name one, it ends in `?`.",
)
STATED_AMOUNT = Column("total_amount", MONEY, "The amount in `currency`, as the row gives it; NULL for a mere click.")
STATED_MONEY = (
    CURRENCY,
    Column(
        "status",
        "VARCHAR",
        "`completed`, `pending`, `failed`, `refunded`, `partly_refunded` (by an amount that the row does not give) or "
        "`ignored`; `reinstated` for a chargeback that was won. NULL if the row does not say.",
    ),
    Column("refund_amount", MONEY, "How much of the amount has been paid back so far, if the row says."),
)

DONATION_ROWS = Table(
    "donation_rows",
    "Each row of contribution tracking, in each export that holds it.",
    (
        *CLICK,
        Column("contribution_id", "BIGINT", "The payment or refund; NULL for a click without one.", personal=True),
        *(STATED_AMOUNT, LOG_ID, FILENAME, LINE_NUMBER, *STATED_MONEY),
        Column("contribution_recur_id", "VARCHAR", "The recurring gift, if the export says.", personal=True),
        Column("is_instalment", "BOOLEAN", "Whether the export marks it as a later instalment; NULL if it cannot."),
        Column("unread_columns", "VARCHAR", "What in its file may change what rows mean, and is not read."),
    ),
)

EXCHANGE_RATE_ROWS = Table(
    "exchange_rate_rows",
    "Each exchange rate, in each file that holds it. That of the file whose name sorts last counts.",
    (
        Column("day", "DATE", "The UTC day for which it holds."),
        Column("currency", "VARCHAR", "The currency's code."),
        Column("rate", RATE, "The worth of one unit in the reporting currency."),
        *(FILENAME, LINE_NUMBER),
    ),
    grain=Grain.MONTH,
    partition_column="month",
    day_column="day",
)

PAYMENT = (
    Column("day", "DATE", "The UTC day of the payment's first row."),
    Column("ts", "TIMESTAMP", "The row's time, in UTC."),
    Column("contribution_id", "BIGINT", "The payment.", personal=True),
    Column("is_instalment", "BOOLEAN", "Whether it is a later instalment of a recurring gift."),
    *(UTM[1], SOURCE_BANNER, COUNTRY, EXPORT_LANGUAGE),
)

PAYMENT_ROWS = Table(
    "payment_rows",
    "The rows of `donation_rows` that tell of a payment, filed under its id and day even if they are dated later.",
    (
        *(*PAYMENT, TRACKING_ID, STATED_AMOUNT, *STATED_MONEY),
        Column("own_contribution_id", "BIGINT", "The row's own, which differs for some refunds.", personal=True),
        Column("is_unlinked", "BOOLEAN", "Whether it is a refund or a later status whose payment was not found."),
        Column("last_status", "VARCHAR", "The status that counts, of those in the payment's own rows."),
        Column(
            "doubtful_id", "VARCHAR", "`id` or `contribution_id`, if an earlier payment has it for no clear reason."
        ),
        *(FILENAME, LINE_NUMBER),
    ),
    grain=Grain.MONTH,
    partition_column="month",
    day_column="day",
)

PAYMENT_CURRENCIES = Table(
    "payment_currencies",
    "The currencies of each month's payments, so that finding the reporting currency need not read them all.",
    (Column("month", "DATE", "The first day of the month."), CURRENCY),
    grain=Grain.MONTH,
    partition_column="month",
)

REPORTING_CURRENCY = Table(
    "reporting_currency",
    "One row, with the currency of all amounts in `donations` and the tables that are made from it.",
    (
        Column("currency", "VARCHAR", "The setting, or else the only one that the exports name; else NULL."),
        Column("shared_sign", "VARCHAR", "The sign, such as `$`, that is taken for it although others share it."),
        Column("is_set", "BOOLEAN", "Whether it comes from the settings. Only then are rates used."),
    ),
    grain=Grain.WHOLE,
)

NET_MONEY = (
    Column("status", "VARCHAR", "`completed`, `refunded` (in full), `pending`, `failed` or `ignored`."),
    CURRENCY,
    Column("original_amount", MONEY, "The amount in `currency`, before any refund."),
    Column("exchange_rate", RATE, "The rate that was used: 1 for the reporting currency, NULL if there is none."),
    Column("refunded_amount", MONEY, "What was paid back, in the reporting currency; NULL if that is not known."),
)

PAYMENTS = Table(
    "payments",
    "One row for each gift, later instalment or failed attempt, net of refunds and in the reporting currency.",
    (
        *PAYMENT,
        Column("total_amount", MONEY, "What is left of a completed payment; NULL for others, and if it is withheld."),
        *NET_MONEY,
        Column("withheld_for", "VARCHAR", "`currency`, `rate` or `refund`: what is unknown, if amounts are withheld."),
        *(FILENAME, LINE_NUMBER),
    ),
    time_column="ts",
)

DONATIONS = Table(
    "donations",
    "One row for each click through to payment, with its gift if one followed. Overlapping exports count a row once.",
    (
        *CLICK,
        Column("contribution_id", "BIGINT", "The gift; NULL unless one was paid and still stands.", personal=True),
        Column("total_amount", MONEY, "Its amount in the reporting currency, net of refunds; NULL if it is withheld."),
        *(LOG_ID, FILENAME, LINE_NUMBER),
        Column("original_contribution_id", "BIGINT", "The payment, whatever became of it.", personal=True),
        *NET_MONEY,
    ),
    time_column="ts",
)

GIFTS = Column("gifts", "BIGINT", "Clicks that ended in a gift, less those that were refunded in full.")
AMOUNT = Column("amount", MONEY, "The sum of those gifts in the reporting currency, net of refunds.")
PERFORMANCE = (
    Column("inherited", "BOOLEAN", "Whether the counts were copied from the database of an earlier loader."),
    Column("impressions", "DOUBLE", "Banners shown, scaled as in `bannerimpressions` but not rounded."),
    Column("raw_impressions", "BIGINT", "Those in the logs; NULL if inherited."),
    Column("squared_weights", "DOUBLE", "The sum of each logged impression's weight squared; NULL if inherited."),
    Column("landing_views", "BIGINT", "Views of a landing page."),
    Column("clicks", "BIGINT", "Rows of `donations`: readers who went on to pay."),
    *(GIFTS, AMOUNT),
    Column("squared_amounts", "DECIMAL(38,4)", "The sum of each gift's amount squared, for the variance."),
    Column("withheld_gifts", "BIGINT", "Those of `gifts` whose amount is not known, and is left out of `amount`."),
    Column("refunded_gifts", "BIGINT", "Gifts that were refunded or charged back in full. They are not in `gifts`."),
    Column("refunded_amount", MONEY, "What was paid back of gifts, in full or in part. It is not in `amount`."),
    Column("instalments", "BIGINT", "Later instalments of recurring gifts. They are neither clicks nor gifts."),
    Column("instalment_amount", MONEY, "Their sum, net of refunds."),
)
IMPRESSION_MINUTES = Column(
    "impression_minutes", "DOUBLE", "Divided by `impressions`, their mean minute within the hour."
)
APPEAL = Column("banner", "VARCHAR", "The banner; for other appeals, such as e-mails, their `utm_source`.")

READER_LANGUAGE = Column(
    "language", "VARCHAR", "The reader's language; NULL for clicks and gifts from an export without it."
)

BANNER_COUNTS_HOURLY = Table(
    "banner_counts_hourly",
    "The rows of `banner_performance_hourly`, before each name has one spelling for the day, and loses `_optIn1`.",
    (
        *(DAY, HOUR, CAMPAIGN, APPEAL, COUNTRY, READER_LANGUAGE),
        Column("shown_campaign", "VARCHAR", "The campaign as its impressions spell it; NULL without any."),
        Column("shown_banner", "VARCHAR", "The banner as its impressions spell it; NULL without any."),
        *(*PERFORMANCE, IMPRESSION_MINUTES),
    ),
    time_column=HOUR.name,
)

SHOWN_BANNERS = Table(
    "shown_banners", "The banners that each campaign showed on a day, in lower case.", (DAY, CAMPAIGN, BANNER)
)

PERFORMANCE_HOURLY = Table(
    "banner_performance_hourly",
    "Impressions, landing views, clicks and gifts by hour, campaign, banner, country and language.",
    (DAY, HOUR, CAMPAIGN, APPEAL, COUNTRY, READER_LANGUAGE, *PERFORMANCE, IMPRESSION_MINUTES),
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
