"""The source of banners' attributes, the table that is made from it, and its check."""

from fr_assets.graph.checks import sql_check
from fr_assets.graph.derived import Derived
from fr_assets.ingest.source import Source
from fr_assets.pipelines.fundraising.attributes.banners_file import BannersFile
from fr_assets.pipelines.fundraising.attributes.tables import BANNER_ATTRIBUTE_ROWS, BANNER_ATTRIBUTES
from fr_assets.pipelines.fundraising.settings import FundraisingSettings
from fr_assets.resources.sql import sql_beside

sql = sql_beside(__file__)

ATTRIBUTES_STEP = Derived(BANNER_ATTRIBUTES, sql("banner_attributes"), [BANNER_ATTRIBUTE_ROWS])

ONE_VALUE_A_BANNER = sql_check(
    BANNER_ATTRIBUTE_ROWS,
    sql("one_value_a_banner"),
    "No file gives a banner two values of one attribute.",
    reads=[BANNER_ATTRIBUTE_ROWS],
)


def attributes_source(own: FundraisingSettings) -> Source:
    return Source(
        name="banner_lists",
        description="Optional. Banners' attributes as CSV: a column `banner`, and one for each attribute.",
        pattern=r"(?i)banners.*\.[ct]sv",
        example="banners.csv",
        near_misses={r"(?i)banners.*\.(xlsx?|ods|numbers)": "it is not a CSV file, so save it as one"},
        reader=BannersFile(),
        sql=(sql("described_banners"),),
        parameters=own.model_dump(),
        outputs={BANNER_ATTRIBUTE_ROWS: sql("banner_attribute_rows")},
    )
