"""What can be asked for: measures, dimensions, steps of time and earlier periods."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache

from fr_assets.text import formats

# Stands for an empty value, and for one that was not sent.
NONE = "(none)"


@dataclass(frozen=True)
class Measure:
    """The sum of `amount` over the rows that meet `condition`. With a `base`, its share of the sum of that."""

    name: str
    label: str
    note: str
    amount: str = "requests"
    condition: str = "true"
    base: str | None = None


SCALED = "scaled up by the sample rates of the log and of the browser"
MEASURES = {
    each.name: each
    for each in (
        Measure(
            "impressions",
            "Impressions",
            f"Banners shown, {SCALED}. Campaigns scales by the log's only, so its figure can be lower.",
            condition="shown",
        ),
        Measure("page_views", "Page views", f"Page views in a campaign, with a banner or without, {SCALED}."),
        Measure(
            "not_shown", "Not shown", f"Page views in a campaign without a banner, {SCALED}.", condition="NOT shown"
        ),
        Measure(
            "share_shown", "Share shown", "Impressions over page views.", "requests * shown::INTEGER", base="requests"
        ),
        Measure("logged_requests", "Logged requests", "Lines in the logs, not scaled up.", "raw_requests"),
    )
}


@dataclass(frozen=True)
class Dimension:
    """A column of banner activity, or a banner's attribute. Its values are text, and their case is ignored."""

    name: str
    label: str
    column: str
    format: Callable[[str], str] = str
    # The row of `banner_attributes` that gives its value.
    attribute: str | None = None


@lru_cache(1000)
def _country(code: str) -> str:
    return code if (name := formats.country(code)) == code else f"{name} ({code})"


_LABELS = {
    "campaign": "Campaign",
    "banner": "Banner",
    "country": "Country",
    "region": "Region",
    "language": "Language",
    "project": "Wiki",
    "project_family": "Wiki family",
    "device": "Device",
    "logged_in": "Logged in",
    "bucket": "Bucket",
    "campaign_category": "Campaign category",
    "banner_category": "Banner category",
    "test_identifiers": "Test identifiers",
    "banner_count": "Banners seen",
    "shown": "Banner shown",
    "status": "Status",
    "reason": "Reason",
    "status_code": "Status code",
    "result": "Result",
    "first_campaign": "First campaign tried",
    "first_status": "First status",
    "first_reason": "First reason",
    "first_status_code": "First status code",
    "campaigns_tried": "Campaigns in a fallback",
    "requested_banner": "Requested banner",
    "error_message": "Error message",
    "uses_legacy": "Legacy category",
    "not_guaranteed": "Display not guaranteed",
    "alter_function_missing": "Alter function missing",
}
_FORMATS: dict[str, Callable[[str], str]] = {"country": _country, "language": formats.language}
DIMENSIONS = {name: Dimension(name, label, name, _FORMATS.get(name, str)) for name, label in _LABELS.items()}


def of_attribute(name: str) -> Dimension:
    return Dimension(f"banner.{name}", f"{formats.words(name)} (banner)", "banner", attribute=name)


# By their names in `date_trunc`. A month's length serves only to estimate the number of points.
STEPS = {
    "minute": timedelta(minutes=1),
    "hour": timedelta(hours=1),
    "day": timedelta(days=1),
    "week": timedelta(weeks=1),
    "month": timedelta(days=30),
}

# Whole weeks keep each day on its weekday, which a calendar month or year would not.
SHIFTS = {
    "day": ("A day earlier", timedelta(days=1)),
    "week": ("A week earlier", timedelta(weeks=1)),
    "4weeks": ("4 weeks earlier", timedelta(weeks=4)),
    "52weeks": ("52 weeks earlier", timedelta(weeks=52)),
}
