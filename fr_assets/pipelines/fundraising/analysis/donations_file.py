"""The reader of contribution tracking exports."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from typing import ClassVar

import pyarrow as pa
import pyarrow.compute as pc

from fr_assets.ingest.header import plain_name
from fr_assets.ingest.raw_file import RawFile, Refused
from fr_assets.pipelines.fundraising.analysis import donation_columns as columns
from fr_assets.pipelines.fundraising.analysis.currencies import currency_named, one_currency
from fr_assets.pipelines.fundraising.analysis.passed_over import passed_over
from fr_assets.pipelines.fundraising.analysis.saved_table import SavedTable, clean, schema_with
from fr_assets.pipelines.fundraising.analysis.spellings import (
    DATE_ORDER,
    DECIMAL_MARK,
    dates_among,
    split_amount,
    split_time,
)
from fr_assets.pipelines.fundraising.analysis.zones import is_zone, zone_named

AS_WRITTEN = (*columns.REQUIRED[1:], "id", "banner_history_log_id", "language", "contribution_recur_id")
INTERPRETED = ("ts", "amount", "currency", "status", "refund_amount", "is_instalment", "unread_columns")
# The status that each of these columns gives its row.
FLAGS = dict.fromkeys(("is_test", "is_deleted", "is_template"), "ignored")
FLAGS |= dict.fromkeys(("is_refunded", "is_chargeback"), "refunded")
OR_IGNORE = "or list the column in `donations_ignored_columns` under [analysis]"


@dataclass(frozen=True)
class DonationsFile:
    """Gives each column as text: `ts` as ISO 8601 and `amount` as a plain number, or NULL if they cannot be parsed."""

    date_order: str | None = None
    decimal_mark: str | None = None
    statuses: Mapping[str, str] = field(default_factory=dict)
    ignored_columns: tuple[str, ...] = ()

    schema: ClassVar[pa.Schema] = schema_with(*AS_WRITTEN, *INTERPRETED)

    def query(self) -> str:
        return "FROM raw_lines"

    def batches(self, raw: RawFile) -> Iterator[pa.RecordBatch]:
        table = SavedTable(raw, columns.FORM, self.ignored_columns)
        table.refuse_repeats_of([*columns.REQUIRED, *columns.OPTIONAL])
        yield from table.batches(self.schema, Export(table, self).values())


class Export:
    """Reads a cell in the light of its whole file, which settles what the row leaves open."""

    def __init__(self, table: SavedTable, options: DonationsFile) -> None:
        self._table, self._ignored = table, options.ignored_columns
        self._statuses = columns.STATUSES | {plain_name(word): status for word, status in options.statuses.items()}
        # A click without a gift may have any status, since it has no money to lose.
        self._has_payment = pc.invert(pc.is_in(pc.utf8_lower(table.column("contribution_id")), pa.array(columns.NO)))
        for name, heading in list(table.headings.items()):
            if name in columns.OPTIONAL and plain_name(heading) in columns.LOOSE_HEADINGS and not self._fits(name):
                table.set_aside(name)
        self._heading_zone = columns.qualifier(table.headings["ts"])
        self._heading_currency = columns.qualifier(table.headings["total_amount"])
        self._zones = table.first_lines("time_zone").keys() - {""}
        self._dates = DATE_ORDER.settle(dates_among(table.first_lines("ts"), "ts"), options.date_order)
        self._amounts = DECIMAL_MARK.settle(table.first_lines("total_amount", "refund_amount"), options.decimal_mark)
        self._signs = {text: split_amount(text).signs for text in self._amounts}
        self._unstated_currency = _unstated({*map(_stated, table.distinct("currency"))}.union(*self._signs.values()))

    def values(self) -> dict[str, pa.ChunkedArray]:
        table = self._table
        unread = ", ".join(passed_over(table, self._statuses, self._has_payment, self._ignored)) or None
        return {name: table.column(name) for name in AS_WRITTEN} | {
            "ts": table.apply(self._time, "ts", "time_zone"),
            "amount": table.apply(lambda cell: self._amounts.get(clean(cell)), "total_amount"),
            "refund_amount": table.apply(self._refund_amount, "refund_amount"),
            "currency": table.apply(self._currency, "currency", "total_amount", "refund_amount"),
            "status": table.apply(
                self._status,
                "contribution_status",
                pc.if_else(self._has_payment, "yes", ""),
                table.apply(lambda *dates: "yes" if any(map(_stated, dates)) else "", "refund_date", "chargeback_date"),
                *FLAGS,
            ),
            "is_instalment": table.apply(self._is_instalment, "instalment_number", "is_instalment"),
            "unread_columns": table.apply(lambda _: unread, "utm_medium"),
        }

    def _fits(self, name: str) -> bool:
        """Whether a column with a loose heading holds only what the column `name` would."""
        cells = self._table.distinct(name, self._has_payment if name == "contribution_status" else None)
        texts = [clean(cell).removesuffix(".0") for cell in cells if _stated(cell)]
        if name == "contribution_status":
            has_ids = plain_name(self._table.headings[name]).endswith("_id")
            return all(plain_name(text) in self._statuses and (has_ids or not text.isdigit()) for text in texts)
        if name == "time_zone":
            # Neither zone 3 nor the zone West is one of time.
            return all(is_zone(text) and not re.fullmatch(r"\d+|[A-Z][a-z]+", text) for text in texts)
        if name == "currency":
            return all(map(currency_named, texts))
        return all(text.lower() in columns.YES or (name == "instalment_number" and text.isdecimal()) for text in texts)

    def _time(self, text: str, zone_cell: str) -> str | None:
        day, clock, zone = split_time(clean(text))
        if day not in self._dates:
            return None
        # A date alone stays on its day.
        local = f"{self._dates[day]}T{clock or '00:00:00'}"
        if not clock or not (zone or self._heading_zone or self._zones):
            return f"{local}Z"
        named = (
            zone_named(zone or self._heading_zone) if zone or self._heading_zone else self._zone_in_column(zone_cell)
        )
        try:
            return datetime.fromisoformat(local).replace(tzinfo=named).isoformat()
        except ValueError:
            return None

    def _zone_in_column(self, cell: str) -> tzinfo:
        if not clean(cell) and len(self._zones) > 1:
            raise Refused(f"the {self._table.headings['time_zone']} is empty, and other lines have several; fill it in")
        try:
            return zone_named(clean(cell) or next(iter(self._zones)))
        except Refused as refusal:
            raise Refused(f"{refusal}, {OR_IGNORE}") from None

    def _refund_amount(self, cell: str) -> str | None:
        if (refund := _stated(cell)) and refund not in self._amounts:
            raise Refused(f"{self._quoted('refund_amount', cell)} is not an amount; correct it, {OR_IGNORE}")
        return self._amounts.get(refund)

    def _currency(self, cell: str, amount: str, refund: str) -> str | None:
        signs = (*self._signs.get(clean(amount), ()), *self._signs.get(_stated(refund), ()))
        return one_currency((self._heading_currency or _stated(cell), *signs)) or self._unstated_currency

    def _status(self, cell: str, has_payment: str, has_refund_date: str, *flags: str) -> str | None:
        marks = {FLAGS[name] for name, flag in zip(FLAGS, flags, strict=True) if self._says_yes(name, flag)}
        if "ignored" in marks:
            return "ignored"
        word = plain_name(cell.removesuffix(".0"))
        if word and word not in self._statuses and has_payment:
            raise Refused(
                f"{self._quoted('contribution_status', cell)} is not known; say what it means in `donations_statuses`, "
                f"{OR_IGNORE}"
            )
        status = self._statuses.get(word)
        return "refunded" if (has_refund_date or marks) and status in (None, "completed") else status

    def _is_instalment(self, number: str, flag: str) -> str | None:
        if (digits := clean(number).removesuffix(".0")).isdecimal():
            return str(int(digits) > 1)
        if self._table.headings.keys().isdisjoint(("instalment_number", "is_instalment")):
            return None
        return str(self._says_yes("instalment_number", number) or self._says_yes("is_instalment", flag))

    def _says_yes(self, column: str, cell: str) -> bool:
        if cell.lower() not in columns.YES and cell.lower() not in columns.NO:
            raise Refused(f"{self._quoted(column, cell)} is neither yes nor no; write 1 or 0, {OR_IGNORE}")
        return cell.lower() in columns.YES

    def _quoted(self, column: str, cell: str) -> str:
        return f"the {self._table.headings[column]} {cell[:64]}"


def _stated(cell: str) -> str:
    """Empty for `N/A` and the like."""
    return "" if (text := clean(cell)).lower() in columns.NO else text


def _unstated(spellings: set[str]) -> str | None:
    """The currency of an amount that names none: `EUR?` if the rest of its file is in euros, `?` if it is mixed."""
    try:
        return (currency := one_currency(spellings)) and f"{currency}?"
    except Refused:
        return "?"
