"""What a report must know of the donations exports: the time that they cover, and their currency."""

from datetime import date, datetime, time, timedelta

import sqlalchemy as sa

from fr_assets.pipelines.fundraising.analysis.tables import DONATION_ROWS, DONATIONS, REPORTING_CURRENCY
from fr_assets.resources.ledger import Ledger
from fr_assets.resources.ledger_schema import pieces
from fr_assets.resources.minutes import MINUTES_IN_DAY, sums_of
from fr_assets.resources.table import Days
from fr_assets.web.reader import Reader, Span

UNDER_A_LANGUAGE = "Under a language, clicks and gifts count only if their export has a language column."


def covered_days(ledger: Ledger) -> list[date]:
    """Each export covers the days from its first row to its last."""
    ends = sa.select(sa.func.min(pieces.c.partition), sa.func.max(pieces.c.partition)).group_by(pieces.c.owner)
    ranges = ledger.select(ends.where(pieces.c.table_name == DONATION_ROWS.name))
    return sorted({first + timedelta(n) for first, last in ranges for n in range((last - first).days + 1)})


def covered_until(ledger: Ledger) -> datetime | None:
    """The minute of the latest click or gift, of any campaign."""
    [(day,)] = ledger.select(sa.select(sa.func.max(pieces.c.partition)).where(pieces.c.table_name == DONATIONS.name))
    if day is None:
        return None
    sums = [each for piece in ledger.pieces(DONATIONS, Days(day, day)) for each in sums_of(DONATIONS, piece) or ()]
    last_minute = max((minute for minute, _, _ in sums), default=MINUTES_IN_DAY - 1)
    return datetime.combine(day, time.min) + timedelta(minutes=last_minute)


def currency_of(reader: Reader) -> str:
    """Its code; empty if neither the settings nor the exports name one."""
    with reader.during(Span()):
        return "".join(row["currency"] or "" for row in reader.rows(f"SELECT currency FROM {REPORTING_CURRENCY.name}"))
