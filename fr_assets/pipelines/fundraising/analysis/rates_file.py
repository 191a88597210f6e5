"""The reader of exchange rates."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import ClassVar

import pyarrow as pa

from fr_assets.ingest.header import plain_name
from fr_assets.ingest.raw_file import RawFile, Refused
from fr_assets.pipelines.fundraising.analysis.currencies import one_currency
from fr_assets.pipelines.fundraising.analysis.saved_table import Form, SavedTable, clean, schema_with
from fr_assets.pipelines.fundraising.analysis.spellings import DATE_ORDER, RATE_MARK, dates_among, split_time

COLUMNS = ("day", "currency", "rate")
NAMES = {"date": "day", "currency_code": "currency", "exchange_rate": "rate"}
# Such a column says that a rate is for a hundred units, or in another currency.
TELLING_HEADING = re.compile(r"(^|_)(base|quote|from|to|target|per|units?|amount|nominal|multiplier|inverse)(_|$)")


def _name_of(heading: str) -> str:
    return NAMES.get(plain := plain_name(heading), plain)


FORM = Form(COLUMNS, _name_of, time="day", number="rate", label="currency", reached=COLUMNS)


@dataclass(frozen=True)
class RatesFile:
    """Gives each column as text: `day` as ISO 8601 and `rate` as a plain number, or NULL if they cannot be parsed."""

    date_order: str | None = None
    decimal_mark: str | None = None

    schema: ClassVar[pa.Schema] = schema_with(*COLUMNS)

    def query(self) -> str:
        return "FROM raw_lines"

    def batches(self, raw: RawFile) -> Iterator[pa.RecordBatch]:
        table = SavedTable(raw, FORM)
        table.refuse_repeats_of(COLUMNS)
        if telling := [heading for name, heading in table.headings.items() if TELLING_HEADING.search(name)]:
            raise Refused(
                f"its column {telling[0]} may change what a rate means; remove it, and give each rate as the worth "
                "of one unit in the currency of `currency` under [analysis]"
            )
        days = DATE_ORDER.settle(dates_among(table.first_lines("day"), "day"), self.date_order)
        # Unlike amounts, rates often have three decimals, and seldom thousands.
        rates = RATE_MARK.settle(
            table.first_lines("rate"), self.decimal_mark or ("." if table.separator == "," else None)
        )
        values = {
            "day": table.apply(lambda cell: days.get(split_time(clean(cell)).date), "day"),
            "currency": table.apply(lambda cell: one_currency([clean(cell)]), "currency"),
            "rate": table.apply(lambda cell: rates.get(clean(cell)), "rate"),
        }
        batches = list(table.batches(self.schema, values))
        _refuse_two_rates(row for batch in batches for row in batch.to_pylist())
        yield from batches


def _refuse_two_rates(rows: Iterable[dict[str, str]]) -> None:
    firsts: dict[tuple[str, str], dict[str, str]] = {}
    for row in rows:
        if all(row[name] for name in COLUMNS):
            first = firsts.setdefault((row["day"], row["currency"]), row)
            if Decimal(first["rate"]) != Decimal(row["rate"]):
                raise Refused(
                    f"on line {row['line_number']}, {row['currency']} has another rate for {row['day']} than on line "
                    f"{first['line_number']}; remove one"
                )
