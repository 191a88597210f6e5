"""What keeps the amounts from being true, as warnings on the health record."""

from fr_assets.graph.checks import sql_check
from fr_assets.graph.step import Check
from fr_assets.pipelines.fundraising.analysis import tables
from fr_assets.pipelines.fundraising.analysis.settings import AnalysisSettings
from fr_assets.pipelines.fundraising.analysis.steps import REFUND_DAYS, sql
from fr_assets.settings import Settings


def analysis_checks(settings: Settings) -> list[Check]:
    parameters = {"currency": settings.section(AnalysisSettings).currency or "", "refund_days": REFUND_DAYS}
    declared = (
        (tables.DONATION_ROWS, "no_column_passed_over", "No column that may change what a row means is left unread."),
        (tables.PAYMENT_ROWS, "refunds_find_their_gifts", "Each refund is linked to the payment that it takes back."),
        (tables.PAYMENTS, "no_amount_withheld", "Each payment has an amount in the reporting currency."),
        (tables.EXCHANGE_RATE_ROWS, "rates_fit_the_currency", "The rates are in the reporting currency."),
    )
    return [sql_check(table, sql(name), description, [table], parameters) for table, name, description in declared]
