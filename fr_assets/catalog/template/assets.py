"""Loads files such as my_pipeline-20251202.jsonl, and adds their events up by day."""

from fr_assets import (
    FILENAME,
    LINE_NUMBER,
    Column,
    Derived,
    Field,
    JsonLines,
    Page,
    Period,
    Pipeline,
    Section,
    Settings,
    Source,
    Table,
    charts,
    formats,
    sql_beside,
    sql_check,
)

sql = sql_beside(__file__)

DAY = Column("day", "DATE", "The UTC day.")
KIND = Column("kind", "VARCHAR", "What happened.")
AMOUNT = Column("amount", "DECIMAL(18, 2)", "The money involved.")
EVENT_COUNT = Column("event_count", "BIGINT", "Events.")

EVENTS = Table("my_pipeline", "One row for each valid event.", (DAY, KIND, AMOUNT, FILENAME, LINE_NUMBER))
DAILY = Table("my_pipeline_daily", "Events and their amount by day and kind.", (DAY, KIND, EVENT_COUNT, AMOUNT))

PAGE = Page(
    name="my_pipeline",
    title="My pipeline",
    about="Events and their amount by day.",
    tables=[DAILY],
    period=Period(latest=31),
    sections=[
        Section(
            name="days",
            title="Events by day",
            rows=sql("page_days"),
            fields=[
                Field("day", "Day"),
                Field("event_count", "Events", formats.count),
                Field("amount", "Amount", formats.money),
            ],
            charts=[charts.over_time("day", "event_count")],
        ),
    ],
)


def pipeline(settings: Settings) -> Pipeline:
    source = Source(
        name="my_pipeline_logs",
        description="Events as JSON lines, a file a day.",
        pattern=r"my_pipeline-(?P<stamp>\d{8})\.jsonl",
        example="my_pipeline-20251202.jsonl",
        reader=JsonLines(("id", "dt", "kind", "amount")),
        sql=(sql("events"),),
        parameters={"first_day": settings.first_day},
        outputs={EVENTS: None},
    )
    return Pipeline(
        name="my_pipeline",
        first_day=settings.first_day,
        sources=[source],
        steps=[Derived(DAILY, sql("daily"), [EVENTS])],
        checks=[sql_check(DAILY, sql("no_negative_totals"), "No day's amount is negative.", reads=[DAILY])],
        pages=[PAGE],
    )
