"""Charts for a page's `Section`. Each names columns of the section's rows, which must be among its fields."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from fr_assets.web.reader import Row

__all__ = ["columns", "lines", "lines_by", "over_time", "ranking"]

BLUE, TEAL, AMBER, PURPLE, GREEN, RED, GREY = "#3366cc #0e9594 #e08a00 #8455c4 #14865a #d0342c #72777d".split()


@dataclass(frozen=True)
class Drawing:
    # The function in `vega_lite` that draws it, and its arguments after the rows.
    kind: str
    arguments: tuple[object, ...]
    title: str = ""
    # How many of the rows it needs, if not all.
    most: int | None = None

    def specification(self, rows: list[Row]) -> dict[str, Any] | None:
        """None for rows that leave nothing to draw."""
        # Not at the top: every command loads the pages' declarations, and Altair takes most of a second to import.
        from fr_assets.web import vega_lite

        chart = getattr(vega_lite, self.kind)(rows, *self.arguments)
        return None if chart is None else vega_lite.specification(chart)


def over_time(time: str, value: str, title: str = "", colour: str = BLUE, height: int = 150) -> Drawing:
    """One quantity: columns while they are few, else an area. A time without a row is a gap."""
    return Drawing("over_time", (time, value, colour, height), title)


def lines(time: str, series: Mapping[str, str]) -> Drawing:
    """A line for each of several columns, given by name and label."""
    return Drawing("lines", (time, series))


def lines_by(time: str, value: str, series: str, share: bool = False, log: bool = False, most: int = 8) -> Drawing:
    """A line for each of the largest values of the column `series`."""
    return Drawing("lines_by", (time, value, series, share, log, most))


def columns(category: str, value: str, axis: str, colour: str = BLUE) -> Drawing:
    """A column for each row, above an axis with this title."""
    return Drawing("columns", (category, value, axis, colour))


def ranking(category: str, value: str, label: str, colour: str = BLUE, most: int = 8) -> Drawing:
    """The first rows as bars, each under its name and the value of the field that has this `label`."""
    return Drawing("ranking", (category, value, label, colour, most), most=most)


def lifts(category: str, colours: Mapping[str, str], by: str) -> Drawing:
    """Each `lift` as a point, on a line from `lift_low` to `lift_high`. Rows without those are left out."""
    return Drawing("lifts", (category, colours, by))


def band(time: str, value: str, low: str, high: str, series: str) -> Drawing:
    """For each value of the column `series`, a signed share over time in its interval. An end of None is unbounded."""
    return Drawing("band", (time, value, low, high, series))


def lines_against(time: str, value: str, series: str, earlier: str | None, share: bool, most: int) -> Drawing:
    """A line for each of the first values of the column `series`, and a dashed one for its `earlier` values."""
    return Drawing("lines_against", (time, value, series, earlier, share, most))
