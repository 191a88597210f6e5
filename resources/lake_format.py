"""The lake's migrations. Each spells out its tables and columns, so that later declarations do not change it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from fr_assets.resources import duck, ledger, ledger_schema
from fr_assets.resources.change import Change
from fr_assets.resources.formats import Format
from fr_assets.resources.ledger_schema import FileState, Piece
from fr_assets.resources.piece_files import StagedPiece
from fr_assets.resources.repacking import damage_of, rows_by_piece
from fr_assets.resources.sql import quote_name, sql_beside
from fr_assets.resources.table import Column, Table

if TYPE_CHECKING:
    from fr_assets.resources.lake import Lake

# Starts the fingerprint of work that an earlier release did, and that is still right as far as it goes. It is done
# again if it can be. If its raw file is gone, it stays as it is, and that is no problem. If its input is purged, its
# step says whether that is one.
OF_EARLIER_RELEASE = "of an earlier release "


def _to_format_2(lake: "Lake") -> None:
    beacon = "campaign_category, banner_category, test_identifiers, project_family, result"
    more_beacon = (
        "requested_banner, error_message, campaigns_tried, "
        "uses_legacy BOOLEAN, not_guaranteed BOOLEAN, alter_function_missing BOOLEAN"
    )
    money = (
        "withheld_gifts BIGINT, refunded_gifts BIGINT, refunded_amount DECIMAL(18,2), "
        "instalments BIGINT, instalment_amount DECIMAL(18,2)"
    )
    added = {
        "banner_events": f"{beacon}, banner_count INTEGER, {more_beacon}",
        "banner_activity": f"{beacon}, banner_count INTEGER, {more_beacon}",
        "banner_activity_hourly": "device, bucket INTEGER, logged_in BOOLEAN, status_code, first_status_code, "
        f"{beacon}, {more_beacon}",
        "donation_rows": "currency, status, refund_amount DECIMAL(18,2), contribution_recur_id, "
        "is_instalment BOOLEAN, unread_columns",
        "donations": "original_contribution_id BIGINT, status, currency, original_amount DECIMAL(18,2), "
        "exchange_rate DECIMAL(21,12), refunded_amount DECIMAL(18,2)",
        "banner_counts_hourly": f"{money}, impression_minutes DOUBLE",
        "banner_performance_hourly": f"{money}, impression_minutes DOUBLE",
        "banner_performance_daily": money,
    }
    for table_name, columns in added.items():
        declarations = (each.partition(" ") for each in columns.split(", "))
        # In banner events, text that was not sent is empty.
        text = "NULL::VARCHAR" if table_name.startswith("donation") else "''"
        _add_columns(lake, table_name, {name: f"NULL::{kind}" if kind else text for name, _, kind in declarations})

    # Not the donations exports: one that is gone may have had a column of currencies or refunds.
    logs = "banner_event_logs landing_event_logs beacon_request_logs landing_request_logs banner_history_logs".split()
    _keep_files_that_are_gone(lake, logs)
    outcomes = Table("banner_outcomes", "", ())
    days = dict.fromkeys(((outcomes, day) for day in lake.ledger.partitions(outcomes)), OF_EARLIER_RELEASE)
    lake.commit(Change(partitions=days, spared=lake.ledger.pieces(outcomes)))


def _to_format_3(lake: "Lake") -> None:
    class_of = sql_beside(__file__)("referer_class_in_format_3").text.format
    _add_columns(lake, "requests", {"referer_class": class_of(site="referer_site")})
    site = (
        "(CASE WHEN source = 'internal' THEN origin "
        "WHEN origin = 'google (by referer)' THEN 'google' || suffix ELSE origin || suffix END)"
    )
    _add_columns(lake, "traffic_origins_daily", {"referer_class": class_of(site=site), "origin_site": site})
    _add_columns(lake, "edited_wikis", {"edit_count": "NULL::BIGINT"}, partition_column="dt")
    record_type = "CASE kind WHEN 'event' THEN 'track' ELSE 'user_set' END"
    _add_columns(lake, "ta_records", {"record_type": record_type, "event_key": "NULL::VARCHAR"})
    _keep_files_that_are_gone(
        lake, "sampled_logs edit_logs project_counts page_changes edit_history ta_event_logs".split()
    )


def _to_format_4(lake: "Lake") -> None:
    texts = dict.fromkeys(("site", "page", "unlisted_host"), "NULL::VARCHAR")
    _add_columns(lake, "requests", {"bytes": "NULL::BIGINT", **texts})
    _keep_files_that_are_gone(lake, "sampled_logs edit_logs landing_event_logs landing_request_logs".split())


def _keep_files_that_are_gone(lake: "Lake", sources: Sequence[str]) -> None:
    files = ledger_schema.files.c
    # Any other fingerprint with a space is marked already, or its file was lost before.
    is_right = ~files.rules.contains(" ") | files.rules.startswith("kept under ")
    records = lake.ledger.files(sources, files.state == FileState.LOADED, is_right).values()
    with lake.ledger.transaction() as connection:
        ledger.put_files(connection, (replace(each, rules=OF_EARLIER_RELEASE + each.rules) for each in records))


def _add_columns(lake: "Lake", table_name: str, columns: Mapping[str, str], partition_column: str = "day") -> None:
    """Adds columns, each with its value in SQL, to a public table without a `day_column`. A partition is a commit."""
    declared = Table(table_name, "", (), partition_column=partition_column)
    for day in lake.ledger.partitions(declared):
        pieces = sorted(lake.ledger.pieces_in(declared, [day]), key=lambda piece: (piece.path, piece.first_row))
        change = Change()
        with lake.staging() as staging, lake.new_cursor() as cursor:
            for number, (_, of_file) in enumerate(groupby(pieces, key=lambda piece: piece.path)):
                old = list(of_file)
                if new := _with_columns(cursor, lake.root, declared, old, columns, staging / str(number)):
                    change.removed += old
                    change.pieces += new
            if change.pieces:
                lake.commit(change)


def _with_columns(
    cursor: duck.Connection,
    root: Path,
    declared: Table,
    pieces: Sequence[Piece],
    added: Mapping[str, str],
    folder: Path,
) -> list[StagedPiece]:
    """Nothing for a file that has them, or that is damaged: new digests would hide the damage."""
    first, file = pieces[0], root / pieces[0].path
    if damage_of(cursor, file, pieces):
        return []
    if added.keys() <= set(cursor.sql(f"FROM {duck.read_files([file])}").columns):
        return []
    values = ", ".join(f"{value} AS {quote_name(name)}" for name, value in added.items())
    partition = f"DATE '{first.partition}' AS {declared.partition_column}"
    query = f"SELECT *, {values}, {partition} FROM ({rows_by_piece(file, pieces)})"
    layout = cursor.execute(f"DESCRIBE SELECT * EXCLUDE (file) FROM ({query})").fetchall()
    columns = [Column(name, kind, "") for name, kind, *_ in layout]
    table = replace(declared, columns=columns, time_column=first.time_column)
    duck.write(cursor, table, query, {}, folder, owned=True)
    numbered = duck.collect(cursor, table, folder, [str(number) for number in range(len(pieces))])
    return [replace(new, owner=old.owner, part=old.part) for new in numbered for old in [pieces[int(new.owner)]]]


LAKE_FORMAT: Format["Lake"] = Format([_to_format_2, _to_format_3, _to_format_4])
