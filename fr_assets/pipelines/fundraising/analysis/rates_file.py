"""The reader of exchange rates."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import ClassVar

import pyarrow as pa

from fr_assets.ingest.raw_file import RawFile, Refused
from fr_assets.pipelines.fundraising.analysis.currencies import one_currency
from fr_assets.pipelines.fundraising.analysis.saved_table import Form, Row, SavedTable, plain_name, schema_with
from fr_assets.pipelines.fundraising.analysis.spellings import DATE_ORDER, RATE_MARK, note_date, split_time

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
        dates: dict[str, int] = {}
        numbers: dict[str, int] = {}
        for row in table.rows():
            note_date(dates, row, "day")
            numbers.setdefault(row.clean("rate"), row.line_number)
        days = DATE_ORDER.settle(dates, self.date_order)
        # Unlike amounts, rates often have three decimals, and seldom thousands.
        rates = RATE_MARK.settle(numbers, self.decimal_mark or ("." if table.separator == "," else None))
        first_lines: dict[tuple[str, str], tuple[Decimal, int]] = {}

        def values_of(row: Row) -> dict[str, str | None]:
            day, rate = days.get(split_time(row.clean("day")).date), rates.get(row.clean("rate"))
            currency = one_currency([row.clean("currency")])
            if day and currency and rate:
                first, line_number = first_lines.setdefault((day, currency), (Decimal(rate), row.line_number))
                if first != Decimal(rate):
                    raise Refused(f"{currency} has another rate for {day} than on line {line_number}; remove one")
            return {"day": day, "currency": currency, "rate": rate}

        yield from table.batches(self.schema, values_of)
