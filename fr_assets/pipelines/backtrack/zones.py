"""Time zones in a task's query. A Trino timestamp carries its zone; a DuckDB timestamp does not.

So a time outside UTC is translated only where its use shows whether the wall-clock time or the instant is meant.
"""

import re

from sqlglot import exp

from fr_assets.pipelines.backtrack.errors import TaskError

READS_CLOCK = (
    *(exp.TimeToStr, exp.Date, exp.Year, exp.Quarter, exp.Month, exp.Day, exp.Hour, exp.Minute, exp.Second),
    *(exp.DayOfMonth, exp.DayOfWeekIso, exp.DayOfYear, exp.WeekOfYear, exp.YearOfWeek),
)
OFFSET = re.compile(r"([+-])([0-9]{1,2}):?([0-9]{2})")
READS_INSTANT = (exp.TimeToUnix, exp.AtTimeZone, exp.Predicate)


def has_zone(node: exp.Expr) -> bool:
    if isinstance(node, exp.UnixToTime) and node.args.get("hours"):
        raise TaskError("from_unixtime with hours and minutes cannot be translated: name a zone, as in 'Asia/Shanghai'")
    return isinstance(node, exp.AtTimeZone | exp.UnixToTime | exp.Timestamp) and bool(node.args.get("zone"))


def without_zone(node: exp.Expr) -> exp.Expr:
    zone, consumer = node.args["zone"], node.parent
    while isinstance(consumer, exp.Paren):
        consumer = consumer.parent
    if isinstance(node, exp.UnixToTime):
        instant: exp.Expr = exp.UnixToTime(this=node.this)
    elif isinstance(node, exp.Timestamp):
        instant = _convert(zone, exp.cast(node.this, "TIMESTAMP"), direction=-1)
    else:
        instant = exp.cast(node.this, "TIMESTAMPTZ")
    if isinstance(consumer, READS_INSTANT) or (zone.is_string and zone.name.upper() == "UTC"):
        return instant
    if _reads_clock(consumer):
        return _convert(zone, instant, direction=1)
    raise TaskError(
        f"a time in the zone {zone.sql('trino')[:100]} cannot be passed on, since times here keep no zone: "
        "put CAST(... AS timestamp), date() or date_format() directly around it, or to_unixtime() for the instant"
    )


def _reads_clock(consumer: exp.Expr | None) -> bool:
    if isinstance(consumer, exp.Cast):
        return consumer.to.is_type("date", "time", "timestamp")
    if isinstance(consumer, exp.Extract):
        return not consumer.name.lower().startswith("timezone")
    return isinstance(consumer, READS_CLOCK)


def _convert(zone: exp.Expr, moment: exp.Expr, direction: int) -> exp.Expr:
    """From an instant to the zone's wall-clock time (direction 1), or back (-1). DuckDB accepts only named zones."""
    if zone.is_string and (offset := OFFSET.fullmatch(zone.name)):
        minutes = direction * int(f"{offset[1]}1") * (60 * int(offset[2]) + int(offset[3]))
        zone, moment = exp.Literal.string("UTC"), moment + exp.func("to_minutes", minutes, dialect="duckdb")
    return exp.Anonymous(this="timezone", expressions=[zone.copy(), moment])
