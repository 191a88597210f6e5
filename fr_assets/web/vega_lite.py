"""Each kind of chart in `charts`, drawn with Altair from the data set `rows`, where `tip` is a row's tooltip."""

import json
from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from itertools import pairwise
from statistics import median
from typing import Any

import altair as alt

from fr_assets.text.names import shortened
from fr_assets.web.charts import AMBER, BLUE, GREY, PURPLE, RED, TEAL
from fr_assets.web.reader import Row

PALETTE = [BLUE, AMBER, TEAL, PURPLE, RED, "#8c6239", "#d160a2", "#9bb82e", "#6fb3e8", GREY]
INK, MUTED, RULE = "#1c2330", "#5b6575", "#e6e9ee"
STYLE = {
    "font": "Inter, system-ui, sans-serif",
    "background": None,
    "aria": False,  # the table beside the chart has the same data
    "view": {"stroke": None},
    "padding": {"top": 2, "bottom": 2},
    "axis": {"labelColor": MUTED, "labelFontSize": 12, "gridColor": RULE, "domain": False, "ticks": False},
    "axisX": {"labelPadding": 8, "labelAngle": 0, "titleColor": MUTED, "titleFontWeight": 400, "titleFontSize": 12},
    "axisY": {"labelPadding": 8},
    "legend": {"orient": "top", "labelColor": INK, "labelFontSize": 12, "columnPadding": 14},
    "range": {"category": PALETTE},
}
ROWS = alt.NamedData("rows")
COLUMN_WIDTH = alt.ExprRef("min(0.85 * bandwidth('x'), 48)")
TEXT: dict[str, Any] = {"color": INK, "fontSize": 13}
# In pixels, with some to spare.
LETTER_WIDTH = 8
# About the plot's width. Vega changes `width` to fit the axes and the legend, so if those went by it, they would be
# laid out again and cut off. It is named here only so that they follow a resized window.
ROOM = "(containerSize()[0] - 50 + 0 * width)"
DAY = timedelta(days=1)
DAY_LABEL, MONTH_LABEL = "utcFormat(datum.value, '%b %-d, %Y')", "utcFormat(datum.value, '%b %Y')"
TIP = alt.Tooltip("tip:N")
# 1.2B for billions, where the SI prefix would be G.
SHORT_NUMBER = "datum.value < 1000 ? format(datum.value, '~r') : replace(format(datum.value, '~s'), 'G', 'B')"


def specification(chart: Any) -> dict[str, Any]:
    return dict(chart.properties(width="container").to_dict(validate=False), config=STYLE)


def over_time(rows: list[Row], time: str, value: str, colour: str, height: int) -> Any:
    chart = alt.Chart(ROWS, height=height)
    y = _amounts(value, rows).stack(None)
    if len(rows) <= 45 and not isinstance(rows[0][time], datetime):
        # Every day has its place, so one without a row is a gap. The margins make room for the outer labels.
        slots = len(_calendar(time, rows))
        size = alt.ExprRef(f"clamp(0.85 * (width - 84) / {slots}, 3, 48)")
        x = _times(time, rows).scale(type="utc", padding=alt.ExprRef(f"max(width / {2 * slots}, 42)"))
        return chart.mark_bar(color=colour, cornerRadiusEnd=2, size=size).encode(x, y, TIP)
    chart = chart.encode(_times(time, rows), y)
    stretches = _in_stretches(chart, time, rows)
    area = stretches.mark_area(color=colour, opacity=0.14, line={"color": colour, "strokeWidth": 1.75})
    # An area of one point would not show.
    alone = alt.when("datum.points == 1").then(alt.value(1)).otherwise(alt.value(0))
    dots = stretches.transform_joinaggregate(points="count()", groupby=["stretch"]).mark_circle(color=colour, size=50)
    return area + dots.encode(opacity=alone) + _pointer(chart, color=colour)


def lines(rows: list[Row], time: str, series: Mapping[str, str]) -> Any:
    chart = alt.Chart(ROWS).transform_fold(list(series), as_=["column", "amount"])
    chart = chart.transform_calculate(series=f"{dict(series)!r}[datum.column]")
    return _lines(chart, time, rows, _amounts("amount"), list(series.values()))


def lines_by(rows: list[Row], time: str, value: str, series: str, share: bool, log: bool, most: int) -> Any:
    sizes: dict[str, float] = {}
    for row in rows:
        sizes[row[series]] = sizes.get(row[series], 0) + float(row[value] or 0)
    names = sorted(sizes, key=lambda name: -sizes[name])[:most]
    chart = alt.Chart(ROWS).transform_calculate(series=f"datum.{series}")
    chart = chart.transform_filter(alt.FieldOneOfPredicate(field="series", oneOf=names))
    y = _amounts(value, share=share)
    if log and len(names) > 1:
        chart, y = chart.transform_filter(f"datum.{value} > 0"), y.scale(type="log")
    return _lines(chart, time, rows, y, names)


def lines_against(
    rows: list[Row], time: str, value: str, series: str, earlier: str | None, share: bool, most: int
) -> Any:
    names = list(dict.fromkeys(row[series] for row in rows))[:most]
    chart = alt.Chart(ROWS).transform_calculate(series=f"datum.{series}")
    chart = chart.transform_filter(alt.FieldOneOfPredicate(field="series", oneOf=names))
    x = _times(time, rows)
    solid = _lines(chart, time, rows, _amounts(value, share=share), names, dotted=len(rows) <= 100 * len(names))
    if not earlier:
        return solid
    dashed = chart.mark_line(strokeWidth=1.5, strokeDash=[4, 3], opacity=0.65)
    return solid + dashed.encode(x, _amounts(earlier, share=share), alt.Color("series:N"))


def columns(rows: list[Row], category: str, value: str, axis: str, colour: str) -> Any:
    x = alt.X(
        f"{category}:O",
        sort=None,
        title=axis,
        axis=_labels(_fitted("datum.label", [row[category] for row in rows], "180")),
    )
    chart = alt.Chart(ROWS, height=200).mark_bar(color=colour, cornerRadiusEnd=3, size=COLUMN_WIDTH)
    return chart.encode(x, _amounts(value, rows), TIP)


def ranking(rows: list[Row], category: str, value: str, label: str, colour: str, most: int) -> Any:
    chart = _one_line_each(min(len(rows), most), step=40)
    x = alt.X(f"{value}:Q", axis=None, scale=alt.Scale(nice=False))
    bars = chart.mark_bar(color=colour, height=10, yOffset=9, cornerRadiusEnd=3).encode(x, TIP)
    fitted = _fitted(f"datum.{category}", [row[category] for row in rows[:most]], "width - 90")
    name = chart.transform_calculate(name=fitted).mark_text(align="left", dy=-7, **TEXT)
    figure = chart.transform_calculate(figure=f"datum.tip[{label!r}]").mark_text(align="right", dy=-7, **TEXT)
    return bars + name.encode(x=alt.value(0), text="name:N") + figure.encode(x=alt.value("width"), text="figure:N")


def lifts(rows: list[Row], category: str, colours: Mapping[str, str], by: str) -> Any:
    if not (drawn := sum(row["lift"] is not None and row["lift_high"] is not None for row in rows)):
        return None
    chart = _one_line_each(drawn, step=56).transform_filter("isValid(datum.lift) && isValid(datum.lift_high)")
    colour = alt.Color(f"{by}:N", scale=alt.Scale(domain=list(colours), range=list(colours.values())), legend=None)
    label = "datum.value ? format(datum.value, '+~%') : 'Control'"
    axis = alt.Axis(tickCount=alt.ExprRef("min(6, width / 110)"), grid=True, labelExpr=label)
    x = alt.X("lift:Q", title="Lift, with its 95% interval", axis=axis).scale(padding=24)
    marks = chart.encode(colour, TIP)
    span = marks.mark_rule(strokeWidth=8, strokeCap="round", opacity=0.35, yOffset=9)
    point = marks.mark_circle(size=200, opacity=1, yOffset=9).encode(x)
    zero = alt.Chart(alt.InlineData([{}])).mark_rule(color=INK).encode(x=alt.datum(0))
    # Put the label above its point, moved inwards if it would cross an edge.
    half = "min(width / 2, 3.6 * length(datum.name))"
    place = alt.value(alt.ExprRef(f"clamp(scale('x', datum.lift), {half}, width - {half})"))
    fitted = _fitted(f"datum.{category}", [row[category] for row in rows], "width - 70")
    names = chart.transform_calculate(name=f"{fitted} + ': ' + datum.tip.Lift").encode(x=place, text="name:N")
    text = {"dy": -10, "limit": alt.ExprRef("width"), **TEXT}
    halo = names.mark_text(stroke="white", strokeWidth=6, strokeJoin="round", **text)
    return zero + span.encode(x="lift_low:Q", x2="lift_high:Q") + point + halo + names.mark_text(**text)


def band(rows: list[Row], time: str, value: str, low: str, high: str, series: str) -> Any:
    if not (drawn := [row for row in rows if row[value] is not None]):
        return None
    names = list(dict.fromkeys(row[series] for row in drawn))
    bottom, top = _band_limits([[row for row in drawn if row[series] == name] for name in names], value, low, high)
    chart = alt.Chart(ROWS).transform_filter(f"isValid(datum.{value})")
    chart = chart.transform_calculate(
        series=f"datum.{series}",
        band_low=f"isValid(datum.{low}) ? datum.{low} : {bottom}",
        band_high=f"isValid(datum.{high}) ? datum.{high} : {top}",
    )
    axis = alt.Axis(tickCount=6, labelExpr="datum.value ? format(datum.value, '+~%') : '0%'")
    y = alt.Y(f"{value}:Q", title=None, scale=alt.Scale(domain=[bottom, top], clamp=True, nice=False), axis=axis)
    x = _times(time, drawn)
    shade = chart.mark_area(opacity=1, fillOpacity=0.16).encode(
        x, alt.Y("band_low:Q", stack=None), alt.Y2("band_high:Q"), alt.Color("series:N")
    )
    zero = alt.Chart(alt.InlineData([{}])).mark_rule(color=INK).encode(y=alt.datum(0))
    return _lines(chart, time, drawn, y, names, gaps=False) + shade + zero


def _band_limits(each_series: list[list[Row]], value: str, low: str, high: str) -> tuple[float, float]:
    """Room for zero and for the middle and last interval of each series. Wider ones run off the chart."""
    ends = [0.0]
    for rows in each_series:
        for name in (value, low, high):
            if known := [float(row[name]) for row in rows if row[name] is not None]:
                ends += [median(known), known[-1]]
    margin = 0.4 * (max(ends) - min(ends)) or 0.1
    return max(min(ends) - margin, min(-1.0, *ends)), max(ends) + margin


def _fitted(name: str, values: Sequence[object], room: str) -> str:
    """An expression for a name in `room` pixels. Vega's own limit would cut off the end, where names often differ."""
    names = list(dict.fromkeys(value for value in values if isinstance(value, str)))
    place, longest, text = f"indexof({json.dumps(names)}, {name})", max(map(len, names), default=0), name
    for most in (96, 64, 44, 32, 22):
        if most < longest:
            # The next size up is half as long again.
            cramped = f"{place} >= 0 && {room} < {LETTER_WIDTH * min(longest, 1.5 * most)}"
            text = f"({cramped} ? {json.dumps(shortened(names, most))}[{place}] : {text})"
    return text


def _one_line_each(lines: int, step: int) -> Any:
    return alt.Chart(ROWS, height=lines * step).encode(alt.Y("position:O", axis=None))


def _lines(
    chart: Any, time: str, rows: list[Row], y: alt.Y, names: Sequence[str], dotted: bool = True, gaps: bool = True
) -> Any:
    entry = 40 + LETTER_WIDTH * max((len(str(name)) for name in names), default=0)
    across, label = alt.ExprRef(f"max(1, floor({ROOM} / {entry}))"), _fitted("datum.label", names, f"{ROOM} - 30")
    legend = alt.Legend(title=None, symbolType="stroke", columns=across, labelExpr=label, labelLimit=0)
    chart = chart.encode(
        _times(time, rows), y, alt.Color("series:N", scale=alt.Scale(domain=list(names)), legend=legend)
    )
    # A line of one point would not show.
    dots = [chart.mark_circle(size=14 if len(rows) > 12 else 60, opacity=1)] if dotted else []
    line = _in_stretches(chart, time, rows, "series") if gaps else chart
    return alt.layer(line.mark_line(strokeWidth=2), *dots, _pointer(chart)).properties(height=280)


def _in_stretches(chart: Any, time: str, rows: list[Row], *series: str) -> Any:
    """Ends a line where a time has no row, since a line across would make up values."""
    # Half as much again, since months differ in length.
    longest = 1.5 * _step(time, rows) / timedelta(milliseconds=1)
    in_order = {"sort": [alt.SortField("instant")], "groupby": list(series)}
    return (
        chart.transform_calculate(instant=f"time(toDate(datum.{time}))")
        .transform_window(instant_before="lag(instant)", **in_order)
        .transform_calculate(after_gap=f"datum.instant - datum.instant_before > {longest} ? 1 : 0")
        .transform_window(stretch="sum(after_gap)", **in_order)
        .encode(detail="stretch:N")
    )


def _pointer(chart: Any, **mark: Any) -> Any:
    """Marks the point nearest to the pointer, and gives its tooltip."""
    near = alt.selection_point(name="near", nearest=True, on="pointerover", clear="pointerout", empty=False)
    opacity = alt.when(near).then(alt.value(1)).otherwise(alt.value(0))
    # Vega-Lite passes the tooltip the Voronoi cell around the point, not the data row.
    tip = alt.ExprRef("(datum.datum || datum).tip")
    return chart.mark_circle(size=70, **mark).encode(tooltip=alt.value(tip), opacity=opacity).add_params(near)


def _times(time: str, rows: list[Row]) -> alt.X:
    """Every label of a day has its year. Among times of day, the first label and each midnight name the day."""
    times = [row[time] for row in rows]
    span, monthly = max(times) - min(times), _is_monthly(time, rows)
    axis: dict[str, Any] = {
        "labelExpr": MONTH_LABEL if monthly or span.days > 180 else DAY_LABEL,
        "labelOverlap": "greedy",
    }
    if not isinstance(times[0], datetime) and span.days <= (730 if monthly else 180):
        # Vega's own ticks may fall between two days or months, and then repeat a label.
        axis["values"] = [alt.DateTime(year=d.year, month=d.month, date=d.day, utc=True) for d in _calendar(time, rows)]
    else:
        step = _step(time, rows)
        axis["tickCount"] = alt.ExprRef(f"min(ceil({ROOM} / 110), {max(span // step, 1)})")
        if step < DAY and span.days <= 180:
            clock = "utcFormat(datum.value, '%H:%M')"
            axis["labelExpr"] = f"{clock} == '00:00' ? {DAY_LABEL} : datum.index ? {clock} : [{clock}, {DAY_LABEL}]"
    labels = alt.Axis(grid=False, ticks=True, tickColor=RULE, labelPadding=4, labelSeparation=16, labelFlush=40, **axis)
    return alt.X(f"{time}:T", title=None, scale=alt.Scale(type="utc"), axis=labels)


def _is_monthly(time: str, rows: list[Row]) -> bool:
    """A few days may be firsts of a month by chance."""
    times = {row[time] for row in rows}
    firsts = all(not isinstance(each, datetime) and each.day == 1 for each in times)
    return firsts and (time == "month" or len(times) > 2)


def _calendar(time: str, rows: list[Row]) -> list[date]:
    """Every day or month from the first row's to the last one's."""
    first, last, monthly = min(row[time] for row in rows), max(row[time] for row in rows), _is_monthly(time, rows)
    days = (first + DAY * number for number in range((last - first).days + 1))
    return [day for day in days if day.day == 1 or not monthly]


def _step(time: str, rows: list[Row]) -> timedelta:
    """The time from one row to the next, where none is missing."""
    if _is_monthly(time, rows):
        return 31 * DAY
    times = sorted({row[time] for row in rows})
    gaps = [later - earlier for earlier, later in pairwise(times)]
    if isinstance(times[0], datetime) and any(each.hour or each.minute for each in times):
        return min([*gaps, timedelta(hours=1)])
    return 7 * DAY if len(gaps) > 1 and not any(gap.days % 7 for gap in gaps) else DAY


def _amounts(value: str, rows: Sequence[Row] = (), share: bool = False) -> alt.Y:
    whole = bool(rows) and all(isinstance(row[value], int) for row in rows)
    scale = alt.Scale() if not rows or any(row[value] for row in rows) else alt.Scale(domain=[0, 1])
    label = "format(datum.value, '~%')" if share else SHORT_NUMBER
    # Half an edit is no label.
    ticks = min(4, max(1, *(abs(row[value]) for row in rows))) if whole else 4
    axis = alt.Axis(tickCount=ticks, labelExpr=label, minExtent=36)
    return alt.Y(f"{value}:Q", title=None, scale=scale, axis=axis)


def _labels(expression: str) -> alt.Axis:
    return alt.Axis(labelExpr=expression, labelOverlap=True, labelSeparation=8)
