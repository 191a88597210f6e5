"""The reader of contribution tracking exports."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import ClassVar

import pyarrow as pa

from fr_assets.ingest.raw_file import RawFile, Refused
from fr_assets.pipelines.fundraising.analysis import donation_columns as columns
from fr_assets.pipelines.fundraising.analysis.currencies import one_currency
from fr_assets.pipelines.fundraising.analysis.saved_table import Row, SavedTable, plain_name, schema_with
from fr_assets.pipelines.fundraising.analysis.spellings import (
    DATE_ORDER,
    DECIMAL_MARK,
    note_date,
    split_amount,
    split_time,
)
from fr_assets.pipelines.fundraising.analysis.zones import zone_named

AS_WRITTEN = (*columns.REQUIRED[1:], "id", "banner_history_log_id", "language", "contribution_recur_id")
INTERPRETED = ("ts", "amount", "currency", "status", "refund_amount", "is_instalment", "unread_columns")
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
        yield from table.batches(self.schema, Export(table, self).values_of)


class Export:
    """Reads a row in the light of its whole file, which settles what the row leaves open."""

    def __init__(self, table: SavedTable, options: DonationsFile) -> None:
        self._headings = table.headings
        self._statuses = columns.STATUSES | {plain_name(word): status for word, status in options.statuses.items()}
        self._unread = columns.unread_columns(table.headings)
        self._heading_zone = columns.qualifier(table.headings["ts"])
        self._heading_currency = columns.qualifier(table.headings["total_amount"])
        dates: dict[str, int] = {}
        amounts: dict[str, int] = {}
        currencies, self._zones = set(), set()
        for row in table.rows():
            note_date(dates, row, "ts")
            amounts.setdefault(row.clean("total_amount"), row.line_number)
            amounts.setdefault(row.clean("refund_amount"), row.line_number)
            currencies.add(_stated(row, "currency"))
            self._zones.add(row.clean("time_zone"))
        self._zones.discard("")
        self._amounts = DECIMAL_MARK.settle(amounts, options.decimal_mark)
        self._dates = DATE_ORDER.settle(dates, options.date_order)
        self._signs = {text: split_amount(text).signs for text in self._amounts}
        self._unstated_currency = _unstated(currencies.union(*self._signs.values()))

    def values_of(self, row: Row) -> dict[str, str | None]:
        amount, refund = row.clean("total_amount"), _stated(row, "refund_amount")
        if refund and refund not in self._amounts:
            raise Refused(f"{self._quoted(row, 'refund_amount')} is not an amount; correct it, {OR_IGNORE}")
        signs = (*self._signs.get(amount, ()), *self._signs.get(refund, ()))
        currency = one_currency((self._heading_currency or _stated(row, "currency"), *signs))
        return {name: row.cells.get(name) for name in AS_WRITTEN} | {
            "ts": self._time(row),
            "amount": self._amounts.get(amount),
            "currency": currency or self._unstated_currency,
            "status": self._status(row),
            "refund_amount": self._amounts.get(refund),
            "is_instalment": str(self._is_instalment(row)),
            "unread_columns": ", ".join(self._telling_columns(row)) or None,
        }

    def _time(self, row: Row) -> str | None:
        day, clock, zone = split_time(row.clean("ts"))
        if day not in self._dates:
            return None
        # A date alone stays on its day.
        local = f"{self._dates[day]}T{clock or '00:00:00'}"
        if not clock or not (zone := zone or self._heading_zone or self._zone_in_column(row)):
            return f"{local}Z"
        try:
            return datetime.fromisoformat(local).replace(tzinfo=zone_named(zone)).isoformat()
        except ValueError:
            return None

    def _zone_in_column(self, row: Row) -> str:
        if not row.clean("time_zone") and len(self._zones) > 1:
            raise Refused(f"the {self._headings['time_zone']} is empty, and other lines have several; fill it in")
        return row.clean("time_zone") or next(iter(self._zones), "")

    def _status(self, row: Row) -> str | None:
        if self._says_yes(row, "is_test", "is_deleted", "is_template"):
            return "ignored"
        word = plain_name(row.cells.get("contribution_status", "").removesuffix(".0"))
        # A click without a gift may have any word, since it has no money to lose.
        if word and word not in self._statuses and row.cells["contribution_id"].lower() not in columns.NO:
            raise Refused(
                f"{self._quoted(row, 'contribution_status')} is not known; say what it means in `donations_statuses`, "
                f"{OR_IGNORE}"
            )
        status = self._statuses.get(word)
        is_dated = _stated(row, "refund_date") or _stated(row, "chargeback_date")
        is_marked = self._says_yes(row, "is_refunded", "is_chargeback")
        return "refunded" if (is_dated or is_marked) and status in (None, "completed") else status

    def _is_instalment(self, row: Row) -> bool:
        number = row.clean("instalment_number").removesuffix(".0")
        if number.isdecimal():
            return int(number) > 1
        return self._says_yes(row, "instalment_number", "is_instalment")

    def _says_yes(self, row: Row, *names: str) -> bool:
        for name in names:
            if (word := row.cells.get(name, "").lower()) in columns.YES:
                return True
            if word not in columns.NO:
                raise Refused(f"{self._quoted(row, name)} is neither yes nor no; write 1 or 0, {OR_IGNORE}")
        return False

    def _telling_columns(self, row: Row) -> Iterator[str]:
        for name, has_telling_heading in self._unread.items():
            word = row.cells[name].lower()
            if word in columns.TELLING_WORDS or (has_telling_heading and word not in columns.NO):
                yield self._headings[name][:64]

    def _quoted(self, row: Row, column: str) -> str:
        return f"the {self._headings[column]} {row.cells[column][:64]}"


def _stated(row: Row, column: str) -> str:
    """Empty for `N/A` and the like."""
    return "" if (text := row.clean(column)).lower() in columns.NO else text


def _unstated(spellings: set[str]) -> str | None:
    """The currency of an amount that names none: `EUR?` if the rest of its file is in euros, `?` if it is mixed."""
    try:
        return (currency := one_currency(spellings)) and f"{currency}?"
    except Refused:
        return "?"
