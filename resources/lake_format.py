"""The lake's migrations. Each spells out its tables and columns, so that later declarations do not change it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from fr_assets.resources import duck, ledger
from fr_assets.resources.change import Change
from fr_assets.resources.formats import Format
from fr_assets.resources.ledger import FileState, Piece
from fr_assets.resources.piece_files import StagedPiece
from fr_assets.resources.repacking import damage_of, rows_by_piece
from fr_assets.resources.sql import quote_name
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
    files = ledger.files.c
    # A fingerprint with a space is marked already, or its file was lost before.
    records = lake.ledger.files(logs, files.state == FileState.LOADED, ~files.rules.contains(" ")).values()
    with lake.ledger.transaction() as connection:
        ledger.put_files(connection, (replace(each, rules=OF_EARLIER_RELEASE + each.rules) for each in records))
    outcomes = Table("banner_outcomes", "", ())
    days = dict.fromkeys(((outcomes, day) for day in lake.ledger.partitions(outcomes)), OF_EARLIER_RELEASE)
    lake.commit(Change(partitions=days, spared=lake.ledger.pieces(outcomes)))


def _add_columns(lake: "Lake", table_name: str, columns: Mapping[str, str]) -> None:
    """Adds columns, each with its value in SQL, to the files of a public, daily table. Each day is one commit."""
    declared = Table(table_name, "", ())
    for day in lake.ledger.partitions(declared):
        pieces = sorted(lake.ledger.pieces_in(declared, [day]), key=lambda piece: (piece.path, piece.first_row))
        change = Change()
        with lake.staging() as staging, lake.new_cursor() as cursor:
            for number, (_, of_file) in enumerate(groupby(pieces, key=lambda piece: piece.path)):
                old = list(of_file)
                if new := _with_columns(cursor, lake.root, old, columns, staging / str(number)):
                    change.removed += old
                    change.pieces += new
            if change.pieces:
                lake.commit(change)


def _with_columns(
    cursor: duck.Connection, root: Path, pieces: Sequence[Piece], added: Mapping[str, str], folder: Path
) -> list[StagedPiece]:
    """Nothing for a file that has them, or that is damaged: new digests would hide the damage."""
    first, file = pieces[0], root / pieces[0].path
    if damage_of(cursor, file, pieces):
        return []
    if added.keys() <= set(cursor.sql(f"FROM {duck.read_files([file])}").columns):
        return []
    values = ", ".join(f"{value} AS {quote_name(name)}" for name, value in added.items())
    query = f"SELECT *, {values}, DATE '{first.partition}' AS day FROM ({rows_by_piece(file, pieces)})"
    layout = cursor.execute(f"DESCRIBE SELECT * EXCLUDE (file) FROM ({query})").fetchall()
    columns = [Column(name, kind, "") for name, kind, *_ in layout]
    table = Table(first.table_name, "", columns, time_column=first.time_column)
    duck.write(cursor, table, query, {}, folder, owned=True)
    numbered = duck.collect(cursor, table, folder, [str(number) for number in range(len(pieces))])
    return [replace(new, owner=old.owner, part=old.part) for new in numbered for old in [pieces[int(new.owner)]]]


LAKE_FORMAT: Format["Lake"] = Format([_to_format_2])
