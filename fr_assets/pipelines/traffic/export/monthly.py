"""The files of a month's folder, and those that cover all the months in the lake."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from fr_assets.pipelines.traffic.export.writing import Export, Rows, Verbatim, fetch, sql
from fr_assets.resources import duck

MONTH = "strftime(month, '%Y-%m')"
ISO = "'%Y-%m-%dT%H:%M:%S.%g'"
# The minimum share of all counts for a (wiki, country) pair, or a browser, to get its own column.
LEAST_COUNTRY_SHARE = 1 / 5000
LEAST_BROWSER_SHARE = 1 / 200

OF_A_MONTH = (
    Export(
        "SquidDataLogFilesHeadTail.csv",
        f"SELECT filename, strftime(first_time, {ISO}), strftime(last_time, {ISO}) FROM log_files "
        "WHERE filename IN (SELECT filename FROM request_log_spans) ORDER BY filename",
    ),
    Export(
        "SquidDataSequenceNumbersAllSquids.csv",
        "SELECT day, hour, events, gap, if(hour = '*', day, NULL), if(hour = '*', corrected_events, NULL) "
        f"FROM ({sql('gaps_by_hour').text}) ORDER BY day, hour = '*', hour",
        ("date,time,events,avg delta seqno,date for charts,corrected events",),
    ),
)


def _grid(cells: Iterable[tuple[Any, ...]]) -> tuple[dict[Any, dict[Any, Any]], Counter[Any]]:
    """From (row, column, value): each row's values by column, in order of rows, and each column's sum."""
    grid: dict[Any, dict[Any, Any]] = defaultdict(dict)
    sums: Counter[Any] = Counter()
    for row, column, value in cells:
        grid[row][column] = value
        sums[column] += value
    return dict(sorted(grid.items())), sums


def _largest(sums: Counter[Any], least_share: float) -> list[Any]:
    least = sums.total() * least_share
    return sorted((column for column in sums if sums[column] >= least), key=lambda column: (-sums[column], column))


def _country_details(kind: str, cursor: duck.Connection) -> Rows:
    column = "concat_ws('-', ltrim(project_code, '%@*'), language, country, if(access = 'mobile', 'mob', NULL))"
    query = (
        f"SELECT day, {column}, rounded(sum(amount)) AS total FROM daily_counts "
        f"WHERE kind = '{kind}' AND NOT is_bot AND country <> '--' GROUP BY ALL HAVING total > 0"
    )
    days, sums = _grid(fetch(cursor, query))
    columns, everything = _largest(sums, LEAST_COUNTRY_SHARE), sums.total()
    yield Verbatim(f"Daily {kind}s{' in thousands' if kind == 'view' else ''} by people whose country is known")
    yield Verbatim("Each wiki and country with at least 1/5000 of the total has a column")
    yield ["", "", "", "", "share", *(f"{sums[each] / everything:.2%}" for each in columns)]
    yield ["date", "date for charts", "total", "unlisted", "% listed", *columns]
    for day, counts in days.items():
        total, listed = sum(counts.values()), [counts.get(each, 0) for each in columns]
        yield [day, day, total, total - sum(listed), f"{sum(listed) / total:.1%}", *listed]


def _country_scan(name: str, kind: str) -> Iterator[Export]:
    for ending, table, columns in (
        ("PerCountryMonthly", "monthly_counts", f"{MONTH}, project_code, language, country"),
        ("Daily", "daily_counts", "day"),
        ("PerCountryPerWikiDaily", "daily_counts", "day, project_code, language, country"),
        ("PerCountryPerProjectDaily", "daily_counts", "day, project_code, country"),
    ):
        query = (
            f"SELECT {columns}, who, rounded(sum(amount)) FROM {table} WHERE kind = '{kind}' GROUP BY ALL ORDER BY ALL"
        )
        yield Export(f"SquidData{name}{ending}.csv", query)
    yield Export(f"SquidData{name}PerCountryDailyDetailed.csv", partial(_country_details, kind))


def _gaps_by_role(cursor: duck.Connection) -> Rows:
    query = (
        "SELECT (day, two_digits(hour)), load.role, rounded(sum(hours.gap_sum) / sum(hours.gap_count)) "
        "FROM message_loss_hourly AS hours JOIN server_load_monthly AS load "
        "ON load.server = hours.server AND load.month = date_trunc('month', day) WHERE hours.gap_count > 0 GROUP BY ALL"
    )
    hours, sums = _grid(fetch(cursor, query))
    roles = sorted(sums)
    yield ["day", "hour", *roles]
    yield from ([*hour, *(gaps.get(role, "") for role in roles)] for hour, gaps in hours.items())


def _server_sets(cursor: duck.Connection) -> Rows:
    query = "SELECT (role, site), list(DISTINCT server ORDER BY server) FROM server_load_monthly GROUP BY 1 ORDER BY 1"
    sets = dict(fetch(cursor, query))
    yield from ([role, site, *servers] for (role, site), servers in sets.items())
    for title, value in (
        ("Average gap in sequence numbers", "sum(gap_sum) / sum(gap_count)"),
        ("Events per server per hour", "sum(sampled_count) / sum(active_hours)"),
    ):
        query = f"SELECT {MONTH}, (role, site), rounded({value}) FROM server_load_monthly GROUP BY 1, 2"
        months, _ = _grid(fetch(cursor, f"{query} HAVING isfinite({value})"))
        yield from (Verbatim(""), Verbatim(title))
        yield ["role", *(role for role, _ in sets)]
        yield ["site", *(site for _, site in sets)]
        yield ["servers", *("..".join(sorted({s[0].split(".")[0], s[-1].split(".")[0]})) for s in sets.values())]
        yield from ([month, *(values.get(each, "") for each in sets)] for month, values in months.items())


def _browser_shares(period: str, cursor: duck.Connection) -> Rows:
    query = (
        f"SELECT strftime(day, '{period}'), browser || if(device = 'desktop', '', ' (mobile)'), sum(scaled_count) "
        "FROM traffic_clients_daily WHERE mime_class = 'page' GROUP BY ALL"
    )
    periods, sums = _grid(fetch(cursor, query))
    browsers = _largest(sums, LEAST_BROWSER_SHARE)
    yield ["date", *browsers, "all others"]
    for name, counts in periods.items():
        total, listed = sum(counts.values()), [counts.get(each, 0) for each in browsers]
        yield [name, *(f"{count / total:.2%}" for count in (*listed, total - sum(listed)))]


OF_ALL_MONTHS = (
    *_country_scan("Visits", "view"),
    *_country_scan("Saves", "save"),
    Export("SquidDataHourlyAverageDeltaSequenceNumbers.csv", _gaps_by_role),
    Export(
        "SquidDataMonthlyEventsPerSquidPerHour.csv",
        f"SELECT server, {MONTH}, rounded(sampled_count / active_hours) FROM server_load_monthly ORDER BY ALL",
    ),
    Export("SquidDataMonthlyPerSquidSet.csv", _server_sets),
    Export("SquidDataBrowserSharesDaily.csv", partial(_browser_shares, "%Y-%m-%d")),
    Export("SquidDataBrowserSharesMonthly.csv", partial(_browser_shares, "%Y-%m")),
)
