"""Printing for people and for programs. Text from logs stays text in a terminal and in a spreadsheet."""

import json
import shutil
import sys
import tempfile
from collections.abc import Generator, Iterator, Sequence
from decimal import Decimal
from math import isfinite
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table

from fr_assets.text.spreadsheet import csv_text

if TYPE_CHECKING:
    import pandas as pd

TABLE_ROWS = 1000


def console(stderr: bool = False) -> Console:
    terminal = (sys.stderr if stderr else sys.stdout).isatty()
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=None if terminal else 10_000)


def printable(value: object) -> str:
    """Control characters are spelled out, so that a log line cannot drive the terminal."""
    text = "" if value is None else str(value)
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def say(text: str = "", style: str | None = None, stderr: bool = False) -> None:
    console(stderr).print(printable(text), style=style, soft_wrap=True)


def print_table(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for position, name in enumerate(columns):
        numeric = any(isinstance(row[position], int | float | Decimal) for row in rows)
        table.add_column(printable(name), justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    console().print(table)


def print_rows(frames: Iterator["pd.DataFrame"], output: str) -> None:
    """Prints only once the query has ended, since it holds up loading for as long as a pager would hold it."""
    if output == "table":
        frame = next(frames)
        if isinstance(frames, Generator):
            frames.close()
        print_table(list(frame.columns), list(frame.head(TABLE_ROWS).itertuples(index=False)))
        if len(frame) > TABLE_ROWS:
            say(f"Only the first {TABLE_ROWS:,} rows are shown: --format csv gives all.", stderr=True)
        return
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as spool:
        if output == "csv":
            spool.writelines(csv_text(frame, header=position == 0) for position, frame in enumerate(frames))
        else:
            spool.writelines(_json_array(frames))
        spool.seek(0)
        shutil.copyfileobj(spool, sys.stdout)


def _json_array(frames: Iterator["pd.DataFrame"]) -> Iterator[str]:
    opening = "["
    for frame in frames:
        for row in frame.itertuples(index=False):
            record = dict(zip(frame.columns, map(_plain, row), strict=True))
            yield f"{opening}\n{json.dumps(record, ensure_ascii=False)}"
            opening = ","
    yield "[]\n" if opening == "[" else "\n]\n"


def _plain(value: object) -> object:
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    if isinstance(value, float):
        return value if isfinite(value) else None
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return value if value is None or isinstance(value, int | str) else str(value)
