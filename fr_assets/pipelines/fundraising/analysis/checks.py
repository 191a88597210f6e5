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
        (tables.PAYMENT_ROWS, "no_refund_undone", "No refund or chargeback that counts was reversed later."),
        (tables.PAYMENT_ROWS, "no_id_in_doubt", "Payments that share an id are clearly of one click, or clearly not."),
        (tables.PAYMENTS, "no_amount_withheld", "Each payment has an amount in the reporting currency."),
        (tables.EXCHANGE_RATE_ROWS, "rates_fit_the_currency", "The rates are in the reporting currency."),
    )
    return [
        *(sql_check(table, sql(name), description, [table], parameters) for table, name, description in declared),
        sql_check(
            tables.EXCHANGE_RATE_ROWS,
            sql("rates_are_plausible"),
            "No rate jumps, or puts its currency's gifts far out of scale.",
            [tables.EXCHANGE_RATE_ROWS, tables.PAYMENTS],
            parameters,
        ),
    ]
