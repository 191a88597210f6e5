"""What in a donations export is not read, although it may change what a row means."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping

import pyarrow as pa

from fr_assets.ingest.header import plain_name
from fr_assets.pipelines.fundraising.analysis import donation_columns as columns
from fr_assets.pipelines.fundraising.analysis.currencies import is_known_currency
from fr_assets.pipelines.fundraising.analysis.saved_table import MAX_VALUE_LENGTH, SavedTable
from fr_assets.pipelines.fundraising.analysis.zones import is_zone

# Under such a heading, any value but a no matters.
TELLING_HEADING = re.compile(
    r"refund|charged?_?back|cancel|revers|disput|fraud|fail|declin|reject|denied|delet|duplicate|status|currenc|amount"
    r"|recur|instal|subscri|time_?zone|^parent_|^original_contribution"
    r"|(^|_)(test|sandbox|live_?mode|void(ed)?|pending|unpaid|error|cents|minor|units?|tz|offset|fx|rate|quantity|weight)(_|$)"
)
# And under such a heading, a no does.
PAID_HEADING = re.compile(
    rf"(^|_)({'|'.join(columns.STATUS_WORDS['completed'].split()[2:])}|approved|confirmed|valid|ok|live_?mode)(_|$)"
)
TELLING_CELL = re.compile(r"refund|charged?_?back|install?ment|^cents$")
# Each of these columns makes the others harmless, since they say nothing new beside it.
MAKES_HARMLESS = {
    "total_amount": "fee_amount net_amount tax_amount non_deductible_amount amount_level",
    "original_amount": "original_currency",
    "original_currency": "original_amount",
    "contribution_status": "contribution_status_id status_id cancel_date cancel_reason refund_reason decline_reason",
    "id": "is_recurring recurring",
    "contribution_recur_id": "is_recurring recurring",
}
# Not a bare number, a time of day, or a country's code such as PT.
ZONE_SHAPE = re.compile(r"[A-Z]{3}.*|.*/.*|[+-]\d\d:?\d\d")
ZONE_PHRASE = re.compile(
    r"(UTC|GMT) ?[+-]\d[\d:]*|\b(local|pacific|mountain|central|eastern|standard) time", re.IGNORECASE
)
# ALL and TOP are codes too, but in a title they are words.
CURRENCY_IN_TITLE = re.compile(
    r"\b(?!ALL|TOP)[A-Z]{3}\b|[^\w\s]|(?i:\b(?:usd|eur|gbp|jpy|euros?|yen|dollars|pounds|rupees|francs|pesos|cents)\b)"
)


def passed_over(
    table: SavedTable, statuses: Mapping[str, str], has_payment: pa.ChunkedArray, ignored: Collection[str]
) -> Iterator[str]:
    """The headings of such columns, and the title."""
    harmless = {other for name in table.headings for other in MAKES_HARMLESS.get(name, "").split()}
    words = {word for word, status in statuses.items() if status != "completed" and not word.isdigit()}
    for name, heading in table.headings.items():
        if name in {*columns.REQUIRED, *columns.OPTIONAL, *harmless}:
            continue
        cells = [cell for cell in table.distinct(name) if cell.lower() not in columns.NO]
        short = [cell for cell in cells if len(cell) <= MAX_VALUE_LENGTH]
        if (
            (cells and (name in columns.LOOSE_HEADINGS or TELLING_HEADING.search(name)))
            or (
                PAID_HEADING.search(name)
                and any(c and c.lower() in columns.NO for c in table.distinct(name, has_payment))
            )
            or any(word in words or TELLING_CELL.search(word) for word in map(plain_name, short))
            or _are_mostly(is_known_currency, short)
            or _are_mostly(_is_clearly_a_zone, short)
        ):
            yield heading[:64]
    if "title" not in map(plain_name, ignored) and (named := next(_named_in_title(table), None)):
        yield f"title ({named})"


def _named_in_title(table: SavedTable) -> Iterator[str]:
    """Currencies and zones, unless the columns give their own."""
    if "currency" not in table.headings and not columns.qualifier(table.headings["total_amount"]):
        found = CURRENCY_IN_TITLE.findall(table.title)
        yield from (text for text in found if is_known_currency(text) or len(text) > 3 or text.lower() == "yen")
    if "time_zone" not in table.headings and not columns.qualifier(table.headings["ts"]):
        yield from (phrase[0] for phrase in ZONE_PHRASE.finditer(table.title))
        yield from filter(_is_clearly_a_zone, re.findall(r"[\w/]+", table.title))


def _is_clearly_a_zone(text: str) -> bool:
    """Other than UTC, which changes nothing."""
    return bool(
        ZONE_PHRASE.search(text) or (ZONE_SHAPE.fullmatch(text) and text not in ("UTC", "GMT") and is_zone(text))
    )


def _are_mostly(test: Callable[[str], bool], cells: list[str]) -> bool:
    # No column of currencies or zones has more different values.
    return 0 < len(cells) < 1000 and 2 * sum(map(test, cells)) >= len(cells)
