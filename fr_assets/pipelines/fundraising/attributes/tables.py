"""The lake tables of banners' attributes. They have no days: queries join them, so a change makes no day stale."""

from fr_assets.ingest.source import FILENAME, LINE_NUMBER
from fr_assets.resources.table import Column, Grain, Table

ATTRIBUTE = Column("attribute", "VARCHAR", "The column's heading, in lower case with underscores.")
VALUE = Column("value", "VARCHAR", "The cell; never empty.")

BANNER_ATTRIBUTE_ROWS = Table(
    "banner_attribute_rows",
    "Each cell of each `banners*.csv`.",
    (Column("banner", "VARCHAR", "The banner, as the file spells it."), ATTRIBUTE, VALUE, FILENAME, LINE_NUMBER),
    grain=Grain.WHOLE,
)

BANNER_ATTRIBUTES = Table(
    "banner_attributes",
    "One value for each banner and attribute. Where files differ, the one whose name sorts last wins.",
    (Column("banner_key", "VARCHAR", "The banner in lower case: join it to `lower(banner)`."), ATTRIBUTE, VALUE),
    grain=Grain.WHOLE,
)
