"""The columns of a donations export: their usual headings and their words."""

import re

from fr_assets.ingest.header import plain_name
from fr_assets.pipelines.fundraising.analysis.currencies import currency_named
from fr_assets.pipelines.fundraising.analysis.saved_table import Form
from fr_assets.pipelines.fundraising.analysis.zones import is_zone

REQUIRED = ("ts", "utm_source", "utm_campaign", "utm_medium", "country", "contribution_id", "total_amount")
# Each optional column, with its other headings.
OPTIONAL = {
    "id": "",
    "banner_history_log_id": "",
    "language": "",
    "currency": "currency_code currency_iso currency_iso_code iso_currency total_amount_currency amount_currency ccy "
    "curr contribution_currency payment_currency transaction_currency donation_currency gift_currency "
    "währung devise moneda moeda valuta",
    "time_zone": "timezone tz zone ts_zone ts_tz ts_timezone ts_time_zone utc_offset tz_offset",
    "contribution_status": "status contribution_status_id status_id contribution_status_name "
    "contribution_status_label payment_status transaction_status donation_status gift_status",
    "refund_amount": "refunded_amount amount_refunded total_refunded",
    "refund_date": "refunded_at refunded_on refunded_date date_refunded refund_ts",
    "chargeback_date": "charged_back_at",
    "is_refunded": "refunded is_refund refund",
    "is_chargeback": "chargeback charged_back",
    "is_test": "test_mode is_test_mode",
    "is_deleted": "deleted",
    "is_template": "",
    "contribution_recur_id": "recur_id recurring_id subscription_id",
    "is_instalment": "is_installment",
    "instalment_number": "installment_number instalment installment instalment_no installment_no",
}
NAMES = {heading: name for name, headings in OPTIONAL.items() for heading in headings.split()}
# These may well mean something else, so they are read only if all their values fit.
LOOSE_HEADINGS = set(
    "zone status status_id donation_status gift_status curr währung devise moneda moeda valuta refund refunded "
    "chargeback deleted test_mode instalment installment".split()
)

# The numbers are CiviCRM's. A refund that is pending has not left yet, and a gift that is partly paid has not come.
STATUS_WORDS = {
    "completed": "1 9 completed complete paid succeeded success successful settled captured received pending_refund "
    "refund_pending",
    "reinstated": "reinstated chargeback_reversed chargeback_reversal chargeback_won dispute_won canceled_reversal",
    "pending": "2 5 6 8 pending pending_pay_later pending_incomplete_transaction in_progress processing overdue "
    "partially_paid unpaid authorized authorised",
    "failed": "3 4 failed failure cancelled canceled declined denied rejected expired voided void abandoned",
    "refunded": "7 10 refunded refund fully_refunded chargeback charge_back charged_back reversed reversal",
    "partly_refunded": "partly_refunded partially_refunded partial_refund",
    "ignored": "11 template test deleted",
}
STATUSES = {word: status for status, words in STATUS_WORDS.items() for word in words.split()}
YES = {"1", "1.0", "true", "t", "yes", "y", "x"}
NO = {"", "0", "0.0", "0.00", "0,00", "false", "f", "no", "n", "-", "n/a", "#n/a", "none", "nan", "nat"}
NO |= {"0000-00-00", "0000-00-00 00:00:00"}

QUALIFIED = re.compile(r"(ts|total[\W_]*amount)[\s_]*(?:[(\[](.+)[)\]]|[\s_](.+))", re.IGNORECASE)


def qualifier(heading: str) -> str:
    """The zone of `ts (PST)`, or the currency of `total_amount_eur`."""
    if not (found := QUALIFIED.fullmatch(heading.strip())):
        return ""
    text = (found[2] or found[3]).strip()
    return text if (found[2] or is_zone(text) if found[1].lower() == "ts" else currency_named(text)) else ""


def _name_of(heading: str) -> str:
    plain = plain_name(heading)
    if qualifier(heading):
        return "ts" if plain.startswith("ts") else "total_amount"
    return NAMES.get(plain, plain)


FORM = Form(REQUIRED, _name_of, time="ts", number="total_amount", label="utm_medium", reached=REQUIRED[:4])
